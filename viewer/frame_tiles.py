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
        if last is None:
            rows, columns = range(0, height, _SIDE), range(0, width, _SIDE)
            changed = [(top, left) for top in rows for left in columns]
        else:
            changed = [] if frame is last else _changed(frame, last)
        changes.append(
            [
                (tiles.setdefault(_tile(frame, top, left), len(tiles)), top // _SIDE, left // _SIDE)
                for top, left in changed
            ]
        )
        foot = max(0, bottom - _SIDE)
        last, bottom = frame, max(bottom, foot + len(trimmed(frame[foot:])))
    kept = list(tiles)
    sheets = [_sheet(kept[first : first + _ACROSS**2]) for first in range(0, len(kept), _ACROSS**2)]
    sizes = {"width": width, "height": bottom, "side": _SIDE, "across": _ACROSS}
    return sizes | {"sheets": sheets, "frames": changes}


def _changed(frame: Array, last: Array) -> list[tuple[int, int]]:
    """The corners of the tiles that differ. Few do, so whole bands are passed over first."""
    corners = []
    for top in range(0, len(frame), _SIDE):
        band, before = frame[top : top + _SIDE], last[top : top + _SIDE]
        if band.tobytes() != before.tobytes():
            columns = np.flatnonzero((band != before).any(axis=0)) // (3 * _SIDE)
            corners += [(top, column * _SIDE) for column in np.unique(columns).tolist()]
    return corners


def _tile(frame: Array, top: int, left: int) -> bytes:
    tile = frame[top : top + _SIDE, left : left + _SIDE]
    if tile.shape[:2] != (_SIDE, _SIDE):
        tile = np.pad(tile, ((0, _SIDE - tile.shape[0]), (0, _SIDE - tile.shape[1]), (0, 0)))
    return tile.tobytes()


def _sheet(tiles: Sequence[bytes]) -> str:
    whole = b"".join(tiles) + tiles[-1] * (-len(tiles) % _ACROSS)
    rows = np.frombuffer(whole, np.uint8).reshape(-1, _ACROSS, _SIDE, 3 * _SIDE).swapaxes(1, 2)
    picture = Image.fromarray(rows.reshape(-1, _ACROSS * _SIDE, 3))
    picture.save(file := io.BytesIO(), "webp", lossless=True, method=1, quality=25)
    return base64.b64encode(file.getvalue()).decode()
