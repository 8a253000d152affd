"""The loop of `afield curriculum`: sample scenarios, play them, and tell the curriculum the outcomes.

With a folder, the loop can resume after a kill. Only the folder's configuration and episodes are read again,
and every other file is made from those. The built-in learner is also trained after each round. That training
is repeatable, so resuming does it again and reaches the same weights.
"""

import json
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from itertools import chain, islice
from math import ceil
from pathlib import Path

from ..agents.learner.learner import LearnerFile
from ..agents.sources import Description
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
from .cloning import Trainer
from .curriculum_round import Round
from .teachers import WITNESS

# The files of results in a run's folder.
SCENARIOS = "scenarios.jsonl"
STATE = "state.jsonl"
WEAKNESSES = "weaknesses.txt"
PAGE = "curriculum.html"
LEARNER = "learner.npz"

MAX_ROUNDS = 100_000
_MAX_JUDGED_STEPS = 8


def run_curriculum(
    curriculum: Curriculum,
    runner: EpisodeRunner,
    pool: Pool,
    *,
    rounds: int,
    episodes: int,
    repeats: int = 1,
    destination: Destination | None = None,
    teacher: Description = WITNESS,
) -> Generator[Round, None, None]:
    """Play a curriculum's rounds, and yield each as it ends.

    A round samples `episodes` scenarios and plays each `repeats` times. To resume a stopped run, the loop
    starts again from the first round, and reads the episodes stored at `destination` instead of playing them.

    If the agent is the built-in learner, a copy of it plays. After each round, that copy is trained on the
    `teacher`'s episodes of the round's scenarios, and in the end it is saved at `destination`.
    """
    whole_number("rounds", rounds, 1, MAX_ROUNDS)
    whole_number("repeats", repeats, 1, MAX_TRIES)
    if episodes > curriculum.buffer_size:
        raise InputError(
            f"a round's {episodes:,} scenarios do not fit a buffer of {curriculum.buffer_size:,}: "
            "set a larger one"
        )
    trainer = _trainer_for(runner, teacher, curriculum.seed)
    if trainer:
        runner = replace(runner, factory=runner.factory.in_training(trainer.learner, curriculum.world))
    first_scenarios = curriculum.sample(episodes)
    # Each later round is sampled only when the loop reaches it, after the outcomes of the one before.
    later_scenarios = (curriculum.sample(episodes) for _ in range(rounds - 1))
    scenarios_by_round = chain([first_scenarios], later_scenarios)
    last_round = None

    if destination is None:
        runner.factory.check(first_scenarios[0])
        for number, scenarios in enumerate(scenarios_by_round):
            jobs = _jobs(curriculum, scenarios, number, repeats)
            with closing(pool.play(runner, jobs)) as traces:
                last_round = _report_outcomes(curriculum, scenarios, list(traces), last_round)
            if trainer:
                trainer.teach(scenarios)
            yield last_round
        return

    _refuse_anothers_files(destination.folder)
    configuration = {"command": "curriculum", **curriculum.arguments}
    configuration |= {"episodes": episodes, "repeats": repeats, "planned": rounds * episodes * repeats}
    if trainer:
        configuration["teacher"] = trainer.teacher.name
    with (
        RunFolder(destination, configuration, runner, first_scenarios[:1]) as folder,
        written_whole(folder.path / SCENARIOS) as listing,
    ):
        stored = folder.stored()
        for number, scenarios in enumerate(scenarios_by_round):
            played = list(islice(stored, episodes * repeats))
            with input_errors(f"{folder.path}: round {number + 1}"):
                _swap_in_played_scenarios(curriculum, scenarios, [tries[0] for tries in played], repeats)
            jobs = _jobs(curriculum, scenarios, number, repeats)
            with closing(folder.play(pool, jobs, played)) as traces:
                in_order = _in_job_order(jobs, traces)
            with input_errors(folder.path / SCENARIOS):
                listing.writelines(json.dumps(scenario.to_dict(folder.path)) + "\n" for scenario in scenarios)
            last_round = _report_outcomes(curriculum, scenarios, in_order, last_round)
            if trainer:
                trainer.teach(scenarios)
            yield last_round
        assert last_round  # There is at least one round.
        if trainer:
            trainer.learner.save(folder.path / LEARNER)
        curriculum.save(folder.path / STATE)
        with written_whole(folder.path / WEAKNESSES) as file, input_errors(folder.path / WEAKNESSES):
            print(*last_round.findings(), sep="\n", file=file)


def _trainer_for(runner: EpisodeRunner, teacher: Description, seed: int) -> Trainer | None:
    """Return a trainer of a copy of the runner's agent, if that is the built-in learner."""
    source = runner.factory.learner_source
    if source is None:
        if teacher != WITNESS:
            raise InputError("only the built-in learner has a teacher: give --agent learner, or its file")
        return None
    learner = source.learner if isinstance(source, LearnerFile) else source
    return Trainer(deepcopy(learner), teacher=teacher, seed=seed)


def _jobs(curriculum: Curriculum, scenarios: list[Scenario], round_number: int, repeats: int) -> list[Job]:
    return list(jobs_of(scenarios, stable_hash(curriculum.seed, round_number), repeats))


def _refuse_anothers_files(folder: Path) -> None:
    """Raise `InputError` if a folder with no episodes has a file that this run's results would overwrite.

    Results are written after the episodes, so such a file cannot be from an earlier start of this run.
    """
    episodes = folder / EPISODES
    if episodes.is_file() and episodes.stat().st_size:
        return
    for name in (SCENARIOS, STATE, WEAKNESSES, PAGE, LEARNER):
        if (folder / name).exists():
            raise InputError(f"{folder / name}: this file would be overwritten; choose another folder")


def _swap_in_played_scenarios(
    curriculum: Curriculum, scenarios: list[Scenario], traces: Sequence[Trace], repeats: int
) -> None:
    """Change a round's list of scenarios so that it has all those that its stored traces played.

    The list lacks a stored scenario only if another release's generator or strategy chose it. Each such
    scenario takes the place of one that has not been played.
    """
    played = {trace.scenario.id: trace.scenario for trace in traces}
    unmatched_episodes = Counter(trace.scenario.id for trace in traces)
    unplayed_positions = []
    for position, scenario in enumerate(scenarios):
        if unmatched_episodes[scenario.id] <= 0:
            unplayed_positions.append(position)
        unmatched_episodes[scenario.id] -= repeats

    missing = []
    for scenario_id, episode_count in unmatched_episodes.items():
        if episode_count > 0:
            missing += [played[scenario_id]] * ceil(episode_count / repeats)
    for position, scenario in zip(unplayed_positions, missing, strict=False):
        check_training(scenario, curriculum.world)
        curriculum.admit(scenario)
        scenarios[position] = scenario


def _in_job_order(jobs: Sequence[Job], traces: Iterable[Trace]) -> list[Trace]:
    """Put traces in the order of their jobs. A run that was stopped may have stored some out of order."""
    played = {(trace.scenario.id, trace.seed): trace for trace in traces}
    return [played[job.scenario.id, job.seed] for job in jobs]


def _report_outcomes(
    curriculum: Curriculum, scenarios: list[Scenario], traces: Sequence[Trace], previous: Round | None
) -> Round:
    """Tell the curriculum how a round went, and return the round's figures."""
    rung = curriculum.rung  # Read first, since the update may move the ladder up a rung.
    curriculum.update(
        ids=[trace.scenario.id for trace in traces],
        successes=[trace.success for trace in traces],
        missed=[_missed_command(trace) for trace in traces],
    )
    return Round(curriculum, rung, scenarios, traces, previous)


def _missed_command(trace: Trace) -> str | None:
    """Return what the expert would have done at a failure's first wrong step, if that can be told.

    A step is wrong if it neither came nearer the goal nor showed the agent anything new.
    """
    if trace.success:
        return None
    review = Review(trace)
    uninformative_steps = (step for step, showed_news in enumerate(review.revealed) if not showed_news)
    for step in islice(uninformative_steps, _MAX_JUDGED_STEPS):
        effect = review.effect(step)
        if effect.nearer is False:  # None means that the expert cannot tell.
            plan = effect.before.commands
            return plan[0] if plan else None
    return None
