"""Plays jobs on a Ray cluster that is already running. afield never starts a cluster."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from ...agents.agent import Outage
from ...core.errors import InputError
from .runner import EpisodeRunner, Job, Tries
from .worker import Lane, parcel_of, play_batch


@contextmanager
def ray_lanes(address: str, workers: int, runner: EpisodeRunner) -> Iterator[list[Lane]]:
    """Join a cluster, and yield a list of lanes, each of which plays one batch of jobs at a time.

    There are `workers` lanes or, if `workers` is 1, as many as the cluster has CPUs.
    """
    if address.strip() in ("", "local"):
        raise InputError("give the address of a running Ray cluster; on one machine, use workers instead")
    try:
        ray = import_module("ray")
    except ImportError:
        raise InputError("playing on a cluster needs Ray: pip install 'afield[ray]'") from None
    parcel = parcel_of(runner)
    was_joined = ray.is_initialized()
    if not was_joined:
        try:
            ray.init(address=address, logging_level="ERROR")
        except (ConnectionError, ValueError) as error:
            raise InputError(f"cannot join a Ray cluster at {address}: {error}") from error

    def lane(batch: list[Job]) -> Iterator[tuple[int, Tries]]:
        try:
            played, outage = ray.get(task.remote(stored, pickle.dumps(batch)))
        except ray.exceptions.WorkerCrashedError:
            if len(batch) == 1:
                yield 0, runner.crashed(batch[0])
                return
            for position, job in enumerate(batch):  # Play each job alone, to find which one crashed.
                for _, tries in lane([job]):
                    yield position, tries
            return
        yield from played
        if outage:
            raise outage

    try:
        task = ray.remote(scheduling_strategy="SPREAD")(_played)
        stored = ray.put(parcel)
        cpus = max(1, int(ray.cluster_resources().get("CPU", 1)))
        yield [lane] * (workers if workers > 1 else cpus)
    finally:
        if not was_joined:
            ray.shutdown()


def _played(parcel: bytes, jobs: bytes) -> tuple[list[tuple[int, Tries]], Outage | None]:
    """Play a batch as a Ray task. Return each finished job's position and tries, and any outage.

    The outage is returned and not raised, so that the finished jobs are not lost.
    """
    played = []
    try:
        for finished in play_batch(parcel, jobs):
            played.append(finished)
    except Outage as outage:
        return played, outage
    return played, None
