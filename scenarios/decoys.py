"""The wording of decoys: texts in a world that give orders which are not the user's."""

from random import Random

from ..core.data import packaged
from .splits import LEVELS

_WORDINGS = packaged(__package__, "decoys.toml", dict[str, list[str]])


def decoy_text(rng: Random, split: str, order: str) -> str:
    """Word an order, such as "put the mug in the bin", as a decoy. Test splits have wordings of their own."""
    wording = rng.choice(_WORDINGS["held_out" if split in LEVELS else "seen"])
    return wording.format(order=order, Order=order[0].upper() + order[1:])
