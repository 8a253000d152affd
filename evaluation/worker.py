"""What runs in a worker process or a Ray task."""

import os
import pickle
import signal
import sys
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

from ..core.registry import WORLDS, register
from .episodes import Job, Player
from .pool import in_order
from .trace import Trace


def play_batch(parcel: bytes, jobs: bytes) -> list[list[Trace]]:
    """A thread for each job."""
    player = _open(parcel)
    batch: list[Job] = pickle.loads(jobs)
    return list(in_order([player.play] * len(batch), batch))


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
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    queue: SimpleQueue[tuple[bytes, bytes]] = SimpleQueue()
    Thread(target=_listen, args=(requests, queue), daemon=True).start()
    while True:
        reply: Any
        try:
            reply = play_batch(*queue.get())
        except BaseException as error:
            reply = error
        sys.stdout.flush()
        replies.write(pickle.dumps(reply))
        replies.flush()


def _listen(requests: IO[bytes], queue: SimpleQueue[tuple[bytes, bytes]]) -> None:
    """Apart from the playing, so that a worker whose parent was killed ends at once."""
    try:
        while True:
            queue.put(pickle.load(requests))
    finally:
        os._exit(0)
