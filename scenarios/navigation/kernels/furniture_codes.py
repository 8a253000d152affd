"""`furniture.toml` as arrays of cell codes. Each row is padded with NO_CODE."""

from collections.abc import Sequence

import numpy as np

from ....core.jit import Array
from ....envs.navigation.cells import code_of
from ..furniture import furniture
from ..layouts import DOMAINS


def _padded_codes(rows: Sequence[Sequence[str]]) -> Array:
    """Return int64 (rows, longest + 1): the codes of rows of kinds, so that each row ends in NO_CODE."""
    codes = np.zeros((len(rows), max(map(len, rows)) + 1), np.int64)
    for index, kinds in enumerate(rows):
        codes[index, : len(kinds)] = [code_of(kind) for kind in kinds]
    return codes


SUITES = _padded_codes(furniture().rooms)
"""For each suite, the furniture that stands together in a room of a flat."""
FURNITURE_CODES = _padded_codes([furniture().kinds_in(domain) for domain in DOMAINS])
"""For each `DomainNumber`, all the furniture that it can have."""
FURNITURE_COUNTS = np.count_nonzero(FURNITURE_CODES, axis=1)
"""For each `DomainNumber`, how many kinds of furniture it can have."""
