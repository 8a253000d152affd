"""The tensor view: a row for each element of the page, and the instruction's words as the same codes."""

from collections.abc import Sequence

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array
from . import tensor_kernels as batch
from .arrays import LOOK, PHRASES, WORDS, SiteArrays
from .tensor_kernels import ACTIONS, ELEMENTS
from .text import NO_HISTORY


class WebTensors:
    refusals: Sequence[str] = ("", "The page offers no such action.", NO_HISTORY)

    def __init__(self) -> None:
        shapes = {"instruction": (WORDS,), "page": (ELEMENTS, 3), "phrases": (PHRASES,)}
        self.observation_space = spaces.Dict(
            {name: spaces.Box(-0x8000, 0x7FFF, shape, np.int16) for name, shape in shapes.items()}
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(ACTIONS)

    def admit(self, arrays: SiteArrays) -> None:
        if (most := arrays.shown.shape[1]) > ELEMENTS:
            raise InputError(f"a page could show {most} elements, and the view has room for {ELEMENTS}")

    def step(self, arrays: SiteArrays, status: Array, actions: Array) -> None:
        batch.step(arrays, status, actions)

    def observe(self, arrays: SiteArrays) -> tuple[dict[str, Array], Array]:
        count = len(arrays.frame)
        pages, phrases = np.zeros((count, ELEMENTS, 3), np.int16), np.zeros((count, PHRASES), np.int16)
        masks = np.zeros((count, ACTIONS), np.int8)
        batch.observe(arrays, pages.view(LOOK)[..., 0], phrases, masks)
        return {"instruction": arrays.words.copy(), "page": pages, "phrases": phrases}, masks
