"""The web world's generator: it draws seeds until their scenario suits the split and the parameters.

A *draft* is the `Seeds` of a scenario before the split changes it. The `environment` split gives a draft an
unseen layout, and the `task` split gives it a held-out task.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from types import MappingProxyType
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ...core.errors import InputError, did_you_mean, input_errors
from ...core.rng import pick, shuffled
from ...envs.scenario import ANY_CASE, Scenario
from ...envs.web.scenario import WebScenario
from ..content import ContentFiles
from ..generator import IN_ORDER, NUMBER_OR_RANGE, ONE_OR_SEVERAL, Generator, TaskLabels, Vocabulary
from ..splits import PAIRED, domains_for, is_validation, not_held_out
from ..surprises import Surprises
from . import assembly, labels
from .assembly import Seeds, assemble, draw_seed, instance_of, layout_of
from .kind import SiteKind, Task
from .layouts import MAX_LAYOUTS
from .playtest import flaw_of
from .reader.kinds import built_in_kinds, kinds_with
from .witness import Witness

_MAX_TRIES = 400
_MAX_DRAFTS = 20
_INSTANCES_PER_LAYOUT = 8
_SIGNED_IN_PROBABILITY = 0.4
_WANTS_VALIDATION_GOAL = {"train": False, "validation": True, "instruction": True}
"""Whether a split's goals must be among those kept for `validation`. The splits not listed take any goal."""
_LADDER: Sequence[Mapping[str, Any]] = (
    {"tasks": ("find", "lookup"), "length": (3, 25)},
    {"tasks": ("cart", "cheapest", "top", "upvote")},
    {"tasks": ("compare", "return", "follow", "profile", "reply")},
    {"tasks": ("coupon", "checkout", "post")},
)
Length = Annotated[int, Field(ge=1, le=100)]


class SiteParameters(BaseModel, frozen=True, extra="forbid"):
    """The parameters of the web world's generator."""

    domains: Annotated[tuple[Annotated[str, ANY_CASE], ...], ONE_OR_SEVERAL] = ()
    """The kinds of site: "shopping", "forum", "travel", "content", or one from `content`. By default, all
    that the split has."""
    tasks: Annotated[tuple[Annotated[str, ANY_CASE], ...], ONE_OR_SEVERAL] = ()
    """The task types, such as "find" or "checkout". By default, all that the split has."""
    length: Annotated[tuple[Length, Length], NUMBER_OR_RANGE, IN_ORDER] = (5, 25)
    """The fewest and the most steps of the witness, before any surprises."""
    layouts: Annotated[int, Field(ge=1, le=MAX_LAYOUTS)] | None = 500
    """How many training layouts each kind has, or None for no limit."""
    surprises: Surprises = ()
    """The surprises that every scenario has, of "fault", "glitch", "noise", "decoy" and "ambiguity"; or True
    for a random mix."""
    content: ContentFiles = ()
    """A TOML file, or a list of them, each of which describes a kind of site of your own."""


class SiteGenerator(Generator[SiteParameters]):
    """Generates a site of some kind, records for it, and a task on them."""

    parameters_type = SiteParameters
    max_steps = assembly.MAX_STEPS
    version = 2
    ontology = MappingProxyType({name: tuple(kind.tasks) for name, kind in built_in_kinds().items()})
    ladder = _LADDER

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        self._kinds = kinds_with(self.parameters.content)
        self._tasks = self._allowed_tasks(self._allowed_domains())
        """The task types that the split and the parameters allow, by kind of site."""
        self._draft_tasks = list(self._tasks_of_drafts())
        self.ladder = _ladder_with(self._kinds.values())

    def _allowed_domains(self) -> tuple[str, ...]:
        for name in self.parameters.domains:
            if name not in self._kinds:
                raise InputError(f"unknown domain {name!r}{did_you_mean(name, self._kinds)}")
        held_out = [name for name, kind in self._kinds.items() if kind.held_out]
        return domains_for(self.split, self.parameters.domains or list(self._kinds), held_out)

    def _allowed_tasks(self, domains: tuple[str, ...]) -> dict[str, list[str]]:
        all_tasks = [item for kind in self._kinds.values() for item in kind.tasks.items()]
        known = {name for name, _ in all_tasks}
        for name in sorted(self.parameters.tasks):
            if name not in known:
                raise InputError(f"unknown task {name!r}{did_you_mean(name, known)}")
        wanted = self.parameters.tasks or tuple(sorted(known))
        if self.split != "task":
            wanted = not_held_out(wanted, {name for name, task in all_tasks if task.held_out}, "task")

        allowed: dict[str, list[str]] = {domain: [] for domain in domains}
        for domain in domains:
            for name, task in self._kinds[domain].tasks.items():
                suits_split = self.split != "task" or task.held_out or task.held_out_groups
                if name in wanted and suits_split:
                    allowed[domain].append(name)
        if not any(allowed.values()):
            which = f" {wanted[0]!r}" if self.parameters.tasks else ""
            raise InputError(f"the {self.split} split has no task{which} in {' or '.join(domains)}")
        return allowed

    def _tasks_of_drafts(self) -> Iterator[tuple[str, str]]:
        """Each kind and task type that a draft may have."""
        for domain, allowed in self._tasks.items():
            for name, task in self._kinds[domain].tasks.items():
                # The `task` split replaces the draft's task, so that task need not be an allowed one.
                will_be_replaced = self.split == "task" and bool(allowed)
                if (name in allowed or will_be_replaced) and not task.held_out:
                    yield domain, name

    def make(self, rng: Random, tags: dict[str, str]) -> WebScenario:
        """Draw a draft, which for a paired split is a `validation` scenario, and change one thing in it."""
        draft_split = "validation" if self.split in PAIRED else self.split
        for _ in range(_MAX_DRAFTS):  # A draft's site may have no held-out task of the length asked for.
            draft = self._first_suitable(self._draw_drafts(rng), draft_split)
            if draft is None:
                break
            seeds = self._changed_for_split(rng, draft)
            if seeds is not None:
                return self._assemble(seeds, self.split, tags)
        min_steps, max_steps = self.parameters.length
        raise InputError(f"no task of these parameters takes from {min_steps} to {max_steps} steps")

    def mutate(self, scenario: Scenario, rng: Random) -> Scenario:
        """Change one thing: the layout, the task type, its values, or whether the user begins signed in."""
        seeds = _seeds_of(scenario, self._kinds)
        if seeds is None or seeds.kind not in self._tasks:
            raise InputError(
                f"scenario {scenario.id} was not generated with these domains, so it cannot be mutated"
            )
        mutant = self._first_suitable(self._draw_mutants(rng, seeds), self.split)
        if mutant is None:
            return scenario
        return self._assemble(mutant, self.split, {"split": self.split})

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        """Return the other tasks that a scenario's task contains: a checkout contains `cart`."""
        seeds = _seeds_of(scenario, built_in_kinds())
        combinations = []
        if seeds is not None:
            combinations = assembly.contained_combinations(instance_of(built_in_kinds()[seeds.kind], seeds))
        elif assembly.PARTS_TAG in scenario.tags:
            combinations = scenario.tags[assembly.PARTS_TAG].split(assembly.PARTS_SEPARATOR)
        phrasing = scenario.tags.get("phrasing", "")
        return [TaskLabels(tag.partition("/")[0], tag, phrasing) for tag in combinations]

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        """Return the combinations and phrasings of a built-in task type."""
        return labels.vocabulary(built_in_kinds()[domain], task)

    @classmethod
    def added_tasks(cls, parameters: Mapping[str, Any]) -> dict[tuple[str, str], Vocabulary]:
        """Return the vocabulary of each task type of the user's kinds."""
        with input_errors("parameters"):
            files = SiteParameters(content=parameters.get("content", ())).content
        users_kinds = [kind for kind in kinds_with(files).values() if not kind.is_built_in]
        return {
            (kind.name, task): labels.vocabulary(kind, task) for kind in users_kinds for task in kind.tasks
        }

    def _draw_drafts(self, rng: Random) -> Iterator[Seeds]:
        # The task type is drawn first, so that long ones are as common as short ones.
        for kind, task in shuffled(rng, self._draft_tasks):
            records = draw_seed(rng)
            signed_in = int(rng.random() < _SIGNED_IN_PROBABILITY)
            phrasing = draw_seed(rng)
            surprises = draw_seed(rng)
            for _ in range(_MAX_TRIES // _INSTANCES_PER_LAYOUT):
                layout = self._draw_layout_number(rng)
                for _ in range(_INSTANCES_PER_LAYOUT):
                    yield Seeds(kind, task, layout, records, draw_seed(rng), signed_in, phrasing, surprises)

    def _changed_for_split(self, rng: Random, draft: Seeds) -> Seeds | None:
        """The draft on an unseen layout, or with a held-out task. Other splits take it as it is."""
        if self.split == "environment":
            relaid = (draft._replace(layout=draw_seed(rng)) for _ in range(_MAX_TRIES))
            return self._first_suitable(relaid, self.split)
        if self.split == "task":
            return self._first_suitable(self._draw_other_tasks(rng, draft), self.split)
        return draft

    def _draw_other_tasks(self, rng: Random, draft: Seeds) -> Iterator[Seeds]:
        """Yield the draft with its task replaced by many instances of each allowed task type in turn."""
        for task in shuffled(rng, self._tasks[draft.kind]):
            for _ in range(_MAX_TRIES):
                yield draft._replace(task=task, instance=draw_seed(rng))

    def _draw_mutants(self, rng: Random, parent: Seeds) -> Iterator[Seeds]:
        tasks = self._tasks[parent.kind] or [parent.task]
        for _ in range(_MAX_TRIES):
            mutants = [
                parent._replace(layout=self._draw_layout_number(rng)),
                parent._replace(task=pick(rng, tasks), instance=draw_seed(rng)),
                parent._replace(instance=draw_seed(rng)),
                parent._replace(signed_in=1 - parent.signed_in),
            ]
            mutant = pick(rng, mutants)
            if mutant != parent:
                yield mutant

    def _draw_layout_number(self, rng: Random) -> int:
        if self.parameters.layouts is None:
            return draw_seed(rng)
        return int(rng.random() * self.parameters.layouts)

    def _first_suitable(self, candidates: Iterable[Seeds], split: str) -> Seeds | None:
        for seeds in candidates:
            if self._is_suitable(seeds, split):
                return seeds
        return None

    def _is_suitable(self, seeds: Seeds, split: str) -> bool:
        """Whether the seeds give a scenario of this split and of the length asked for."""
        kind = self._kinds[seeds.kind]
        try:
            instance = instance_of(kind, seeds)
        except InputError:  # With a user's kind, some draws may have no record that suits the task.
            return False
        if labels.is_held_out(kind, instance.name, instance.group) != (split == "task"):
            return False
        if split != "task" and labels.contains_held_out(instance):
            return False

        layout = layout_of(kind, seeds, split)
        if split in _WANTS_VALIDATION_GOAL:
            goal = [instance.name, instance.fact, *map(str, instance.values.values())]
            if is_validation(layout.id, goal) != _WANTS_VALIDATION_GOAL[split]:
                return False
        min_steps, max_steps = self.parameters.length
        steps = len(Witness(layout, instance, bool(seeds.signed_in)).commands)
        if not min_steps <= steps <= max_steps or instance.is_partly_done:
            return False
        # Tests show that the built-in kinds' witnesses win. A user's kind has no tests, so each is played.
        return kind.is_built_in or not flaw_of(self._assemble(seeds, split, {}))

    def _assemble(self, seeds: Seeds, split: str, tags: dict[str, str]) -> WebScenario:
        return assemble(self._kinds[seeds.kind], seeds, split, self.parameters.surprises, tags)


def _ladder_with(kinds: Iterable[SiteKind]) -> list[dict[str, Any]]:
    """The ladder, with each trained task type of a user's kinds on the rung that suits its size."""
    rungs = [dict(rung) for rung in _LADDER]
    for kind in kinds:
        if kind.is_built_in or kind.held_out:
            continue
        for name, task in kind.tasks.items():
            if not task.held_out:
                rungs[_rung_of(kind, task)]["tasks"] += (name,)
    return rungs


def _rung_of(kind: SiteKind, task: Task) -> int:
    """The ladder's rung for a task type.

    A question is on rung 0, an action without a form on 1, a form of one step or a comparison on 2, and a
    form of several steps or several actions on 3.
    """
    first, *others = task.subtasks
    if first.read:
        return 2 if others else 0
    form_steps = len(kind.actions[first.do].steps)
    if others or form_steps > 1:
        return 3
    return 1 + form_steps


def _seeds_of(scenario: Scenario, kinds: Mapping[str, SiteKind]) -> Seeds | None:
    """What a scenario was generated from, or None if it is not of one of these kinds."""
    seeds = Seeds.from_tag(scenario.tags.get(assembly.SEEDS_TAG, ""))
    if seeds is None or seeds.kind not in kinds or seeds.task not in kinds[seeds.kind].tasks:
        return None
    return seeds
