"""The map of a site that the planner draws as it goes, and the route over it to the best next guess.

This is the agent's only use of PDDL. The problem is a cheapest path over screens that it has already seen, so
a graph search could do the same job. The guesses, on which success depends, come from guesses.py.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...envs.web.problem import format_problem
from ...envs.web.world import WEB
from ...planners.plan_parser import read_step
from ...planners.planner import plan_repeatably
from ...planners.task import Fact
from .screens import TEXT_BOXES, Node, Screen, ScreenKey

_MAX_WORK = 5e7
_MAX_GUESSES = 8
_GOAL = "errand"
"""The only object of the PDDL type `errand`. It stands for whatever the agent is trying to do."""


class Move(NamedTuple):
    """One use of a control. `str(move)` is the command, such as `click('7')`."""

    control: Node
    text: str = ""
    """What to type or select."""

    def __str__(self) -> str:
        if self.control.role == "combobox":
            return f"select_option('{self.control.id}', {self.text!r})"
        if self.control.role in TEXT_BOXES:
            return f"fill('{self.control.id}', {self.text!r})"
        return f"click('{self.control.id}')"


class Guess(NamedTuple):
    """A control that may bring the agent nearer to its goal."""

    cost: int
    """How unlikely the control is to help, as a number of steps. See `guesses.Cost`."""
    control: Node
    preparation: Sequence[Move] = ()
    """What must be typed or chosen before the control is clicked."""


Transitions = dict[tuple[ScreenKey, str], ScreenKey]
"""Where a click leads, by the screen and the control's id."""


class SiteMap:
    """The screens that the agent has seen, and the clicks that lead from one to another."""

    def __init__(self) -> None:
        self.screens: dict[ScreenKey, Screen] = {}
        self._transitions: Transitions = {}
        self._site_wide_links: dict[str, ScreenKey] = {}
        """Where the controls of the header, sidebar and footer lead. They do the same on every page."""

    def add_screen(self, screen: Screen) -> None:
        """Remember a screen, as it was last seen."""
        self.screens[screen.key] = screen

    def add_transition(self, before: Screen, control: Node, after: Screen) -> None:
        """Remember where a click led, unless it may have changed something and so is unsafe to repeat."""
        may_commit = control.role == "button" and not control.unfolds
        if may_commit or after.message("status"):
            return
        self._transitions[before.key, control.id] = after.key
        if not control.ancestor("main", "dialog") and not control.is_on:
            self._site_wide_links[control.id] = after.key

    def forget(self, control: Node) -> None:
        """Stop routing through a control that has failed."""
        self._site_wide_links.pop(control.id, None)
        for screen_key, control_id in list(self._transitions):
            if control_id == control.id:
                del self._transitions[screen_key, control_id]

    def plan(self, here: Screen, guesses: Iterable[tuple[Screen, Guess]]) -> list[Move]:
        """Return the moves that reach and try the best guess, or [] if no guess can be reached.

        The best guess has the lowest sum of its own cost and the steps to its screen.
        """
        transitions = self._transitions_from(here)
        reachable = _reachable(here.key, transitions)
        shortlist = _shortlist(
            here, [(screen, guess) for screen, guess in guesses if screen.key in reachable]
        )
        if not shortlist:
            return []

        names = {key: f"s{number}" for number, key in enumerate(self.screens)}
        problem = _RouteProblem(names[here.key])
        for (source, control_id), target in transitions.items():
            if source in reachable and source != target:
                problem.add_transition(
                    names[source], self.screens[source].controls[control_id], names[target]
                )
        longest_form = max(len(guess.preparation) for _, guess in shortlist)
        for screen, guess in shortlist:
            # A long form makes a guess no less likely, so every guess pays for the longest.
            problem.add_guess(names[screen.key], guess, guess.cost + longest_form - len(guess.preparation))
        return problem.solve()

    def _transitions_from(self, here: Screen) -> Transitions:
        """The known transitions, and those that the site-wide links on this screen should make."""
        expected = {
            (here.key, control_id): target
            for control_id, target in self._site_wide_links.items()
            if control_id in here.controls
        }
        return expected | self._transitions


def _reachable(start: ScreenKey, transitions: Transitions) -> set[ScreenKey]:
    reachable = {start}
    while True:
        targets = {target for (source, _), target in transitions.items() if source in reachable}
        if targets <= reachable:
            return reachable
        reachable |= targets


def _shortlist(here: Screen, guesses: list[tuple[Screen, Guess]]) -> list[tuple[Screen, Guess]]:
    """Return the cheapest few guesses. A control that is a guess here is dropped from other screens."""
    at_hand = {guess.control.id for screen, guess in guesses if screen is here}
    kept = [(screen, guess) for screen, guess in guesses if screen is here or guess.control.id not in at_hand]
    return sorted(kept, key=lambda pair: pair[1].cost)[:_MAX_GUESSES]


class _RouteProblem:
    """A problem of the web's PDDL domain, in which each guess is assumed to reach the goal, at its cost."""

    def __init__(self, start: str) -> None:
        self._facts: list[Fact] = [("at", start)]
        self._costs: dict[str, int] = {}
        self._moves: dict[Fact, Move] = {}
        """What each PDDL action stands for."""

    def add_transition(self, screen: str, control: Node, target: str) -> None:
        """State that a click leads from one screen to another."""
        name = f"e{control.id}"
        self._add_click(name, screen, Move(control))
        self._facts.append(("leads", name, screen, target))

    def add_guess(self, screen: str, guess: Guess, cost: int) -> None:
        """State that a guess reaches the goal, once the moves of its `preparation` are made."""
        name = f"guess{len(self._costs)}"
        self._costs[name] = cost
        self._add_click(name, screen, Move(guess.control))
        self._facts.append(("does", name, screen, _GOAL))
        for number, move in enumerate(guess.preparation):
            control = f"{name}-e{move.control.id}"
            if move.control.role in ("radio", "checkbox", "link"):
                self._add_click(control, screen, move)
                self._facts.append(("needs-tick", name, control))
                continue
            text = f"t{number}"
            action, predicate = ("select", "offers") if move.control.role == "combobox" else ("fill", "takes")
            self._facts += [(predicate, control, text, screen), ("needs", name, control, text)]
            self._moves[action, control, text, screen] = move

    def solve(self) -> list[Move]:
        """Return the moves of a cheapest plan."""
        problem = format_problem(self._facts, [("done", _GOAL)], self._costs)
        result = plan_repeatably(WEB.domain, problem, _MAX_WORK, optimal=True)
        return [self._moves[read_step(action)] for action in result.actions]

    def _add_click(self, control: str, screen: str, move: Move) -> None:
        self._facts += [("on", control, screen), ("clickable", control)]
        self._moves["click", control, screen] = move
