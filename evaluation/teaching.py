"""A curriculum's loop: sample, play, tell it the outcomes. Its folder lets it go on after a kill.

The folder's truth is its configuration and its episodes. Every other file is made from those.
"""

import json
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import islice

from ..core.chance import number_of
from ..core.errors import InputError, PathLike, reading
from ..core.writing import written_whole
from ..envs.scenario import Scenario
from ..envs.setup import whole_number
from ..scenarios.curricula.curriculum import Curriculum
from ..scenarios.curricula.saving import check_training
from .distances import Review
from .episodes import MOST_TRIES, Job, Player, jobs_of
from .folder import TraceWriter, read_traces
from .pool import Pool
from .resuming import agree, play_and_write
from .rounds import Round
from .trace import Trace

SCENARIOS, STATE, WEAKNESSES = "scenarios.jsonl", "state.jsonl", "weaknesses.txt"
MOST_ROUNDS, _MOST_JUDGED = 100_000, 8


def teach(
    curriculum: Curriculum,
    player: Player,
    pool: Pool,
    *,
    rounds: int,
    episodes: int,
    repeats: int = 1,
    out: PathLike | None = None,
) -> Generator[Round, None, None]:
    """Going on is the same loop from the start, with the episodes that are stored read instead of played."""
    whole_number("rounds", rounds, 1, MOST_ROUNDS)
    whole_number("repeats", repeats, 1, MOST_TRIES)
    if episodes > (size := curriculum._buffer.size):
        raise InputError(
            f"a round's {episodes:,} scenarios do not fit a buffer of {size:,}: set a larger one"
        )
    scenarios, writer, stored = curriculum.sample(episodes), None, iter(list[Trace]())
    configuration = {
        "command": "curriculum",
        **curriculum._arguments,
        "episodes": episodes,
        "repeats": repeats,
    }
    configuration |= player.configuration(scenarios[:1])
    with ExitStack() as stack:
        if out is not None:
            writer = stack.enter_context(TraceWriter(out, append=True))
            if not writer.count and (taken := writer.folder / SCENARIOS).exists():
                raise InputError(f"{taken}: this file would be overwritten; choose another folder")
            agree(writer.folder, configuration, is_new=not writer.count)
            stored = islice(read_traces(writer.folder), writer.count)
            listing = stack.enter_context(written_whole(writer.folder / SCENARIOS))
        for number in range(rounds):
            scenarios = curriculum.sample(episodes) if number else scenarios
            traces = list(islice(stored, episodes * repeats))
            with reading(f"{out}: round {number + 1}"):
                _put_in_those_played(curriculum, scenarios, traces, repeats)
                jobs = list(jobs_of(scenarios, number_of(curriculum._seed, number), repeats))
                left = _unplayed(jobs, traces)
            playing = play_and_write(writer, player, pool, iter(left)) if writer else pool.play(player, left)
            with closing(playing):
                traces += playing
            if writer:
                with reading(writer.folder / SCENARIOS):
                    listing.writelines(json.dumps(one.to_dict(writer.folder)) + "\n" for one in scenarios)
            yield (last := _learn(curriculum, scenarios, _in_order(jobs, traces)))
        if writer:
            curriculum.save(writer.folder / STATE)
            with written_whole(path := writer.folder / WEAKNESSES) as file, reading(path):
                print(*last.findings(), sep="\n", file=file)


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
        curriculum._admit(scenario)
        scenarios[place] = scenario


def _unplayed(jobs: Sequence[Job], traces: Sequence[Trace]) -> list[Job]:
    played = {(trace.scenario.id, trace.seed) for trace in traces}
    left = [job for job in jobs if (job.scenario.id, job.seed) not in played]
    if len(left) + len(traces) != len(jobs):
        raise InputError("its episodes have been edited, or another program has added to them")
    return left


def _in_order(jobs: Sequence[Job], traces: Sequence[Trace]) -> list[Trace]:
    """Those that were waiting their turn at a stop are stored out of order."""
    played = {(trace.scenario.id, trace.seed): trace for trace in traces}
    return [played[job.scenario.id, job.seed] for job in jobs]


def _learn(curriculum: Curriculum, scenarios: list[Scenario], traces: Sequence[Trace]) -> Round:
    rung, fair = curriculum.rung, [trace for trace in traces if not trace.error]
    ids, successes = [trace.scenario.id for trace in fair], [trace.success for trace in fair]
    curriculum.update(ids, successes, missed=[None if one.success else _missed(one) for one in fair])
    return Round(curriculum, rung, scenarios, traces)


def _missed(trace: Trace) -> str | None:
    """What the expert would have done at the first step that neither came nearer nor showed anything new."""
    review = Review(trace)
    for step in islice((step for step, new in enumerate(review.revealed) if not new), _MOST_JUDGED):
        if (effect := review.effect(step)).nearer is False:
            return next(iter(effect.before.commands), None)
    return None
