"""Stores an episode's frames in little space: cut into square tiles, with each different tile kept once.

A frame is a (height, width, 3) uint8 array. `assembleFrame` in state.js puts the frames together again.
"""

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ...core.jit import Array
from ...envs.canvas import trimmed

_TILE_SIDE = 32
"""A tile's side, in pixels."""
_SHEET_SIDE = 64
"""A sheet's side, in tiles. A sheet is one picture that holds many tiles, row by row."""
_TILES_PER_SHEET = _SHEET_SIDE**2
_CHANNELS = 3


def encode_frames(frames: Iterable[Array]) -> dict[str, Any]:
    """Encode one or more frames of the same size, losing nothing.

    Returns:
        A dict. `sheets` has the tiles, as WebP pictures in base64. `frames` has, for each frame, the tiles to
        lay over the previous frame, as (tile number, row, column). `width` and `height` are a frame's size,
        less any space at the bottom that is blank in every frame. `side` is a tile's side in pixels, and
        `across` is a sheet's side in tiles.
    """
    tile_numbers: dict[bytes, int] = {}
    changes_by_frame = []
    previous = None
    used_height = 0
    for frame in frames:
        changes = []
        for row, column in _changed_tiles(frame, previous):
            number = tile_numbers.setdefault(_tile(frame, row, column), len(tile_numbers))
            changes.append((number, row, column))
        changes_by_frame.append(changes)
        # Only what lies near or below the lowest point so far can make the picture taller.
        search_from = max(0, used_height - _TILE_SIDE)
        used_height = max(used_height, search_from + len(trimmed(frame[search_from:])))
        previous = frame

    tiles = list(tile_numbers)
    starts = range(0, len(tiles), _TILES_PER_SHEET)
    return {
        "width": frame.shape[1],
        "height": used_height,
        "side": _TILE_SIDE,
        "across": _SHEET_SIDE,
        "sheets": [_encode_sheet(tiles[start : start + _TILES_PER_SHEET]) for start in starts],
        "frames": changes_by_frame,
    }


def _changed_tiles(frame: Array, previous: Array | None) -> list[tuple[int, int]]:
    """Return (row, column) for each tile that differs from `previous`, or for every tile if that is None."""
    if frame is previous:
        return []
    height, width, _ = frame.shape
    changed = []
    for row, top in enumerate(range(0, height, _TILE_SIDE)):
        if previous is None:
            changed += [(row, left // _TILE_SIDE) for left in range(0, width, _TILE_SIDE)]
            continue
        band = frame[top : top + _TILE_SIDE]
        previous_band = previous[top : top + _TILE_SIDE]
        if band.tobytes() == previous_band.tobytes():  # Few tiles change, and this test is quick.
            continue
        differs = (band != previous_band).any(axis=0)  # (width, 3) bool
        columns = np.unique(np.flatnonzero(differs) // (_CHANNELS * _TILE_SIDE))
        changed += [(row, column) for column in columns.tolist()]
    return changed


def _tile(frame: Array, row: int, column: int) -> bytes:
    """Return a tile's pixels. A tile that overhangs the frame is padded with black."""
    top = row * _TILE_SIDE
    left = column * _TILE_SIDE
    tile = frame[top : top + _TILE_SIDE, left : left + _TILE_SIDE]
    height, width, _ = tile.shape
    if height < _TILE_SIDE or width < _TILE_SIDE:
        tile = np.pad(tile, ((0, _TILE_SIDE - height), (0, _TILE_SIDE - width), (0, 0)))
    return tile.tobytes()


def _encode_sheet(tiles: Sequence[bytes]) -> str:
    """Return tiles as one lossless WebP picture in base64. The last tile is repeated to fill its row."""
    missing = -len(tiles) % _SHEET_SIDE
    data = b"".join(tiles) + tiles[-1] * missing
    # (rows of tiles, columns of tiles, rows of pixels, bytes in a row of pixels) uint8
    grid = np.frombuffer(data, np.uint8).reshape(-1, _SHEET_SIDE, _TILE_SIDE, _CHANNELS * _TILE_SIDE)
    pixels = grid.swapaxes(1, 2).reshape(-1, _SHEET_SIDE * _TILE_SIDE, _CHANNELS)
    webp = io.BytesIO()
    Image.fromarray(pixels).save(webp, "webp", lossless=True, method=1, quality=25)
    return base64.b64encode(webp.getvalue()).decode()
