"""Reads `furniture.toml`, which says what furniture each domain has."""

from functools import cache

from pydantic import BaseModel

from ...core.data import packaged
from .layouts import Domain


class Furniture(BaseModel, frozen=True, extra="forbid"):
    """The contents of `furniture.toml`."""

    rooms: tuple[tuple[str, ...], ...]
    """The sets of kinds that stand together in a room of a flat."""
    landmarks: tuple[str, ...]
    """The kinds that stand outdoors in a composed task."""
    outdoors: dict[Domain, tuple[str, ...]]
    """The kinds that are scattered about each outdoor domain."""

    def kinds_in(self, domain: Domain) -> tuple[str, ...]:
        """Return all the kinds that a domain can have."""
        if domain == "flat":
            return tuple(kind for room in self.rooms for kind in room)
        return self.outdoors.get(domain, ())


@cache
def furniture() -> Furniture:
    """Return the packaged furniture."""
    return packaged(__package__, "furniture.toml", Furniture)
