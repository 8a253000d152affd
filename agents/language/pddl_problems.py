"""Makes a PDDL problem of the facts that were seen and of a model's goal and guesses."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import product

from pydantic import BaseModel

from ...core.data import packaged
from ...core.errors import InputError
from ...core.registry import lookup
from ...envs.world import domain
from ...planners.parser import read_domain
from ...planners.plan_parser import read_step
from ...planners.s_expressions import Form, parse
from ...planners.task import Fact, format_fact

_MAX_OBJECTS = 1000
_MAX_MENTIONS = 8
_FACT_LINE = re.compile(r"\([^:]")
"""The start of a fact, as against a comment or a section such as `(:goal`."""
_PLACEHOLDER = re.compile(r"\(\s*:\w+\s*(\.\.\.|…|<[a-z ,]+>)?\s*\)")
"""A form that is only mentioned, as in "the (:goal ...) follows"."""


class Conventions(BaseModel, frozen=True, extra="forbid"):
    """What a world's facts view leaves unsaid, as read from the `pddl.toml` beside the world's planner."""

    advice: str = ""
    """Text about the world that is added to the model's prompt."""
    lasting: frozenset[str] = frozenset()
    """Predicates whose facts stay true once seen."""
    remembered: frozenset[str] = frozenset()
    """Predicates whose facts are believed for as long as their first argument is out of sight."""
    assumed: tuple[str, ...] = ()
    """Facts with variables, such as "(portable ?i)", that are taken to hold of every object of the type."""
    narrowed: dict[str, str] = {}
    """Maps a type to the subtype that its objects are assumed to have, such as "place" to "door"."""


@cache
def conventions(world: str) -> Conventions:
    """Return a world's conventions, which are empty if its planner has no `pddl.toml` beside it."""
    planner_module, _, _ = lookup(world).agents.get("planner", "").partition(":")
    package, _, _ = planner_module.rpartition(".")
    if package and files(package).joinpath("pddl.toml").is_file():
        return packaged(package, "pddl.toml", Conventions)
    return Conventions()


class KnownFacts:
    """The facts that an agent believes, from all that it has seen in the facts view."""

    def __init__(self, world: str) -> None:
        self.domain_text = domain(world)
        self.facts: list[Fact] = []
        self._conventions = conventions(world)
        self._domain = read_domain(self.domain_text, "<domain>")

    def observe(self, observation: str) -> None:
        """Believe an observation's facts. Keep only the earlier facts that the conventions say still hold."""
        seen = [read_step(line) for line in observation.split("\n") if _FACT_LINE.match(line)]
        in_sight = {name for _, *names in seen for name in names}
        kept = [fact for fact in self.facts if self._is_still_believed(fact, in_sight)]
        self.facts = list(dict.fromkeys([*kept, *seen]))

    def problem(self, goal: Form, guesses: list[Form]) -> str:
        """Return the text of a PDDL problem. The model's mistakes are left in, for the parser to name."""
        atoms = [*self.facts, *_atoms_in(goal)]
        for guess in guesses:
            atoms += _atoms_in(guess)
        types = self._infer_types(atoms)
        if len(types) > _MAX_OBJECTS:
            raise InputError(f"the problem has more than {_MAX_OBJECTS} objects")
        objects = " ".join(f"{name} - {kind}" for name, kind in types.items())
        facts = [*self.facts, *self._assumed_facts(types)]
        init = " ".join([*map(format_fact, facts), *map(str, guesses)])
        sections = f"(:domain {self._domain.name})\n(:objects {objects})\n(:init {init})\n{goal}"
        return f"(define (problem now) {sections})"

    def _is_still_believed(self, fact: Fact, in_sight: set[str]) -> bool:
        predicate, *arguments = fact
        if predicate in self._conventions.lasting:
            return True
        return predicate in self._conventions.remembered and arguments[0] not in in_sight

    def _infer_types(self, atoms: Iterable[Fact]) -> dict[str, str]:
        """Return each object's type: the narrowest that any predicate requires of the object."""
        types: dict[str, str] = {}
        for predicate, *names in atoms:
            parameter_types = self._domain.predicates.get(predicate, ())
            for name, allowed_types in zip(names, parameter_types, strict=False):
                if name.startswith("?") or name in self._domain.constants:
                    continue
                kind = min(allowed_types)
                if types.get(name, kind) in self._domain.ancestors[kind]:
                    types[name] = kind
        return {name: self._conventions.narrowed.get(kind, kind) for name, kind in types.items()}

    def _assumed_facts(self, types: dict[str, str]) -> Iterator[Fact]:
        """Yield each assumed fact, for every way of putting objects in place of its variables."""
        for predicate, *variables in map(read_step, self._conventions.assumed):
            candidates = {}
            for variable, allowed_types in zip(variables, self._domain.predicates[predicate], strict=True):
                candidates[variable] = self._objects_of_type(min(allowed_types), types)
            for names in product(*candidates.values()):
                binding = dict(zip(candidates, names, strict=True))
                yield predicate, *(binding[variable] for variable in variables)

    def _objects_of_type(self, wanted: str, types: dict[str, str]) -> list[str]:
        return [name for name, kind in types.items() if wanted in self._domain.ancestors[kind]]


def find_section(answer: str, head: str) -> Form | None:
    """Return the form that starts with `head`, such as `(:goal ...)`, from among a model's prose.

    Return None if there is no such form. Raises `InputError` if the form is malformed, or if the answer has
    two that differ.
    """
    starts = [match.start() for match in re.finditer(rf"\(\s*{head}\b", answer, re.IGNORECASE)]
    if len(starts) > _MAX_MENTIONS:
        raise InputError(f"write only one ({head} ...)")
    texts = [_balanced(answer[start:]) for start in starts]
    forms = [parse(text, head) for text in texts if not _PLACEHOLDER.fullmatch(text)]
    if len(set(map(str, forms))) > 1:
        raise InputError(f"write only one ({head} ...)")
    return forms[0] if forms else None


def _balanced(text: str) -> str:
    """Return the text, without PDDL comments, up to the bracket that closes the first opening bracket."""
    text = re.sub(";.*", "", text)
    depth = 0
    for bracket in re.finditer("[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return text[: bracket.end()]
    return text


def _atoms_in(form: Form) -> Iterator[Fact]:
    """Yield the innermost forms, such as `(in mug sink)`, at any depth."""
    if form and all(isinstance(part, str) for part in form):
        yield tuple(form)
    for part in form:
        if isinstance(part, Form):
            yield from _atoms_in(part)
