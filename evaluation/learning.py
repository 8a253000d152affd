"""Files what episodes taught in the agent's memory, in an order that no count of workers changes."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import groupby, islice

from ..agents.memory.recall import OPENING
from ..agents.memory.store import Draft, Memory
from ..agents.recipe import Recipe
from ..agents.wording import in_general, spelled_out, words
from ..envs.scenario import Scenario
from ..scenarios.ontology import place_of, split_of
from .episodes import Job
from .trace import Trace

_LARGEST_ROUND, _LONGEST_PLAN = 32, 5


def remembering(
    recipe: Recipe, jobs: Iterable[Job], play: Callable[[Iterable[Job]], Iterator[list[Trace]]]
) -> Generator[list[Trace], None, None]:
    """Each job's tries. Those that teach are played in rounds, and the memory changes only between rounds."""
    if not (path := recipe.design and recipe.design.memory):
        yield from play(jobs)
        return
    for learns, stretch in groupby(jobs, lambda job: recipe.lifelong or _is_training(job.scenario)):
        memory = Memory(path, frozen=not learns)
        if not learns:
            yield from play(stretch)
            continue
        # A young memory gains the most from each episode, so its rounds are short.
        while some := list(islice(stretch, min(_LARGEST_ROUND, max(1, memory._episodes_learned())))):
            played = list(play(some))
            sound = [tries for tries in played if not tries[0].error]
            memory._learn({f"{tries[0].scenario.id}/{tries[0].seed}": _taught(tries) for tries in sound})
            yield from played


def _is_training(scenario: Scenario) -> bool:
    return split_of(scenario) == "train" and "source" not in scenario.tags


def _taught(tries: list[Trace]) -> Iterator[Draft]:
    first, last, scenario = tries[0], tries[-1], tries[0].scenario
    levels = [level.replace("/", " ") for level in place_of(scenario)]
    place, domain = "/".join(levels), "/".join(levels[:2])
    story = f"{first.outcome} after {len(first.steps)} steps, from: {(first.observation or '')[:OPENING]}"
    yield Draft(kind="episode", place=place, about=scenario.instruction, text=story)
    for (what, where), count in Counter(map(tuple, first.notes["learned"]["priors"])).items():
        yield Draft(kind="prior", place=domain, about=what, text=where, count=count)
    for lesson in dict.fromkeys(
        one for trace in tries for one in trace.notes.get("learned", {}).get("lessons", ())
    ):
        yield Draft(kind="lesson", place=place, text=lesson)
    for plan in _subtasks(last) if last.success else ():
        yield Draft(kind="plan", place=place, about=plan[-1], text="; ".join(plan))


def _subtasks(trace: Trace) -> Iterator[list[str]]:
    """A subtask ends with a command that takes up a word of the instruction. Its plan is what led there."""
    wanted, before, plan = words(trace.scenario.instruction), trace.observation or "", list[str]()
    for turn in trace.steps:
        if isinstance(turn.action, str) and not turn.refusal:
            plan.append(in_general(spelled_out(turn.action, before)))
            if wanted & words(plan[-1]) or turn is trace.steps[-1]:
                yield plan[-_LONGEST_PLAN:]
                plan = []
        before = turn.observation or ""
