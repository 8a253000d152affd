"""The base class of every world's scenarios, and how a user's values are read as scenarios."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Self, SupportsIndex

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from ..core.errors import InputError, check_version, input_errors, printable
from ..core.models import FailsFast, Version1
from ..core.registry import WORLDS, lookup

FORMAT_VERSION = 1
MAX_STEPS = 10_000_000
StepLimit = Annotated[int, Field(ge=1, le=MAX_STEPS)]
BY_HASH = "by hash"
"""The pydantic context in which assets are dumped as their hashes alone."""
_DRAW_START = "afield.envs.frames:start_as_png"
"""The function is named and not imported, since the code that draws imports this module."""


def _in_lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _sorted_by_key(table: dict[str, Any]) -> dict[str, Any]:
    return dict(sorted(table.items()))


ANY_CASE = BeforeValidator(_in_lower_case)
"""Marks a field whose text is read in any letter case."""
BY_KEY = AfterValidator(_sorted_by_key)
"""Marks a dict that is kept sorted. Tools reorder JSON's keys, and that must not change an id."""


def spelled(pattern: str, example: str) -> GetPydanticSchema:
    """Mark a string field that must match a pattern. It is read in any letter case, and kept in lower case.

    A string that does not match is refused with "expected" and the example.
    """
    checked = core_schema.str_schema(pattern=f"^{pattern}$", strip_whitespace=True, to_lower=True)
    schema = core_schema.custom_error_schema(checked, "spelling", custom_error_message=f"expected {example}")
    return GetPydanticSchema(lambda *_: schema)


def digest(text: str) -> str:
    """Return a hash of a text as 16 hexadecimal digits, the form that every id has."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


# Any constraint on a string makes pydantic refuse one that UTF-8 cannot hold.
class Scenario(FailsFast, BaseModel, frozen=True, extra="forbid", str_min_length=0):
    """A place, a goal and a step limit: all that an episode depends on, apart from the actions.

    It is a frozen pydantic model. Each world has a subclass, which adds the fields of its place and goal.

    Attributes:
        version: The version of the stored format.
        world: The name of its world.
        instruction: The task, as the agent is told it.
        max_steps: The step limit.
        tags: Labels for reports, such as "task" and "split".
        witness: Text commands that win, where some are known.
        infeasible: Why the task cannot be done, or "" if it can. An agent is never shown this.
    """

    version: Version1 = 1
    world: str
    instruction: Annotated[str, Field(max_length=2000)]
    max_steps: StepLimit
    tags: dict[str, str] = {}
    witness: tuple[str, ...] = ()
    infeasible: Annotated[str, Field(max_length=2000)] = ""

    @cached_property
    def id(self) -> str:
        """A hash of all that affects an episode. Adding a field with a default does not change the id."""
        fields = self.model_dump_json(exclude={"tags", "witness"}, exclude_defaults=True, context=BY_HASH)
        return digest(self.world + fields)

    @property
    def layout_id(self) -> str:
        """A hash of the place alone, by which an audit tells whether two scenarios share a layout.

        By default it covers every field that the subclass adds. Override it to leave out the goal.
        """
        fields = self.model_dump_json(exclude=set(Scenario.model_fields), context=BY_HASH)
        return digest(self.world + fields)

    @property
    def takes_reports(self) -> bool:
        """Whether `report_infeasible` is a command. It is in generated worlds, and not in real benchmarks."""
        return bool(self.infeasible)

    @property
    def needs_words(self) -> str:
        """Why a view with numbered actions cannot express this task, or "" if it can."""
        return "it is won by report_infeasible('why')" if self.infeasible else ""

    def is_clarified_by(self, question: str) -> bool:
        """Whether a question gets the user to tell something that the instruction left in doubt.

        Args:
            question: The whole command, such as "ask which mug?".

        Returns:
            By default False, so that every question counts as needless.
        """
        return False

    def shown_refusal(self, reason: str) -> str:
        """Choose what an unprivileged agent is told of why its action was refused.

        A scenario of a real benchmark tells no more than that benchmark does, so that scores compare.

        Args:
            reason: The world's own reason, or "" if the action was carried out.

        Returns:
            By default, the whole reason.
        """
        return reason

    def to_pddl(self) -> str:
        """Write the scenario as a PDDL problem for `afield.domain(scenario)`, with nothing hidden.

        Raises:
            InputError: If its world has no PDDL.
        """
        problem: str = lookup(self.world).load("world").problem(self)
        return problem

    def to_dict(self, folder: Path | None = None) -> dict[str, Any]:
        """Turn the scenario into the plain data that is saved as JSON.

        Args:
            folder: The folder of the file that it goes into. Large shared parts, such as a PDDL domain, are
                then stored there once. Without it, they are inside the dict.

        Returns:
            Its version, its world and each field that differs from its default.
        """
        fields = self.model_dump(mode="json", exclude_defaults=True, context=folder)
        return {"version": self.version, "world": self.world, **fields}

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Make a copy with some fields changed. Unlike pydantic's, the copy is validated and has its own id.

        Args:
            update: The new value of each field that changes.
            deep: It has no effect, since a scenario is frozen.

        Raises:
            InputError: If the result is not a valid scenario.
        """
        with input_errors("scenario"):
            return self.model_validate(self._fields() | dict(update or {}))

    @classmethod
    def unchecked(cls, **fields: Any) -> Self:
        """Do as pydantic's `model_construct` does, several times sooner. Defaults are shared, not copied."""
        scenario: Any = BaseModel.model_copy(_blank(cls), update=fields)
        return scenario  # type: ignore[no-any-return]

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __getstate__(self) -> dict[Any, Any]:
        return super().__getstate__() | {"__dict__": self._fields()}  # Leave out cached properties.

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        # A worker process cannot import a class from the user's script, but it is sent the script's worlds.
        if not _is_importable(type(self)) and self.world in WORLDS:
            return as_scenario, (self.to_dict(),)
        return super().__reduce_ex__(protocol)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self  # Gymnasium copies an environment's arguments several times over.

    def __eq__(self, other: object) -> bool:
        # pydantic's `__eq__` would also compare cached properties, and comparing arrays in them would raise.
        return isinstance(other, Scenario) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<{self.world} scenario {self.id}: {printable(self.instruction)}>"

    def _repr_png_(self) -> bytes:
        """A notebook shows a scenario as a picture of its start."""
        picture: bytes = resolve_name(_DRAW_START)(self)
        return picture


@cache
def _blank(scenario_type: type[Scenario]) -> Scenario:
    """A scenario with every field, in order, since an id depends on that. Required ones are None."""
    required = [name for name, field in scenario_type.model_fields.items() if field.is_required()]
    return scenario_type.model_construct(**dict.fromkeys(required))


def _is_importable(scenario_type: type) -> bool:
    """Whether another process could find the class by its module and name."""
    if scenario_type.__module__ == "__main__":
        return False
    module = sys.modules.get(scenario_type.__module__)
    return getattr(module, scenario_type.__name__, None) is scenario_type


def as_scenario(value: object, place: str = "scenario", folder: Path | None = None) -> Scenario:
    """Return a scenario, given one or its dict. Its assets are looked for in `folder`.

    Raises `InputError`, with a message that starts with `place`, if the value is neither.
    """
    if isinstance(value, Scenario):
        return value
    with input_errors(place):
        if not isinstance(value, Mapping) or "world" not in value:
            raise InputError("expected a scenario: a JSON object with a 'world' field")
        check_version(value.get("version", FORMAT_VERSION), FORMAT_VERSION)
        registration = lookup(value["world"])
        scenario_type: type[Scenario] = registration.load("world").scenario_type
        return scenario_type.model_validate({**value, "world": registration.name}, context=folder)


def each_scenario(values: Iterable[object]) -> Iterator[Scenario]:
    """Yield the scenarios in a list of scenarios or of their dicts. A single one counts as a list of one."""
    if isinstance(values, str | PathLike):
        raise InputError(
            f"expected a list of scenarios; read files with afield.load_scenarios({str(values)!r})"
        )
    if isinstance(values, Scenario | Mapping):
        values = [values]
    for index, value in enumerate(values):
        yield as_scenario(value, f"scenarios[{index}]")


def as_scenarios(values: Iterable[object]) -> tuple[Scenario, ...]:
    """Return all that `each_scenario` yields. Raises `InputError` if there are none."""
    scenarios = tuple(each_scenario(values))
    if not scenarios:
        raise InputError("the list of scenarios is empty")
    return scenarios
