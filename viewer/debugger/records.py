"""An episode's record, which is all that the page shows of it.

A record is a dict that is merged from up to three parts: its steps, which are quick to make, and then its
pictures and its distances, which are slow.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ...core.jit import Array
from ...envs.episode import Episode, Snapshot
from ...envs.views import make_view
from ...envs.world import world_named
from ...evaluation.analysis.blame import Blame
from ...evaluation.traces.trace import Trace
from .frame_tiles import encode_frames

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
    }


def pictures_part(trace: Trace, blame: Blame) -> Part:
    """Return the true state at each moment, and whatever the agent saw besides text."""
    return _true_states(trace, blame.review.snapshots) | _observations(trace, blame.review.snapshots)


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


PARTS: dict[str, Callable[[Trace, Blame], Part]] = {
    "steps": steps_part,
    "pictures": pictures_part,
    "distances": distances_part,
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


def _true_states(trace: Trace, snapshots: Sequence[Snapshot]) -> dict[str, Any]:
    """Return every state of an episode: as HTML under "pages", or as encoded frames under "film".

    A world that has HTML pages, as the web does, gives "pages". The other worlds give "film".
    """
    world = world_named(trace.scenario.world)
    # A page marks the element that the next command acts on. The last state has no next command.
    next_commands = []
    for snapshot in snapshots[1:]:
        command, _reply, _refusal = snapshot.exchange
        next_commands.append(command)
    next_commands.append("")
    pages = []
    for snapshot, command in zip(snapshots, next_commands, strict=True):
        page = world.markup(trace.scenario, Episode.restored(snapshot).arrays, command)
        if page is None:
            return {"film": encode_frames(_frames(snapshots))}
        pages.append(page)
    return {"pages": pages}


def _frames(snapshots: Sequence[Snapshot]) -> Iterator[Array]:
    """Draw each state. A step that changed nothing repeats the last frame, since drawing is slow."""
    for _, group in groupby(snapshots, key=lambda snapshot: snapshot.state):
        equal_snapshots = list(group)
        episode = Episode.restored(equal_snapshots[0])
        frame = episode.packed.world.draw(episode.packed.scenario, episode.arrays, "", "")
        for _ in equal_snapshots:
            yield frame


def _observations(trace: Trace, snapshots: Sequence[Snapshot]) -> dict[str, Any]:
    """Recreate what the agent saw besides text, which is all that a trace stores.

    Returns frames under "seen", or text under "tensors", or nothing if the agent saw only text.
    """
    if trace.env_arguments.view in ("text", "facts"):
        return {}
    view = make_view(trace.env_arguments.view, world_named(trace.scenario.world), [trace.scenario])
    observations = (view.observe(Episode.restored(snapshot))[0] for snapshot in snapshots)
    if trace.env_arguments.view == "multimodal":
        return {"seen": encode_frames(observation["screenshot"] for observation in observations)}
    if trace.env_arguments.view == "pixels":
        return {"seen": encode_frames(observations)}
    return {"tensors": [_tensors_as_text(observation) for observation in observations]}


def _tensors_as_text(observation: dict[str, Array]) -> str:
    return "\n".join(f"{name}: {array.tolist()}" for name, array in observation.items())
