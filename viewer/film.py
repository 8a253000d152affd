"""An episode's frames in little space: cut into square tiles, of which each different one is stored once."""

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..core.jit import Array
from ..envs.canvas import trimmed

_SIDE, _ACROSS = 32, 64
"""A tile's pixels, and a sheet's tiles, along one edge."""


def film_of(frames: Iterable[Array]) -> dict[str, Any]:
    """Each of `frames` lists what to lay over the one before it, as (tile, row, column). Nothing is lost."""
    tiles: dict[bytes, int] = {}
    changes: list[list[tuple[int, int, int]]] = []
    last, bottom = None, 0
    for frame in frames:
        height, width, _ = frame.shape
        padded = np.pad(frame, ((0, -height % _SIDE), (0, -width % _SIDE), (0, 0)))
        grid = np.ascontiguousarray(padded.reshape(len(padded) // _SIDE, _SIDE, -1, 3 * _SIDE).swapaxes(1, 2))
        changed = np.argwhere((grid != last).any(axis=(2, 3))).tolist()
        changes.append([(tiles.setdefault(grid[y, x].tobytes(), len(tiles)), y, x) for y, x in changed])
        last, bottom = grid, max(bottom, len(trimmed(frame)))
    kept = list(tiles)
    sheets = [_sheet(kept[first : first + _ACROSS**2]) for first in range(0, len(kept), _ACROSS**2)]
    sizes = {"width": width, "height": bottom, "side": _SIDE, "across": _ACROSS}
    return sizes | {"sheets": sheets, "frames": changes}


def _sheet(tiles: Sequence[bytes]) -> str:
    whole = b"".join(tiles) + tiles[-1] * (-len(tiles) % _ACROSS)
    rows = np.frombuffer(whole, np.uint8).reshape(-1, _ACROSS, _SIDE, 3 * _SIDE).swapaxes(1, 2)
    picture = Image.fromarray(rows.reshape(-1, _ACROSS * _SIDE, 3))
    picture.save(file := io.BytesIO(), "webp", lossless=True, method=1, quality=25)
    return base64.b64encode(file.getvalue()).decode()
