"""Encodes one episode for the debugger's page: a summary for its list, and a record of every step."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ..core.jit import Array
from ..envs.episode import Episode, Snapshot
from ..envs.views import make_view
from ..envs.world import world_named
from ..evaluation.analysis.blame import Blame
from ..evaluation.traces.trace import Trace
from .frame_tiles import encode_frames

_MAX_EXPLANATION_LENGTH = 500


def episode_summary(trace: Trace, blame: Blame) -> dict[str, Any]:
    """Return what the page's list shows of an episode."""
    return {
        "outcome": trace.outcome,
        "cause": blame.cause,
        "explanation": blame.explanation[:_MAX_EXPLANATION_LENGTH],
        "steps": len(trace.steps),
    }


def episode_record(trace: Trace, blame: Blame, *, detailed: bool) -> str:
    """Return an episode's steps as gzipped JSON in base64. The page unpacks them when the episode is opened.

    A detailed record also has the distance to the goal and a picture of each state.
    """
    judgements = blame.steps if detailed else blame.quick_judgements
    record: dict[str, Any] = {
        "observation": trace.observation,
        "steps": [
            turn.model_dump() | asdict(judgement)
            for turn, judgement in zip(trace.steps, judgements, strict=True)
        ],
        "notes": trace.notes,
        "progress": trace.progress,
        "detailed": detailed,
    }
    if detailed:
        final_advice = blame.review.advice(len(trace.steps))
        record["end"] = {
            "distance": final_advice.distance,
            "quality": final_advice.quality,
            "expert_move": final_advice.commands[0] if final_advice.commands else "",
        }
        record |= _true_states(trace, blame.review.snapshots)
        record |= _observations(trace, blame.review.snapshots)
    compressed = gzip.compress(json.dumps(record).encode(), compresslevel=6, mtime=0)
    return base64.b64encode(compressed).decode()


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
