"""Plays candidates' episodes and keeps them, so that none is ever played twice.

The search is a function of its seed and its episodes. So a stopped search resumes by starting again, and
finding each episode here until it comes to the first that is missing.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from ...agents.language.chat_function import ChatFunction
from ...envs.scenario import Scenario
from ...evaluation.reports.templates import save_text
from ...evaluation.running.runner import EpisodeRunner, Job, Tries, jobs_of
from ...evaluation.traces.folder import read_traces
from ...evaluation.traces.trace import Trace
from ...evaluation.traces.writer import TraceWriter
from ...scenarios.ontology import split_of
from .agent_file import as_toml
from .candidates import Candidate, factory_of

CANDIDATES = "candidates"
Stage = Literal["train", "validation", "final"]
"""What an episode is for: the search, the choice among finalists, or the measurement at the end."""
STAGES: tuple[Stage, ...] = get_args(Stage)
_CREDIT_FOR_PROGRESS = 0.25
_ScenarioKey = tuple[str, str]


class Outcome(NamedTuple):
    """What the search needs to know of an episode."""

    won: bool
    progress: float
    price: float
    """What its parts cost, where they have prices, as a coordinator's options do."""
    tokens: int
    steps: int

    @property
    def score(self) -> float:
        """1 for a win. A loss gets a little for progress, which guides a search that has no win yet."""
        return 1.0 if self.won else _CREDIT_FOR_PROGRESS * self.progress


class _CandidatesJob(Job):
    """A job that says which candidate is to play it."""

    file: Path
    reasoner: str


@dataclass(frozen=True)
class CandidateRunner(EpisodeRunner):
    """Plays each job with the candidate that it names, so that one pool of workers serves them all."""

    chat: ChatFunction | None = None
    runners: dict[Path, EpisodeRunner] = field(default_factory=dict)
    """The runner of each candidate's file, so that a process reads the files that it names only once."""

    def play(self, job: Job) -> Tries:
        return self._runner_for(job).play(job)

    def crashed(self, job: Job) -> Tries:
        return self._runner_for(job).crashed(job)

    def _runner_for(self, job: Job) -> EpisodeRunner:
        assert isinstance(job, _CandidatesJob)
        if job.file not in self.runners:
            factory = factory_of(job.file, job.reasoner, self.chat)
            self.runners[job.file] = EpisodeRunner(factory, self.max_steps, timeout=self.timeout)
        return self.runners[job.file]


class EpisodeStore:
    """The episodes of an optimisation. Each candidate's episodes of one stage are an ordinary run.

    No memory learns from them, so a candidate is the same agent throughout.

    Args:
        folder: The optimisation's folder.
        play_jobs: What `Pool.open` yields for a `CandidateRunner`.
        seed: Decides the agent's seed for each scenario, which is the same for every candidate.
    """

    def __init__(
        self, folder: Path, play_jobs: Callable[..., Generator[Tries, None, None]], seed: int
    ) -> None:
        self._folder = folder
        self._play_jobs = play_jobs
        self._seed = seed
        self._on_disk: dict[tuple[Candidate, Stage], dict[_ScenarioKey, Outcome]] = {}
        self._used: dict[tuple[Candidate, Stage], set[_ScenarioKey]] = {}
        """The episodes that have been asked for. While a search catches up, more than these are on disk."""

    def count(self, stage: Stage) -> int:
        """Return how many different episodes a stage has used, whether they were played now or before."""
        return sum(len(keys) for (_, used_in), keys in self._used.items() if used_in == stage)

    def candidates(self, stage: Stage) -> list[Candidate]:
        """Return the candidates that have played in a stage, in the order in which they began."""
        return [candidate for candidate, used_in in self._used if used_in == stage]

    def play(
        self, stage: Stage, candidates: Sequence[Candidate], scenarios: Sequence[Scenario]
    ) -> dict[Candidate, list[Outcome]]:
        """Return each candidate's outcome in each scenario, and play the episodes that are missing.

        Raises:
            Outage: If a service that an agent needs has failed. Its unfinished episodes are not kept.
        """
        keys = [_key_of(scenario) for scenario in scenarios]
        self._play_missing(stage, candidates, scenarios)
        outcomes = {}
        for candidate in candidates:
            self._used.setdefault((candidate, stage), set()).update(keys)
            outcomes[candidate] = [self._on_disk[candidate, stage][key] for key in keys]
        return outcomes

    def traces(self, candidate: Candidate, stage: Stage) -> Iterator[Trace]:
        """Yield the traces of the episodes that a candidate has been asked for in a stage."""
        for trace in read_traces(self._folder / run_of(candidate, stage)):
            if _key_of(trace.scenario) in self._used[candidate, stage]:
                yield trace

    def _play_missing(
        self, stage: Stage, candidates: Sequence[Candidate], scenarios: Sequence[Scenario]
    ) -> None:
        jobs: list[Job] = []
        with ExitStack() as stack:
            runs: dict[str, tuple[TraceWriter, dict[_ScenarioKey, Outcome]]] = {}
            for candidate in candidates:
                writer = stack.enter_context(
                    TraceWriter(self._folder / run_of(candidate, stage), append=True)
                )
                known = self._outcomes_on_disk(candidate, stage, writer)
                missing = [scenario for scenario in scenarios if _key_of(scenario) not in known]
                jobs += [_job_for(candidate, job) for job in jobs_of(missing, self._seed)]
                runs[candidate.name] = writer, known

            def keep(tries: Tries) -> None:
                (trace,) = tries
                # The agent's label begins with the name of the candidate's file.
                writer, known = runs[trace.agent.name.partition(".")[0]]
                writer.write(trace)
                known[_key_of(trace.scenario)] = _outcome_of(trace)

            with closing(self._play_jobs(jobs, keep)) as played:
                for _ in played:
                    pass

    def _outcomes_on_disk(
        self, candidate: Candidate, stage: Stage, writer: TraceWriter
    ) -> dict[_ScenarioKey, Outcome]:
        """Return a run's outcomes. The first call reads them, and saves the candidate's file beside them."""
        if (candidate, stage) not in self._on_disk:
            home = writer.folder.parent
            save_text(as_toml(candidate.fields, home), home / "agent.toml")
            traces = read_traces(writer.folder) if writer.count else ()
            self._on_disk[candidate, stage] = {
                _key_of(trace.scenario): _outcome_of(trace) for trace in traces
            }
        return self._on_disk[candidate, stage]


def run_of(candidate: Candidate, stage: Stage) -> Path:
    """Return the folder of a candidate's episodes of one stage, relative to the optimisation's."""
    return Path(CANDIDATES, candidate.name, stage)


def _job_for(candidate: Candidate, job: Job) -> Job:
    addressed = _CandidatesJob(*job)
    addressed.file = Path(str(candidate.factory.description))
    addressed.reasoner = candidate.settings["reasoner"]
    return addressed


def _key_of(scenario: Scenario) -> _ScenarioKey:
    return split_of(scenario), scenario.id


def _outcome_of(trace: Trace) -> Outcome:
    return Outcome(trace.success, trace.progress, trace.graph.cost or 0, trace.tokens or 0, len(trace.steps))
