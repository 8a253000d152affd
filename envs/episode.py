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
from ..core.registry import ON_REPLACE
from .scenario import Scenario
from .world import STATUS, Browser, Dialogue, copied, quick_copy, world_named

SNAPSHOT_VERSION = 1
Move = tuple[str, str | int]
"""A view's signature, and an action that was taken in that view."""


class PackedScenario:
    """A scenario with the arrays and status of its first state. Episodes share it and never write to it."""

    def __init__(self, scenario: Scenario, first_state: tuple[Any, Array] | None = None) -> None:
        """`first_state` is the arrays and status that packing would give, if they are at hand already."""
        self.scenario = scenario
        self.world = world_named(scenario.world)
        if first_state is None:
            status = np.zeros(1, STATUS)
            status["limit"] = scenario.max_steps
            first_state = self.world.pack(scenario, status), status
        self.arrays: Any = first_state[0]
        self.status: Array = first_state[1]

    @cached_property
    def text(self) -> Dialogue[Any]:
        """The scenario's text view."""
        return self.world.text(self.scenario)

    @cached_property
    def facts(self) -> Dialogue[Any]:
        """The scenario's facts view."""
        return self.world.facts(self.scenario)

    @cached_property
    def browser(self) -> Browser | None:
        """The browser round the scenario's text view, if its world has one."""
        return self.world.browser(self.scenario)

    def __reduce__(self) -> tuple[Any, ...]:
        return pack, (self.scenario,)

    def __deepcopy__(self, memo: dict[int, Any]) -> "PackedScenario":
        return self


@lru_cache(maxsize=2048)
def pack(scenario: Scenario) -> PackedScenario:
    """Return a scenario packed, from a cache of those that were packed lately."""
    return PackedScenario(scenario)


ON_REPLACE.append(pack.cache_clear)


@dataclass(frozen=True)
class Snapshot:
    """A moment of an episode. Any environment of the same world can restore it, in any view or process."""

    scenario: Scenario
    state: bytes
    """The world's `state` arrays, one after another."""
    status: tuple[Any, ...]
    """The fields of `STATUS`, in order."""
    exchange: tuple[str, str, str]
    """The last step's command, reply and refusal."""
    checksum: int
    """A checksum of the scenario's id, state and status. Kernels check no bounds, so edits are refused."""
    moves: list[Move] = field(compare=False, repr=False)
    """The episode's own list of moves. It only grows, so a snapshot need not copy it."""
    move_count: int = field(compare=False)
    """How many of `moves` led here."""
    objects: tuple[Any, ...] = field(default=(), compare=False, repr=False)
    """The value of each of the world's `object_state` arrays."""
    window: Any = field(default=None, compare=False, repr=False)
    """The episode's `window`."""

    def to_dict(self) -> dict[str, Any]:
        """Return plain data that `Env.restore` takes: the scenario, and the actions that led here."""
        _reward, progress, steps, limit, _refusal, _ending = self.status
        moves = []
        for view, moves_in_view in groupby(self.moves[: self.move_count], itemgetter(0)):
            moves.append({"view": view, "actions": [action for _, action in moves_in_view]})
        return {
            "version": SNAPSHOT_VERSION,
            "scenario": self.scenario.to_dict(),
            "max_steps": limit,
            "moves": moves,
            "steps": steps,
            "progress": progress,
        }

    def to_json(self) -> str:
        """Return `to_dict` as JSON text, which `Env.restore` also takes."""
        return json.dumps(self.to_dict())


def _checksum(scenario: Scenario, state: bytes, status: tuple[Any, ...]) -> int:
    return zlib.crc32(state, zlib.crc32(f"{scenario.id}{status}".encode()))


class Episode:
    """All that changes while a scenario is played. A `View` steps it and observes it."""

    def __init__(self, packed: PackedScenario, max_steps: int | None = None) -> None:
        """Start a scenario. `max_steps` replaces its own step limit."""
        world = packed.world
        self.packed = packed
        self.arrays = copied(packed.arrays, (*world.state, *world.object_state))
        self.status: Array = quick_copy(packed.status)
        """`STATUS` records, (1,): the reward, progress, step count and so on."""
        self.steps = self.status["steps"].data
        """A memoryview of `status["steps"]`, which is quicker to add to than a field of the record."""
        if max_steps is not None:
            self.status["limit"] = max_steps
        self.moves: list[Move] = []
        self.command = ""
        self.reply = ""
        self.refusal = ""
        self.admissible: dict[str, Any] | None = None
        """The dialogue's commands for this state, once a view has asked for them."""
        self.window: Any = None
        """The state of the world's `Browser`, once it is needed. A step replaces it, and never changes it."""

    def snapshot(self) -> Snapshot:
        """Save this moment."""
        scenario = self.packed.scenario
        state = b"".join([array.tobytes() for array in self._state_arrays()])
        status = self.status.item()
        exchange = (self.command, self.reply, self.refusal)
        objects: tuple[Any, ...] = ()
        for name in self.packed.world.object_state:
            objects += (getattr(self.arrays, name)[0],)
        checksum = _checksum(scenario, state, status)
        moves = self.moves
        return Snapshot(scenario, state, status, exchange, checksum, moves, len(moves), objects, self.window)

    @classmethod
    def restored(cls, snapshot: Snapshot) -> "Episode":
        """Return a new episode at a snapshot's moment. Raises `InputError` if the snapshot was changed."""
        episode = cls(pack(snapshot.scenario))
        state_arrays = episode._state_arrays()
        fits = len(snapshot.state) == sum(array.nbytes for array in state_arrays)
        if not fits or snapshot.checksum != _checksum(snapshot.scenario, snapshot.state, snapshot.status):
            raise InputError("the snapshot's state does not belong to its scenario, or was changed")

        offset = 0
        for array in state_arrays:
            array[...] = np.frombuffer(snapshot.state, array.dtype, array.size, offset).reshape(array.shape)
            offset += array.nbytes
        for name, value in zip(episode.packed.world.object_state, snapshot.objects, strict=True):
            getattr(episode.arrays, name)[0] = value
        episode.status[0] = snapshot.status
        episode.command, episode.reply, episode.refusal = snapshot.exchange
        episode.moves = snapshot.moves[: snapshot.move_count]
        episode.window = snapshot.window
        return episode

    def key(self) -> bytes:
        """Return a hash that is equal for the same state of the same scenario, whatever led there."""
        world = self.packed.world
        digest = hashlib.blake2b(self.packed.scenario.id.encode(), digest_size=16)
        for name in world.state:
            if name not in world.trail:
                digest.update(getattr(self.arrays, name).tobytes())
        return digest.digest()

    def draw(self) -> Array:
        """Return the onlooker's picture, with the last command and its reply."""
        packed = self.packed
        return packed.world.draw(packed.scenario, self.arrays, self.command, self.reply or self.refusal)

    def _state_arrays(self) -> list[Array]:
        return [getattr(self.arrays, name) for name in self.packed.world.state]

    def __reduce__(self) -> tuple[Any, ...]:
        return Episode.restored, (self.snapshot(),)
