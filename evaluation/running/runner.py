"""Plays one scenario with a fresh agent, and tries again if asked to."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from time import perf_counter
from typing import Any, NamedTuple

from ...agents.agent import Agent, Outage, Step, Stop, merge_notes
from ...agents.awaiting import Cancelled, CancelScope, awaited
from ...agents.factory import AgentFactory, acts_asynchronously
from ...core.checks import MAX_SEED, whole_number
from ...core.errors import InputError
from ...envs.scenario import MAX_STEPS, Scenario
from ...envs.view_names import NUMBERED_VIEWS
from ..analysis.grading import grade
from ..traces.seeds import episode_seed, trial_seed
from ..traces.trace import Grades, Trace
from .outages import outage_behind
from .session import Session, as_json
from .stopwatch import Stopwatch

MAX_TRIES = 1000
CRASH, TIMEOUT = "Crash: ", "Timeout: "
"""How a trace's error begins, if the agent's process died or it took too long."""
_LONGEST_TIMEOUT = 1e6

Tries = list[Trace]
"""Each try at one scenario, in order."""
JobKey = tuple[str, int]


class UnplayableError(InputError):
    """The agent's view cannot express a scenario's task. That is no loss of the agent's, so the run stops."""


class Job(NamedTuple):
    """A scenario to play, and the agent's seed."""

    scenario: Scenario
    seed: int

    @property
    def key(self) -> JobKey:
        """The scenario's id and the seed, which tell this job from the others of its run."""
        return self.scenario.id, self.seed


def key_of(tries: Tries) -> JobKey:
    """The key of the job that these are the tries of."""
    return tries[0].scenario.id, tries[0].seed


def jobs_of(scenarios: Iterable[Scenario], seed: int, repeats: int = 1) -> Iterator[Job]:
    """Return an iterator of `repeats` jobs for each scenario, each job with its own seed for the agent.

    A job's seed depends on the scenario's id and not on its position, so an episode can be run again alone.
    """
    seed = whole_number("seed", seed, 0, MAX_SEED)

    def jobs() -> Iterator[Job]:
        times_met: Counter[str] = Counter()
        for scenario in scenarios:
            if not isinstance(scenarios, Sequence):
                # A generated stream has no scenario twice, and may be too long to remember.
                times_met.clear()
            for _ in range(repeats):
                times_met[scenario.id] += 1
                yield Job(scenario, episode_seed(seed, scenario.id, times_met[scenario.id]))

    return jobs()


@dataclass(frozen=True)
class EpisodeRunner:
    """Plays jobs. It holds all that is the same for each job of a run, and is pickled to other processes."""

    factory: AgentFactory
    max_steps: int | None = None
    trials: int = 1
    timeout: float | None = None
    """Seconds that one call of the agent may take. 0 or None means no limit."""
    judge: int | None = None
    """How many of an episode's steps the expert judges. With None there are no grades at all."""

    def __post_init__(self) -> None:
        whole_number("trials", self.trials, 1, MAX_TRIES)
        if self.max_steps is not None:
            whole_number("max_steps", self.max_steps, 1, MAX_STEPS)
        if self.judge is not None:
            whole_number("judge", self.judge, 0, MAX_STEPS)
        is_seconds = isinstance(self.timeout, int | float) and 0 <= self.timeout <= _LONGEST_TIMEOUT
        if self.timeout is not None and not is_seconds:
            raise InputError(f"timeout must be from 0 (for none) to a million seconds, not {self.timeout!r}")

    def configuration(self) -> dict[str, Any]:
        """Return the runner's settings that affect the results, as a run's configuration stores them."""
        return {
            "agent": self.factory.name,
            "trained_on": self.factory.trained_on,
            "max_steps": self.max_steps,
            "trials": self.trials,
            "judge": self.judge,
        }

    def play(self, job: Job) -> Tries:
        """Try the scenario until it is won or the tries are spent.

        Raises:
            Outage: If a service that the agent needs has failed. Nothing of the job is scored.
            UnplayableError: If the agent's view cannot express the task.
        """
        tries: Tries = []
        lessons = None
        while not (tries and self.is_last(tries[-1])):
            attempt = _Attempt(self, job, len(tries) + 1, lessons)
            tries.append(attempt.play_with_timeout(self.timeout) if self.timeout else attempt.play())
            lessons = attempt.lessons
        if self.judge is not None and not tries[0].error:
            tries[0] = tries[0].model_copy(update={"grades": _graded(tries[0], self.judge)})
        return tries

    def is_last(self, trace: Trace) -> bool:
        """Whether no further try follows this one."""
        return trace.outcome in ("success", "error") or trace.trial >= self.trials

    def crashed(self, job: Job) -> Tries:
        """Return the tries to record for a job whose process died: one trace, with no steps and an error."""
        return [_Attempt(self, job, 1, None).trace(f"{CRASH}the agent's process ended")]


class _Attempt:
    """One try at a job: it moves messages between a fresh agent and a session."""

    def __init__(self, runner: EpisodeRunner, job: Job, trial: int, lessons: Any) -> None:
        self._runner, self._scenario, self._trial, self.lessons = runner, job.scenario, trial, lessons
        self._seed = trial_seed(job.seed, trial)
        self._session: Session | None = None
        self._stopwatch = Stopwatch()
        self._is_async = False
        self._unrecorded_seconds = 0.0

    def play(self) -> Trace:
        """Play the episode. Whatever the agent raises, except Ctrl-C or an outage, ends it as an error."""
        try:
            return self._play()
        except Stop as stop:
            return self.trace(str(stop), notes=as_json(stop.notes))
        except (KeyboardInterrupt, Outage, Cancelled, UnplayableError):
            raise
        except BaseException as error:  # SystemExit and asyncio's CancelledError too.
            outage = outage_behind(error)
            if outage:
                raise Outage(f"a service that the agent calls has failed ({outage})") from error
            return self.trace(_in_words(error))

    def play_with_timeout(self, timeout: float) -> Trace:
        """Play in a thread. If a call takes too long, cancel it if it is async, or else leave it behind."""
        result: Future[Trace] = Future()
        scope = CancelScope()
        thread = Thread(target=settle, args=(result, scope.run, self.play), daemon=True)
        thread.start()
        try:
            while not result.done() and self._stopwatch.seconds < timeout:
                thread.join(timeout - self._stopwatch.seconds)
            has_ended = result.done()
        finally:
            scope.cancel()
        return result.result() if has_ended else self._timed_out(timeout)

    def trace(self, error: str = "", **fields: Any) -> Trace:
        """Return the episode so far. The agent's time after the last step is added to that step's time."""
        runner = self._runner
        session = self._session or Session(
            self._scenario, runner.factory.label(None), max_steps=runner.max_steps
        )
        trace = session.trace(self._seed, error, trial=self._trial, **fields)
        if not (self._unrecorded_seconds and trace.seconds):
            return trace
        last = round(trace.seconds[-1] + self._unrecorded_seconds, 6)
        return trace.model_copy(update={"seconds": (*trace.seconds[:-1], last)})

    def _play(self) -> Trace:
        factory = self._runner.factory
        agent: Agent = self._call(factory.make, self._scenario)
        self._is_async = acts_asynchronously(agent)
        view = getattr(agent, "view", "text")
        _check_playable(self._scenario, view)
        session = Session(self._scenario, factory.label(agent), view, self._runner.max_steps)
        self._session = session
        if self.lessons is not None:
            agent.lessons = self.lessons  # type: ignore[attr-defined]
        self._call(agent.reset, *session.shown(), self._seed)
        notes = self._act(agent, session)
        if hasattr(agent, "finish"):
            last_words = self._call(agent.finish, *session.shown())
            if isinstance(last_words, dict):
                notes = merge_notes(notes, last_words)
        self.lessons = getattr(agent, "lessons", None)
        return self.trace(notes=as_json(notes))

    def _act(self, agent: Agent, session: Session) -> dict[str, Any]:
        """Play until the episode is over. If the agent gives up first, return its notes."""
        while not session.over:
            try:
                choice = self._call(agent.act, *session.shown())
            except Stop as stop:
                if stop.is_error:
                    raise
                return stop.notes | {"stopped": str(stop)}
            step = choice if isinstance(choice, Step) else Step(choice)
            session.step(step.action, step.notes, self._unrecorded_seconds)
            self._unrecorded_seconds = 0
        return {}

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call one of the agent's methods and time it. Raises `Cancelled` if it timed out meanwhile."""
        began = perf_counter()
        self._stopwatch.start(self._is_async)
        try:
            return awaited(method(*arguments))
        finally:
            self._stopwatch.stop()
            self._unrecorded_seconds += perf_counter() - began

    def _timed_out(self, timeout: float) -> Trace:
        """Return the trace of an episode whose agent took too long. For a language model, raise `Outage`."""
        config = self._runner.factory.config
        # These reasoners are slow only when their model's server is, so the agent is not to blame.
        if config and config.calls_a_model:
            raise Outage(f"the model gave no answer in {timeout:g} s; if it needs longer, raise --timeout")
        return self.trace(f"{TIMEOUT}the agent gave no answer in {timeout:g} s")


def _check_playable(scenario: Scenario, view: str) -> None:
    if view in NUMBERED_VIEWS and scenario.needs_words:
        raise UnplayableError(
            f"the {view} view cannot express scenario {scenario.id}, since {scenario.needs_words}; "
            f'generate scenarios for this agent with view="{view}" (--set view={view})'
        )


def _graded(trace: Trace, most_steps: int) -> Grades:
    """Return the expert's grades for an episode or, if the expert raises, grades that hold only the error."""
    try:
        return grade(trace, most_steps)
    except Exception as error:  # Otherwise one such episode would end the run, each time that it resumed.
        return Grades(error=_in_words(error))


def _in_words(error: BaseException) -> str:
    """Return an error's type and message, with the function and line that raised it."""
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} (in {where.name}, line {where.lineno})"


def settle(future: Future[Any], work: Callable[..., Any], *arguments: Any) -> None:
    """Do some work, and put its result or whatever it raises in the future."""
    try:
        future.set_result(work(*arguments))
    except BaseException as error:
        future.set_exception(error)
