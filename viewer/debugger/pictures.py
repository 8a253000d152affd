"""The true state and what the agent saw besides text: at all of an episode's moments, or at one.

The true state is under "pages" if the world has HTML, as the web does, and otherwise under "film". What the
agent saw is a film under "seen", or text under "tensors", or absent if the trace holds all of it.
"""

import base64
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from PIL import Image

from ...core.jit import Array
from ...envs.canvas import trimmed
from ...envs.episode import Episode, Snapshot
from ...envs.views import make_view
from ...envs.world import world_named
from ...evaluation.traces.trace import Trace
from .frame_tiles import encode_frames
from .records import Part

_Encoder = Callable[[Iterable[Array]], dict[str, Any]]
"""Makes a film of some frames."""


def all_pictures(trace: Trace, snapshots: Sequence[Snapshot]) -> Part:
    """Return the pictures of every moment, in little space. `snapshots` has the episode at each moment."""
    true_states = _true_states(trace, snapshots, _next_commands(snapshots), encode_frames)
    return true_states | _observations(trace, snapshots, encode_frames)


def pictures_at(trace: Trace, snapshots: Sequence[Snapshot], moment: int) -> Part:
    """Return the pictures of one moment, in little time. Each list and film has just that moment."""
    now = [snapshots[moment]]
    true_state = _true_states(trace, now, [_next_commands(snapshots)[moment]], _encode_still)
    return true_state | _observations(trace, now, _encode_still)


def _encode_still(frames: Iterable[Array]) -> dict[str, Any]:
    """Return a film of one frame, which is a PNG in base64."""
    (frame,) = frames
    picture = Image.fromarray(trimmed(frame))
    png = io.BytesIO()
    picture.save(png, "png", compress_level=1)
    return {
        "width": picture.width,
        "height": picture.height,
        "still": base64.b64encode(png.getvalue()).decode(),
    }


def _next_commands(snapshots: Sequence[Snapshot]) -> list[str]:
    """Return the command that follows each moment, whose element a page marks. The last moment has none."""
    commands = []
    for snapshot in snapshots[1:]:
        command, _reply, _refusal = snapshot.exchange
        commands.append(command)
    return [*commands, ""]


def _true_states(trace: Trace, snapshots: Sequence[Snapshot], commands: list[str], encode: _Encoder) -> Part:
    world = world_named(trace.scenario.world)
    pages = []
    for snapshot, command in zip(snapshots, commands, strict=True):
        page = world.markup(trace.scenario, Episode.restored(snapshot).arrays, command)
        if page is None:
            return {"film": encode(_frames(snapshots))}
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


def _observations(trace: Trace, snapshots: Sequence[Snapshot], encode: _Encoder) -> Part:
    """Recreate what the agent saw besides text, which is all that a trace stores."""
    if trace.env_arguments.view in ("text", "facts"):
        return {}
    view = make_view(trace.env_arguments.view, world_named(trace.scenario.world), [trace.scenario])
    observations = (view.observe(Episode.restored(snapshot))[0] for snapshot in snapshots)
    if trace.env_arguments.view == "multimodal":
        return {"seen": encode(observation["screenshot"] for observation in observations)}
    if trace.env_arguments.view == "pixels":
        return {"seen": encode(observations)}
    return {"tensors": [_tensors_as_text(observation) for observation in observations]}


def _tensors_as_text(observation: dict[str, Array]) -> str:
    return "\n".join(f"{name}: {array.tolist()}" for name, array in observation.items())
