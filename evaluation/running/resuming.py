"""Plays jobs into a run's folder, so that however it is stopped, the same call resumes it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from ...agents.fingerprint import Fingerprint, first_change
from ...agents.memory.store import contents_hash
from ...core.errors import InputError, PathLike, input_errors, path_of
from ...core.interrupts import uninterrupted
from ...envs.scenario import Scenario
from ..traces.configuration import agree, generator_versions, write_configuration
from ..traces.folder import read_traces
from ..traces.trace import Trace
from ..traces.writer import TraceWriter
from .memory_rounds import remembering
from .pool import Pool
from .runner import CRASH, EpisodeRunner, Job, JobKey, Tries, key_of

_MEMORY = "its memory"
_PLAYING = ".afield-playing"
"""The name of a marker file that exists while episodes are played, and that a dead process leaves behind.

The file holds the number of traces that were stored when playing began.
"""


@dataclass(frozen=True)
class Destination:
    """Where a run is kept, and on what terms it may resume."""

    folder: Path
    same_agent: bool = False
    """The user's word that the agent is the one which began the run."""


def destination_of(out: PathLike | None, same_agent: bool) -> Destination | None:
    """Return the `Destination` for a user's `out`, with an absolute path, or None if there is no `out`.

    Call this before any of the agent's code runs, since the agent may change the working folder.
    """
    return None if out is None else Destination(path_of(out).absolute(), same_agent)


def check_same_agent(folder: Path, stored: dict[str, Any], fingerprint: Fingerprint) -> None:
    """Raise `InputError` unless the agent is known to be the one that began the stored run."""
    if "agent_parts" not in stored:
        reason = "the release that began it recorded too little of the agent to tell that this is the same"
    else:
        at_stop = stored.get("checkpoint", {}).get("agent_parts", {})
        changed = first_change(stored["agent_parts"], at_stop, fingerprint.parts)
        if changed:
            reason = f"the configuration has changed: the code or arguments of the agent differ ({changed})"
        elif fingerprint.unreadable:
            reason = (
                f"afield cannot tell that the agent is the same: it holds a {min(fingerprint.unreadable)}"
            )
        else:
            return
    raise InputError(
        f"{folder}: this folder already holds a run, and {reason}. Choose another folder or, if you know "
        "that it plays as it did, resume with --same-agent (same_agent=True)"
    )


class RunFolder:
    """A run's folder, open for playing into. Use it in a `with` block.

    Args:
        destination: The folder. It may be new, or hold the same run, stopped.
        configuration: What the command was given. The runner's own settings are added to it.
        runner: Who plays, and how.
        samples: A scenario of each world that will be played.

    Raises:
        InputError: If the folder holds another run, or files of the user's that would be replaced.
    """

    def __init__(
        self,
        destination: Destination,
        configuration: dict[str, Any],
        runner: EpisodeRunner,
        samples: Sequence[Scenario],
    ) -> None:
        self.path, self._runner, self._samples = destination.folder, runner, samples
        fingerprint = runner.factory.fingerprint(samples)
        fingerprint.parts |= self._memory_part()
        configuration = configuration | runner.configuration()
        configuration["generators"] = generator_versions(samples)
        configuration["agent_parts"] = fingerprint.parts
        with ExitStack() as stack:
            self._writer = stack.enter_context(TraceWriter(self.path, append=True))
            is_new = not self._writer.count
            self._stored = agree(self.path, configuration, is_new=is_new)
            self._checkpoint: dict[str, Any] = dict(self._stored.get("checkpoint", {}))
            if destination.same_agent:
                self._stored["agent_parts"] = fingerprint.parts
            elif not is_new:
                check_same_agent(self.path, self._stored, fingerprint)
            self._files = stack.pop_all()
        self.has_played = False
        self._needs_isolation = False

    def stored(self) -> Iterator[Tries]:
        """Yield each job's tries from the stored traces. If the last job is unfinished, delete its traces."""
        if not self._writer.count:
            return
        tries: Tries = []
        kept = 0
        for trace in islice(read_traces(self.path), self._writer.count):
            tries.append(trace)
            if trace.trial != len(tries):
                raise self._not_of_this_run(kept)
            if self._runner.is_last(trace):
                yield tries
                kept += len(tries)
                tries = []
        if tries:  # The lessons that the next try needs were not stored, so this job begins again.
            self._writer.keep(kept)

    def play(self, pool: Pool, jobs: Iterable[Job], stored: Iterable[Tries]) -> Generator[Trace, None, None]:
        """Yield the stored traces, then play the other jobs. Close the generator if you do not finish it.

        Raises:
            InputError: If a stored trace is of none of the jobs.
        """
        remaining = _Remaining(jobs)
        round_began = self._checkpoint.get("round_began")
        unlearned: dict[JobKey, Tries] = {}
        position = 0
        for tries in stored:
            if not remaining.find(key_of(tries)):
                raise self._not_of_this_run(position)
            if round_began is not None and position >= round_began:
                unlearned[key_of(tries)] = tries
            else:
                remaining.remove(key_of(tries))
            position += len(tries)
            yield from tries
        yield from self._play_rest(pool, iter(remaining), unlearned)

    def _play_rest(
        self, pool: Pool, jobs: Iterator[Job], unlearned: dict[JobKey, Tries]
    ) -> Generator[Trace, None, None]:
        """Play and write the jobs that remain, and yield their traces.

        `unlearned` holds the stored tries of a round (see memory_rounds.py) that was stopped before the
        memory learned from it. Those jobs are not played again, but the memory learns from them when the
        round ends.
        """
        first = next(jobs, None)
        if first is None:
            return
        jobs = chain([first], jobs)
        pool = pool.suited_to(self._runner.factory, first.scenario)
        if not self.has_played:
            if self._may_have_crashed(pool):
                suspects = list(islice(jobs, pool.max_under_way))
                self._needs_isolation = _crashes_a_worker(pool, self._runner, suspects)
                jobs = chain(suspects, jobs)
            self.has_played = True
            with input_errors(self.path):
                (self.path / _PLAYING).write_text(str(self._writer.count))
        if self._needs_isolation:
            pool = replace(pool, isolated=True)
        with pool.open(self._runner) as play_jobs:

            def play_and_write(some: Iterable[Job]) -> Iterator[Tries]:
                return self._play_and_write(play_jobs, (job for job in some if job.key not in unlearned))

            rounds = remembering(self._runner.factory, jobs, play_and_write, unlearned, self._mark_round)
            with closing(rounds):
                for tries in rounds:
                    yield from tries

    def _may_have_crashed(self, pool: Pool) -> bool:
        """Whether the agent may have crashed the last process, so that its next jobs should be tried apart.

        The marker file shows that the process died, but it may only have been killed. With threads, many jobs
        could be to blame, so they are tried in a worker only if the last process stored no new trace.
        """
        marker = self.path / _PLAYING
        if pool.uses_processes or not self._runner.factory.is_users_own or not marker.exists():
            return False
        return pool.threads == 1 or marker.read_text() == str(self._writer.count)

    def _play_and_write(
        self, play_jobs: Callable[..., Generator[Tries, None, None]], jobs: Iterable[Job]
    ) -> Generator[Tries, None, None]:
        """Play jobs, and write and yield their tries in the jobs' order.

        A job that ends early waits for the jobs before it. If the run stops, the waiting jobs are written
        too.
        """
        waiting: dict[int, Tries] = {}

        def hold(tries: Tries) -> None:
            waiting[id(tries)] = tries

        try:
            with closing(play_jobs(jobs, hold)) as played:
                for tries in played:
                    with uninterrupted():
                        self._writer.write(*waiting.pop(id(tries)))
                    yield tries
        finally:
            with uninterrupted(), suppress(InputError):  # Do not hide the error that stopped the run.
                for tries in waiting.copy().values():
                    self._writer.write(*tries)

    def _mark_round(self, is_open: bool) -> None:
        """Record how many traces come before a round of learning or, at its end, the memory's new hash."""
        if is_open:
            self._checkpoint.setdefault("round_began", self._writer.count)
        else:
            del self._checkpoint["round_began"]
            self._stored["agent_parts"] = self._stored["agent_parts"] | self._memory_part()
        self._save_checkpoint()

    def _memory_part(self) -> dict[str, str]:
        """Return the memory's hash as a part of the agent's fingerprint, or {} if there is no memory."""
        path = self._runner.factory.memory_path
        return {_MEMORY: contents_hash(path)} if path else {}

    def _save_checkpoint(self) -> None:
        write_configuration(self.path, self._stored | {"checkpoint": self._checkpoint})

    def _not_of_this_run(self, position: int) -> InputError:
        return InputError(
            f"{self.path}: this folder already holds a run, and its episode {position} is not one "
            "that would be played now; choose another"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._files:
            if self.has_played:
                (self.path / _PLAYING).unlink(missing_ok=True)
                with suppress(InputError):  # If this fails, resuming at worst needs --same-agent.
                    self._note_the_agents_own_changes()

    def _note_the_agents_own_changes(self) -> None:
        """Record the parts of the agent's fingerprint that changed while it played.

        An agent that counts its calls or fills a cache then still counts as the same when the run resumes.
        """
        if self._runner.factory.is_users_own:
            parts = self._runner.factory.fingerprint(self._samples, with_state=False).parts
            self._checkpoint["agent_parts"] = dict(parts.items() - self._stored["agent_parts"].items())
            self._save_checkpoint()


class _Remaining:
    """The jobs that have no stored trace.

    Traces are stored nearly in the jobs' order, so only the few jobs that were passed over are held.
    """

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._later = iter(jobs)
        self._passed: dict[JobKey, Job] = {}

    def find(self, key: JobKey) -> bool:
        """Read ahead through the jobs to the one with this key, and return whether there is such a job."""
        while key not in self._passed:
            job = next(self._later, None)
            if job is None:
                return False
            self._passed[job.key] = job
        return True

    def remove(self, key: JobKey) -> None:
        del self._passed[key]

    def __iter__(self) -> Iterator[Job]:
        return chain(self._passed.values(), self._later)


def _crashes_a_worker(pool: Pool, runner: EpisodeRunner, jobs: list[Job]) -> bool:
    """Play jobs in another process, and return whether any of them crashes it. The traces are not kept."""
    try:
        with replace(pool, isolated=True).open(runner) as play_jobs, closing(play_jobs(jobs)) as played:
            return any(tries[0].error.startswith(CRASH) for tries in played)
    except InputError:  # The agent cannot be sent to another process.
        return False
