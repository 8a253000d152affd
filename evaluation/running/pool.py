"""Plays jobs in threads, processes or a Ray cluster, and gives back their traces in the jobs' order.

A lane is a thread, a process or a Ray task that plays one batch of jobs at a time.
"""

import faulthandler
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

from ...agents.awaiting import Cancelled, CancelScope, is_cancelled
from ...agents.factory import AgentFactory, acts_asynchronously
from ...core.checks import whole_number
from ...envs.scenario import Scenario
from ..traces.trace import Trace
from .cluster import ray_lanes
from .memory_rounds import remembering
from .process import Process
from .runner import EpisodeRunner, Job, Tries, settle
from .worker import Lane

MAX_WORKERS = MAX_THREADS = 1024
_ASYNC_EPISODES = 256
"""How many episodes of an async agent are under way at once, in all the workers together, by default."""
_AHEAD = 8
"""How many batches, for each lane, may be handed out before the oldest one is given back.

The limit bounds the memory in use, and the finished episodes that SIGKILL can lose.
"""
Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Pool:
    """Where episodes are played: in threads, in processes or on Ray. The results are the same in each."""

    workers: int = 1
    threads: int | None = None
    """How many episodes each worker plays at once. With None, `suited_to` chooses."""
    ray: str | None = None
    isolated: bool = False
    """Whether even a single worker is a process of its own, so that a crash costs one episode."""

    def __post_init__(self) -> None:
        whole_number("workers", self.workers, 1, MAX_WORKERS)
        if self.threads is not None:
            whole_number("threads", self.threads, 1, MAX_THREADS)

    def suited_to(self, factory: AgentFactory, scenario: Scenario) -> "Pool":
        """Return the pool with `threads` chosen, if it was not given: hundreds for an async agent, or one."""
        if self.threads is not None:
            return self
        if factory.is_users_own and self.ray is None and acts_asynchronously(factory.check(scenario)):
            return replace(self, threads=max(1, _ASYNC_EPISODES // self.workers), isolated=False)
        return replace(self, threads=1)

    @property
    def uses_processes(self) -> bool:
        """Whether agents run outside the caller's process."""
        return self.workers > 1 or self.isolated or self.ray is not None

    @property
    def max_under_way(self) -> int:
        """In the caller's process, how many jobs can have begun and not yet been given back."""
        return _AHEAD * self.threads if self.threads and self.threads > 1 else 1

    def play(self, runner: EpisodeRunner, jobs: Iterable[Job]) -> Generator[Trace, None, None]:
        """Yield every trace in order, and teach any memory. Close the generator if you do not finish it."""
        jobs = iter(jobs)
        first = next(jobs, None)
        if first is None:
            return
        with (
            self.suited_to(runner.factory, first.scenario).open(runner) as play_jobs,
            closing(remembering(runner.factory, chain([first], jobs), play_jobs)) as played,
        ):
            for tries in played:
                yield from tries

    @contextmanager
    def open(self, runner: EpisodeRunner) -> Iterator[Callable[..., Generator[Tries, None, None]]]:
        """Start the workers, and yield a function that plays jobs on them.

        The function yields each job's tries in the jobs' order. Its optional second argument is a callback,
        which gets each job's tries as soon as the job ends, in any order and on any thread.
        """
        with ExitStack() as stack:
            lanes: Sequence[Lane]
            threads = self.threads or 1
            batch_size = threads
            if self.ray is not None:
                lanes = stack.enter_context(ray_lanes(self.ray, self.workers, runner))
            elif self.uses_processes:
                lanes = [stack.enter_context(closing(Process(runner))) for _ in range(self.workers)]
            else:
                stack.enter_context(_crashes_reported())
                scope = CancelScope()
                stack.callback(scope.cancel)  # Or a stopped run's episodes would go on calling their model.
                play_job = partial(scope.run, runner.play)
                lanes = [lambda batch: enumerate(map(play_job, batch))] * threads
                batch_size = 1
            yield partial(_play_on, lanes, batch_size)


@contextmanager
def _crashes_reported() -> Iterator[None]:
    """Make Python print a traceback if compiled code crashes this process during the block."""
    if faulthandler.is_enabled() or sys.__stderr__ is None:
        yield
        return
    faulthandler.enable(sys.__stderr__)
    try:
        yield
    finally:
        faulthandler.disable()


def _play_on(
    lanes: Sequence[Lane],
    batch_size: int,
    jobs: Iterable[Job],
    on_finished: Callable[[Tries], None] = lambda _: None,
) -> Generator[Tries, None, None]:
    """Play jobs on the lanes in batches, and yield their tries in order. See `Pool.open`."""

    def play_batch(lane: Lane, batch: list[Job]) -> list[Tries]:
        played = {}
        for position, tries in lane(batch):
            played[position] = tries
            on_finished(tries)
        return [played[position] for position in range(len(batch))]

    remaining = iter(jobs)
    batches = iter(lambda: list(islice(remaining, batch_size)), [])
    with closing(in_order([partial(play_batch, lane) for lane in lanes], batches)) as results:
        for result in results:
            yield from result
            if is_cancelled():  # Episodes in other processes cannot notice this.
                raise Cancelled


def in_order(
    lanes: Sequence[Callable[[Task], Result]], tasks: Iterable[Task]
) -> Generator[Result, None, None]:
    """Run tasks on the lanes, with a thread for each lane, and yield the results in the tasks' order.

    Each lane does one task at a time, and no lane begins another once a task has raised. The threads are
    daemons, so that they cannot hold up an exit.
    """
    if len(lanes) == 1:
        yield from map(lanes[0], tasks)
        return
    queue: SimpleQueue[tuple[Future[Result], Task] | None] = SimpleQueue()
    pending: deque[Future[Result]] = deque()
    failed = Event()

    def serve(lane: Callable[[Task], Result]) -> None:
        for future, task in iter(queue.get, None):
            if future.set_running_or_notify_cancel():
                settle(future, lane, task)
                if future.exception() is not None:
                    failed.set()
            if failed.is_set():
                return

    try:
        for number, task in enumerate(tasks):
            if number < len(lanes):
                Thread(target=serve, args=(lanes[number],), daemon=True).start()
            pending.append(Future())
            queue.put((pending[-1], task))
            while pending and (pending[0].done() or len(pending) >= _AHEAD * len(lanes)):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        for _ in lanes:
            queue.put(None)
