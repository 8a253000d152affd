"""A curriculum's loop: sample, play, tell it the outcomes. Its folder lets it go on after a kill.

The folder's truth is its configuration and its episodes. Every other file is made from those.
"""

import json
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from ..core.checks import whole_number
from ..core.errors import InputError, input_errors
from ..core.rng import stable_hash
from ..core.writing import written_whole
from ..envs.scenario import Scenario
from ..evaluation.analysis.review import Review
from ..evaluation.running.pool import Pool
from ..evaluation.running.resuming import Destination, RunFolder
from ..evaluation.running.runner import MAX_TRIES, EpisodeRunner, Job, jobs_of
from ..evaluation.traces.trace import Trace
from ..scenarios.curricula.curriculum import Curriculum
from ..scenarios.curricula.saving import check_training
from ..scenarios.files import EPISODES
from .curriculum_round import Round

SCENARIOS, STATE, WEAKNESSES = "scenarios.jsonl", "state.jsonl", "weaknesses.txt"
PAGE = "curriculum.html"
MAX_ROUNDS, _MAX_JUDGED = 100_000, 8


def run_curriculum(
    curriculum: Curriculum,
    runner: EpisodeRunner,
    pool: Pool,
    *,
    rounds: int,
    episodes: int,
    repeats: int = 1,
    destination: Destination | None = None,
) -> Generator[Round, None, None]:
    """Play a curriculum's rounds, and give each as it ends.

    Going on is the same loop from the start, with the episodes that are stored read instead of played.
    """
    whole_number("rounds", rounds, 1, MAX_ROUNDS)
    whole_number("repeats", repeats, 1, MAX_TRIES)
    if episodes > curriculum.buffer_size:
        raise InputError(
            f"a round's {episodes:,} scenarios do not fit a buffer of {curriculum.buffer_size:,}: "
            "set a larger one"
        )
    scenarios = curriculum.sample(episodes)
    if destination is None:
        runner.factory.check(scenarios[0])
        for number in range(rounds):
            scenarios = curriculum.sample(episodes) if number else scenarios
            with closing(pool.play(runner, _jobs(curriculum, scenarios, number, repeats))) as traces:
                yield _learn(curriculum, scenarios, list(traces))
        return
    _refuse_anothers_files(destination.folder)
    configuration = {"command": "curriculum", **curriculum.arguments}
    configuration |= {"episodes": episodes, "repeats": repeats, "planned": rounds * episodes * repeats}
    with (
        RunFolder(destination, configuration, runner, scenarios[:1]) as folder,
        written_whole(folder.path / SCENARIOS) as listing,
    ):
        stored = folder.stored()
        for number in range(rounds):
            scenarios = curriculum.sample(episodes) if number else scenarios
            played = list(islice(stored, episodes * repeats))
            with input_errors(f"{folder.path}: round {number + 1}"):
                _put_in_those_played(curriculum, scenarios, [tries[0] for tries in played], repeats)
            jobs = _jobs(curriculum, scenarios, number, repeats)
            with closing(folder.play(pool, jobs, played)) as traces:
                in_order = _in_order(jobs, traces)
            with input_errors(folder.path / SCENARIOS):
                listing.writelines(json.dumps(one.to_dict(folder.path)) + "\n" for one in scenarios)
            last = _learn(curriculum, scenarios, in_order)
            yield last
        curriculum.save(folder.path / STATE)
        with written_whole(folder.path / WEAKNESSES) as file, input_errors(folder.path / WEAKNESSES):
            print(*last.findings(), sep="\n", file=file)


def _jobs(curriculum: Curriculum, scenarios: list[Scenario], round_number: int, repeats: int) -> list[Job]:
    return list(jobs_of(scenarios, stable_hash(curriculum.seed, round_number), repeats))


def _refuse_anothers_files(folder: Path) -> None:
    """Results are written after the episodes, so those in a folder with no episodes are not its own."""
    episodes = folder / EPISODES
    if episodes.is_file() and episodes.stat().st_size:
        return
    for name in (SCENARIOS, STATE, WEAKNESSES, PAGE):
        if (folder / name).exists():
            raise InputError(f"{folder / name}: this file would be overwritten; choose another folder")


def _put_in_those_played(
    curriculum: Curriculum, scenarios: list[Scenario], traces: Sequence[Trace], repeats: int
) -> None:
    """Another release's generator or strategy may have chosen other scenarios. What was played stands."""
    played = {trace.scenario.id: trace.scenario for trace in traces}
    unplaced, spare = Counter(trace.scenario.id for trace in traces), []
    for place, scenario in enumerate(scenarios):
        if unplaced[scenario.id] <= 0:
            spare.append(place)
        unplaced[scenario.id] -= repeats
    others = [played[name] for name, count in unplaced.items() for _ in range(0, count, repeats)]
    for place, scenario in zip(spare, others, strict=False):
        check_training(scenario, curriculum.world)
        curriculum.admit(scenario)
        scenarios[place] = scenario


def _in_order(jobs: Sequence[Job], traces: Iterable[Trace]) -> list[Trace]:
    """Those that were waiting their turn at a stop are stored out of order."""
    played = {(trace.scenario.id, trace.seed): trace for trace in traces}
    return [played[job.scenario.id, job.seed] for job in jobs]


def _learn(curriculum: Curriculum, scenarios: list[Scenario], traces: Sequence[Trace]) -> Round:
    rung = curriculum.rung
    ids, successes = [trace.scenario.id for trace in traces], [trace.success for trace in traces]
    curriculum.update(ids, successes, missed=[None if trace.success else _missed(trace) for trace in traces])
    return Round(curriculum, rung, scenarios, traces)


def _missed(trace: Trace) -> str | None:
    """What the expert would have done at the first step that neither came nearer nor showed anything new."""
    review = Review(trace)
    for step in islice((step for step, new in enumerate(review.revealed) if not new), _MAX_JUDGED):
        if (effect := review.effect(step)).nearer is False:
            return next(iter(effect.before.commands), None)
    return None
