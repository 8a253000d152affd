"""The known worlds, and where each one's parts are. A part is imported only when it is first used."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any

import gymnasium

from .errors import InputError, did_you_mean
from .plugins import describe_import_error, installed_worlds

_PACKAGE = __name__.partition(".")[0]
Part = Any
"""A part of a world: the class, function or object itself, or its "module:name"."""


@dataclass(frozen=True)
class Registration:
    """One world's name and parts. The fields are `register`'s arguments."""

    name: str
    env_id: str
    world: Part
    expert: Part | None = None
    generator: Part | None = None
    builder: Part | None = None
    agents: Mapping[str, str] = field(default_factory=dict)
    importers: Mapping[str, str] = field(default_factory=dict)
    companions: Sequence[str] = ()
    json_importers: Mapping[str, str] = field(default_factory=dict)
    folder_importers: Mapping[str, str] = field(default_factory=dict)
    data_generator: Part | None = None

    @cached_property
    def loaded_world(self) -> Any:
        """`load("world")`, which every new scenario needs."""
        return self.load("world")

    def load(self, part: str) -> Any:
        """Return the "world", "expert", "generator" or "builder". Raises `InputError` if there is none."""
        value = getattr(self, part)
        if part == "generator":
            value = value or self.data_generator
        if value is None:
            raise InputError(f"the {self.name} world has no {part}: give it scenarios")
        if isinstance(value, str):
            value = resolve_name(value)
        if part == "world" and isinstance(value, type):
            return _only_instance(value)
        return value


WORLDS: dict[str, Registration] = {}
"""The worlds registered so far, by name. An installed package's world is added when it is looked up."""
ON_REPLACE: list[Callable[[], None]] = []
"""Functions that clear a cache when a world is registered again, as when a notebook's cell is run twice."""


def register(
    name: str,
    *,
    world: Part,
    env_id: str | None = None,
    expert: Part | None = None,
    generator: Part | None = None,
    builder: Part | None = None,
    agents: Mapping[str, str] | None = None,
    importers: Mapping[str, str] | None = None,
    companions: Sequence[str] = (),
    json_importers: Mapping[str, str] | None = None,
    folder_importers: Mapping[str, str] | None = None,
    data_generator: Part | None = None,
) -> None:
    """Make a world known to afield and to Gymnasium.

    Give `world`, `expert`, `generator` and `builder` either as they are or as `"module:name"`. The string
    puts off the import until the part is used. Registering a name again replaces the earlier world.

    Args:
        name: What commands and functions call the world. Its scenarios have it as their `world`.
        world: A subclass of `TextWorld` or `World`, or an instance of one.
        env_id: The id for `gymnasium.make`. By default `tea_room` becomes `afield/TeaRoom-v0`.
        expert: A function from a scenario and its state to `Advice`. Without one, steps are not graded.
        generator: A subclass of `Generator`. Without one, the world plays only scenarios that it is given.
        builder: For a world with no generator, a function from an environment's own keyword arguments to
            its scenarios.
        agents: Agents that play only this world: a `"module:name"` for each one's name.
        importers: For each ending of a file's name (`*` is any text), the `"module:name"` of a function from
            such a file's path to its scenarios.
        companions: Patterns for the names of files that are kept beside the imported ones and hold no
            scenario. Reading a folder passes over them.
        json_importers: Like `importers`, for JSON files that are told by a key of their first record. A key
            such as "nodes.0.id" leads into objects and lists.
        folder_importers: Like `importers`, for folders that are read as a whole. Each is told by the
            relative path of a file that it has.
        data_generator: In place of `generator`, one whose parameters name the user's own data. It is used
            only where its world is asked for by name, and never by a server.
    """
    name = name.lower()
    if name in WORLDS:
        for clear_cache in ON_REPLACE:
            clear_cache()
    env_id = env_id or default_env_id(name)
    _register_with_gymnasium(env_id, name)
    WORLDS[name] = Registration(
        name,
        env_id,
        world,
        expert,
        generator,
        builder,
        agents or {},
        importers or {},
        companions,
        json_importers or {},
        folder_importers or {},
        data_generator,
    )


def lookup(name: str) -> Registration:
    """Return a world's registration, importing the package that offers it if need be.

    Raises `InputError` if there is no such world, or its package is broken.
    """
    key = str(name).lower()
    if key in WORLDS:
        return WORLDS[key]
    if key in installed_worlds():
        return _load_installed(key)
    hint = did_you_mean(str(name), {*WORLDS, *installed_worlds()})
    if not hint.endswith("?"):  # No known name is close, so this is probably not a typo.
        hint += ". For a world of your own, import the file that registers it, or give it with --load"
    raise InputError(f"unknown world {name!r}{hint}")


def is_world(name: str) -> bool:
    """Return whether a world of this name is registered or installed."""
    return name.lower() in WORLDS or name.lower() in installed_worlds()


def every_world() -> list[Registration]:
    """Return the registered and the installed worlds. A broken package is passed over."""
    for name in installed_worlds():
        with suppress(InputError):  # Whoever asks for that world by its name is told the cause.
            lookup(name)
    return list(WORLDS.values())


def default_env_id(name: str) -> str:
    """Return the Gymnasium id of a world that chooses none."""
    words = re.findall(r"[^\W_]+", name)
    return f"{_PACKAGE}/{''.join(word.capitalize() for word in words)}-v0"


def announce_installed_worlds() -> None:
    """Give Gymnasium an id for each installed world. Its package is imported when the id is first used."""
    for name in installed_worlds():
        env_id = default_env_id(name)
        if name not in WORLDS and env_id not in gymnasium.registry:
            with suppress(gymnasium.error.Error):  # A name that makes no id must not break `import afield`.
                _register_with_gymnasium(env_id, name)


def _register_with_gymnasium(env_id: str, name: str) -> None:
    earlier = gymnasium.registry.get(env_id)
    if earlier is not None and earlier.kwargs.get("world") == name:
        return  # The id already names this world, and Gymnasium would warn of a second registration.
    gymnasium.register(
        env_id,
        entry_point=f"{_PACKAGE}.envs.env:Env",
        vector_entry_point=f"{_PACKAGE}.envs.vector:VectorEnv",
        kwargs={"world": name},
    )


def _load_installed(name: str) -> Registration:
    """Import the module that an installed package names for this world, and return what it registers."""
    module = installed_worlds()[name]
    try:
        resolve_name(module)
    except (Exception, SystemExit) as error:  # Importing a module runs it.
        cause = describe_import_error(error)
        raise InputError(f"cannot load the installed world {name!r} from {module}: {cause}") from error
    if name not in WORLDS:
        raise InputError(f"the installed module {module} must call afield.register({name!r}, ...)")
    return WORLDS[name]


@cache
def _only_instance(world_type: type) -> Any:
    """Return the one shared instance of a world's class."""
    return world_type()
