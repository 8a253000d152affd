"""Saves a picture as a PNG and an episode as a GIF, marked so that afield replaces only its own files."""

import io
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..core.errors import InputError, input_errors
from ..core.writing import checked_output_path, written_whole
from ..evaluation.traces.trace import Trace, moments

MAX_FRAMES = 1000
_FRAME_MS = 900
_LAST_FRAME_MS = 3000
_PALETTE_SAMPLES = 6
_COMMENT = "Drawn by afield"
"""Each picture's file has this comment, so that afield can tell its pictures from a user's own."""


def final_frame(trace: Trace) -> Image.Image:
    """Return a picture of an episode's end."""
    return _frame(trace.fork(len(trace.steps), render_mode="rgb_array"))


def save_png(picture: Image.Image, path: Path) -> None:
    """Write a picture. Raises `InputError` rather than replace a file that afield did not draw."""
    metadata = PngInfo()
    metadata.add_text("comment", _COMMENT)
    _save(picture, path, "png", pnginfo=metadata)


def save_gif(trace: Trace, path: Path) -> None:
    """Write a GIF with a frame for each state of an episode.

    Raises `InputError` if there are too many frames, or rather than replace a file that afield did not draw.
    """
    if len(trace.steps) >= MAX_FRAMES:
        raise InputError(
            f"the episode has {len(trace.steps)} steps, and a GIF is limited to {MAX_FRAMES} frames"
        )
    palette = _shared_palette(trace)
    frames = (
        _frame(env).quantize(palette=palette, dither=Image.Dither.NONE) for env in moments(trace, "rgb_array")
    )
    first = next(frames)
    durations = [_FRAME_MS] * len(trace.steps) + [_LAST_FRAME_MS]
    _save(
        first, path, "gif", comment=_COMMENT, save_all=True, append_images=frames, duration=durations, loop=0
    )


def _shared_palette(trace: Trace) -> Image.Image:
    """Return one palette for all frames, which keeps a GIF small and free of flicker.

    The palette is made from a few of the frames, which is enough to find every colour that matters.
    """
    stride = len(trace.steps) // _PALETTE_SAMPLES + 1
    samples = [final_frame(trace)]
    samples += [_frame(env) for env in islice(moments(trace, "rgb_array"), 0, None, stride)]
    strip = np.concatenate([np.asarray(sample) for sample in samples])
    return Image.fromarray(strip).quantize(method=Image.Quantize.FASTOCTREE)


def _save(picture: Image.Image, path: Path, file_format: str, **options: Any) -> None:
    target = checked_output_path(path, "a picture", _is_drawn_by_afield)
    encoded = io.BytesIO()
    picture.save(encoded, file_format, **options)
    with written_whole(target) as file, input_errors(path):
        file.buffer.write(encoded.getvalue())


def _is_drawn_by_afield(path: Path) -> bool:
    with Image.open(path) as picture:
        return picture.info.get("comment") in (_COMMENT, _COMMENT.encode())  # A GIF's comment comes as bytes.


def _frame(env: gymnasium.Env[Any, Any]) -> Image.Image:
    return Image.fromarray(np.asarray(env.render()))
