"""The office world's generator. A scenario follows from a few seeds, of which a split changes one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from ...core.errors import InputError, did_you_mean, input_errors
from ...core.rng import pick, seeded_rng
from ...envs.office.scenario import Interface, OfficeScenario
from ...envs.scenario import ANY_CASE, Scenario
from ..content import ContentFiles
from ..difficulty import DEFAULT_DIFFICULTY, Difficulty, draw_impossible
from ..generator import ONE_OR_SEVERAL, Generator, TaskLabels, Vocabulary
from ..goals import goal_tags
from ..rungs import rungs_between
from ..splits import MAX_FIRST_LAYOUT, domains_for, not_held_out
from ..surprises import Surprises, draw_surprises
from . import assembly
from .clauses import Voice
from .content import DOMAINS, TASK_TYPES, WORDING
from .layouts import layout_of
from .organisation import NoFitError, Organisation, require
from .own_content import catalogue_with
from .plans import FIRST_COMPOSED, LEVELS, PUZZLE_KINDS, Plan, PlanDrawer, tasks_at
from .request import Request, RequestDrawer
from .surprises import needed_names

MAX_LAYOUTS = 1_000_000
_SEEDS = range(2**40)
_MAX_PLANS = 200
_MAX_MUTANTS = 20
_SEEDS_TAG = "seeds"
_PARTS_SEPARATOR = " + "
Names = Annotated[tuple[Annotated[str, ANY_CASE], ...], ONE_OR_SEVERAL]


class OfficeParameters(BaseModel, frozen=True, extra="forbid"):
    """The parameters of the office world's generator."""

    difficulty: Difficulty = DEFAULT_DIFFICULTY
    """From 1 to 5. Levels 1 and 2 name every record, and the rest compose harder tasks."""
    interface: Interface = "screen"
    """How the agent works: on the "screen", or by "tools". The tasks are the same."""
    domains: Names = ()
    """The kinds of organisation, such as "law-firm". By default, all that the split has."""
    tasks: Names = ()
    """The task types, such as "forward", of which every task is to have one. By default, any."""
    layouts: Annotated[int, Field(ge=1, le=MAX_LAYOUTS)] | None = 500
    """How many training layouts there are, or None for no limit."""
    first_layout: Annotated[int, Field(ge=0, le=MAX_FIRST_LAYOUT)] = 0
    """The number of the first training layout. Another number gives other layouts."""
    surprises: Surprises = ()
    """The surprises that every scenario has, of "fault", "glitch", "noise", "decoy" and "ambiguity"; or True
    for a random mix."""
    content: ContentFiles = ()
    """A TOML file, or a list of them, with applications of your own."""


class Seeds(NamedTuple):
    """What a scenario is made from. Each seed can change while the others' draws stay as they are."""

    domain: str
    layout: int
    records: int
    plan: int
    """The task types, and how they are joined."""
    details: int
    """The records and values that the task is about."""
    phrasing: int
    surprises: int
    """The surprises, and whether the task is impossible."""


class OfficeGenerator(Generator[OfficeParameters]):
    """Generates an organisation, and a task across its applications."""

    parameters_type = OfficeParameters
    max_steps = assembly.MAX_STEPS
    version = 2
    ontology = MappingProxyType(dict.fromkeys(DOMAINS, (*TASK_TYPES, *PUZZLE_KINDS)))

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        self._catalogue = catalogue_with(self.parameters.content)
        self._difficulty = self.parameters.difficulty
        self.ladder = rungs_between({"difficulty": 1}, dict(self.parameters))
        _check_known("domain", self.parameters.domains, list(DOMAINS))
        held_out = [name for name, domain in DOMAINS.items() if domain.held_out]
        self._domains = domains_for(self.split, self.parameters.domains or list(DOMAINS), held_out)
        self._allowed = self._catalogue if self.split == "task" else self._catalogue.without_held_out()
        self._task_types = self._allowed.task_types
        self._mains = self._allowed_mains()

    def _allowed_mains(self) -> Sequence[str]:
        """The task types that a scenario may be tagged with."""
        every_type = self._catalogue.task_types
        wanted = self.parameters.tasks
        _check_known("task", wanted, [*every_type, *PUZZLE_KINDS])
        if wanted and self.split != "task":
            wanted = not_held_out(wanted, every_type.keys() - self._task_types.keys(), "task")
        mains = [
            name for name in tasks_at(self._difficulty, self._task_types) if not wanted or name in wanted
        ]
        if not mains:
            raise InputError(f"the task {wanted[0]!r} needs a higher difficulty than {self._difficulty}")
        return mains

    def make(self, rng: Random, tags: dict[str, str]) -> OfficeScenario:
        """Draw seeds, and make their scenario."""
        domain, layout = pick(rng, self._domains), self._draw_layout_number(rng)
        seeds = Seeds(domain, layout, *(pick(rng, _SEEDS) for _ in Seeds._fields[2:]))
        try:
            return self._scenario_of(seeds, tags)
        except NoFitError:
            raise InputError(f"the {self.split} split has no office task with these parameters") from None

    def mutate(self, scenario: Scenario, rng: Random) -> Scenario:
        """Change one thing: the layout, the organisation, the task, or the records that the task is about."""
        seeds = _seeds_of(scenario)
        if seeds is None or seeds.domain not in self._domains:
            raise InputError(
                f"scenario {scenario.id} was not generated with these domains, so it cannot be mutated"
            )
        for _ in range(_MAX_MUTANTS):
            mutants = [
                seeds._replace(layout=self._draw_layout_number(rng)),
                seeds._replace(records=pick(rng, _SEEDS)),
                seeds._replace(plan=pick(rng, _SEEDS)),
                seeds._replace(details=pick(rng, _SEEDS)),
            ]
            with suppress(NoFitError):
                mutant = self._scenario_of(pick(rng, mutants), {"split": self.split})
                if mutant.id != scenario.id:
                    return mutant
        return scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        """Return each task type of a task that has several."""
        names = scenario.tags.get("combination", "").split(_PARTS_SEPARATOR)
        phrasing = scenario.tags.get("phrasing", "")
        return [TaskLabels(name, name, phrasing) for name in names if len(names) > 1]

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        """Return the combinations and phrasings of a task type, which are the same in every domain."""
        pairs = [_PARTS_SEPARATOR.join(sorted([task, other])) for other in [*TASK_TYPES, *PUZZLE_KINDS]]
        return Vocabulary([task, *pairs], [*WORDING.seen, *WORDING.held_out])

    @classmethod
    def added_tasks(cls, parameters: Mapping[str, Any]) -> dict[tuple[str, str], Vocabulary]:
        """Return the vocabulary of each task type of the user's applications, in every domain."""
        with input_errors("parameters"):
            files = OfficeParameters(content=parameters.get("content", ())).content
        added = [name for name in catalogue_with(files).task_types if name not in TASK_TYPES]
        return {(domain, task): cls.vocabulary(domain, task) for domain in DOMAINS for task in added}

    def _draw_layout_number(self, rng: Random) -> int:
        first, count = self.parameters.first_layout, self.parameters.layouts
        return pick(rng, range(first, first + count) if count else _SEEDS)

    def _scenario_of(self, seeds: Seeds, tags: dict[str, str]) -> OfficeScenario:
        """Raises `NoFitError` if the seeds give none."""
        request = self._request_of(seeds)
        rng = seeded_rng(seeds.surprises)
        is_impossible = draw_impossible(rng, self._difficulty)
        surprises = draw_surprises(seeded_rng(seeds.surprises, "mix"), self.parameters.surprises)
        tags = tags | goal_tags(request.shape, self._difficulty, is_impossible)
        tags |= {
            "domain": seeds.domain,
            "task": request.plan.main,
            "combination": _PARTS_SEPARATOR.join(request.plan.tasks),
            "phrasing": request.voice.name,
            _SEEDS_TAG: "/".join(map(str, seeds)),
        }
        if surprises:
            tags["surprises"] = ",".join(surprises)
        layout = layout_of(self._catalogue.software.asset, seeds.layout, self.split == "environment")
        return assembly.assemble(
            rng, request, layout, self.parameters.interface, surprises, is_impossible, tags
        )

    def _request_of(self, seeds: Seeds) -> Request:
        """Draw plans until one suits the split and fits the organisation."""
        domain = DOMAINS[seeds.domain]
        organisation = Organisation(
            seeded_rng(seeds.records), self._catalogue, domain, LEVELS[self._difficulty].size
        )
        voice = self._voice_of(seeds)
        plans = PlanDrawer(seeded_rng(seeds.plan), self._difficulty, self._allowed)
        details_rng = seeded_rng(seeds.details)
        for _ in range(_MAX_PLANS):
            plan = plans.draw(self._mains)
            if not self._suits_split(plan):
                continue
            with suppress(NoFitError):
                drawer = RequestDrawer(details_rng, self._catalogue, organisation, self._difficulty, voice)
                request = drawer.draw(plan)
                # Any task of these levels could be made impossible, so that those which are look alike.
                require(self._difficulty < FIRST_COMPOSED or needed_names(request))
                return request
        raise NoFitError

    def _suits_split(self, plan: Plan) -> bool:
        return plan.is_held_out(self._task_types) == (self.split == "task")

    def _voice_of(self, seeds: Seeds) -> Voice:
        rng = seeded_rng(seeds.phrasing)
        is_held_out = self.split == "instruction"
        phrasings = WORDING.held_out if is_held_out else WORDING.seen
        name = pick(rng, list(phrasings))
        return Voice(name, phrasings[name], is_held_out, pick(rng, _SEEDS))


def _check_known(noun: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"unknown {noun} {name!r}{did_you_mean(name, known)}")


def _seeds_of(scenario: Scenario) -> Seeds | None:
    """What a scenario was generated from, or None if it was not generated."""
    domain, *numbers = scenario.tags.get(_SEEDS_TAG, "").split("/")
    if len(numbers) != len(Seeds._fields) - 1 or not all(number.isdecimal() for number in numbers):
        return None
    return Seeds(domain, *map(int, numbers))
