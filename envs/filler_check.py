"""Checks a generator's row filler against packing the scenarios that the generator makes."""

from typing import Any

import numpy as np

from ..core.jit import Array
from .episode import PackedScenario
from .views import TensorView
from .world import STATUS, world_named

_EXTRA_WIDTH = 3
_JUNK_BYTE = 0x55


def check_row_filler(generator: Any, count: int) -> None:
    """Assert that a filler writes `count` scenarios byte for byte, and touches no other row.

    The batch is wider than the filler needs and full of junk, as one that held other episodes may be.
    """
    generator.for_view("tensor").check_feasible()
    filler = generator.row_filler()
    seeds = [0 if number % 2 else 2**64 - 1 - number for number in range(count)]
    scenarios = [PackedScenario(generator(seed, index)) for index, seed in enumerate(seeds)]
    world = world_named(scenarios[0].scenario.world)
    view = TensorView(world, ())

    blank = filler.blank()
    names = [name for name in blank._fields if name not in world.shared]
    arrays = blank._replace(**{name: _junk_rows(getattr(blank, name), 2 * count) for name in names})
    status = _junk_rows(np.zeros(1, STATUS), 2 * count)
    rows = np.arange(2 * count - 1, 0, -2).copy()
    filler.fill(arrays, status, rows, np.array(seeds, np.uint64), np.arange(count, dtype=np.int64))

    for row, packed in zip(rows, scenarios, strict=True):
        view.admit(packed)
        assert status[row] == packed.status[0], f"the status of {packed.scenario!r}"
        for name in names:
            expected = getattr(packed.arrays, name)
            needed, offered = expected.shape, getattr(blank, name).shape
            assert np.less_equal(needed, offered).all(), f"'{name}' of {packed.scenario!r} outgrows the blank"
            written = getattr(arrays, name)[row : row + 1]
            padded = np.zeros(written.shape, written.dtype)
            padded[tuple(map(slice, needed))] = expected
            assert written.tobytes() == padded.tobytes(), f"'{name}' of {packed.scenario!r}"
    for index, (seed, packed) in enumerate(zip(seeds, scenarios, strict=True)):
        _check_first_state(PackedScenario(*generator.first_state(seed, index)), packed, names)
    for array in (status, *(getattr(arrays, name) for name in names)):
        assert (array.reshape(len(array), -1).view(np.uint8)[::2] == _JUNK_BYTE).all(), "another row changed"


def _check_first_state(given: PackedScenario, packed: PackedScenario, names: list[str]) -> None:
    """What a generator hands to a single environment must be what packing gives, with no padding."""
    assert given.scenario == packed.scenario
    assert given.status == packed.status, f"the first status of {packed.scenario!r}"
    for name in names:
        is_equal = np.array_equal(getattr(given.arrays, name), getattr(packed.arrays, name))
        assert is_equal, f"'{name}' in the first state of {packed.scenario!r}"


def _junk_rows(example: Array, count: int) -> Array:
    array = np.empty((count, *(length + _EXTRA_WIDTH for length in example.shape[1:])), example.dtype)
    array.view(np.uint8).fill(_JUNK_BYTE)
    return array
