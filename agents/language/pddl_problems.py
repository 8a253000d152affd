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
_PLACEHOLDER = re.compile(r"\(\s*:\w+\s*(\.\.\.|…|<[a-z ,]+>)?\s*\)")
"""A form that is only mentioned, as in "the (:goal ...) follows"."""


class Conventions(BaseModel, frozen=True, extra="forbid"):
    """What a world's facts view leaves unsaid. It is `pddl.toml`, beside the world's planner."""

    advice: str = ""
    lasting: frozenset[str] = frozenset()
    """Predicates whose facts stay true once seen."""
    remembered: frozenset[str] = frozenset()
    """Those whose facts are believed for as long as their first argument is out of sight."""
    assumed: tuple[str, ...] = ()
    """Facts, with variables, that are taken to hold of everything."""
    narrowed: dict[str, str] = {}
    """The type that an object has if its facts show only this wider one."""


@cache
def conventions(world: str) -> Conventions:
    package = lookup(world).agents.get("planner", "").partition(":")[0].rpartition(".")[0]
    if package and files(package).joinpath("pddl.toml").is_file():
        return packaged(package, "pddl.toml", Conventions)
    return Conventions()


class KnownFacts:
    def __init__(self, world: str) -> None:
        self.domain_text, self._conventions = domain(world), conventions(world)
        self._domain = read_domain(self.domain_text, "<domain>")
        self.facts: list[Fact] = []

    def see(self, observation: str) -> None:
        seen = [read_step(line) for line in observation.split("\n") if re.match(r"\([^:]", line)]
        in_sight, own = {name for fact in seen for name in fact[1:]}, self._conventions
        kept = [
            fact
            for fact in self.facts
            if fact[0] in own.lasting or (fact[0] in own.remembered and fact[1] not in in_sight)
        ]
        self.facts = list(dict.fromkeys([*kept, *seen]))

    def problem(self, goal: Form, guesses: list[Form]) -> str:
        """Mistakes are left in for the reader to find."""
        types = self._types([*self.facts, *_atoms(goal), *(atom for one in guesses for atom in _atoms(one))])
        if len(types) > _MAX_OBJECTS:
            raise InputError(f"the problem has more than {_MAX_OBJECTS} objects")
        objects = " ".join(f"{name} - {kind}" for name, kind in types.items())
        init = " ".join([*map(format_fact, [*self.facts, *self._assumed(types)]), *map(str, guesses)])
        sections = f"(:domain {self._domain.name})\n(:objects {objects})\n(:init {init})\n{goal}"
        return f"(define (problem now) {sections})"

    def _types(self, atoms: Iterable[Fact]) -> dict[str, str]:
        """Each object's narrowest type among those that the predicates ask of it."""
        ancestors, types = self._domain.ancestors, dict[str, str]()
        for predicate, *names in atoms:
            for name, wanted in zip(names, self._domain.predicates.get(predicate, ()), strict=False):
                kind = min(wanted)
                if (
                    name[0] != "?"
                    and name not in self._domain.constants
                    and types.get(name, kind) in ancestors[kind]
                ):
                    types[name] = kind
        return {name: self._conventions.narrowed.get(kind, kind) for name, kind in types.items()}

    def _assumed(self, types: dict[str, str]) -> Iterator[Fact]:
        for predicate, *variables in map(read_step, self._conventions.assumed):
            ranges = {
                variable: [
                    name for name, kind in types.items() if min(wanted) in self._domain.ancestors[kind]
                ]
                for variable, wanted in zip(variables, self._domain.predicates[predicate], strict=True)
            }
            for names in product(*ranges.values()):
                binding = dict(zip(ranges, names, strict=True))
                yield predicate, *(binding[variable] for variable in variables)


def find_section(answer: str, head: str) -> Form | None:
    """Return the form with this head in a model's answer, whatever prose stands around it.

    Raises `InputError` if it is badly formed, or if the answer has two that differ.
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
    """The text up to the bracket that closes its first, without comments."""
    text = re.sub(";.*", "", text)
    depth = 0
    for bracket in re.finditer("[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return text[: bracket.end()]
    return text


def _atoms(form: Form) -> Iterator[Fact]:
    if form and all(isinstance(part, str) for part in form):
        yield tuple(form)
    for part in form:
        if isinstance(part, Form):
            yield from _atoms(part)
