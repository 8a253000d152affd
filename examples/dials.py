"""A whole new world, from outside the package: turn some dials until they show a code."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from gymnasium import spaces
from pydantic import BaseModel, Field

import afield

DIALS, FACES = 4, 6
Faces = Annotated[
    tuple[Annotated[int, Field(ge=0, lt=FACES)], ...], Field(min_length=DIALS, max_length=DIALS)
]
COMMANDS = {f"turn dial {dial + 1}": dial for dial in range(DIALS)}


class Lock(afield.Scenario, frozen=True):
    world: Literal["dials"] = "dials"
    start: Faces
    code: Faces

    @property
    def layout_id(self):
        return "".join(map(str, self.start))


class Locks(NamedTuple):
    """Every array has a row for each slot of a batch."""

    faces: np.ndarray
    code: np.ndarray


def turn(locks, status, dials):
    """The one rule, for any batch. Numpy is quick enough here; the built-in worlds use numba."""
    slots = np.arange(len(dials))
    locks.faces[slots, dials] = (locks.faces[slots, dials] + 1) % FACES
    status["progress"] = (locks.faces == locks.code).mean(axis=1)
    status["reward"] = status["ending"] = status["progress"] == 1


class Words:
    def __init__(self, lock):
        self.instruction = lock.instruction

    def opening(self, locks):
        return f"The dials show {locks.faces[0]}. Your task is to: {self.instruction}"

    def commands(self, locks):
        return COMMANDS

    def step(self, locks, status, command, admissible):
        if command not in admissible:
            return "Nothing happens.", "There is no such dial."
        turn(locks, status, [admissible[command]])
        return f"The dials show {locks.faces[0]}.", ""


class Numbers:
    observation_space = spaces.Dict({name: spaces.Box(0, FACES, (DIALS,), np.int8) for name in Locks._fields})
    action_space = spaces.Discrete(DIALS)
    refusals = ("",)
    step = staticmethod(turn)

    def admit(self, locks):
        """Every lock fits."""

    def observe(self, locks):
        return {"code": locks.code.copy(), "faces": locks.faces.copy()}, np.ones_like(locks.faces)


class Dials(afield.World):
    scenario_type = Lock
    views = ("text", "tensor")
    state = ("faces",)

    def pack(self, lock, status):
        return Locks(np.array([lock.start], np.int8), np.array([lock.code], np.int8))

    def text(self, lock):
        return Words(lock)

    def tensors(self, packed):
        return Numbers()

    def draw(self, lock, locks, command, reply):
        """A bar for each dial."""
        bars = np.arange(FACES)[::-1, None] <= locks.faces[0]
        return np.where(bars[..., None], (0, 114, 178), 255).astype(np.uint8).repeat(32, 0).repeat(32, 1)


def way(faces, code):
    return tuple(
        command for command, dial in COMMANDS.items() for _ in range((code[dial] - faces[dial]) % FACES)
    )


def advise(lock, locks):
    return afield.Advice("exact", way(locks.faces[0], lock.code))


class Parameters(BaseModel, extra="forbid"):
    most_turns: Annotated[int, Field(ge=1, lt=FACES)] = 3


class LockMaker(afield.Generator):
    """Only `environment` holds anything out: starts whose first dial shows an odd face."""

    parameters_type = Parameters

    def make(self, random, tags):
        start = [random.randrange(FACES) for _ in range(DIALS)]
        start[0] += (self.split == "environment") - start[0] % 2
        code = [(face + random.randint(1, self.parameters.most_turns)) % FACES for face in start]
        return Lock(
            instruction=f"set the dials to {' '.join(map(str, code))}.",
            max_steps=30,
            tags=tags | {"domain": "locks", "task": "set"},
            witness=way(start, code),
            start=start,
            code=code,
        )


WORLD = Dials()
afield.register(
    "dials",
    env_id="example/Dials-v0",
    world=f"{__name__}:WORLD",
    expert=f"{__name__}:advise",
    generator=f"{__name__}:LockMaker",
)

if __name__ == "__main__":
    afield.check_world(afield.generate("dials", count=5))
    for agent in ("random", "oracle"):
        print(agent, afield.evaluate(agent, "dials", episodes=10).success_rate)
