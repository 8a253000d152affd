"""Assembles the scenario of a composed task from its seeds."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random

from ....core.rng import seeded_rng
from ....envs.infeasible import report_command
from ....envs.web.arrays import MAX_WORDS
from ....envs.web.packing import word_codes
from ....envs.web.phrases import split_at_phrases
from ....envs.web.scenario import WebScenario
from ...difficulty import draw_impossible, with_notice
from ...goals import Shape, goal_tags
from ...surprises import Surprises, draw_surprises
from ..ambiguity import Doubt, doubt_about
from ..assembly import (
    PARTS_SEPARATOR,
    PARTS_TAG,
    SEEDS_TAG,
    Seeds,
    contained_combinations,
    layout_of,
    records_of,
)
from ..kind import ACCOUNT, PASSING_VARIABLES, SiteKind
from ..operations import Operation
from ..sentences import Sentence, sign_in_request
from ..step_limit import reading_steps, step_limit
from ..surprises import SurprisedSite
from ..tasks import TaskInstance, with_change
from ..witness import Witness
from .clauses import Composer
from .descriptions import require
from .grammar import draw_goal, draw_short_goal
from .impossible import make_impossible
from .request import Request, Step
from .site_edits import SiteEditor
from .wording import WORDING

MAX_COMPOSED_STEPS = 1000
_MAX_INSTRUCTION_LENGTH = 1800


@dataclass(frozen=True)
class ComposedTask:
    """The task that some seeds give. Its attributes raise `NoFitError` if the site's records do not suit it.

    Attributes:
        operations: What it may do, of which `seeds.task` is the main one.
        is_numbered: Whether it is for a view with numbered actions.
    """

    kind: SiteKind
    seeds: Seeds
    split: str
    difficulty: int
    operations: tuple[Operation, ...]
    is_numbered: bool

    @cached_property
    def goal(self) -> Shape:
        """The goal's shape, which is quick to draw."""
        rng = seeded_rng("goal", self.seeds.instance)
        if self.is_numbered:
            return draw_short_goal(rng, self.difficulty)
        return draw_goal(rng, self.difficulty, self._main.has_many_records, self._main.takes_a_budget)

    @cached_property
    def request(self) -> Request:
        """The goal, filled in with the site's records and worded."""
        others = [operation for operation in self.operations if operation != self._main]
        composer = Composer(
            Random(self.seeds.instance),
            [self._main, *others],
            records_of(self.kind, self.seeds.records).tables,
            (WORDING.seen | WORDING.held_out)[self._style],
            self.difficulty,
            may_use_held_out=self.split == "task",
            size_seed=self.seeds.records,
        )
        request = composer.compose(self.goal)
        require(len(request.words) + len(request.revision) <= _MAX_INSTRUCTION_LENGTH)
        return request

    @cached_property
    def instances(self) -> list[TaskInstance]:
        """Each step as a task of its own, on the records as the steps before it leave them."""
        tables = self.request.tables
        instances = []
        changed_cells = set()
        for step in self._steps:
            instances.append(step.on(tables))
            for change in instances[-1].changes:
                cell = (change.table, change.record, change.field)
                require(cell not in changed_cells)  # Its last value could depend on the order of the steps.
                changed_cells.add(cell)
                tables = with_change(tables, change)
        return instances

    def scenario(self, surprises: Surprises, tags: dict[str, str], may_be_impossible: bool) -> WebScenario:
        """Return the task's scenario, with these surprises and further tags."""
        seeds, request = self.seeds, self.request
        layout = layout_of(self.kind, seeds, self.split)
        rng = Random(seeds.surprises)
        surprise_names = draw_surprises(rng, surprises)
        witness = Witness(layout, self.instances, bool(seeds.signed_in))
        site = SurprisedSite(rng, surprise_names, witness, self.split)
        commands = site.commands()
        sections = [step.operation.listing.section for step in self._steps]
        max_steps = step_limit(layout, len(commands), sections, reading_steps(layout, request.consulted))

        editor = SiteEditor(layout, site.lines, request.tables)
        editor.add_pages(request.pages)
        goal = [change for instance in self.instances for change in instance.changes]
        if request.is_ordered:
            goal += editor.enforce_order([[step.place for step in stage] for stage in request.stages])

        doubt = self._doubt() if "ambiguity" in surprise_names else None
        why_impossible = ""
        # The seed of the phrasing stays the same while the rest are redrawn, so retries keep the share.
        impossible_rng = seeded_rng("impossible", seeds.phrasing)
        if may_be_impossible and draw_impossible(impossible_rng, self.difficulty):
            why_impossible, command_count = make_impossible(
                impossible_rng, editor, request.stages, site.witness
            )
            commands = [*site.commands(command_count), report_command(why_impossible)]

        words = request.words
        if doubt:
            words = words.replace(f'"{doubt.name}"', f'"{doubt.said}"')
            commands.insert(0, doubt.question)
        sign_in = self._sign_in_request()
        sentences = [words, sign_in.text, *self._rules_of_judging()]
        tags = tags | self._tags(bool(why_impossible))
        shown_surprises = [name for name in surprise_names if name != "ambiguity" or doubt]
        if shown_surprises:
            tags["surprises"] = ",".join(shown_surprises)
        return WebScenario(
            instruction=with_notice(" ".join(filter(None, sentences)), self.difficulty),
            unquoted=sign_in.unquoted,
            max_steps=min(max_steps, MAX_COMPOSED_STEPS),
            tags=tags,
            witness=tuple(commands),
            infeasible=why_impossible,
            site=tuple(editor.lines),
            variables={**self.kind.variables, "user": seeds.signed_in},
            passing=PASSING_VARIABLES,
            tables=editor.tables,  # type: ignore[arg-type]  # Its lists become tuples.
            goal=tuple(goal),
            clarification=doubt.clarification if doubt else "",
            subjects=doubt.subjects if doubt else (),
            revision=request.revision,
            waypoints=site.waypoints,
            needs_reading=self.needs_reading,
        )

    @property
    def needs_reading(self) -> bool:
        """Whether the task has written rules, or more words than the tensor view shows."""
        sign_in = self._sign_in_request()
        words = word_codes(split_at_phrases(f"{self.request.words} {sign_in.text}", sign_in.unquoted))
        return bool(self.request.pages) or len(words) > MAX_WORDS

    @property
    def _main(self) -> Operation:
        return next(operation for operation in self.operations if operation.name == self.seeds.task)

    @property
    def _steps(self) -> list[Step]:
        return [step for stage in self.request.stages for step in stage]

    @property
    def _style(self) -> str:
        """The name of the phrasing."""
        styles = list(WORDING.held_out if self.split == "instruction" else WORDING.seen)
        return styles[self.seeds.phrasing % len(styles)]

    def _sign_in_request(self) -> Sentence:
        """The sentence with the password, if any page or action that the task mentions needs it."""
        listings = [listing for listing, _ in self.request.consulted]
        has_private_page = any(self.kind.sections[listing.section].needs_login for listing in listings)
        has_private_action = any(operation.action.login for operation in self.request.operations)
        if self.seeds.signed_in or not (has_private_page or has_private_action):
            return Sentence("", {})
        return sign_in_request(self.request.tables[ACCOUNT], self.seeds.phrasing)

    def _rules_of_judging(self) -> list[str]:
        written = set[tuple[str, str]]().union(*(each.written_fields for each in self.request.operations))
        adds = {operation.action.adds for operation in self.request.operations}
        for listing, field in self.request.consulted:
            having = self.kind.sections[listing.section].having
            if written & {(listing.table, field), (listing.table, having)} or listing.table in adds:
                return [WORDING.as_at_the_start, WORDING.when_impossible]
        return [WORDING.when_impossible]

    def _doubt(self) -> Doubt | None:
        """A doubt about the first record to be changed that the instruction names."""
        request = self.request
        for step in self._steps:
            doubt = doubt_about(step.on(request.tables))
            if doubt and request.words.count(f'"{doubt.name}"') == 1 and doubt.name not in request.revision:
                return doubt
        return None

    def _tags(self, is_impossible: bool) -> dict[str, str]:
        parts = []
        for step in self.request.mentioned_steps:
            instance = step.on(self.request.tables)
            parts += [instance.combination, *contained_combinations(instance)]
        task = self.seeds.task
        return goal_tags(self.goal, self.difficulty, is_impossible) | {
            "domain": self.kind.name,
            "task": task,
            "combination": f"{task}/{self.goal}",
            "phrasing": f"{task}/{self._style}",
            SEEDS_TAG: self.seeds.to_tag(),
            PARTS_TAG: PARTS_SEPARATOR.join(dict.fromkeys(parts)),
        }


composed_task = lru_cache(maxsize=4)(ComposedTask)
"""A `ComposedTask` that is shared with recent calls, since a task is checked and then assembled."""
