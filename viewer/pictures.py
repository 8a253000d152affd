"""Writes an episode as an animated GIF, or its last moment as a PNG."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from PIL import Image

from ..core.errors import InputError, PathLike, reading
from ..evaluation.trace import Trace

MOST_FRAMES = 1000
_FRAME_MS, _LAST_FRAME_MS = 900, 3000


def render(trace: Trace, out: PathLike) -> None:
    """The file's suffix chooses: `.gif` or `.png`."""
    if not isinstance(trace, Trace):
        raise InputError(f"expected a trace, such as afield.load_run(folder).traces[0], not {trace!r:.60}")
    path = Path(out).expanduser()
    if path.suffix.lower() not in (".gif", ".png"):
        raise InputError(f"{path}: the name must end in .gif or .png")
    if path.suffix.lower() == ".png":
        first, options = _frame(trace.fork(len(trace.steps), "rgb_array")), dict[str, Any]()
    elif len(trace.steps) >= MOST_FRAMES:
        raise InputError(
            f"the episode has {len(trace.steps)} steps, and a GIF is limited to {MOST_FRAMES} frames"
        )
    else:
        # The last frame has the most colours. One palette for all keeps the file small and still.
        palette = _frame(trace.fork(len(trace.steps), "rgb_array")).quantize(method=Image.Quantize.FASTOCTREE)
        frames = (
            _frame(env).quantize(palette=palette, dither=Image.Dither.NONE)
            for env in trace.replay("rgb_array")
        )
        durations = [_FRAME_MS] * len(trace.steps) + [_LAST_FRAME_MS]
        first, options = (
            next(frames),
            {"save_all": True, "append_images": frames, "duration": durations, "loop": 0},
        )
    with reading(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        first.save(path, **options)


def _frame(env: gymnasium.Env[Any, Any]) -> Image.Image:
    return Image.fromarray(np.asarray(env.render()))
