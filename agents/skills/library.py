"""What a skill is, and the JSON file that holds a library of them."""

import json
import keyword
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, NonNegativeInt, StringConstraints, model_validator

from ...core.errors import MEGABYTE, InputError, PathLike, check_version, input_errors, path_of, read_text
from ...core.json_files import parse_json
from ...core.models import FailsFast, Version1
from ...core.writing import written_whole
from ...envs.scenario import ANY_CASE
from .patterns import tokens_of

FORMAT_VERSION = 1
MAX_NAME_LENGTH = 80
MAX_PATTERNS = 100
MAX_PARAMETERS = 8
MAX_EXAMPLES = 100
MAX_SEARCH = 1000
_MAX_FILE_BYTES = 16 * MEGABYTE

Identifier = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=MAX_NAME_LENGTH)]
Text = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Patterns = Annotated[tuple[Text, ...], Field(max_length=MAX_PATTERNS)]


class SkillStep(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """One command that a skill must give, with how to get to it and what follows it.

    Each list holds patterns, in order of preference.
    """

    do: Annotated[Patterns, Field(min_length=1)]
    """The command, in each of its known forms."""
    typed: bool = False
    """Whether the command holds free text, so that it may be given though it is not admissible."""
    search: Patterns = ()
    """The commands to try for as long as `do` cannot be given."""
    limit: Annotated[int, Field(ge=0, le=MAX_SEARCH)] = 20
    """The most commands that `search` may give."""
    then: Patterns = ()
    """The commands to give afterwards, each once, for as long as one is admissible."""


class Evidence(BaseModel, frozen=True, extra="forbid"):
    """Why a skill is in the library."""

    uses: NonNegativeInt = 0
    """How often the episodes that taught it did the same thing."""
    saved: NonNegativeInt = 0
    """How many decisions it would have saved them."""
    replays: NonNegativeInt = 0
    """How often it was tried in a scenario that it was not made from."""
    worked: NonNegativeInt = 0
    """How many of those replays worked."""

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(**{name: count + getattr(other, name) for name, count in self})


class Skill(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """A named program with parameters, which an agent can give as one command."""

    name: Identifier
    world: Annotated[Text, ANY_CASE]
    description: Annotated[str, StringConstraints(max_length=2000)] = ""
    parameters: Annotated[
        dict[Identifier, Annotated[tuple[Text, ...], Field(max_length=MAX_EXAMPLES)]],
        Field(max_length=MAX_PARAMETERS),
    ] = {}
    """Each parameter's name, and the values that it has had."""
    cues: Annotated[tuple[Text, ...], Field(max_length=MAX_EXAMPLES)] = ()
    """If there are any, it is offered only when the instruction has one of these words."""
    steps: Annotated[tuple[SkillStep, ...], Field(min_length=1, max_length=50)]
    evidence: Evidence = Evidence()

    @property
    def signature(self) -> str:
        """How it is called: "find_and_take(thing)"."""
        return f"{self.name}({', '.join(self.parameters)})"

    def call(self, *arguments: str) -> str:
        """Return the command that calls it: "find_and_take('mug')"."""
        return f"{self.name}({', '.join(map(repr, arguments))})"

    @model_validator(mode="after")
    def _can_be_called(self) -> Self:
        for name in (self.name, *self.parameters):
            if keyword.iskeyword(name):
                raise ValueError(f"{name!r} is a keyword of Python, so it cannot be a name")
        for step in self.steps:
            for pattern in (*step.do, *step.search, *step.then):
                for token in tokens_of(pattern):
                    if token.parameter and token.parameter not in self.parameters:
                        raise ValueError(f"{self.name} has no parameter {token.parameter!r}")
        return self


class Retired(BaseModel, frozen=True, extra="forbid"):
    """A skill that was taken out of the library."""

    name: Identifier
    world: Text
    reason: Text


class Library(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """A file of skills."""

    version: Version1
    learned_from: dict[Text, NonNegativeInt] = {}
    """How many won episodes of each "world/split" have taught it."""
    skills: tuple[Skill, ...]
    retired: tuple[Retired, ...] = ()
    scenarios: tuple[str, ...] = ()
    """The ids of those episodes' scenarios, so that none is learned from twice."""

    def of_world(self, world: str) -> tuple[Skill, ...]:
        """Return the skills that were learned in a world."""
        return tuple(skill for skill in self.skills if skill.world == world)

    def save(self, path: Path) -> None:
        """Write the file, which appears only once it is whole."""
        with written_whole(path) as file, input_errors(path):
            json.dump(self.model_dump(exclude_defaults=True), file, indent=2)
            file.write("\n")

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        names: set[tuple[str, str]] = set()
        for skill in self.skills:
            if (skill.world, skill.name) in names:
                raise ValueError(f"two skills of the {skill.world} world are called {skill.name!r}")
            names.add((skill.world, skill.name))
        return self


EMPTY = Library(version=1, skills=())


def read_library(path: PathLike) -> Library:
    """Read a file of skills. Raises `InputError` if it is not one, or is of a later version."""
    path = path_of(path)
    fields = parse_json(read_text(path, _MAX_FILE_BYTES), path)
    with input_errors(path):
        if not (isinstance(fields, dict) and "version" in fields):
            raise InputError('a file of skills is a JSON object with a "version" and a list "skills"')
        check_version(fields["version"], FORMAT_VERSION)
        return Library.model_validate(fields)
