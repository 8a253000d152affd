"""The map of a site that the agent draws as it goes, and the PDDL problem of making its best next guess."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...envs.web.problem import format_problem
from ...envs.web.world import WEB
from ...planners.plan_parser import read_step
from ...planners.planner import plan_repeatably
from ...planners.task import Fact
from .screens import Node, Screen

_WORK, _MAX_GUESSES = 5e7, 8


class Move(NamedTuple):
    control: Node
    text: str = ""
    """To type or select."""

    def __str__(self) -> str:
        if self.control.role in ("textbox", "searchbox", "combobox"):
            verb = "select_option" if self.control.role == "combobox" else "fill"
            return f"{verb}('{self.control.id}', {self.text!r})"
        return f"click('{self.control.id}')"


class Guess(NamedTuple):
    """A control that may be the way on."""

    doubt: int
    control: Node
    needs: Sequence[Move] = ()


class Atlas:
    def __init__(self) -> None:
        self.screens: dict[tuple[str, ...], Screen] = {}
        self._leads: dict[tuple[tuple[str, ...], str], tuple[str, ...]] = {}
        self._from_anywhere: dict[str, tuple[str, ...]] = {}

    def note(self, screen: Screen) -> None:
        self.screens[screen.key] = screen

    def connect(self, before: Screen, control: Node, after: Screen) -> None:
        """Only what is safe to click again. What is in the frame is taken to do the same on every page."""
        if (control.role != "button" or control.unfolds) and not after.message("status"):
            self._leads[before.key, control.id] = after.key
            if not control.above("main", "dialog") and not control.on:
                self._from_anywhere[control.id] = after.key

    def forget(self, control: Node) -> None:
        self._from_anywhere.pop(control.id, None)
        self._leads = {way: to for way, to in self._leads.items() if way[1] != control.id}

    def plan(self, here: Screen, guesses: Iterable[tuple[Screen, Guess]]) -> list[Move]:
        """The moves up to the guess that is best for its doubt and for how far away it is."""
        names = {key: f"s{number}" for number, key in enumerate(self.screens)}
        ways = {
            (here.key, id): to for id, to in self._from_anywhere.items() if id in here.controls
        } | self._leads
        reachable = {here.key}
        while more := {to for (key, _), to in ways.items() if key in reachable} - reachable:
            reachable |= more
        near = sorted((one for one in guesses if one[0].key in reachable), key=lambda one: one[1].doubt)
        nearby = {guess.control.id for screen, guess in near if screen is here}
        near = [one for one in near if one[0] is here or one[1].control.id not in nearby][:_MAX_GUESSES]

        moves: dict[Fact, Move] = {}
        facts: list[Fact] = [("at", names[here.key])]
        for (key, identifier), to in ways.items():
            if key in reachable and key != to:
                control, screen = f"e{identifier}", names[key]
                facts += [
                    ("on", control, screen),
                    ("clickable", control),
                    ("leads", control, screen, names[to]),
                ]
                moves["click", control, screen] = Move(self.screens[key].controls[identifier])
        for number, (place, guess) in enumerate(near):
            facts += _attempt(f"guess{number}", names[place.key], guess, moves)
        if not near:
            return []
        longest = max(len(guess.needs) for _, guess in near)  # A long form makes a guess no less likely.
        doubts = {f"guess{n}": guess.doubt + longest - len(guess.needs) for n, (_, guess) in enumerate(near)}
        result = plan_repeatably(
            WEB.domain, format_problem(facts, [("done", "errand")], doubts), _WORK, optimal=True
        )
        return [moves[read_step(action)] for action in result.actions]


def _attempt(name: str, screen: str, guess: Guess, moves: dict[Fact, Move]) -> Iterator[Fact]:
    """The hopeful claim that a guess does the errand, once its form is filled in."""
    yield from [("on", name, screen), ("clickable", name), ("does", name, screen, "errand")]
    moves["click", name, screen] = Move(guess.control)
    for number, move in enumerate(guess.needs):
        control, text = f"{name}-e{move.control.id}", f"t{number}"
        if move.control.role in ("radio", "checkbox", "link"):
            yield from [("on", control, screen), ("clickable", control), ("needs-tick", name, control)]
            moves["click", control, screen] = move
        else:
            verb, allows = ("select", "offers") if move.control.role == "combobox" else ("fill", "takes")
            yield from [(allows, control, text, screen), ("needs", name, control, text)]
            moves[verb, control, text, screen] = move
