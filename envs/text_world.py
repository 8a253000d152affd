"""A world that has only text, and is written in plain Python with plain state."""

from abc import abstractmethod
from collections import deque
from collections.abc import Hashable, Iterable
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..core.errors import InputError
from ..core.jit import Array
from .plain_state import DIGEST_BYTES, state_digest
from .scenario import Scenario
from .world import Dialogue, Ending, World

S = TypeVar("S", bound=Scenario)
State = TypeVar("State")

_NOTHING_HAPPENS = "Nothing happens."
_NOT_ADMISSIBLE = "That is not a command that you can give now."


@dataclass(frozen=True)
class Outcome(Generic[State]):
    """What a `TextWorld`'s `step` returns.

    Attributes:
        state: The state after the command.
        reply: What the agent is told. By default, the world's description of the new state.
        won: Whether the episode ends here as a success.
        lost: Whether it ends here as a failure.
        progress: How much of the task is done, from 0 to 1. It is 1 when the episode is won.
        reward: By default 1 for the winning step, and 0 for any other.

    Raises:
        InputError: If it is both won and lost, or `progress` is not from 0 to 1.
    """

    state: State
    reply: str = ""
    _: KW_ONLY
    won: bool = False
    lost: bool = False
    progress: float = 0.0
    reward: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.reply, str):
            raise InputError(f"an outcome's reply is a string, not {self.reply!r:.60}")
        if self.won and self.lost:
            raise InputError("an outcome cannot be both won and lost")
        if not 0 <= self.progress <= 1:
            raise InputError(f"an outcome's progress is from 0 to 1, not {self.progress!r}")


class BoxedState(NamedTuple):
    """A plain state in the form that the shared environments hold: arrays for a batch of one."""

    value: Array
    """object, (1,): the state itself. It is replaced and never changed, so snapshots can share it."""
    digest: Array
    """uint8, (1, DIGEST_BYTES): its hash, from which state keys are made."""

    def get(self) -> Any:
        """Return the state."""
        return self.value[0]

    def set(self, state: object) -> None:
        """Replace the state."""
        self.digest[0] = np.frombuffer(state_digest(state), np.uint8)
        self.value[0] = state


class SearchResult(NamedTuple):
    """What `TextWorld.search` found."""

    plan: tuple[str, ...] | None
    """The fewest commands that win, or None if none were found."""
    is_complete: bool
    """False if the search stopped at its limit, so that a plan may exist all the same."""


class TextWorld(World[S, BoxedState], Generic[S, State]):
    """A world with only a text view. Set `scenario_type`, write four methods, and pass it to `register`.

    The four are `start`, `describe`, `commands` and `step`. Each must depend on its arguments alone, with
    no random draws and nothing kept on `self`: whatever varies belongs in the scenario.

    A state is any mix of numbers, strings, enums, tuples, lists, sets, dicts and dataclasses.

    Attributes:
        scenario_type: The world's subclass of `Scenario`.
        max_search_steps: How many commands `search` may try. The oracle uses it where there is no expert.
    """

    max_search_steps = 50_000

    views: tuple[str, ...] = ("text",)
    state = ("digest",)
    object_state = ("value",)

    @abstractmethod
    def start(self, scenario: S) -> State:
        """Return the state in which a scenario begins."""

    @abstractmethod
    def describe(self, scenario: S, state: State) -> str:
        """Return what the agent sees in a state. The first observation is this and the instruction."""

    @abstractmethod
    def commands(self, scenario: S, state: State) -> Iterable[str]:
        """Return the commands that can be given in a state. Any other is refused, and changes nothing."""

    @abstractmethod
    def step(self, scenario: S, state: State, command: str) -> Outcome[State]:
        """Carry out a command.

        Args:
            scenario: The scenario being played.
            state: A copy of the state, which you may change.
            command: One of `commands`, spelled as it is there, or what your own `parse` returned.

        Returns:
            The new state, with any reply, and whether the episode is won or lost.
        """

    def parse(self, scenario: S, state: State, text: str) -> str | None:
        """Read a text that is not exactly one of `commands`. Override it to take synonyms or free text.

        Returns:
            The command to pass to `step`, or None to refuse the text. By default, the one of `commands`
            that differs from it only in letter case and spacing.
        """
        wanted = text.casefold().split()
        matches = {
            command for command in self.commands(scenario, state) if command.casefold().split() == wanted
        }
        return matches.pop() if len(matches) == 1 else None

    def search(self, scenario: S, state: State) -> SearchResult:
        """Look for the shortest way to win from a state, breadth first.

        Returns:
            The `plan` or None, and `is_complete`, which is False if `max_search_steps` ran out first.
        """
        frontier: deque[tuple[State, tuple[str, ...]]] = deque([(state, ())])
        seen = {state_digest(state)}
        steps_left = self.max_search_steps
        while frontier:
            state, path = frontier.popleft()
            for command in _checked_commands(self, scenario, state):
                if steps_left <= 0:
                    return SearchResult(None, is_complete=False)
                steps_left -= 1
                outcome = _checked_step(self, scenario, state, command)
                if outcome.won:
                    return SearchResult((*path, command), is_complete=True)
                digest = state_digest(outcome.state)
                if not outcome.lost and digest not in seen:
                    seen.add(digest)
                    frontier.append((outcome.state, (*path, command)))
        return SearchResult(None, is_complete=True)

    def pack(self, scenario: S, status: Array) -> BoxedState:
        """Box the state that `start` returns."""
        box = BoxedState(np.empty(1, object), np.zeros((1, DIGEST_BYTES), np.uint8))
        box.set(self.start(scenario))
        return box

    def text(self, scenario: S) -> Dialogue[BoxedState]:
        """Make the text view from `describe`, `commands` and `step`."""
        return _PlainDialogue(self, scenario)

    def sights(self, scenario: S, arrays: BoxedState, reply: str) -> Iterable[Hashable]:
        """List the description and the reply. A step that shows a new one counts as exploring."""
        return (self.describe(scenario, arrays.get()), reply)

    def draw(self, scenario: S, arrays: BoxedState, command: str, reply: str) -> Array:
        """Draw the instruction, the state's description and the last command as a page of text."""
        from .text_page import draw_text_page  # pygame loads only for those who draw.

        description = self.describe(scenario, arrays.get())
        if reply == description:
            reply = ""
        return draw_text_page(scenario.instruction, description, command, reply)


class _PlainDialogue:
    """Adapts a `TextWorld`'s methods to the `Dialogue` that the text view calls."""

    def __init__(self, world: TextWorld[Any, Any], scenario: Scenario) -> None:
        self._world = world
        self._scenario = scenario

    def opening(self, arrays: BoxedState) -> str:
        description = self._describe(arrays.get())
        if self._scenario.instruction in description:
            return description
        return f"{description}\nYour task is to: {self._scenario.instruction}"

    def commands(self, arrays: BoxedState) -> dict[str, Any]:
        return dict.fromkeys(_checked_commands(self._world, self._scenario, arrays.get()))

    def step(
        self, arrays: BoxedState, status: Array, command: str, admissible: dict[str, Any]
    ) -> tuple[str, str]:
        state = arrays.get()
        parsed = command if command in admissible else self._world.parse(self._scenario, state, command)
        if parsed is None:
            status["reward"] = 0
            return _NOTHING_HAPPENS, _NOT_ADMISSIBLE

        outcome = _checked_step(self._world, self._scenario, state, parsed)
        arrays.set(outcome.state)
        _write_status(outcome, status)
        return outcome.reply or self._describe(outcome.state), ""

    def _describe(self, state: object) -> str:
        description: object = self._world.describe(self._scenario, state)
        if not isinstance(description, str):
            raise InputError(f"{_name(self._world)}.describe must return a string, not {description!r:.60}")
        return description


def _write_status(outcome: Outcome[Any], status: Array) -> None:
    status["reward"] = 0
    status["progress"] = outcome.progress
    if outcome.won:
        status["ending"] = Ending.WON
        status["reward"] = 1
        status["progress"] = 1
    elif outcome.lost:
        status["ending"] = Ending.LOST
    if outcome.reward is not None:
        status["reward"] = outcome.reward


def _checked_commands(world: TextWorld[Any, Any], scenario: Scenario, state: object) -> list[str]:
    """The world's commands, sorted, so that a set of them is searched in the same order in every process."""
    given: object = world.commands(scenario, state)
    if isinstance(given, Iterable) and not isinstance(given, str):
        commands = list(given)
        if all(isinstance(command, str) for command in commands):
            return sorted(commands)
    raise InputError(f"{_name(world)}.commands must return a list of strings, not {given!r:.60}")


def _checked_step(
    world: TextWorld[Any, Any], scenario: Scenario, state: object, command: str
) -> Outcome[Any]:
    """The world's step, on a copy of the state, since snapshots and other episodes share the original."""
    outcome: object = world.step(scenario, deepcopy(state), command)
    if not isinstance(outcome, Outcome):
        raise InputError(f"{_name(world)}.step must return an afield.Outcome, not {outcome!r:.60}")
    return outcome


def _name(world: object) -> str:
    return type(world).__name__
