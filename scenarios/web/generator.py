"""Generates web scenarios: a site of some kind, records for it, and a task on them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from random import Random
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from ...core.errors import InputError, did_you_mean
from ...core.rng import pick, shuffled
from ...envs.scenario import Scenario
from ...envs.web.scenario import WebScenario
from ..generator import IN_ORDER, ONE_OR_SEVERAL, ONE_OR_TWO, Generator, TaskLabels, Vocabulary
from ..splits import PAIRED, domains_for, is_validation, not_held_out
from ..surprises import Surprises, draw_surprises
from . import labels
from .kinds import KINDS, held_out, kind_named
from .records import Tables, draw_tables
from .sites import MAX_LAYOUTS, numbered_layout
from .surprises import surprise
from .tasks import Job, draw_job
from .witness import Walker
from .writer import PASSING

_TRIES, _DRAFTS, _MAX_STEPS = 400, 20, 80
_VALIDATES = {"train": False, "validation": True, "instruction": True}
Length = Annotated[int, Field(ge=1, le=100)]


class SiteParameters(BaseModel, frozen=True, extra="forbid"):
    domains: Annotated[tuple[Literal["shopping", "forum", "travel", "content"], ...], ONE_OR_SEVERAL] = ()
    """By default, those of the split."""
    tasks: Annotated[tuple[str, ...], ONE_OR_SEVERAL] = ()
    length: Annotated[tuple[Length, Length], ONE_OR_TWO, IN_ORDER] = (5, 25)
    """Of the witness, before any surprises."""
    layouts: Annotated[int, Field(ge=1, le=MAX_LAYOUTS)] | None = 500
    """Of each kind."""
    surprises: Surprises = ()


class _Recipe(NamedTuple):
    """All that a scenario is made from. Its tag "recipe" keeps this, so that it can be mutated."""

    kind: str
    task: str
    layout: int
    records: int
    job: int
    signed_in: int
    phrasing: int
    surprises: int


class SiteGenerator(Generator[SiteParameters]):
    parameters_type = SiteParameters
    max_steps = _MAX_STEPS
    version = 2
    ontology = MappingProxyType({name: tuple(kind_named(name).tasks) for name in KINDS})
    ladder = (
        {"tasks": ("find", "lookup"), "length": (3, 25)},
        {"tasks": ("cart", "cheapest", "top", "upvote")},
        {"tasks": ("compare", "return", "follow", "profile", "reply")},
        {"tasks": ("coupon", "checkout", "post")},
    )

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        given, held = self.parameters, held_out()
        known = {task for tasks in self.ontology.values() for task in tasks}
        if unknown := sorted(set(given.tasks) - known):
            raise InputError(f"unknown task {unknown[0]!r}{did_you_mean(unknown[0], known)}")
        kinds, named = (
            domains_for(self.split, given.domains or KINDS, held.domains),
            given.tasks or sorted(known),
        )
        novel = {*held.tasks, *(combination.partition("/")[0] for combination in held.combinations)}
        allowed = novel & set(named) if self.split == "task" else set(not_held_out(named, held.tasks, "task"))
        self._tasks = {kind: [task for task in self.ontology[kind] if task in allowed] for kind in kinds}
        if not any(self._tasks.values()):
            raise InputError(f"the {self.split} split has no task {named[0]!r} in {' or '.join(kinds)}")
        self._starts = [  # In the task split, the task that is replaced need not be among those asked for.
            (kind, task)
            for kind, tasks in self._tasks.items()
            for task in (self.ontology[kind] if tasks and self.split == "task" else tasks)
            if task not in held.tasks
        ]

    def make(self, random: Random, tags: dict[str, str]) -> WebScenario:
        split = "validation" if self.split in PAIRED else self.split
        for _ in range(_DRAFTS):  # A site may have no held-out task of the length asked for.
            if not (draft := self._first(self._recipes(random), split)):
                break
            if recipe := self._counterpart(random, draft):
                return self._scenario(recipe, tags)
        raise InputError(
            "no task of these parameters takes from {} to {} steps".format(*self.parameters.length)
        )

    def mutate(self, scenario: Scenario, random: Random) -> Scenario:
        """One of: another site of the kind, another task type, other values, or signing in first or not."""
        recipe = _recipe_of(scenario)
        if recipe is None or recipe.kind not in self._tasks:
            raise InputError(
                f"scenario {scenario.id} was not generated with these domains, so it cannot be mutated"
            )
        tasks = self._tasks[recipe.kind] or [recipe.task]

        def edited() -> _Recipe:
            edits = [
                recipe._replace(layout=self._layout_number(random)),
                recipe._replace(task=pick(random, tasks), job=_seed(random)),
                recipe._replace(job=_seed(random)),
                recipe._replace(signed_in=1 - recipe.signed_in),
            ]
            return pick(random, edits)

        changed = (one for _ in range(_TRIES) if (one := edited()) != recipe)
        mutant = self._first(changed, self.split)
        return self._scenario(mutant, {"split": self.split}) if mutant else scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        recipe = _recipe_of(scenario)
        if recipe is None:
            return []
        job = _job(recipe.kind, recipe.task, recipe.records, recipe.job)
        phrasing = scenario.tags.get("phrasing", "")
        return [TaskLabels(name, combination, phrasing) for name, combination in labels.tasks_within(job)]

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        return labels.vocabulary(domain, task)

    def _counterpart(self, random: Random, recipe: _Recipe) -> _Recipe | None:
        if self.split == "environment":
            return self._first((recipe._replace(layout=_seed(random)) for _ in range(_TRIES)), self.split)
        if self.split != "task":
            return recipe
        tasks = shuffled(random, self._tasks[recipe.kind])
        others = (recipe._replace(task=task, job=_seed(random)) for task in tasks for _ in range(_TRIES))
        return self._first(others, self.split)

    def _layout_number(self, random: Random) -> int:
        return int(random.random() * (self.parameters.layouts or 2**48))

    def _recipes(self, random: Random) -> Iterator[_Recipe]:
        # The task is drawn first, so that long ones are as common as short ones.
        for kind, task in shuffled(random, self._starts):
            records, signed_in, phrasing, surprises = (
                _seed(random),
                random.random() < 0.4,
                _seed(random),
                _seed(random),
            )
            for _ in range(_TRIES // 8):
                layout = self._layout_number(random)
                for _ in range(8):
                    yield _Recipe(
                        kind, task, layout, records, _seed(random), int(signed_in), phrasing, surprises
                    )

    def _first(self, recipes: Iterable[_Recipe], split: str) -> _Recipe | None:
        (fewest, most), held = self.parameters.length, held_out()
        for recipe in recipes:
            job = _job(recipe.kind, recipe.task, recipe.records, recipe.job)
            if (split == "task") != (job.name in held.tasks or job.combination in held.combinations):
                continue
            if split != "task" and labels.contains_held_out(job):
                continue
            layout = numbered_layout(recipe.kind, recipe.layout, unseen=split == "environment")
            goal = [job.name, job.fact, *map(str, job.values.values())]
            if split in _VALIDATES and is_validation(layout.id, goal) != _VALIDATES[split]:
                continue
            steps = len(Walker(layout, job, bool(recipe.signed_in)).commands)
            if fewest <= steps <= most and not job.is_partly_done:
                return recipe
        return None

    def _scenario(self, recipe: _Recipe, tags: dict[str, str]) -> WebScenario:
        job = _job(recipe.kind, recipe.task, recipe.records, recipe.job)
        layout = numbered_layout(recipe.kind, recipe.layout, unseen=self.split == "environment")
        usual = {str(number): phrasing for number, phrasing in enumerate(job.task.phrasings)}
        phrasings = list((held_out().phrasings[job.name] if self.split == "instruction" else usual).items())
        style, phrasing = phrasings[recipe.phrasing % len(phrasings)]
        random = Random(recipe.surprises)
        names = draw_surprises(random, self.parameters.surprises)
        made = surprise(random, names, layout, job, bool(recipe.signed_in))
        instruction = job.sentence(random, phrasing, made.vague)
        if job.needs_login and not recipe.signed_in:
            username, password = (job.tables["account"][field][0] for field in ("username", "password"))
            instruction += f' Sign in with the username "{username}" and the password "{password}".'
        tags |= {"domain": recipe.kind, "task": job.name, "combination": job.combination}
        tags |= {"phrasing": f"{job.name}/{style}", "recipe": "/".join(map(str, recipe))}
        return WebScenario(
            instruction=instruction,
            max_steps=_MAX_STEPS,
            tags=tags | ({"surprises": ",".join(names)} if names else {}),
            witness=tuple(made.witness),
            site=tuple(made.lines),
            variables={**job.kind.variables, "user": recipe.signed_in},
            passing=PASSING,
            tables=job.tables,  # type: ignore[arg-type]  # Its lists become tuples.
            goal=job.goal,
            answer=job.answer,
            clarification=made.clarification,
        )


def _recipe_of(scenario: Scenario) -> _Recipe | None:
    """What a generated scenario was made from. None for any other."""
    kind, task, *numbers = scenario.tags.get("recipe", "/").split("/")
    has_numbers = len(numbers) == 6 and all(number.isdecimal() for number in numbers)
    if has_numbers and task in SiteGenerator.ontology.get(kind, ()):
        return _Recipe(kind, task, *map(int, numbers))
    return None


def _seed(random: Random) -> int:
    return int(random.random() * 2**48)


@lru_cache(maxsize=8)
def _tables(kind: str, seed: int) -> Tables:
    return draw_tables(Random(seed), kind_named(kind))


@lru_cache(maxsize=8)
def _job(kind: str, task: str, records: int, seed: int) -> Job:
    return draw_job(Random(seed), kind_named(kind), task, _tables(kind, records))
