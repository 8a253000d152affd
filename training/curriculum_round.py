"""What is kept of a curriculum's round. It holds few scenarios, since a run may have many rounds."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ..envs.scenario import Scenario
from ..evaluation.traces.trace import Trace
from ..scenarios.curricula.curriculum import Curriculum
from ..scenarios.curricula.traits import Trait

_EXAMPLES = 3


class Example(NamedTuple):
    scenario: Scenario
    success_rate: float


class Round:
    def __init__(
        self, curriculum: Curriculum, rung: int, scenarios: Sequence[Scenario], traces: Sequence[Trace]
    ) -> None:
        """The curriculum has had the round's outcomes."""
        self.rung, self.weaknesses = rung, curriculum.weaknesses()
        self.ids = [scenario.id for scenario in scenarios]
        self.episodes, self.success_rate = len(traces), _success_rate(traces)
        self.errors = [trace.error for trace in traces if trace.error]
        self.witness_length = fmean(len(scenario.witness) for scenario in scenarios)
        self._origins = Counter(scenario.tags.get("origin") for scenario in scenarios)
        self._traits = Counter(trait for scenario in scenarios for trait in curriculum.traits(scenario))
        # The middle one of each third by witness length, so that they stand for the round.
        ordered = sorted(scenarios, key=lambda scenario: len(scenario.witness))
        middles = sorted({int((part + 0.5) / _EXAMPLES * len(ordered)) for part in range(_EXAMPLES)})
        self.examples = [
            Example(one, _success_rate([trace for trace in traces if trace.scenario.id == one.id]))
            for one in map(ordered.__getitem__, middles)
        ]

    def share_from(self, origin: str) -> float:
        return self._origins[origin] / len(self.ids)

    def share_with(self, trait: Trait) -> float:
        return self._traits[trait] / len(self.ids)

    def findings(self) -> list[str]:
        if self.weaknesses:
            return list(map(str, self.weaknesses))
        if len(self.errors) == self.episodes:
            return ["No weakness was found: every episode of the last round ended in an error."]
        won = f"It won {self.success_rate:.0%} of the last round."
        return [f"No trait of the scenarios goes with failure more than chance would explain. {won}"]

    def summary(self) -> dict[str, Any]:
        return {
            "episodes": self.episodes,
            "errors": len(self.errors),
            "success_rate": self.success_rate,
            "witness_length": self.witness_length,
            "rung": self.rung,
            "replayed": self.share_from("replay"),
            "mutants": self.share_from("mutant"),
            "weaknesses": [
                {**one.trait._asdict(), "share": self.share_with(one.trait), "text": str(one)}
                for one in self.weaknesses
            ],
        }


def _success_rate(traces: Sequence[Trace]) -> float:
    return fmean(trace.success for trace in traces)
