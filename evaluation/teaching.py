"""A curriculum's loop: sample, play, tell it the outcomes. Its folder lets it go on after a kill."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

from ..core.errors import InputError, PathLike, read_text, reading
from ..envs.scenario import Scenario
from ..envs.setup import whole_number
from ..scenarios.curricula.curriculum import Curriculum
from ..scenarios.curricula.saving import difference
from ..scenarios.curricula.traits import Trait, Weakness
from ..scenarios.files import MOST_BYTES, parse_json, save_scenarios
from ..scenarios.generate import number_of
from .distances import Review
from .episodes import MOST_TRIES, Job, Player, jobs_of
from .folder import TraceWriter, read_traces
from .pool import Pool
from .trace import Trace

CONFIGURATION, FORMAT_VERSION = "curriculum.json", 1
SCENARIOS, STATE, WEAKNESSES = "scenarios.jsonl", "state.jsonl", "weaknesses.txt"
MOST_ROUNDS, _MOST_JUDGED = 100_000, 8


@dataclass(frozen=True)
class Round:
    scenarios: list[Scenario]
    rung: int
    outcomes: list[tuple[str, bool]]
    """Each episode's scenario id and success. One that ended in the agent's error has none."""
    errors: list[str]
    traits: Counter[Trait]
    weaknesses: list[Weakness]
    """As they stood after it."""

    @property
    def success_rate(self) -> float | None:
        return fmean(won for _, won in self.outcomes) if self.outcomes else None

    @property
    def witness_length(self) -> float:
        return fmean(len(scenario.witness) for scenario in self.scenarios)

    def share_from(self, origin: str) -> float:
        return fmean(scenario.tags["origin"] == origin for scenario in self.scenarios)

    def share_with(self, trait: Trait) -> float:
        return self.traits[trait] / len(self.scenarios)

    def summary(self) -> dict[str, Any]:
        return {
            "episodes": len(self.outcomes) + len(self.errors),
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


def teach(
    curriculum: Curriculum,
    player: Player,
    pool: Pool,
    rounds: int,
    count: int,
    repeats: int = 1,
    out: PathLike | None = None,
) -> Iterator[Round]:
    """Going on is the same loop from the start, with the episodes that are stored read instead of played."""
    whole_number("rounds", rounds, 1, MOST_ROUNDS)
    whole_number("repeats", repeats, 1, MOST_TRIES)
    whole_number("scenarios a round", count, 1, curriculum.configuration["buffer"])
    scenarios, writer, stored = curriculum.sample(count), None, iter(list[Trace]())
    configuration = {"version": FORMAT_VERSION, **curriculum.configuration, "agent": player.recipe.name}
    configuration |= {"agent_code": player.recipe.fingerprint(scenarios[0]), "max_steps": player.max_steps}
    everything: list[Scenario] = []
    with ExitStack() as stack:
        if out is not None:
            writer = stack.enter_context(TraceWriter(out, append=True))
            _agree(writer, configuration | {"count": count, "repeats": repeats})
            stored = islice(read_traces(writer.folder), writer.count)
        for number in range(rounds):
            scenarios = curriculum.sample(count) if number else scenarios
            jobs = list(jobs_of(scenarios, number_of(configuration["seed"], number), repeats))
            traces = list(islice(stored, len(jobs)))
            _check_stored(traces, jobs, f"{out}: round {number + 1}")
            with closing(pool.play(player, jobs[len(traces) :])) as played:
                for trace in played:
                    traces.append(trace)
                    if writer:
                        writer.write(trace)
            everything += scenarios
            yield (last := _learn(curriculum, scenarios, traces))
        if writer:
            save_scenarios(everything, writer.folder / SCENARIOS)
            curriculum.save(writer.folder / STATE)
            with reading(path := writer.folder / WEAKNESSES):
                path.write_text("\n".join(findings(last)) + "\n", encoding="utf-8")


def findings(last: Round) -> list[str]:
    if last.weaknesses:
        return list(map(str, last.weaknesses))
    if last.success_rate is None:
        return ["No weakness was found: every episode of the last round ended in an error."]
    won = f"It won {last.success_rate:.0%} of the last round."
    return [f"No trait of the scenarios goes with failure more than chance would explain. {won}"]


def missed_command(trace: Trace) -> str | None:
    """What the expert would have done at the first step that neither came nearer nor showed anything new."""
    review = Review(trace)
    for step in islice((step for step, new in enumerate(review.revealed) if not new), _MOST_JUDGED):
        if (effect := review.effect(step)).nearer is False:
            return next(iter(effect.before.commands), None)
    return None


def _learn(curriculum: Curriculum, scenarios: list[Scenario], traces: Sequence[Trace]) -> Round:
    rung, fair = curriculum.rung, [trace for trace in traces if not trace.error]
    ids, successes = [trace.scenario.id for trace in fair], [trace.success for trace in fair]
    curriculum.update(ids, successes, missed=[None if one.success else missed_command(one) for one in fair])
    return Round(
        scenarios,
        rung,
        list(zip(ids, successes, strict=True)),
        [trace.error for trace in traces if trace.error],
        Counter(trait for scenario in scenarios for trait in curriculum.traits(scenario)),
        curriculum.weaknesses(),
    )


def _agree(writer: TraceWriter, configuration: dict[str, Any]) -> None:
    path = writer.folder / CONFIGURATION
    if not writer.count:
        with reading(path):
            path.write_text(json.dumps(configuration, indent=1) + "\n", encoding="utf-8")
    elif not (path.exists() and isinstance(stored := parse_json(read_text(path, MOST_BYTES), path), dict)):
        raise InputError(f"{writer.folder}: this folder holds a run that is no curriculum's; choose another")
    elif change := difference(stored, configuration):
        raise InputError(f"{path}: {change}. Change it back to go on, or choose another folder")


def _check_stored(traces: Sequence[Trace], jobs: Sequence[Job], place: str) -> None:
    for trace, job in zip(traces, jobs, strict=False):
        if (trace.scenario.id, trace.seed) != (job.scenario.id, job.seed):
            raise InputError(
                f"{place} holds other episodes than this curriculum plays there; "
                "the file was edited, or is from another version of afield"
            )
