"""Checks from a run's traces that it played a frozen suite whole, and by the suite's rules."""

from collections import Counter
from collections.abc import Iterator

from ...envs.scenario import Scenario
from ...envs.view_names import NUMBERED_VIEWS
from ...scenarios.splits import LEVELS
from ...scenarios.suites.frozen import FrozenSuite, load_suite, suite_of
from ..traces.seeds import episode_seed, trial_seed
from ..traces.trace import Trace

SUITE_SEED = 0
"""The seed of every run of a suite. It is fixed, so that nobody can keep the best of several."""
_SERVED_SEED = 0
"""What a trace records as its seed if it was played through a server, which gives the agent none."""


class SuiteCheck:
    """Takes a run's traces one at a time, and notes each way in which they depart from a frozen suite.

    Attributes:
        suite: The suite that the run is said to be of, or else the one that the scenarios' tags name, if any.
        views: The views in which the suite was played.
        models: The names of the language models that the agent says it called.
    """

    def __init__(self, suite: FrozenSuite | None = None) -> None:
        self.suite = suite
        self.views: set[str] = set()
        self.models: set[str] = set()
        self._scenarios: dict[str, Scenario] = {}
        self._tries: Counter[str] = Counter()
        """How many tries each of the suite's scenarios has had, by its id."""
        self._first: Trace | None = None
        """The first trace of one of those scenarios, which the others must agree with."""
        self._episodes = 0
        self._faults: Counter[str] = Counter()
        self._first_with_fault: dict[str, int] = {}

    def add(self, trace: Trace) -> None:
        """Take the run's next trace."""
        self.suite = self.suite or suite_of(trace.scenario)
        if self.suite and not self._scenarios:
            self._scenarios = {scenario.id: scenario for scenario in load_suite(self.suite.name)}
        for fault in self._faults_of(trace):
            self._faults[fault] += 1
            self._first_with_fault.setdefault(fault, self._episodes)
        self._episodes += 1
        if trace.scenario.id in self._scenarios:
            self._tries[trace.scenario.id] += 1
            self.views.add(trace.env_arguments.view)
            self.models.update(str(turn.notes["model"]) for turn in trace.steps if turn.notes.get("model"))

    def problems(self) -> list[str]:
        """Return a sentence for each reason why the traces so far are not a result on the suite."""
        problems = []
        missing = [scenario_id for scenario_id in self._scenarios if scenario_id not in self._tries]
        if missing:
            problems.append(
                f"Missing: {len(missing)} of {len(self._scenarios)} scenarios have no episode, "
                f"such as {missing[0]}."
            )
        for fault, count in self._faults.items():
            others = f", and {count - 1} more" if count > 1 else ""
            problems.append(f"{fault} (episode {self._first_with_fault[fault]}{others}).")
        return problems

    def _faults_of(self, trace: Trace) -> Iterator[str]:
        scenario = trace.scenario
        if self._scenarios.get(scenario.id) != scenario:
            yield "Altered: the scenario is not one of the suite's"
            return
        expected_trial = self._tries[scenario.id] + 1
        if trace.trial < expected_trial:
            yield "Repeated: the scenario had been played already"
        if trace.trial > expected_trial:
            yield "Missing: an earlier try at the scenario is not there"
        self._first = self._first or trace
        expected_seed = trial_seed(episode_seed(SUITE_SEED, scenario.id), trace.trial)
        if self._first.seed == _SERVED_SEED:
            expected_seed = _SERVED_SEED
        if trace.seed != expected_seed:
            yield "Altered: the agent's seed is not the suite's"
        if trace.env_arguments.max_steps is not None:
            yield "Altered: the step limit is not the scenario's own"
        if trace.env_arguments.view in NUMBERED_VIEWS:
            yield "Altered: the view has only numbered actions"
        if trace.agent.name != self._first.agent.name:
            yield "Altered: another agent played"
        if held_out_among(trace.agent.learned_from):
            yield "Not unseen: the agent had learned from a test split"


def held_out_among(sources: tuple[str, ...]) -> list[str]:
    """Return those of an agent's sources, such as "web/train", that are test splits."""
    return [source for source in sources if source.rpartition("/")[2].lower() in LEVELS]
