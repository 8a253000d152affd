"""Plays jobs in threads, processes or a Ray cluster, and gives back their traces in the jobs' order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

from ..envs.setup import whole_number
from .episodes import Job, Player, settle
from .learning import remembering
from .process import Process, parcel_of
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

                lanes = stack.enter_context(ray_lanes(self.ray, self.workers, player, parcel_of(player)))
            elif self.workers > 1:
                lanes = [stack.enter_context(closing(Process(player))) for _ in range(self.workers)]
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
