"""An episode's frames in little space: the first whole, and of each later one only what changed."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..core.jit import Array
from ..envs.canvas import png, trimmed

_GAP = 24


def film_of(frames: Iterable[Array]) -> dict[str, Any]:
    """Each of `frames` lists the `pieces` to lay over the one before it, as (piece, left, top)."""
    pieces: dict[str, int] = {}
    changes: list[list[tuple[int, int, int]]] = []
    last, bottom = None, 0
    for frame in frames:
        height, width, _ = frame.shape
        if last is None:
            boxes = [(0, height, 0, width)]
        else:
            boxes = list(_boxes((frame != last).reshape(height, -1)))
        changes.append(
            [
                (pieces.setdefault(_data_of(frame[top:end, left:right]), len(pieces)), left, top)
                for top, end, left, right in boxes
            ]
        )
        last, bottom = frame, max(bottom, len(trimmed(frame)))
    return {"width": width, "height": bottom, "pieces": list(pieces), "frames": changes}


def _data_of(picture: Array) -> str:
    return base64.b64encode(png(picture)).decode()


def _boxes(changed: Array) -> Iterator[tuple[int, int, int, int]]:
    for top, end in _stretches(changed.any(axis=1)):
        for left, right in _stretches(changed[top:end].any(axis=0).reshape(-1, 3).any(axis=1)):
            yield top, end, left, right


def _stretches(flags: Array) -> list[tuple[int, int]]:
    places = np.flatnonzero(flags)
    groups = np.split(places, np.flatnonzero(np.diff(places) > _GAP) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if len(group)]
