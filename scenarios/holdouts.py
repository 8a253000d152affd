"""A user's own hold-outs: parts of the ontology that leave every split and make one of their own."""

from fnmatch import fnmatchcase
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from ..core.data import read_toml
from ..core.errors import PathLike, nearest, path_of, reading
from ..envs.scenario import ANY_CASE, Scenario
from .generator import ONE_OR_SEVERAL
from .ontology import generated_worlds, ontology, place_of

FORMAT_VERSION = 1
Patterns = Annotated[tuple[Annotated[str, ANY_CASE], ...], Field(min_length=1), ONE_OR_SEVERAL] | None


class Rule(BaseModel, frozen=True, extra="forbid"):
    """It holds out a scenario that fits, in each field given, one of the patterns."""

    world: Annotated[str, ANY_CASE] | None = None
    domain: Patterns = None
    task: Patterns = None
    combination: Patterns = None
    phrasing: Patterns = None

    @model_validator(mode="after")
    def _names_what_there_is(self) -> Self:
        if not (self.domain or self.task or self.combination or self.phrasing):
            raise ValueError("name a domain, task, combination or phrasing to hold out")
        trees = [ontology(world) for world in (generated_worlds() if self.world is None else [self.world])]
        known = {
            "domain": {domain.lower() for tree in trees for domain in tree},
            "task": {task.lower() for tree in trees for tasks in tree.values() for task in tasks},
        }
        for field, names in known.items():
            for pattern in getattr(self, field) or ():
                if not any(fnmatchcase(name, pattern) for name in names):
                    raise ValueError(f"there is no {field} {pattern!r}{nearest(pattern, names)}")
        return self

    def fits(self, scenario: Scenario) -> bool:
        facts = scenario.tags | place_of(scenario)._asdict()
        return self.world in (None, scenario.world) and all(
            any(fnmatchcase(facts.get(field, "").lower(), pattern) for pattern in patterns)
            for field, patterns in self
            if field != "world" and patterns
        )


class HoldOuts(BaseModel, frozen=True, extra="forbid"):
    hold_out: Annotated[tuple[Rule, ...], Field(min_length=1, max_length=1000)]

    def holds(self, scenario: Scenario) -> bool:
        return any(rule.fits(scenario) for rule in self.hold_out)

    def bear_on(self, world: str) -> bool:
        tree = ontology(world)
        leaves = [{"domain": domain, "task": task} for domain in tree for task in tree[domain]]
        return any(
            all(
                any(fnmatchcase(name.lower(), pattern) for pattern in getattr(rule, field) or "*")
                for field, name in leaf.items()
            )
            for rule in self.hold_out
            if rule.world in (None, world)
            for leaf in leaves
        )


def load_hold_outs(path: PathLike | None) -> HoldOuts | None:
    if path is None:
        return None
    table = read_toml(path_of(path), FORMAT_VERSION)
    with reading(path):
        return HoldOuts.model_validate(table)
