"""What runs in a worker process or a Ray task."""

import os
import pickle
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Future, as_completed
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import IO

from ..core.registry import WORLDS, register
from .episodes import Job, Player, settle
from .trace import Trace


def play_batch(parcel: bytes, jobs: bytes) -> Iterator[tuple[int, list[Trace]]]:
    """A thread for each job. Each one's position and tries are given as it ends."""
    player = _open(parcel)
    batch: list[Job] = pickle.loads(jobs)
    if len(batch) == 1:
        yield 0, player.play(batch[0])
        return
    positions = {Future[list[Trace]](): position for position in range(len(batch))}
    for future, job in zip(positions, batch, strict=True):
        Thread(target=settle, args=(future, player.play, job), daemon=True).start()
    for future in as_completed(positions):
        yield positions[future], future.result()


@lru_cache(maxsize=1)
def _open(parcel: bytes) -> Player:
    path, worlds, pickled = pickle.loads(parcel)
    sys.path += [folder for folder in path if folder not in sys.path]
    for world in worlds:
        if world.name not in WORLDS:
            register(**vars(world))
    player: Player = pickle.loads(pickled)
    return player


def serve() -> None:
    """Answer batches on standard input until it closes. The agent's own input and output go elsewhere."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows, it shares its parent's console.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    queue: SimpleQueue[tuple[bytes, bytes]] = SimpleQueue()
    Thread(target=_listen, args=(requests, queue), daemon=True).start()

    def send(reply: object) -> None:
        sys.stdout.flush()
        replies.write(pickle.dumps(reply))
        replies.flush()

    while True:
        try:
            for reply in play_batch(*queue.get()):
                send(reply)
        except BaseException as error:
            send(error)


def _listen(requests: IO[bytes], queue: SimpleQueue[tuple[bytes, bytes]]) -> None:
    """Apart from the playing, so that a worker whose parent was killed ends at once."""
    try:
        while True:
            queue.put(pickle.load(requests))
    finally:
        os._exit(0)
