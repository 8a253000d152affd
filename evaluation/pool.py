"""Plays jobs in threads, processes or a Ray cluster, and gives back their traces in the jobs' order."""

import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import cloudpickle  # type: ignore[import-untyped]

from ..core.errors import InputError
from ..core.registry import WORLDS
from ..envs.setup import whole_number
from .episodes import Job, Player, settle
from .learning import remembering
from .trace import Trace

MOST_WORKERS = MOST_THREADS = 1024
_AHEAD = 8
"""How far each lane may run ahead of the oldest unfinished job. It bounds memory, and what a kill loses."""
Task = TypeVar("Task")
Result = TypeVar("Result")
Lane = Callable[[list[Job]], list[list[Trace]]]


@dataclass(frozen=True)
class Pool:
    """Where episodes are played, on which no result depends."""

    workers: int = 1
    threads: int = 1
    """In each worker."""
    ray: str | None = None

    def __post_init__(self) -> None:
        whole_number("workers", self.workers, 1, MOST_WORKERS)
        whole_number("threads", self.threads, 1, MOST_THREADS)

    def play(self, player: Player, jobs: Iterable[Job]) -> Generator[Trace, None, None]:
        with ExitStack() as stack:
            lanes: Sequence[Lane]
            size = self.threads
            if self.ray is not None:
                from .cluster import ray_lanes

                lanes = stack.enter_context(ray_lanes(self.ray, self.workers, player, _parcel(player)))
            elif self.workers > 1:
                lanes = [stack.enter_context(closing(_Process(player))) for _ in range(self.workers)]
            else:
                lanes, size = [lambda batch: list(map(player.play, batch))] * self.threads, 1

            def play(some: Iterable[Job]) -> Iterator[list[Trace]]:
                remaining = iter(some)
                batches = iter(lambda: list(islice(remaining, size)), [])
                with closing(in_order(lanes, batches)) as played:
                    for batch in played:
                        yield from batch

            for tries in stack.enter_context(closing(remembering(player.recipe, jobs, play))):
                yield from tries


def in_order(
    lanes: Sequence[Callable[[Task], Result]], tasks: Iterable[Task]
) -> Generator[Result, None, None]:
    """Each lane does one task at a time. The threads are daemons, so that none can hold up an exit."""
    if len(lanes) == 1:
        yield from map(lanes[0], tasks)
        return
    queue: SimpleQueue[tuple[Future[Result], Task] | None] = SimpleQueue()
    pending: deque[Future[Result]] = deque()

    def serve(lane: Callable[[Task], Result]) -> None:
        for future, task in iter(queue.get, None):
            if future.set_running_or_notify_cancel():
                settle(future, lane, task)

    try:
        for lane in lanes:
            Thread(target=serve, args=(lane,), daemon=True).start()
        for task in tasks:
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


def _parcel(player: Player) -> bytes:
    """What another process needs. The player is pickled apart, since reading it needs the path."""
    try:
        return pickle.dumps((sys.path, list(WORLDS.values()), cloudpickle.dumps(player)))
    except Exception as error:
        raise InputError(
            f"cannot send the agent to another process ({error}); give it as 'module:name', or use threads"
        ) from error


class _Process:
    """A worker. Unlike the standard pools', it never runs the caller's script again, it ends when its
    parent is killed, and its own death costs only the jobs that it had."""

    def __init__(self, player: Player) -> None:
        self._player, self._parcel = player, _parcel(player)
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False

    def __call__(self, batch: list[Job]) -> list[list[Trace]]:
        if self._child is None and not self._closed:
            # -P keeps the working folder's modules from hiding the standard ones.
            start = f"import sys; sys.path[:] = {sys.path!a}; from {__package__}.worker import serve; serve()"
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", start], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        child: Any = self._child
        try:
            child.stdin.write(pickle.dumps((self._parcel, pickle.dumps(batch))))
            child.stdin.flush()
            reply: list[list[Trace]] | BaseException = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            code = child.wait()
            self._stop()
            if len(batch) > 1:  # Find the one that did it.
                return [self([job])[0] for job in batch]
            return [self._player.lost(batch[0], f"Crash: the agent's process ended with status {code}")]
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()

    def close(self) -> None:
        self._closed = True
        self._stop()
