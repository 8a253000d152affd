"""What every scenario has, whatever its world."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from ..core.errors import InputError, check_version, input_errors, printable
from ..core.models import FailsFast, Version1
from ..core.registry import lookup

FORMAT_VERSION = 1
_PICTURE = "afield.envs.frames:start_as_png"
"""Named as the registry names a world's parts, since the code that draws imports this module."""
BY_HASH = "by hash"
"""The context in which assets are dumped as their names alone."""
MAX_STEPS = 10_000_000
StepLimit = Annotated[int, Field(ge=1, le=MAX_STEPS)]


ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
BY_KEY = AfterValidator(lambda table: dict(sorted(table.items())))
"""Marks a dict. Tools reorder JSON's keys, and that must not change an id."""


def spelled(pattern: str, example: str) -> GetPydanticSchema:
    """Marks a string that must match a pattern. It is read in any letter case, and kept in lower case."""
    checked = core_schema.str_schema(pattern=f"^{pattern}$", strip_whitespace=True, to_lower=True)
    schema = core_schema.custom_error_schema(checked, "spelling", custom_error_message=f"expected {example}")
    return GetPydanticSchema(lambda *_: schema)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


# Any constraint on a string makes pydantic refuse one that UTF-8 cannot hold.
class Scenario(FailsFast, BaseModel, frozen=True, extra="forbid", str_min_length=0):
    """A place, a goal and a step limit: all that an episode depends on, apart from the actions."""

    version: Version1 = 1
    world: str
    instruction: Annotated[str, Field(max_length=2000)]
    max_steps: StepLimit
    tags: dict[str, str] = {}
    """Labels for reports, such as "task" and "split"."""
    witness: tuple[str, ...] = ()
    """Text commands that win, where some are known."""

    @cached_property
    def id(self) -> str:
        """A hash of all that bears on an episode. Adding a field with a default leaves it alone."""
        return digest(
            self.world
            + self.model_dump_json(exclude={"tags", "witness"}, exclude_defaults=True, context=BY_HASH)
        )

    @property
    @abstractmethod
    def layout_id(self) -> str:
        """A hash of the place alone, blind to names and order."""

    def shown_refusal(self, reason: str) -> str:
        """Return what an unprivileged agent is told of why its action was refused.

        A scenario of a real benchmark tells no more than that benchmark does, so that scores compare.
        """
        return reason

    def to_pddl(self) -> str:
        """The scenario as a PDDL problem for `afield.domain(world)`, with nothing hidden."""
        problem: str = lookup(self.world).load("world").problem(self)
        return problem

    def to_dict(self, folder: Path | None = None) -> dict[str, Any]:
        """What is saved as JSON. Assets are inside it or, given the folder of its file, stored there."""
        return {
            "version": self.version,
            "world": self.world,
            **self.model_dump(mode="json", exclude_defaults=True, context=folder),
        }

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Unlike pydantic's own, check the changes and forget the old id, since kernels trust it."""
        with input_errors("scenario"):
            return self.model_validate(self._fields() | dict(update or {}))

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __getstate__(self) -> dict[Any, Any]:
        return super().__getstate__() | {"__dict__": self._fields()}  # Without what is cached.

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self  # Gymnasium copies an environment's arguments several times over.

    def __eq__(self, other: object) -> bool:
        # pydantic's own would first compare what is cached, and arrays have no one truth value.
        return isinstance(other, Scenario) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<{self.world} scenario {self.id}: {printable(self.instruction)}>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows: the start."""
        picture: bytes = resolve_name(_PICTURE)(self)
        return picture


def as_scenario(value: object, place: str = "scenario", folder: Path | None = None) -> Scenario:
    """A scenario, from itself or from its dict. Assets are looked for in the folder."""
    if isinstance(value, Scenario):
        return value
    with input_errors(place):
        if not isinstance(value, Mapping) or "world" not in value:
            raise InputError("expected a scenario: a JSON object with a 'world' field")
        check_version(value.get("version", FORMAT_VERSION), FORMAT_VERSION)
        world = lookup(value["world"])
        scenario: Scenario = world.load("world").scenario_type.model_validate(
            {**value, "world": world.name}, context=folder
        )
        return scenario


def each_scenario(values: Iterable[object]) -> Iterator[Scenario]:
    """From a list of scenarios or of their dicts, or from just one."""
    if isinstance(values, str | PathLike):
        raise InputError(
            f"expected a list of scenarios; read files with afield.load_scenarios({str(values)!r})"
        )
    for index, value in enumerate([values] if isinstance(values, Scenario | Mapping) else values):
        yield as_scenario(value, f"scenarios[{index}]")


def as_scenarios(values: Iterable[object]) -> tuple[Scenario, ...]:
    if not (scenarios := tuple(each_scenario(values))):
        raise InputError("the list of scenarios is empty")
    return scenarios
