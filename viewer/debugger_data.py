"""What the debugger's page is told of one episode: a line for its list, and a record that it opens."""

import base64
import gzip
import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ..core.jit import Array
from ..envs.episode import Episode
from ..envs.views import make_view
from ..envs.world import world_named
from ..evaluation.analysis.blame import Blame
from ..evaluation.traces.trace import Trace
from .frame_tiles import film_of

_MAX_LETTERS = 500


def line_of(trace: Trace, blame: Blame) -> dict[str, Any]:
    return {
        "outcome": trace.outcome,
        "cause": blame.cause,
        "explanation": blame.explanation[:_MAX_LETTERS],
        "steps": len(trace.steps),
    }


def record_of(trace: Trace, blame: Blame, *, detailed: bool) -> str:
    """Compressed JSON, which the page unpacks only when the episode is opened."""
    judgements = blame.steps if detailed else blame._at_a_glance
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
        last = blame._review.advice(len(trace.steps))
        record["end"] = {
            "distance": last.distance,
            "quality": last.quality,
            "expert_move": "".join(last.commands[:1]),
        }
        record |= _states(trace, blame) | _sights(trace, blame)
    return base64.b64encode(gzip.compress(json.dumps(record).encode(), 6, mtime=0)).decode()


def _episodes(blame: Blame) -> Iterator[Episode]:
    return map(Episode.restored, blame._review.snapshots)


def _states(trace: Trace, blame: Blame) -> dict[str, Any]:
    scenario, world = trace.scenario, world_named(trace.scenario.world)
    commands = [*(snapshot.exchange[0] for snapshot in blame._review.snapshots[1:]), ""]
    pages = [
        world.markup(scenario, episode.arrays, command)
        for episode, command in zip(_episodes(blame), commands, strict=True)
    ]
    if pages[0] is not None:
        return {"pages": pages}
    return {"film": film_of(_frames(blame))}


def _frames(blame: Blame) -> Iterator[Array]:
    """A step that changed nothing repeats the last frame, since drawing is most of a page's cost."""
    for _, same in groupby(blame._review.snapshots, lambda snapshot: snapshot.state):
        snapshots = list(same)
        episode = Episode.restored(snapshots[0])
        yield from [episode.packed.world.draw(episode.packed.scenario, episode.arrays, "", "")] * len(
            snapshots
        )


def _sights(trace: Trace, blame: Blame) -> dict[str, Any]:
    """A trace holds only observations that are text. The others are made again."""
    if trace.observation is not None:
        return {}
    view = make_view(trace.env_arguments.view, world_named(trace.scenario.world), [trace.scenario])
    sights = (view.observe(episode)[0] for episode in _episodes(blame))
    if trace.env_arguments.view == "pixels":
        return {"seen": film_of(sights)}
    return {
        "tensors": ["\n".join(f"{name}: {one.tolist()}" for name, one in sight.items()) for sight in sights]
    }
