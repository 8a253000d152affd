"""A whole world with text and tensor views, from outside the package: turn dials until they show a code."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from gymnasium import spaces
from pydantic import BaseModel, Field

import afield

DIALS = 4
FACES = 6
COMMANDS = {f"turn dial {dial + 1}": dial for dial in range(DIALS)}
GOING_ON, WON = 0, 1  # The values of `status["ending"]`.
BAR_COLOUR = (0, 114, 178)
PIXELS_PER_FACE = 32

Face = Annotated[int, Field(ge=0, lt=FACES)]
Faces = Annotated[tuple[Face, ...], Field(min_length=DIALS, max_length=DIALS)]


class Lock(afield.Scenario, frozen=True):
    """A scenario: the face that each dial shows at the start, and the one that it must show."""

    world: Literal["dials"] = "dials"
    start: Faces
    code: Faces

    @property
    def layout_id(self):
        return "".join(map(str, self.start))


class Locks(NamedTuple):
    """The arrays of a batch of locks."""

    faces: np.ndarray  # int8, (slots, DIALS): what the dials show now.
    code: np.ndarray  # int8, (slots, DIALS): what they must show.


def turn(locks, status, dials):
    """The one rule: turn a dial in each slot. Numpy is quick enough here; the built-in worlds use numba."""
    slots = np.arange(len(dials))
    locks.faces[slots, dials] = (locks.faces[slots, dials] + 1) % FACES

    is_right = locks.faces == locks.code
    is_open = is_right.all(axis=1)
    status["progress"] = is_right.mean(axis=1)
    status["reward"] = np.where(is_open, 1.0, 0.0)
    status["ending"] = np.where(is_open, WON, GOING_ON)


class TextView:
    """One lock in words. Its arrays are a batch of one."""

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


class TensorView:
    """A batch of locks in numbers. An action is the number of a dial."""

    observation_space = spaces.Dict({name: spaces.Box(0, FACES, (DIALS,), np.int8) for name in Locks._fields})
    action_space = spaces.Discrete(DIALS)
    refusals = ("",)  # No action is ever refused.

    def admit(self, locks):
        """Every lock fits the spaces."""

    def step(self, locks, status, actions):
        turn(locks, status, actions)

    def observe(self, locks):
        observations = {"code": locks.code.copy(), "faces": locks.faces.copy()}
        action_masks = np.ones_like(locks.faces)
        return observations, action_masks


class Dials(afield.World):
    """The world, which ties the scenario, the arrays and the views together."""

    scenario_type = Lock
    views = ("text", "tensor")
    state = ("faces",)

    def pack(self, lock, status):
        return Locks(faces=np.array([lock.start], np.int8), code=np.array([lock.code], np.int8))

    def text(self, lock):
        return TextView(lock)

    def tensors(self, packed):
        return TensorView()

    def draw(self, lock, locks, command, reply):
        """Draw a bar for each dial, as tall as the face that it shows."""
        picture = np.full((FACES, DIALS, 3), 255, np.uint8)
        for dial, face in enumerate(locks.faces[0]):
            picture[FACES - 1 - face :, dial] = BAR_COLOUR
        return picture.repeat(PIXELS_PER_FACE, axis=0).repeat(PIXELS_PER_FACE, axis=1)


def shortest_plan(faces, code):
    """Return the fewest commands that turn these faces into the code."""
    plan = []
    for command, dial in COMMANDS.items():
        turns = (code[dial] - faces[dial]) % FACES
        plan.extend([command] * turns)
    return plan


def advise(lock, locks):
    """The expert."""
    return afield.Advice("exact", shortest_plan(locks.faces[0], lock.code))


class Parameters(BaseModel, extra="forbid"):
    """What `generate`, `gym.make` and `--set` take for this world."""

    max_turns: Annotated[int, Field(ge=1, lt=FACES)] = 3


class LockGenerator(afield.Generator):
    """The `environment` split holds out starts whose first dial shows an odd face."""

    parameters_type = Parameters
    splits = ("train", "validation", "environment")

    def make(self, rng, tags):
        start = [rng.randrange(FACES) for _ in range(DIALS)]
        start[0] -= start[0] % 2
        if self.split == "environment":
            start[0] += 1
        code = [(face + rng.randint(1, self.parameters.max_turns)) % FACES for face in start]
        return Lock(
            instruction=f"set the dials to {' '.join(map(str, code))}.",
            max_steps=30,
            tags=tags | {"domain": "locks", "task": "set"},
            witness=shortest_plan(start, code),
            start=start,
            code=code,
        )


afield.register("dials", env_id="example/Dials-v0", world=Dials, expert=advise, generator=LockGenerator)

if __name__ == "__main__":
    afield.check_world(afield.generate("dials", count=5))
    for agent in ("random", "oracle"):
        print(agent, afield.evaluate(agent, "dials", episodes=10).success_rate)
