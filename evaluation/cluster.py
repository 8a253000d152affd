"""Lanes that play on a Ray cluster. It joins one that is running, and never starts one."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from ..core.errors import InputError
from .episodes import Job, Player
from .pool import Lane
from .trace import Trace
from .worker import play_batch


@contextmanager
def ray_lanes(address: str, workers: int, player: Player, parcel: bytes) -> Iterator[list[Lane]]:
    """One for each of the cluster's CPUs, unless more than one worker is asked for."""
    if address.strip() in ("", "local"):
        raise InputError("give the address of a running Ray cluster; on one machine, use workers instead")
    try:
        ray = import_module("ray")
    except ImportError:
        raise InputError("playing on a cluster needs Ray: pip install 'afield[ray]'") from None
    joined = ray.is_initialized()
    if not joined:
        try:
            ray.init(address=address, logging_level="ERROR")
        except (ConnectionError, ValueError) as error:
            raise InputError(f"cannot join a Ray cluster at {address}: {error}") from error

    def lane(batch: list[Job]) -> list[tuple[int, list[Trace]]]:
        try:
            return list(ray.get(task.remote(stored, pickle.dumps(batch))))
        except ray.exceptions.WorkerCrashedError:
            if len(batch) > 1:
                return [(position, lane([job])[0][1]) for position, job in enumerate(batch)]
            return [(0, player.lost(batch[0], "Crash: the agent's process ended"))]

    try:
        task, stored = ray.remote(scheduling_strategy="SPREAD")(_played), ray.put(parcel)
        yield [lane] * (workers if workers > 1 else max(1, int(ray.cluster_resources().get("CPU", 1))))
    finally:
        if not joined:
            ray.shutdown()


def _played(parcel: bytes, jobs: bytes) -> list[tuple[int, list[Trace]]]:
    return list(play_batch(parcel, jobs))
