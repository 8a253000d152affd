"""Reads `held_out.toml`, which lists what only the test splits have. No agent may use this module."""

from functools import cache

from pydantic import BaseModel

from ...core.data import packaged
from ...envs.navigation.missions import Verb
from .layouts import Domain
from .phrasing import Phrasing, trained


class HeldOut(BaseModel, frozen=True, extra="forbid"):
    """The contents of `held_out.toml`."""

    domains: tuple[Domain, ...]
    tasks: tuple[str, ...]
    clauses: dict[Verb, frozenset[str]]
    """For each verb, the things that it never acts on in training, such as "blue ball"."""
    phrasings: dict[str, Phrasing]
    composed_phrasings: dict[str, dict[str, str]]
    """The patterns of each phrasing of composed tasks. See `composed/wording.toml`."""


@cache
def held_out() -> HeldOut:
    """Return the packaged lists."""
    return packaged(__package__, "held_out.toml", HeldOut)


def phrasing_named(name: str) -> Phrasing:
    """Return a trained or a held-out phrasing."""
    return trained().phrasings.get(name) or held_out().phrasings[name]
