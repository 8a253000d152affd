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
from ...envs.web.arrays import MAX_PHRASES
from ...envs.web.scenario import WebScenario
from ..content import ContentFiles
from ..difficulty import DEFAULT_DIFFICULTY, Difficulty
from ..generator import IN_ORDER, NUMBER_OR_RANGE, ONE_OR_SEVERAL, Generator, TaskLabels, Vocabulary
from ..goals import is_held_out
from ..rungs import rungs_between
from ..splits import MAX_FIRST_LAYOUT, PAIRED, domains_for, is_validation, not_held_out
from ..surprises import Surprises
from . import assembly, labels
from .assembly import Seeds, assemble, draw_seed, instance_of, layout_of, witness_of
from .composed.assembly import MAX_COMPOSED_STEPS, ComposedTask, composed_task
from .composed.descriptions import NoFitError
from .composed.exact_totals import with_long_lists
from .kind import SiteKind, Task
from .layouts import MAX_LAYOUTS
from .operations import Operation, operations_of
from .playtest import flaw_of
from .reader.kinds import built_in_kinds, kinds_with

_MAX_TRIES = 400
_MAX_COMPOSED_TRIES = 120
_MAX_DRAFTS = 20
_LARGE_PUZZLE = 20
_INSTANCES_PER_LAYOUT = 8
_SIGNED_IN_PROBABILITY = 0.4
_WANTS_VALIDATION_GOAL = {"train": False, "validation": True, "instruction": True}
"""Whether a split's goals must be among those kept for `validation`. The splits not listed take any goal."""
_FIRST_COMPOSED = 3
"""The lowest difficulty whose tasks are composed, and are not the task types that a kind lists."""
_DEFAULT_LENGTHS = {1: (2, 25), 2: (5, 25), 3: (5, 45), 4: (10, 75), 5: (15, 100)}
Length = Annotated[int, Field(ge=1, le=100)]


class SiteParameters(BaseModel, frozen=True, extra="forbid"):
    """The parameters of the web world's generator."""

    difficulty: Difficulty = DEFAULT_DIFFICULTY
    """From 1 to 5. Levels 1 and 2 have the task types that each kind lists, and the rest compose them."""
    domains: Annotated[tuple[Annotated[str, ANY_CASE], ...], ONE_OR_SEVERAL] = ()
    """The kinds of site, such as "shopping" or one from `content`. By default, all that the split has."""
    tasks: Annotated[tuple[Annotated[str, ANY_CASE], ...], ONE_OR_SEVERAL] = ()
    """The task types, such as "find" or "checkout". By default, all that the split has."""
    length: Annotated[tuple[Length, Length], NUMBER_OR_RANGE, IN_ORDER] | None = None
    """The fewest and the most steps of the witness, before any surprises. By default they suit the
    difficulty: from 5 to 25 at level 2."""
    layouts: Annotated[int, Field(ge=1, le=MAX_LAYOUTS)] | None = 500
    """How many training layouts each kind has, or None for no limit."""
    first_layout: Annotated[int, Field(ge=0, le=MAX_FIRST_LAYOUT)] = 0
    """The number of the first training layout. Another number gives other layouts."""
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

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        self._kinds = kinds_with(self.parameters.content)
        self._tasks = self._allowed_tasks(self._allowed_domains())
        """The task types that the split and the parameters allow, by kind of site."""
        self._difficulty = self.parameters.difficulty
        self._max_tries = _MAX_TRIES
        if self._difficulty >= _FIRST_COMPOSED:
            self._max_tries, self.max_steps = _MAX_COMPOSED_TRIES, MAX_COMPOSED_STEPS
        self._length = self.parameters.length or _DEFAULT_LENGTHS[self._difficulty]
        self._main_tasks = self._tasks_at(self._difficulty)
        """Those of them that a scenario of this difficulty can be tagged with."""
        if not any(self._main_tasks.values()):
            raise InputError(
                f"difficulty {self._difficulty} needs a task type that does one action to one named record, "
                "and these parameters allow none"
            )
        self._draft_tasks = list(self._tasks_of_drafts())
        self.ladder = rungs_between({"difficulty": 1, "length": _DEFAULT_LENGTHS[1]}, dict(self.parameters))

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
                holds_out_types = self.split == "task" and self.parameters.difficulty < _FIRST_COMPOSED
                suits_split = not holds_out_types or task.held_out or task.held_out_groups
                if name in wanted and suits_split:
                    allowed[domain].append(name)
        if not any(allowed.values()):
            which = f" {wanted[0]!r}" if self.parameters.tasks else ""
            raise InputError(f"the {self.split} split has no task{which} in {' or '.join(domains)}")
        return allowed

    def _tasks_at(self, difficulty: int) -> dict[str, list[str]]:
        """The allowed task types that suit a difficulty, by kind of site."""
        suitable = {}
        for domain, allowed in self._tasks.items():
            kind = self._kinds[domain]
            if difficulty >= _FIRST_COMPOSED:
                suitable[domain] = _main_operations(operations_of(kind, allowed), difficulty)
            elif difficulty == 1:
                suitable[domain] = [name for name in allowed if _is_simple(kind, kind.tasks[name])] or allowed
            else:
                suitable[domain] = allowed
        return suitable

    def _tasks_of_drafts(self) -> Iterator[tuple[str, str]]:
        """Each kind and task type that a draft may have."""
        for domain, allowed in self._main_tasks.items():
            if self._difficulty >= _FIRST_COMPOSED:
                names = _main_operations(self._operations(domain, "validation"), self._difficulty)
                yield from ((domain, name) for name in names if allowed)
                continue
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
        min_steps, max_steps = self._length
        raise InputError(f"no task of these parameters takes from {min_steps} to {max_steps} steps")

    def mutate(self, scenario: Scenario, rng: Random) -> Scenario:
        """Change one thing: the layout, the task type, its values, or whether the user begins signed in."""
        seeds = _seeds_of(scenario, self._kinds)
        if seeds is None or seeds.kind not in self._tasks:
            raise InputError(
                f"scenario {scenario.id} was not generated with these domains, so it cannot be mutated"
            )
        for mutant_seeds in self._draw_mutants(rng, seeds):
            if self._is_suitable(mutant_seeds, self.split):
                mutant = self._assemble(mutant_seeds, self.split, {"split": self.split})
                if mutant.id != scenario.id:  # Other seeds can draw the same values.
                    return mutant
        return scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        """Return the other tasks that a scenario's task contains: a checkout contains `cart`."""
        seeds = _seeds_of(scenario, built_in_kinds())
        combinations = []
        if assembly.PARTS_TAG in scenario.tags:
            combinations = scenario.tags[assembly.PARTS_TAG].split(assembly.PARTS_SEPARATOR)
        elif seeds is not None:
            combinations = assembly.contained_combinations(instance_of(built_in_kinds()[seeds.kind], seeds))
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

    @property
    def _is_always_signed_in(self) -> bool:
        """Level 1 has no signing in, and the tensor view has no room for it beside a composed task."""
        return self._difficulty == 1 or (self.is_numbered and self._difficulty >= _FIRST_COMPOSED)

    def _draw_drafts(self, rng: Random) -> Iterator[Seeds]:
        # The task type is drawn first, so that long ones are as common as short ones.
        for kind, task in shuffled(rng, self._draft_tasks):
            records = draw_seed(rng)
            signed_in = int(rng.random() < _SIGNED_IN_PROBABILITY or self._is_always_signed_in)
            phrasing = draw_seed(rng)
            surprises = draw_seed(rng)
            for _ in range(self._max_tries // _INSTANCES_PER_LAYOUT):
                layout = self._draw_layout_number(rng)
                for _ in range(_INSTANCES_PER_LAYOUT):
                    yield Seeds(kind, task, layout, records, draw_seed(rng), signed_in, phrasing, surprises)

    def _changed_for_split(self, rng: Random, draft: Seeds) -> Seeds | None:
        """The draft on an unseen layout, or with a held-out task. Other splits take it as it is."""
        if self.split == "environment":
            relaid = (draft._replace(layout=draw_seed(rng)) for _ in range(self._max_tries))
            return self._first_suitable(relaid, self.split)
        if self.split == "task":
            return self._first_suitable(self._draw_other_tasks(rng, draft), self.split)
        return draft

    def _draw_other_tasks(self, rng: Random, draft: Seeds) -> Iterator[Seeds]:
        """Yield the draft with its task replaced by many instances of each allowed task type in turn."""
        for task in shuffled(rng, self._main_tasks[draft.kind]):
            for _ in range(self._max_tries):
                yield draft._replace(task=task, instance=draw_seed(rng))

    def _draw_mutants(self, rng: Random, parent: Seeds) -> Iterator[Seeds]:
        tasks = self._main_tasks[parent.kind] or [parent.task]
        for _ in range(self._max_tries):
            mutants = [
                parent._replace(layout=self._draw_layout_number(rng)),
                parent._replace(task=pick(rng, tasks), instance=draw_seed(rng)),
                parent._replace(instance=draw_seed(rng)),
                parent._replace(signed_in=1 - parent.signed_in),
            ]
            mutant = pick(rng, mutants)
            if mutant != parent and (mutant.signed_in or not self._is_always_signed_in):
                yield mutant

    def _draw_layout_number(self, rng: Random) -> int:
        if self.parameters.layouts is None:
            return draw_seed(rng)
        return self.parameters.first_layout + int(rng.random() * self.parameters.layouts)

    def _first_suitable(self, candidates: Iterable[Seeds], split: str) -> Seeds | None:
        for seeds in candidates:
            if self._is_suitable(seeds, split):
                return seeds
        return None

    def _is_suitable(self, seeds: Seeds, split: str) -> bool:
        """Whether the seeds give a scenario of this split and of the length asked for."""
        if self._difficulty >= _FIRST_COMPOSED:
            return self._is_suitable_composed(seeds, split)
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
        if not _suits_split(
            split, layout.id, [instance.name, instance.fact, *map(str, instance.values.values())]
        ):
            return False
        min_steps, max_steps = self._length
        steps = len(witness_of(kind, seeds, split).commands)
        if not min_steps <= steps <= max_steps or instance.is_partly_done:
            return False
        # Tests show that the built-in kinds' witnesses win. A user's kind has no tests, so each is played.
        return kind.is_built_in or not flaw_of(self._assemble(seeds, split, {}))

    def _is_suitable_composed(self, seeds: Seeds, split: str) -> bool:
        """`_is_suitable` for a composed task. It judges the possible form, so impossible ones look alike."""
        task = self._composed(seeds, split)
        if seeds.task not in [operation.name for operation in task.operations]:
            return False
        if is_held_out(task.goal) != (split == "task"):
            return False
        if not _suits_split(
            split, layout_of(task.kind, seeds, split).id, [f"{seeds.records}/{seeds.instance}"]
        ):
            return False
        try:
            if self.is_numbered and task.needs_reading:
                return False
            scenario = task.scenario((), {}, may_be_impossible=False)
        except NoFitError:
            return False
        min_steps, max_steps = self._length
        has_room_for_clarification = len(scenario.given_phrases) < MAX_PHRASES
        return (
            min_steps <= len(scenario.witness) <= max_steps
            and has_room_for_clarification
            and not flaw_of(scenario)
        )

    def _composed(self, seeds: Seeds, split: str) -> ComposedTask:
        kind = self._kinds[seeds.kind]
        if self._difficulty == 5 and kind.is_built_in and not self.is_numbered:
            kind = with_long_lists(kind)
        names = [operation.name for operation in self._operations(seeds.kind, split)]
        operations = tuple(operations_of(kind, names))
        return composed_task(kind, seeds, split, self._difficulty, operations, self.is_numbered)

    def _operations(self, domain: str, split: str) -> list[Operation]:
        """What a composed task may do. `split` is this generator's own, or `validation` for a draft."""
        kind = self._kinds[domain]
        allowed = operations_of(kind, self._tasks[domain])
        if split == self.split:
            return allowed
        trained = operations_of(kind, [name for name, task in kind.tasks.items() if not task.held_out])
        return [operation for operation in allowed if operation in trained] or trained

    def _assemble(self, seeds: Seeds, split: str, tags: dict[str, str]) -> WebScenario:
        surprises = self.parameters.surprises
        if self._difficulty >= _FIRST_COMPOSED:
            return self._composed(seeds, split).scenario(
                surprises, tags, may_be_impossible=not self.is_numbered
            )
        return assemble(self._kinds[seeds.kind], seeds, split, surprises, tags, self._difficulty)


def _suits_split(split: str, layout_id: str, goal: Sequence[str]) -> bool:
    """Whether a goal is among those kept for `validation`, or is not, as the split requires."""
    return (
        split not in _WANTS_VALIDATION_GOAL or is_validation(layout_id, goal) == _WANTS_VALIDATION_GOAL[split]
    )


def _main_operations(operations: Sequence[Operation], difficulty: int) -> list[str]:
    """The names of the operations that leave room for the most of what a difficulty asks."""
    with_rules = [operation for operation in operations if operation.has_many_records and difficulty >= 4]
    with_budget = [operation for operation in with_rules if operation.takes_a_budget and difficulty == 5]
    with_totals = [operation for operation in with_budget if len(operation.steady_amounts) >= 3]
    largest = [operation for operation in with_totals if operation.expected_records >= _LARGE_PUZZLE]
    return [operation.name for operation in largest or with_totals or with_budget or with_rules or operations]


def _is_simple(kind: SiteKind, task: Task) -> bool:
    """Whether a task type is of difficulty 1: it reads one named record, or sends one short form."""
    first, *others = task.subtasks
    if others or first.measure:
        return False
    return bool(first.read) or len(kind.actions[first.do].steps) <= 1


def _seeds_of(scenario: Scenario, kinds: Mapping[str, SiteKind]) -> Seeds | None:
    """What a scenario was generated from, or None if it is not of one of these kinds."""
    seeds = Seeds.from_tag(scenario.tags.get(assembly.SEEDS_TAG, ""))
    if seeds is None or seeds.kind not in kinds or seeds.task not in kinds[seeds.kind].tasks:
        return None
    return seeds
