"""One scenario being played, and the snapshots that save it."""

import hashlib
import json
import zlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.jit import Array
from .scenario import Scenario
from .world import STATUS, Dialogue, copied, world_named

SNAPSHOT_VERSION = 1
Move = tuple[str, str | int]
"""A view's signature, and an action that was taken in that view."""


class PackedScenario:
    """A scenario's first state. Episodes share it and never write to it."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.world = scenario, world_named(scenario.world)
        self.status = np.zeros(1, STATUS)
        self.status["limit"] = scenario.max_steps
        self.arrays = self.world.pack(scenario, self.status)

    @cached_property
    def text(self) -> Dialogue[Any]:
        return self.world.text(self.scenario)

    @cached_property
    def facts(self) -> Dialogue[Any]:
        return self.world.facts(self.scenario)

    def __reduce__(self) -> tuple[Any, ...]:
        return pack, (self.scenario,)

    def __deepcopy__(self, memo: dict[int, Any]) -> "PackedScenario":
        return self


@lru_cache(maxsize=2048)
def pack(scenario: Scenario) -> PackedScenario:
    return PackedScenario(scenario)


@dataclass(frozen=True)
class Snapshot:
    """A moment of an episode. Any environment of the same world can restore it, in any view or process."""

    scenario: Scenario
    state: bytes
    status: tuple[Any, ...]
    exchange: tuple[str, str, str]
    seal: int
    """Kernels check no bounds, so they take only a state that came from them."""
    moves: list[Move] = field(compare=False, repr=False)
    """The episode's own list, which only grows, so a snapshot need not copy it."""
    move_count: int = field(compare=False)
    """How many of those led here."""

    def to_dict(self) -> dict[str, Any]:
        """Plain data that `Env.restore` takes: the scenario, and the actions that led here."""
        _, progress, steps, limit, *_ = self.status
        runs = groupby(self.moves[: self.move_count], itemgetter(0))
        return {
            "version": SNAPSHOT_VERSION,
            "scenario": self.scenario.to_dict(),
            "max_steps": limit,
            "moves": [{"view": view, "actions": [action for _, action in run]} for view, run in runs],
            "steps": steps,
            "progress": progress,
        }

    def to_json(self) -> str:
        """`to_dict` as JSON text, which `Env.restore` also takes."""
        return json.dumps(self.to_dict())


def _seal(scenario: Scenario, state: bytes, status: tuple[Any, ...]) -> int:
    return zlib.crc32(state, zlib.crc32(f"{scenario.id}{status}".encode()))


class Episode:
    def __init__(self, packed: PackedScenario, max_steps: int | None = None) -> None:
        self.packed = packed
        self.arrays = copied(packed.arrays, packed.world.state)
        self.status: Array = packed.status.copy()
        self.steps = self.status["steps"]
        """A view of that field, which is quicker to count in than the record."""
        if max_steps is not None:
            self.status["limit"] = max_steps
        self.moves: list[Move] = []
        self.command = self.reply = self.refusal = ""
        self.admissible: dict[str, Any] | None = None
        """The dialogue's commands for this state, once a view has asked for them."""

    def snapshot(self) -> Snapshot:
        state = b"".join(array.tobytes() for array in self._state())
        scenario, status = self.packed.scenario, self.status[0].item()
        exchange = self.command, self.reply, self.refusal
        seal = _seal(scenario, state, status)
        return Snapshot(scenario, state, status, exchange, seal, self.moves, len(self.moves))

    @classmethod
    def restored(cls, snapshot: Snapshot) -> "Episode":
        episode = cls(pack(snapshot.scenario))
        fits = len(snapshot.state) == sum(array.nbytes for array in episode._state())
        if not fits or snapshot.seal != _seal(snapshot.scenario, snapshot.state, snapshot.status):
            raise InputError("the snapshot's state does not belong to its scenario, or was changed")
        start = 0
        for array in episode._state():
            array[...] = np.frombuffer(snapshot.state, array.dtype, array.size, start).reshape(array.shape)
            start += array.nbytes
        episode.status[0] = snapshot.status
        episode.command, episode.reply, episode.refusal = snapshot.exchange
        episode.moves = snapshot.moves[: snapshot.move_count]
        return episode

    def key(self) -> bytes:
        digest = hashlib.blake2b(self.packed.scenario.id.encode(), digest_size=16)
        for name in self.packed.world.state:
            if name not in self.packed.world.trail:
                digest.update(getattr(self.arrays, name).tobytes())
        return digest.digest()

    def draw(self) -> Array:
        return self.packed.world.draw(
            self.packed.scenario, self.arrays, self.command, self.reply or self.refusal
        )

    def _state(self) -> list[Array]:
        return [getattr(self.arrays, name) for name in self.packed.world.state]

    def __reduce__(self) -> tuple[Any, ...]:
        return Episode.restored, (self.snapshot(),)
