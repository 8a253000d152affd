"""Where each world's parts are, as "module:name" strings, so that nothing is imported before its use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import gymnasium

from .errors import InputError, did_you_mean

_PACKAGE = __name__.partition(".")[0]


@dataclass(frozen=True)
class Registration:
    name: str
    env_id: str
    world: str
    """An instance of `World`."""
    expert: str
    """A function from a scenario and its arrays to `Advice`."""
    generator: str | None = None
    """A subclass of `Generator`."""
    builder: str | None = None
    """Where there is no generator, a function from an environment's own arguments to its scenarios."""
    agents: Mapping[str, str] = field(default_factory=dict)
    """The world's own agents, by name."""
    importers: Mapping[str, str] = field(default_factory=dict)
    """By how a file's name ends (`*` is any text), a function from its path to its scenarios."""
    companions: Sequence[str] = ()
    """Patterns for the names of files that a benchmark keeps with the imported ones, and that hold none."""

    def load(self, part: str) -> Any:
        if (location := getattr(self, part)) is None:
            raise InputError(f"the {self.name} world has no {part}: give it scenarios")
        return resolve_name(location)


WORLDS: dict[str, Registration] = {}


def register(name: str, **parts: Any) -> None:
    """Make a world known to afield and to Gymnasium. The keywords are `Registration`'s fields."""
    WORLDS[name.lower()] = world = Registration(name.lower(), **parts)
    gymnasium.register(
        world.env_id,
        entry_point=f"{_PACKAGE}.envs.env:Env",
        vector_entry_point=f"{_PACKAGE}.envs.vector:VectorEnv",
        kwargs={"world": world.name},
    )


def lookup(name: str) -> Registration:
    if (world := WORLDS.get(str(name).lower())) is None:
        raise InputError(f"unknown world {name!r}{did_you_mean(str(name), WORLDS)}")
    return world
