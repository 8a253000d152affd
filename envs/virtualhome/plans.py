"""Runs and scores whole plans, as EAI does."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...core.errors import InputError
from ..scenario import as_scenario, as_scenarios
from .home import Home, first_state
from .judge import Count, Verdict, is_won, judge
from .rules import step
from .scenario import VirtualHomeScenario
from .script import UNREADABLE, Line, Refusal, is_done, read_line

MAX_PLAN_LINES = 1000
Plan = str | Sequence[str]
"""Script lines, as a list or as one text; or the text of the JSON object that EAI asks a model for."""


class PlanError(NamedTuple):
    """A line of a plan that was refused."""

    step: int
    """The line's number, from 0. Blank lines are not counted."""
    kind: str
    reason: str


@dataclass(frozen=True)
class PlanScore:
    """How one plan did.

    Attributes:
        success: Whether the whole goal was met. As in EAI, a plan can succeed without being executable.
        executable: Whether it ran to its end. Additional steps are skipped, and do not stop it.
        errors: The additional steps, and then the error that stopped it, if any.
        goals: How many of the goal's `states`, `edges` and `actions` were met where it stopped.
    """

    success: bool
    executable: bool
    errors: tuple[PlanError, ...]
    goals: Verdict

    @property
    def was_run(self) -> bool:
        """Whether every line could be read, so that the plan was run at all."""
        return not any(error.kind in UNREADABLE for error in self.errors)


@dataclass(frozen=True)
class PlanTotals:
    """How the plans for many tasks did.

    Attributes:
        tasks: How many tasks there were.
        successes: How many plans met their goals.
        executable: How many ran to their ends.
        errors: How many errors of each kind there were.
        goals: The sums of the plans' `goals`.
    """

    tasks: int
    successes: int
    executable: int
    errors: dict[str, int]
    goals: Verdict


def score_plan(scenario: object, plan: Plan) -> PlanScore:
    """Run a whole VirtualHome plan, and score it as the Embodied Agent Interface does.

    An additional step is skipped, and any other refusal stops the plan. The state that it reached is judged
    either way. A plan that is empty, or has a line that cannot be read, is not run and meets no condition.

    Args:
        scenario: A VirtualHome scenario.
        plan: Script lines, as a list or as one text, with or without a last line `done`. Or a model's answer
            in EAI's form, such as `'{"WALK": ["cup", "123"], "GRAB": ["cup", "123"]}'`.

    Returns:
        Its `success`, whether it was `executable`, its `errors`, and the counts of its `goals`.

    Raises:
        InputError: If the scenario is of another world, or the plan is not text.
    """
    _, score = run_plan(first_state(_checked(scenario)), plan_lines(plan))
    return score


def score_plans(scenarios: Iterable[object], plans: Mapping[str, Plan]) -> PlanTotals:
    """Score a plan for each of many VirtualHome tasks with `score_plan`, and add up the scores.

    Args:
        scenarios: The tasks. For EAI's own figure, give those whose tag `scored` is "yes".
        plans: For each task's tag `id`, its plan. A task with no plan fails, with a parsing error.

    Returns:
        The numbers of `tasks`, `successes` and `executable` plans, `errors` by kind, and `goals` met.

    Raises:
        InputError: As `score_plan` does, or if no plan is for any of these tasks.
    """
    tasks = as_scenarios(scenarios)
    ids = [task.tags.get("id", task.id) for task in tasks]
    if not isinstance(plans, Mapping) or plans.keys().isdisjoint(ids):
        raise InputError(f"expected a dict of plans whose keys are the tasks' ids, such as {ids[0]!r}")
    scores = [score_plan(task, plans.get(task_id, "")) for task, task_id in zip(tasks, ids, strict=True)]
    sums = []
    for counts in zip(*[score.goals for score in scores], strict=True):
        sums.append(Count(sum(count.met for count in counts), sum(count.total for count in counts)))
    return PlanTotals(
        tasks=len(scores),
        successes=sum(score.success for score in scores),
        executable=sum(score.executable for score in scores),
        errors=dict(Counter(error.kind for score in scores for error in score.errors)),
        goals=Verdict(*sums),
    )


def _checked(value: object) -> VirtualHomeScenario:
    scenario = as_scenario(value)
    if not isinstance(scenario, VirtualHomeScenario):
        raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not virtualhome")
    return scenario


def plan_lines(plan: Plan) -> list[str]:
    """Return a plan's lines, without blank ones or a last `done`. Raises `InputError` if it is not text."""
    given = plan
    if isinstance(plan, str):
        given = _lines_of_answer(plan) or plan.splitlines()
    if not isinstance(given, Sequence) or not all(isinstance(text, str) for text in given):
        raise InputError(f"a plan is a text or a list of script lines, not {plan!r:.60}")
    texts = [text for text in given if text.strip()]
    if texts and is_done(texts[-1]):
        texts.pop()
    return texts


def _lines_of_answer(answer: str) -> list[str]:
    """Return the script lines for a JSON object of actions, whose keys may repeat, or none for other text."""
    text = answer.strip().strip("`").removeprefix("json").strip().replace("'", '"')
    if not text.startswith("{"):
        return []
    try:
        actions = json.loads(text, object_pairs_hook=list)
    except (ValueError, RecursionError):
        return []
    lines = []
    for verb, words in actions:
        if not isinstance(words, list) or len(words) % 2:
            return []
        objects = [f"<{name}> ({node})" for name, node in zip(words[::2], words[1::2], strict=True)]
        lines.append(" ".join([f"[{verb}]", *objects]))
    return lines


def run_plan(home: Home, texts: Sequence[str]) -> tuple[Home, PlanScore]:
    """Return the state in which a plan stops, and its score."""
    lines = _read_plan(texts)
    if isinstance(lines, PlanError):
        nothing_met = [Count(0, count.total) for count in judge(home)]
        return home, PlanScore(False, False, (lines,), Verdict(*nothing_met))

    errors = []
    for number, line in enumerate(lines):
        after = step(home, line)
        if isinstance(after, Home):
            home = after
            continue
        errors.append(PlanError(number, *after))
        if after.kind != "additional_step":
            return home, PlanScore(is_won(home), False, tuple(errors), judge(home))
    return home, PlanScore(is_won(home), True, tuple(errors), judge(home))


def _read_plan(texts: Sequence[str]) -> list[Line] | PlanError:
    if not 0 < len(texts) <= MAX_PLAN_LINES:
        return PlanError(0, "parsing", f"A plan has from 1 to {MAX_PLAN_LINES} lines, not {len(texts)}.")
    lines = []
    for number, text in enumerate(texts):
        line = read_line(text)
        if isinstance(line, Refusal):
            return PlanError(number, *line)
        lines.append(line)
    return lines


def played(home: Home, lines: Iterable[Line]) -> tuple[Home, list[Line]]:
    """Return the state after some lines, going on past any refusals, and the lines that were carried out."""
    accepted = []
    for line in lines:
        after = step(home, line)
        if isinstance(after, Home):
            home = after
            accepted.append(line)
    return home, accepted
