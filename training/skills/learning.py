"""Teaches a library of skills from traces, a batch of won training episodes at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ...agents.config import LANGUAGE_REASONERS
from ...agents.factory import AgentFactory
from ...agents.language.chat_function import ChatFunction
from ...agents.skills.library import EMPTY, Library, Skill, read_library
from ...agents.sources import Description
from ...core.errors import InputError, PathLike, input_errors, path_of
from ...core.writing import resolve_symlink
from ...evaluation.traces.folder import read_traces
from ...evaluation.traces.trace import Trace
from ...scenarios.ontology import is_test, source_split
from ...scenarios.suites.frozen import suite_of
from .curation import curated
from .demonstration import Demonstration, demonstration_of
from .proposals import ModelProposer

_BATCH_SIZE = 200
_MAX_RETIRED = 100
Proposer = Callable[[Sequence[Demonstration], str], list[Skill]]
"""Takes demonstrations and their world's name, and returns further skills that it has tried by replay."""


@dataclass
class Learned:
    """A library, and what became of the episodes that were offered to it."""

    library: Library
    episodes: int = 0
    """How many taught it."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many did not, by the reason."""

    @property
    def omissions(self) -> str:
        """A sentence on the episodes that were left out, or "" if none were."""
        counts = [f"{count} {reason}" for reason, count in self.left_out.items()]
        return f"Left out: {', '.join(counts)}." if counts else ""


def update_library(
    runs: Sequence[PathLike],
    out: PathLike,
    *,
    agent: Description | None = None,
    model: str | ChatFunction | None = None,
    base_url: str | None = None,
) -> Learned:
    """Teach the library in the file `out`, or a new one, from runs' episodes, and write it there.

    If a model is given, or an agent that has one, it proposes skills too.

    Raises:
        InputError: If `out` holds anything but a library, or a new library has no episode to learn from.
        Outage: If the model gives no answer. The file is left as it was.
    """
    path = resolve_symlink(path_of(out))
    with input_errors(path):
        is_new = not (path.exists() and path.stat().st_size)
    library = EMPTY if is_new else read_library(path)
    proposer = None
    if agent or model or base_url:
        proposer = _proposer_of(AgentFactory(agent or "react", model=model, base_url=base_url))
    learned = teach(library, (trace for run in runs for trace in read_traces(run)), proposer)
    if is_new and not learned.episodes:
        raise InputError(f"skills need won training episodes, and there are none. {learned.omissions}")
    learned.library.save(path)
    return learned


def learn_skills(
    run: PathLike,
    out: PathLike,
    *,
    model: str | ChatFunction | None = None,
    base_url: str | None = None,
) -> list[str]:
    """Learn skills from a run's won training episodes, as `afield skills` does.

    Args:
        run: The run's folder.
        out: The library's JSON file. If it exists, its skills are merged with the new ones, or retired.
        model: A language model's name, or a chat function, that proposes skills too.
        base_url: The address of the model's server.

    Returns:
        The signature of each skill that the library now has, such as "find_and_take(thing)".

    Raises:
        InputError: If `out` holds anything but a library, or a new library has no episode to learn from.
        Outage: If the model gives no answer. The file is left as it was.
    """
    library = update_library([run], out, model=model, base_url=base_url).library
    return [skill.signature for skill in library.skills]


def _proposer_of(factory: AgentFactory) -> Proposer:
    if not (factory.config and factory.config.reasoner in LANGUAGE_REASONERS):
        raise InputError(f"{factory.name} has no language model that could propose skills")
    return ModelProposer(factory.config.model, factory.chat)


def teach(
    library: Library, traces: Iterable[Trace], proposer: Proposer | None = None, *, lifelong: bool = False
) -> Learned:
    """Return the library as it is after these episodes.

    Only won episodes in the text view teach it, and each scenario does so once. Test scenarios never do,
    except in a lifelong run, which sets some of a held-out domain's scenarios aside for learning. A frozen
    suite's scenarios never do.
    """
    learned = Learned(library)
    met = set(library.scenarios)
    batches: defaultdict[str, list[tuple[Trace, Demonstration]]] = defaultdict(list)
    for trace in traces:
        reason = _reason_to_leave_out(trace, met, lifelong)
        demonstration = None if reason else demonstration_of(trace)
        if demonstration is None:
            learned.left_out[reason or "not won when replayed"] += 1
            continue
        met.add(trace.scenario.id)
        learned.episodes += 1
        world = trace.scenario.world
        batches[world].append((trace, demonstration))
        if len(batches[world]) == _BATCH_SIZE:
            learned.library = _taught(learned.library, world, batches.pop(world), proposer)
    for world, batch in batches.items():
        learned.library = _taught(learned.library, world, batch, proposer)
    return learned


def _reason_to_leave_out(trace: Trace, met: set[str], lifelong: bool) -> str:
    if suite_of(trace.scenario):
        return "of a frozen suite"
    if is_test(trace.scenario) and not lifelong:
        return "of test splits"
    if not trace.success:
        return "lost"
    if trace.env_arguments.view != "text":
        return "not in the text view"
    if trace.scenario.id in met:
        return "learned from before"
    return ""


def _taught(
    library: Library, world: str, batch: list[tuple[Trace, Demonstration]], proposer: Proposer | None
) -> Library:
    """Return the library after one batch of a world's episodes."""
    demonstrations = [demonstration for _trace, demonstration in batch]
    proposed = proposer(demonstrations, world) if proposer else []
    kept, retired = curated(library.of_world(world), demonstrations, proposed, world)
    sources = Counter(f"{world}/{source_split(trace.scenario)}" for trace, _demonstration in batch)
    return Library(
        version=1,
        learned_from=dict(Counter(library.learned_from) + sources),
        skills=(*(skill for skill in library.skills if skill.world != world), *kept),
        retired=(*library.retired, *retired)[-_MAX_RETIRED:],
        scenarios=(*library.scenarios, *(trace.scenario.id for trace, _demonstration in batch)),
    )
