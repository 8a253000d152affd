"""Plays one scenario, showing the agent only what it may see, and tries again if asked to."""

import ctypes
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from time import perf_counter
from typing import Any, NamedTuple

from ..agents.agent import Agent, Step, Stop, joined
from ..agents.recipe import Recipe
from ..core.chance import number_of
from ..core.errors import InputError
from ..envs.scenario import MOST_STEPS, Scenario
from ..envs.setup import MOST_SEED, whole_number
from .distances import grade
from .session import Session, as_json
from .trace import Grades, Trace

MOST_TRIES = 1000


class Job(NamedTuple):
    scenario: Scenario
    seed: int


def jobs_of(scenarios: Iterable[Scenario], seed: int, repeats: int = 1) -> Iterator[Job]:
    """Seeds go by id rather than by position, so that an episode can be run again alone."""
    seed = whole_number("seed", seed, 0, MOST_SEED)

    def jobs() -> Iterator[Job]:
        met: Counter[str] = Counter()
        for scenario in scenarios:
            if not isinstance(scenarios, Sequence):
                met.clear()  # A generated stream has no scenario twice, and may be too long to remember.
            for _ in range(repeats):
                met[scenario.id] += 1
                yield Job(scenario, number_of(seed, scenario.id, met[scenario.id]) % 2**31)

    return jobs()


@dataclass(frozen=True)
class Player:
    """All that is the same for each job of a run. It is pickled to other processes."""

    recipe: Recipe
    max_steps: int | None = None
    trials: int = 1
    timeout: float | None = None
    """Seconds that one call of the agent may take. With 0 or None, any time."""
    judge: int | None = None
    """How many of an episode's steps the expert judges. With None there are no grades at all."""

    def __post_init__(self) -> None:
        whole_number("trials", self.trials, 1, MOST_TRIES)
        if self.max_steps is not None:
            whole_number("max_steps", self.max_steps, 1, MOST_STEPS)
        if self.judge is not None:
            whole_number("judge", self.judge, 0, MOST_STEPS)
        if not (self.timeout is None or (isinstance(self.timeout, int | float) and 0 <= self.timeout <= 1e6)):
            raise InputError(f"timeout must be from 0 (for none) to a million seconds, not {self.timeout!r}")

    def configuration(self, samples: Iterable[Scenario]) -> dict[str, Any]:
        """All of it that bears on results. This makes an agent for each sample, so it refuses a wrong one."""
        return {
            "agent": self.recipe.name,
            "agent_code": {scenario.world: self.recipe.fingerprint(scenario) for scenario in samples},
            "trained_on": self.recipe.trained_on,
            "max_steps": self.max_steps,
            "trials": self.trials,
            "judge": self.judge,
        }

    def play(self, job: Job) -> list[Trace]:
        """Each try at the scenario."""
        traces: list[Trace] = []
        lessons = None
        while not (traces and self.is_last(traces[-1])):
            attempt = _Attempt(self, job, len(traces) + 1, lessons)
            traces.append(attempt.watched(self.timeout) if self.timeout else attempt.play())
            lessons = attempt.lessons
        if self.judge is not None and not traces[0].error:
            traces[0] = traces[0].model_copy(update={"grades": _graded(traces[0], self.judge)})
        return traces

    def is_last(self, trace: Trace) -> bool:
        return trace.outcome in ("success", "error") or trace.trial >= self.trials

    def lost(self, job: Job, error: str) -> list[Trace]:
        """What stands for a job whose process died."""
        return [_Attempt(self, job, 1, None).trace(error)]


class _Abandoned(BaseException):
    """Raised in the thread of an agent that was timed out. `except Exception` does not swallow it."""


class _Attempt:
    def __init__(self, player: Player, job: Job, trial: int, lessons: Any) -> None:
        self._player, self._scenario, self._trial, self.lessons = player, job.scenario, trial, lessons
        self._seed = job.seed if trial == 1 else number_of(job.seed, trial) % 2**31
        self._label = player.recipe.label(None)
        self._session: Session | None = None
        self._called: float | None = None
        """When the agent's present call began."""
        self._spent = 0.0
        self._abandoned = False

    def play(self) -> Trace:
        """An agent's exception ends the episode as an error, which is not a failure."""
        try:
            agent: Agent = self._call(self._player.recipe.make, self._scenario)
            self._label = self._player.recipe.label(agent)
            view = getattr(agent, "view", "text")
            self._session = session = Session(self._scenario, self._label, view, self._player.max_steps)
            if self.lessons is not None:
                agent.lessons = self.lessons  # type: ignore[attr-defined]
            self._call(agent.reset, *session.shown(), self._seed)
            stopped = self._act(agent, session)
            last = self._call(agent.finish, *session.shown()) if hasattr(agent, "finish") else None
            self.lessons = getattr(agent, "lessons", None)
            return self.trace(notes=as_json(joined(stopped, last if isinstance(last, dict) else {})))
        except Stop as stop:
            return self.trace(str(stop), notes=as_json(stop.notes))
        except (Exception, SystemExit) as error:
            return self.trace(_in_words(error))

    def _act(self, agent: Agent, session: Session) -> dict[str, Any]:
        """Until the episode is over, or the agent gives up with these notes."""
        while not session.over:
            try:
                choice = self._call(agent.act, *session.shown())
            except Stop as stop:
                if stop.is_error:
                    raise
                return stop.notes | {"stopped": str(stop)}
            action, notes = (choice.action, choice.notes) if isinstance(choice, Step) else (choice, {})
            session.step(action, notes, self._spent)
            self._spent = 0
        return {}

    def watched(self, timeout: float) -> Trace:
        """Play in a thread that is left behind if a call of the agent takes too long."""
        result: Future[Trace] = Future()
        thread = Thread(target=settle, args=(result, self.play), daemon=True)
        thread.start()
        while not result.done():
            called = self._called
            if (left := timeout - (perf_counter() - called if called else 0)) <= 0:
                self._abandoned = True
                # A thread cannot be killed. This stops one that spins, at its next line of Python.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Abandoned)
                )
                return self.trace(f"Timeout: the agent gave no answer in {timeout:g} s")
            thread.join(left)
        return result.result()

    def trace(self, error: str = "", **more: Any) -> Trace:
        session = self._session or Session(self._scenario, self._label, max_steps=self._player.max_steps)
        trace = session.trace(self._seed, error, trial=self._trial, **more)
        if not (self._spent and trace.seconds):
            return trace
        last = round(trace.seconds[-1] + self._spent, 6)
        return trace.model_copy(update={"seconds": (*trace.seconds[:-1], last)})

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        self._called = began = perf_counter()
        try:
            return method(*arguments)
        finally:
            self._called = None
            self._spent += perf_counter() - began
            if self._abandoned:
                raise _Abandoned


def _graded(trace: Trace, most_steps: int) -> Grades:
    try:
        return grade(trace, most_steps)
    except Exception as error:  # Otherwise one such episode would end the run, each time that it resumed.
        return Grades(error=_in_words(error))


def _in_words(error: BaseException) -> str:
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} (in {where.name}, line {where.lineno})"


def settle(future: Future[Any], work: Callable[..., Any], *arguments: Any) -> None:
    try:
        future.set_result(work(*arguments))
    except BaseException as error:
        future.set_exception(error)
