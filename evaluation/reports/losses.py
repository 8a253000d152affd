"""Examines a run's lost episodes for its report: finds their causes, and keeps a few of them to show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...scenarios.ontology import Category, category_of, split_of
from ..analysis.causes import Diagnosis, diagnose
from ..traces.trace import Trace

MAX_EXAMINED = 250
"""The most lost episodes of one world, split and difficulty whose causes are found. Each costs a replay."""
_MAX_SAMPLES = 1000
_MAX_SAMPLES_PER_CELL = 2
_ACTIONS_BEFORE = 20
_ACTIONS_AFTER = 5
_MAX_LINE_LETTERS = 400
_MAX_OBSERVATION_LETTERS = 20_000


class ShownAction(NamedTuple):
    """One step of a lost episode, with why it was refused, if it was."""

    number: int
    action: str
    refusal: str


@dataclass(frozen=True)
class Loss:
    """A lost episode, as much of it as the page shows.

    Attributes:
        number: Its place among the run's traces, counted from 0.
        step: The step at which its cause shows.
        before: The observation before that step.
        after: The observation after it.
        actions: The steps round it.
    """

    number: int
    split: str
    category: Category
    instruction: str
    diagnosis: Diagnosis
    step: int
    step_count: int
    before: str
    after: str
    actions: list[ShownAction]


class LossExaminer:
    """Finds the causes of lost first tries, and keeps in `samples` the first few of each split and task."""

    def __init__(self) -> None:
        self.samples: list[Loss] = []
        self._examined: Counter[tuple[str, str, str | None]] = Counter()
        self._sampled: Counter[tuple[str, Category]] = Counter()
        self._failed = 0
        self._first_failure = ""

    def examine(self, number: int, trace: Trace) -> Diagnosis | None:
        """Return why the trace with this number in its run was lost, or None if it is not examined."""
        if trace.success or trace.trial > 1:
            return None
        scenario = trace.scenario
        group = (scenario.world, split_of(scenario), scenario.tags.get("difficulty"))
        self._examined[group] += 1
        if self._examined[group] > MAX_EXAMINED:
            return None
        try:
            diagnosis = diagnose(trace)
        except Exception as error:  # A user's world or expert may fail, and the scores stand without it.
            self._failed += 1
            self._first_failure = self._first_failure or f"{type(error).__name__}: {error}"
            return None
        cell = (split_of(scenario), category_of(scenario))
        if self._sampled[cell] < _MAX_SAMPLES_PER_CELL and len(self.samples) < _MAX_SAMPLES:
            self._sampled[cell] += 1
            self.samples.append(_loss_of(number, trace, diagnosis))
        return diagnosis

    def warnings(self) -> Iterator[str]:
        """Say so if some causes could not be found."""
        if self._failed:
            yield f"No cause could be found for {self._failed} lost episodes: {self._first_failure}"


def _loss_of(number: int, trace: Trace, diagnosis: Diagnosis) -> Loss:
    step = diagnosis.step or 0
    observations = [trace.observation, *(turn.observation for turn in trace.steps), None]
    actions = []
    for shown in range(max(0, step - _ACTIONS_BEFORE), min(step + _ACTIONS_AFTER + 1, len(trace.steps))):
        turn = trace.steps[shown]
        action = _shortened(str(turn.action), _MAX_LINE_LETTERS)
        actions.append(ShownAction(shown, action, _shortened(turn.refusal, _MAX_LINE_LETTERS)))
    return Loss(
        number=number,
        split=split_of(trace.scenario),
        category=category_of(trace.scenario),
        instruction=trace.scenario.instruction,
        diagnosis=diagnosis,
        step=step,
        step_count=len(trace.steps),
        before=_shortened(observations[step] or "", _MAX_OBSERVATION_LETTERS),
        after=_shortened(observations[step + 1] or "", _MAX_OBSERVATION_LETTERS),
        actions=actions,
    )


def _shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[:letters]}…"
