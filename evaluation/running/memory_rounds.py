"""Teaches an agent's memory between rounds of episodes, so that no result depends on the workers.

A round is a group of jobs that are all played with the same memory, which then learns from them in order.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from itertools import groupby, islice
from types import MappingProxyType

from ...agents.factory import AgentFactory
from ...agents.memory.recall import MAX_OPENING_LENGTH
from ...agents.memory.store import Experience, Memory, NewEntry
from ...agents.wording import with_element_name, without_numbers, words
from ...core.interrupts import uninterrupted
from ...envs.scenario import Scenario
from ...scenarios.ontology import category_of, split_of
from ..traces.trace import Trace
from .runner import Job, JobKey, Tries, key_of

_MAX_ROUND_SIZE = 32
_MAX_PLAN_LENGTH = 5


def remembering(
    factory: AgentFactory,
    jobs: Iterable[Job],
    play: Callable[[Iterable[Job]], Iterator[Tries]],
    unlearned: Mapping[JobKey, Tries] = MappingProxyType({}),
    mark_round: Callable[[bool], None] = lambda is_open: None,
) -> Generator[Tries, None, None]:
    """Play jobs, and yield each job's tries. Jobs that teach the memory are played in rounds.

    The memory changes only once a whole round is played, so stopping and resuming changes no episode.

    Args:
        factory: The agent's factory, which has the path of any memory.
        jobs: The jobs that are yet to be played or learned from.
        play: Plays the jobs that it is given, skipping any that are in `unlearned`.
        unlearned: The tries of a round that was stopped, which the memory has not yet learned from.
        mark_round: Called with True before a round is played, and with False once it is learned.
    """
    if factory.memory_path is None:
        yield from play(jobs)
        return
    for teaches, stretch in groupby(jobs, lambda job: factory.lifelong or _is_training(job.scenario)):
        memory = Memory(factory.memory_path, frozen=not teaches)
        if not teaches:
            yield from play(stretch)
            continue
        for round_jobs in _rounds(stretch, memory):
            mark_round(True)
            played = dict(unlearned)
            for tries in play(round_jobs):
                played[key_of(tries)] = tries
                yield tries
            in_order = [played[job.key] for job in round_jobs]
            with uninterrupted():
                memory.learn_episodes(_experience(tries) for tries in in_order if not tries[0].error)
                mark_round(False)


def _rounds(jobs: Iterator[Job], memory: Memory) -> Iterator[list[Job]]:
    """Divide jobs into rounds, each of as many jobs as the memory has episodes, from 1 to a limit.

    A nearly empty memory gains the most from each episode, so its rounds are short.
    """
    while True:
        size = min(_MAX_ROUND_SIZE, max(1, memory.episode_count()))
        round_jobs = list(islice(jobs, size))
        if not round_jobs:
            return
        yield round_jobs


def _experience(tries: Tries) -> Experience:
    """Return all that one job's tries teach a memory, labelled with the job and its "world/split"."""
    scenario = tries[0].scenario
    source = f"{scenario.world}/{split_of(scenario)}"
    return Experience(f"{scenario.id}/{tries[0].seed}", source, _taught(tries))


def _is_training(scenario: Scenario) -> bool:
    """Whether a scenario was generated for `train`. An imported benchmark's scenarios have a "source" tag."""
    return split_of(scenario) == "train" and "source" not in scenario.tags


def _taught(tries: Tries) -> Iterator[NewEntry]:
    """Yield the entries that a scenario adds to a memory: its episode, and its priors, lessons and plans.

    A prior counts how often the agent found a kind of thing in a kind of place.
    """
    first, last = tries[0], tries[-1]
    scenario = first.scenario
    world, domain, task = (level.replace("/", " ") for level in category_of(scenario))
    place = f"{world}/{domain}/{task}"

    opening = (first.observation or "")[:MAX_OPENING_LENGTH]
    story = f"{first.outcome} after {len(first.steps)} steps, from: {opening}"
    yield NewEntry(kind="episode", place=place, about=scenario.instruction, text=story)

    sightings = Counter((what, where) for what, where in first.notes["learned"]["priors"])
    for (what, where), count in sightings.items():
        yield NewEntry(kind="prior", place=f"{world}/{domain}", about=what, text=where, count=count)

    lessons = [lesson for trace in tries for lesson in trace.notes.get("learned", {}).get("lessons", ())]
    for lesson in dict.fromkeys(lessons):
        yield NewEntry(kind="lesson", place=place, text=lesson)

    if last.success:
        for plan in _subtask_plans(last):
            yield NewEntry(kind="plan", place=place, about=plan[-1], text="; ".join(plan))


def _subtask_plans(trace: Trace) -> Iterator[list[str]]:
    """Cut an episode's accepted commands into subtasks, and yield the last few commands of each.

    A subtask ends at a command that shares a word with the instruction, or at the episode's last step.
    """
    instruction_words = words(trace.scenario.instruction)
    observation = trace.observation or ""
    plan: list[str] = []
    for turn in trace.steps:
        if isinstance(turn.action, str) and not turn.refusal:
            command = without_numbers(with_element_name(turn.action, observation))
            plan.append(command)
            if instruction_words & words(command) or turn is trace.steps[-1]:
                yield plan[-_MAX_PLAN_LENGTH:]
                plan = []
        observation = turn.observation or ""
