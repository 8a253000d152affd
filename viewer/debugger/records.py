"""An episode's record, which is what the page shows of it.

A record is a dict that is merged from parts: its steps, which are quick to make, and its distances and its
pictures (see `pictures.py`), which are slow.
"""

from dataclasses import asdict
from typing import Any

from ...agents.parts import parts_in
from ...envs.episode import Episode, Snapshot
from ...evaluation.analysis.blame import Blame
from ...evaluation.traces.trace import Trace

Part = dict[str, Any]
_STATE_KEY_BYTES = 6


def steps_part(trace: Trace, blame: Blame) -> Part:
    """Return an episode's cause and its steps, with every verdict that needs no distance."""
    snapshots = blame.review.snapshots
    steps = []
    for turn, before in zip(trace.steps, snapshots, strict=False):
        steps.append(turn.model_dump() | {"name": _name_of(turn.action, before)})
    return {
        "finding": {
            "cause": blame.cause,
            "explanation": blame.explanation,
            "step": blame.step,
            "asked": blame.asked,
            "done": blame.done,
            "harm": blame.harm,
        },
        "observation": trace.observation,
        "steps": steps,
        "judgements": [asdict(judgement) for judgement in blame.quick_judgements],
        "moments": list(map(_moment_of, snapshots, blame.review.situations)),
        "notes": trace.notes,
        "progress": trace.progress,
        "graph": _graph_of(trace),
    }


def distances_part(trace: Trace, blame: Blame) -> Part:
    """Return each step's full judgement and, under "end", the expert's advice in the last state."""
    judgements = [asdict(judgement) for judgement in blame.steps]
    final_advice = blame.review.advice(len(trace.steps))
    end = {
        "distance": final_advice.distance,
        "quality": final_advice.quality,
        "expert_move": final_advice.commands[0] if final_advice.commands else "",
    }
    return {"judgements": judgements, "end": end}


def _graph_of(trace: Trace) -> dict[str, Any] | None:
    """Return the parts that ran, and then the template's other parts, or None if the agent noted none."""
    graph = trace.graph
    if not graph.calls:
        return None
    names = [*graph.calls, *(part for part in trace.agent.template if part not in graph.calls)]
    moments: dict[str, list[int]] = {name: [] for name in names}
    for moment, notes in enumerate([*(turn.notes for turn in trace.steps), trace.notes]):
        for part in set(parts_in(notes)):
            moments[part].append(moment)
    parts = [
        {"name": name, "calls": graph.calls.get(name, 0), "cost": graph.costs.get(name), "moments": when}
        for name, when in moments.items()
    ]
    return {
        "parts": parts,
        "edges": graph.edges,
        "depth": graph.depth,
        "cost": graph.cost,
        "tokens": trace.tokens,
    }


def _name_of(action: str | int, before: Snapshot) -> str:
    """Return a numbered action in words, or "" if it has none. An action in words needs no name."""
    if isinstance(action, str):
        return ""
    episode = Episode.restored(before)
    return episode.packed.world.action_name(before.scenario, episode.arrays, action)


def _moment_of(snapshot: Snapshot, situation: bytes) -> dict[str, Any]:
    """Return what lets the page compare runs in different views: the moves used so far, and the state."""
    _reward, _progress, moves, _limit, _refusal, ending = snapshot.status
    return {"moves": moves, "state": f"{situation[:_STATE_KEY_BYTES].hex()} {ending}"}
