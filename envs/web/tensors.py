"""The tensor view: a row of codes for each element of the page, and the instruction's words as codes."""

from collections.abc import Mapping, Sequence

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array
from . import tensor_kernels
from .arrays import MAX_PHRASES, MAX_WORDS, SiteArrays
from .tensor_kernels import ACTION_COUNT, MAX_ELEMENTS, ROW_WIDTH
from .text import NO_HISTORY
from .values import MAX_CODE, MIN_CODE

_SHAPES = {
    "instruction": (MAX_WORDS,),
    "page": (MAX_ELEMENTS, ROW_WIDTH),
    "phrases": (MAX_PHRASES,),
}


class WebTensors:
    """The tensor view's spaces, and its step and observation for a batch. It implements `Tensors`."""

    refusals: Sequence[str] = ("", "The page offers no such action.", NO_HISTORY)
    """The message for each `tensor_kernels.Refusal`, in its order."""

    def __init__(self) -> None:
        self.observation_space = spaces.Dict(
            {name: spaces.Box(MIN_CODE, MAX_CODE, shape, np.int16) for name, shape in _SHAPES.items()}
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(ACTION_COUNT)

    def admit(self, arrays: SiteArrays) -> None:
        """Raise `InputError` if one of a site's pages could have more elements than the view has rows."""
        _, max_shown = arrays.shown.shape
        if max_shown > MAX_ELEMENTS:
            raise InputError(
                f"a page could show {max_shown} elements, and the view has room for {MAX_ELEMENTS}"
            )

    def step(self, arrays: SiteArrays, status: Array, actions: Array) -> None:
        """Take one action in each slot."""
        tensor_kernels.step(arrays, status, actions)

    def observe(self, arrays: SiteArrays) -> tuple[dict[str, Array], Array]:
        """New arrays of the batch's observations and of its action masks."""
        slots = len(arrays.header)
        observations = {name: np.empty((slots, *shape), np.int16) for name, shape in _SHAPES.items()}
        masks = np.empty((slots, ACTION_COUNT), np.int8)
        self.observe_into(arrays, observations, masks)
        return observations, masks

    def observe_into(self, arrays: SiteArrays, observations: Mapping[str, Array], masks: Array) -> None:
        """Write the batch's observations and action masks into these arrays, which must be contiguous."""
        observations["instruction"][...] = arrays.words
        flat_pages = observations["page"].reshape(len(masks), MAX_ELEMENTS * ROW_WIDTH)
        tensor_kernels.observe(arrays, flat_pages, observations["phrases"], masks)
