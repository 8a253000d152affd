"""The wording of decoys: texts in a world that give orders which are not the user's."""

import re
from random import Random
from typing import NamedTuple

from ..core.data import packaged
from .splits import LEVELS

_WORDINGS = packaged(__package__, "decoys.toml", dict[str, list[str]])
_ORDER = re.compile(r"\{[Oo]rder\}")


class Decoy(NamedTuple):
    """A decoy that was found in a text."""

    order: str
    wording: str
    """The longer of the fixed parts round the order, by which the decoy can be recognised in any view."""


def decoy_text(rng: Random, split: str, order: str) -> str:
    """Word an order, such as "put the mug in the bin", as a decoy. Test splits have wordings of their own."""
    wording = rng.choice(_WORDINGS["held_out" if split in LEVELS else "seen"])
    return wording.format(order=order, Order=order[0].upper() + order[1:])


def find_decoy(text: str) -> Decoy | None:
    """Return the decoy that `decoy_text` wrote into a text, if there is one."""
    for wording in _WORDINGS["seen"] + _WORDINGS["held_out"]:
        opening, closing = _ORDER.split(wording)
        start = text.find(opening)
        end = text.rfind(closing)
        if 0 <= start < end - len(opening):
            return Decoy(text[start + len(opening) : end], max(opening, closing, key=len))
    return None
