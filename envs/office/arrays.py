"""An episode's state in the form that the shared environments hold."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from ...core.jit import Array
from .state import Office

_OFFICE, _DESKTOP = range(2)


class OfficeArrays(NamedTuple):
    """An `Office` and what is on its screen, as arrays for a batch of one."""

    office: Array
    """object, (1,): the records. They are replaced and never changed, so snapshots can share them."""
    desktop: Array
    """object, (1,): the screen's state, likewise. It is None at the start, and with tools."""
    key: Array
    """int64, (1, 2): a hash of each."""

    @classmethod
    def of(cls, office: Office) -> "OfficeArrays":
        """Return the arrays for the start of an episode."""
        arrays = cls(np.empty(1, object), np.empty(1, object), np.zeros((1, 2), np.int64))
        arrays.set(office)
        arrays.set_desktop(None)
        return arrays

    def get(self) -> Office:
        """Return the records."""
        office: Office = self.office[0]
        return office

    def set(self, office: Office) -> None:
        """Replace the records. Only those that were written are hashed."""
        written = [(address, office.tables[address[0]].get(address[1])) for address in office.written]
        self.office[0] = office
        self.key[0, _OFFICE] = _hash_of((written, office.heard, office.glitches))

    def get_desktop(self) -> Any:
        """Return the screen's state."""
        return self.desktop[0]

    def set_desktop(self, desktop: object) -> None:
        """Replace the screen's state, which is any immutable value whose `repr` tells it from others."""
        self.desktop[0] = desktop
        self.key[0, _DESKTOP] = _hash_of(desktop)


def _hash_of(value: object) -> int:
    """A hash that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest(), signed=True)
