"""What is kept of a curriculum's round. It holds few scenarios, since a run may have many rounds."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ..envs.scenario import Scenario
from ..evaluation.traces.trace import Trace
from ..scenarios.curricula.curriculum import Curriculum
from ..scenarios.curricula.traits import Trait

_MAX_EXAMPLES = 3


class Example(NamedTuple):
    """A scenario that stands for its round, and how the agent did on it."""

    scenario: Scenario
    episodes: int
    wins: int
    errors: int


class Round:
    """The figures of one round. Make it after the curriculum has been told the round's outcomes.

    `rung` is the ladder's rung while the round was played, and `previous` is the round before, if any.
    """

    def __init__(
        self,
        curriculum: Curriculum,
        rung: int,
        scenarios: Sequence[Scenario],
        traces: Sequence[Trace],
        previous: "Round | None",
    ) -> None:
        self.rung = rung
        self.weaknesses = curriculum.weaknesses()
        self.ids = [scenario.id for scenario in scenarios]
        self.episodes = len(traces)
        self.wins = sum(trace.success for trace in traces)
        self.success_rate = self.wins / self.episodes
        self.errors = [trace.error for trace in traces if trace.error]
        self.episodes_so_far: int = self.episodes + (previous.episodes_so_far if previous else 0)
        self.errors_so_far: int = len(self.errors) + (previous.errors_so_far if previous else 0)
        self.witness_length = fmean(len(scenario.witness) for scenario in scenarios)
        self.examples = _examples_of(scenarios, traces)
        self._origins = Counter(scenario.tags.get("origin") for scenario in scenarios)
        self._traits = Counter(trait for scenario in scenarios for trait in curriculum.traits(scenario))

    def share_from(self, origin: str) -> float:
        """Return the share of its scenarios whose origin is "fresh", "mutant" or "replay"."""
        return self._origins[origin] / len(self.ids)

    def share_with(self, trait: Trait) -> float:
        """Return the share of its scenarios that have a trait."""
        return self._traits[trait] / len(self.ids)

    def findings(self) -> list[str]:
        """Return a sentence on any errors in the rounds so far, and then those on the weaknesses."""
        if not self.errors_so_far:
            return self._weakness_sentences()
        errors = f"{self.errors_so_far:,} of all {self.episodes_so_far:,} episodes ended in an error"
        return [f"{errors}, and count as lost.", *self._weakness_sentences()]

    def _weakness_sentences(self) -> list[str]:
        """Return a sentence for each weakness, or one that says why there is none."""
        if self.weaknesses:
            return [str(weakness) for weakness in self.weaknesses]
        if len(self.errors) == self.episodes:
            return ["No weakness was found: every episode of the last round ended in an error."]
        won = f"In the last round it won {self.wins:,} of {self.episodes:,}."
        return [f"No trait of the scenarios goes with failure more than chance would explain. {won}"]

    def summary(self) -> dict[str, Any]:
        """Return the round as `afield curriculum --json` prints it."""
        weaknesses = [
            {**weakness.trait._asdict(), "share": self.share_with(weakness.trait), "text": str(weakness)}
            for weakness in self.weaknesses
        ]
        return {
            "episodes": self.episodes,
            "errors": len(self.errors),
            "success_rate": self.success_rate,
            "witness_length": self.witness_length,
            "rung": self.rung,
            "replayed": self.share_from("replay"),
            "mutants": self.share_from("mutant"),
            "weaknesses": weaknesses,
        }


def _examples_of(scenarios: Sequence[Scenario], traces: Sequence[Trace]) -> list[Example]:
    """Sort the scenarios by witness length, and take the middle one of each third."""
    ordered = sorted(scenarios, key=lambda scenario: len(scenario.witness))
    middles = {int((third + 0.5) / _MAX_EXAMPLES * len(ordered)) for third in range(_MAX_EXAMPLES)}
    examples = []
    for index in sorted(middles):
        scenario = ordered[index]
        its_traces = [trace for trace in traces if trace.scenario.id == scenario.id]
        wins = sum(trace.success for trace in its_traces)
        errors = sum(bool(trace.error) for trace in its_traces)
        examples.append(Example(scenario, len(its_traces), wins, errors))
    return examples
