"""What the text and facts views share: carrying out a command, and ending the episode."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from ...core.jit import Array
from ..world import Ending
from .arrays import HomeArrays
from .commands import Commands, Menu
from .home import Home
from .judge import is_won, judge
from .rules import step
from .scenario import VirtualHomeScenario
from .script import Line, Refusal, is_done
from .sight import sight_of


class HomeDialogue(ABC):
    """One scenario in words. A subclass says how commands are read, and what the agent is told."""

    forms: Mapping[str, str]
    """The view's command for `done` and for each action, with `{}` for each object."""

    def __init__(self, scenario: VirtualHomeScenario, names: Mapping[int, str]) -> None:
        """`names` has the view's name for each node."""
        self.scenario = scenario
        self.sight = sight_of(scenario)
        self._menu = Menu(scenario, self.forms, names)
        self.task = " ".join(scenario.instruction.split())
        if scenario.goal_text not in self.task:
            self.task += f" {scenario.goal_text}"

    @abstractmethod
    def read(self, command: str) -> Line | Refusal:
        """Return the line that a command means."""

    @abstractmethod
    def opening(self, arrays: HomeArrays) -> str:
        """Return the first observation."""

    @abstractmethod
    def reply(self, before: Home, line: Line, after: Home) -> str:
        """Return the observation after a line that was carried out."""

    @abstractmethod
    def remark(self, home: Home, text: str) -> str:
        """Return the observation after a refusal or a verdict."""

    def commands(self, arrays: HomeArrays) -> Commands:
        """Return the admissible commands."""
        return self._menu.commands(arrays.get())

    def step(self, arrays: HomeArrays, status: Array, command: str, admissible: Commands) -> tuple[str, str]:
        """Carry out any string. Return the observation, and why it did nothing or ""."""
        home = arrays.get()
        line = self.read(command)
        if isinstance(line, Refusal):
            if is_done(command):
                return self.remark(home, self.finish(home, status)), ""
            return self.refuse(home, line)
        after = step(home, line)
        if isinstance(after, Refusal):
            return self.refuse(home, after)
        if after is not home:
            arrays.set(after, status)
        return self.reply(home, line, after), ""

    def refuse(self, home: Home, refusal: Refusal) -> tuple[str, str]:
        """Return what `step` does for a command that did nothing."""
        return self.remark(home, refusal.reason), str(refusal)

    def finish(self, home: Home, status: Array) -> str:
        """End the episode, and return the verdict in words."""
        if is_won(home):
            status["ending"] = Ending.WON
            status["reward"] = status["progress"] = 1
            return "The goal is met."
        status["ending"] = Ending.LOST
        met = sum(count.met for count in judge(home))
        return f"The goal is not met. Conditions that hold: {met} of {self.scenario.goal.size}."
