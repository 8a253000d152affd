"""Plays jobs in threads, processes or a Ray cluster, and gives back their traces in the jobs' order."""

import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TypeVar

import cloudpickle  # type: ignore[import-untyped]

from ..core.errors import InputError
from ..core.registry import WORLDS
from ..envs.setup import whole_number
from .episodes import Job, Player, settle
from .learning import remembering
from .trace import Trace

MOST_WORKERS = MOST_THREADS = 1024
_AHEAD = 8
"""How far each lane may run ahead of the oldest unfinished job. It bounds memory, and what SIGKILL loses."""
Task = TypeVar("Task")
Result = TypeVar("Result")
Lane = Callable[[list[Job]], Iterable[tuple[int, list[Trace]]]]
"""It plays a batch, and gives each job's position and tries as soon as it has them."""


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
        with closing(self.tries(player, jobs, lambda _: None)) as played:
            for tries in played:
                yield from tries

    def tries(
        self, player: Player, jobs: Iterable[Job], finished: Callable[[list[Trace]], None]
    ) -> Generator[list[Trace], None, None]:
        """Each job's, in order. `finished` is given them sooner: as they end, in any order and thread."""
        with ExitStack() as stack:
            lanes: Sequence[Lane]
            size = self.threads
            if self.ray is not None:
                from .cluster import ray_lanes

                lanes = stack.enter_context(ray_lanes(self.ray, self.workers, player, _parcel(player)))
            elif self.workers > 1:
                lanes = [stack.enter_context(closing(_Process(player))) for _ in range(self.workers)]
            else:
                lanes, size = [lambda batch: enumerate(map(player.play, batch))] * self.threads, 1

            def whole(lane: Lane, batch: list[Job]) -> list[list[Trace]]:
                played = {}
                for position, tries in lane(batch):
                    played[position] = tries
                    finished(tries)
                return [played[position] for position in range(len(batch))]

            def play(some: Iterable[Job]) -> Iterator[list[Trace]]:
                remaining = iter(some)
                batches = iter(lambda: list(islice(remaining, size)), [])
                with closing(in_order([partial(whole, lane) for lane in lanes], batches)) as played:
                    for batch in played:
                        yield from batch

            yield from remembering(player.recipe, jobs, play)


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
        self._closed, self._lock = False, Lock()

    def __call__(self, batch: list[Job]) -> Iterator[tuple[int, list[Trace]]]:
        child, left = self._started(), dict(enumerate(batch))
        assert child.stdin and child.stdout
        while left:
            try:
                if len(left) == len(batch):
                    child.stdin.write(pickle.dumps((self._parcel, pickle.dumps(batch))))
                    child.stdin.flush()
                reply: tuple[int, list[Trace]] | BaseException = pickle.load(child.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                yield from self._after_crash(left, child.wait(), alone=len(batch) == 1)
                return
            if isinstance(reply, BaseException):
                raise reply
            del left[reply[0]]
            yield reply

    def _after_crash(self, left: dict[int, Job], code: int, alone: bool) -> Iterator[tuple[int, list[Trace]]]:
        self._stop()
        for position, job in left.items():
            if alone and not self._closed:
                yield position, self._player.lost(job, f"Crash: the agent's process ended with status {code}")
            else:  # Find the one that did it.
                yield from ((position, tries) for _, tries in self([job]))

    def _started(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._child is None:
                # -P keeps the working folder's modules from hiding the standard ones.
                start = (
                    f"import sys; sys.path[:] = {sys.path!a}; from {__package__}.worker import serve; serve()"
                )
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-c", start],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,  # Ctrl-C is for the parent, which ends its workers.
                )
            return self._child

    def _stop(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()

    def close(self) -> None:
        self._closed = True
        self._stop()
