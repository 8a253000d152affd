"""The text view and the facts view. In both, a command is refused or becomes one or more moves."""

import re
from collections.abc import Sequence

import numpy as np

from ...core.jit import Array
from ...core.questions import is_question
from ...planners.plan_parser import read_step
from ...planners.task import format_fact
from . import rules
from .arrays import VIEW, Grids, Move
from .cells import AHEAD, EMPTY, HEADINGS, LAVA, MARGIN, UNKNOWN, WALL, Sort, kind_of, name_of
from .chart import Chart, having
from .missions import VERBS
from .packing import chart_of, seen_cells
from .scenario import NavigationScenario
from .symbols import Places, goal_of

COMMANDS = ("turn left", "turn right", "go forward", "pick up", "drop", "toggle", "wait")
REFUSALS = (
    "",
    "Something is in the way.",
    "There is nothing in front of you to pick up.",
    "You are carrying something already.",
    "You are carrying nothing.",
    "The cell in front of you is not empty.",
    "There is no door or box in front of you.",
    "The door is locked. You need the key of its colour.",
)
FAILED = "Your move fails."
LETTERS = {WALL: "#", EMPTY: ".", LAVA: "~", UNKNOWN: "?"}
"""Anything else is an "o", and is named in words."""
_USAGE = f"{', '.join(COMMANDS)}, or go to a thing that you have seen"
LEGEND = (
    "Each map looks ahead from you (^): # wall, . floor, ~ lava, o a thing, ? out of sight.\n"
    f"Commands: {_USAGE}."
)
_SPOKEN = {command: Move(number) for number, command in enumerate(COMMANDS)} | {
    **dict.fromkeys(["left"], Move.LEFT),
    **dict.fromkeys(["right"], Move.RIGHT),
    **dict.fromkeys(["forward", "move forward", "step forward", "go ahead"], Move.FORWARD),
    **dict.fromkeys(["pickup", "pick it up", "take"], Move.PICK_UP),
    **dict.fromkeys(["put down", "drop it"], Move.DROP),
    **dict.fromkeys(["done"], Move.WAIT),
}


def in_view(grids: Grids) -> list[list[int]]:
    """The codes in sight: a row for each distance ahead, from left to right."""
    sight, x, y, heading, *_ = grids.agent.item()
    (across, down), cell = AHEAD[heading], grids.cells[0].item
    return [
        [
            cell(y + ahead * down + right * across, x + ahead * across - right * down)
            if bits >> right + 3 & 1
            else UNKNOWN
            for right in range(-3, 4)
        ]
        for ahead, bits in enumerate(sight[:VIEW].tolist())
    ]


def legal_moves(grids: Grids) -> list[Move]:
    mask = np.zeros((1, len(Move)), np.int8)
    rules.observe(
        grids,
        np.zeros((1, VIEW, VIEW, 3), np.uint8),
        np.zeros(1, np.int64),
        np.zeros((1, 32), np.uint8),
        mask,
    )
    return [move for move in Move if mask[0, move]]


def play(grids: Grids, status: Array, moves: Sequence[Move]) -> bool:
    """Return whether a move failed, which ends the walk."""
    return rules.follow(grids, status, np.array(moves, np.int64))[1]


def ask(grids: Grids, status: Array) -> None:
    """A question takes a step, as waiting does."""
    grids.agent["asked"] = 1
    play(grids, status, [Move.WAIT])


def signs_in_sight(scenario: NavigationScenario, grids: Grids) -> list[str]:
    sight, x, y, heading, *_ = grids.agent.item()
    (across, down), found = AHEAD[heading], []
    for sign in scenario.signs:
        east, south = sign.at[0] + MARGIN - x, sign.at[1] + MARGIN - y
        ahead, right = east * across + south * down, south * across - east * down
        if 0 <= ahead < VIEW and abs(right) <= 3 and sight[ahead] >> right + 3 & 1:
            found.append(f'A sign says: "{sign.text}"')
    return found


class TextView:
    def __init__(self, scenario: NavigationScenario) -> None:
        self.scenario = scenario

    def opening(self, arrays: Grids) -> str:
        return f"{LEGEND}\n\n{self._describe(arrays)}\n\nYour task is to: {self.scenario.instruction}"

    def commands(self, arrays: Grids) -> dict[str, list[Move]]:
        chart = chart_of(self.scenario, arrays, only_seen=True)
        found: dict[str, list[Move]] = {COMMANDS[move]: [move] for move in legal_moves(arrays)}
        for name, cells in _landmarks(chart).items():
            if walk := chart.face(cells, Move.FORWARD if name.endswith("goal") else None):
                found[f"go to the {name}"] = walk
        return found if self.scenario.minigrid else found | {"ask": []}

    def step(
        self, arrays: Grids, status: Array, command: str, admissible: dict[str, list[Move]]
    ) -> tuple[str, str]:
        words = re.findall("[a-z]+", command[:200].lower().replace("gray", "grey"))
        said = " ".join(word for word in words if word not in ("the", "a", "an")).removeprefix("action ")
        if (move := _SPOKEN.get(said)) is not None:
            failed = play(arrays, status, [move])
            why = REFUSALS[status["refusal"].item()]
            return f"{FAILED if failed else why}\n{self._describe(arrays)}".lstrip(), why
        if is_question(command) and "ask" in admissible:
            ask(arrays, status)
            meant = self.scenario.clarification
            answer = f"I mean {meant}." if meant else "It is just as I said."
            return f'The user says: "{answer}"\n{self._describe(arrays)}', ""
        if not said.startswith("go to "):
            why = f"That is not a command. Say {_USAGE}."
            return why, why

        chart = chart_of(self.scenario, arrays, only_seen=True)
        wanted = said.removeprefix("go to ").removesuffix(" square")
        names = [name for name in _landmarks(chart) if wanted in (name, name.rpartition(" ")[2])]
        if len(names) != 1:
            why = f"Say which you mean: {' or '.join(names)}." if names else f"You have seen no {wanted}."
        elif (walk := admissible.get(f"go to the {names[0]}")) is None:
            there = _landmarks(chart)[names[0]][chart.front[::-1]]
            why = (
                f"You are facing the {names[0]} already."
                if there
                else f"You know no open way to the {names[0]}."
            )
        else:
            before = seen_cells(arrays)
            failed = play(arrays, status, walk)
            passed = set(arrays.cells[0][seen_cells(arrays) & ~before].tolist()).difference(
                LETTERS, *in_view(arrays)
            )
            news = f"On the way you saw {', '.join(sorted(map(_a, passed)))}.\n" if passed else ""
            return news + f"{FAILED}\n" * failed + self._describe(arrays), ""
        return why, why

    def _describe(self, grids: Grids) -> str:
        _, _, _, heading, held, *_ = grids.agent.item()
        rows = in_view(grids)
        things = [
            f"{_a(code)} at {ahead} ahead"
            + (f", {abs(right)} {'right' if right > 0 else 'left'}" if right else "")
            for ahead, row in enumerate(rows)
            for right, code in enumerate(row, -3)
            if code not in LETTERS and (ahead or right)
        ]
        picture = [[LETTERS.get(code, "o") for code in row] for row in rows]
        picture[0][3] = "^"
        carried = _a(grids.things["code"].item(held)) if held >= 0 else "nothing"
        first = (
            f"You face {HEADINGS[heading]} and carry {carried}. You see {'; '.join(things) or 'no objects'}."
        )
        return "\n".join([first, *signs_in_sight(self.scenario, grids), *map("".join, picture[::-1])])


def _a(code: int) -> str:
    state = f" ({Sort(code >> 3).name.lower()})" if kind_of(code) == "door" else ""
    return f"a {name_of(code)}{state}"


def _landmarks(chart: Chart) -> dict[str, Array]:
    """The cells of the things seen so far, by name."""
    found: dict[str, Array] = {}
    for code in sorted(
        set(chart.cells[~having(chart.cells, Sort.WALL, Sort.UNKNOWN, Sort.EMPTY, Sort.LAVA)].tolist())
    ):
        found[name_of(code)] = found.get(name_of(code), False) | (chart.cells == code)
    return found


class FactsView:
    """The facts view: all that was seen so far, as places and things, and the domain's actions."""

    def __init__(self, scenario: NavigationScenario) -> None:
        self.scenario = scenario

    def _known(self, grids: Grids) -> tuple[Places, dict[tuple[str, ...], None]]:
        places = Places(chart := chart_of(self.scenario, grids, only_seen=True))
        mission = list(places.mission(self.scenario.stages, chart.meant_by))
        if self.scenario.clarification and not grids.agent["asked"].item():
            vague = [(f"wants-{verb}", "clause0") for verb in VERBS]
            mission = [("unclear",), *(fact for fact in mission if fact[:2] not in vague)]
        return places, dict.fromkeys([*places.facts(), *mission])

    def opening(self, arrays: Grids) -> str:
        goal = goal_of(range(sum(map(len, self.scenario.stages))))
        return "\n".join([*sorted(map(format_fact, self._known(arrays)[1])), goal])

    def commands(self, arrays: Grids) -> dict[str, list[Move]]:
        places, facts = self._known(arrays)
        found = {
            format_fact(action): moves for action in places.actions(facts) if (moves := places.moves(action))
        }
        return found if self.scenario.minigrid else found | {"(ask)": []}

    def step(
        self, arrays: Grids, status: Array, command: str, admissible: dict[str, list[Move]]
    ) -> tuple[str, str]:
        action = read_step(command)
        if action[:1] == ("ask",) and "(ask)" in admissible:
            ask(arrays, status)
            return self.opening(arrays), ""
        moves = admissible.get(format_fact(action), [])
        play(arrays, status, moves)
        return self.opening(arrays), "" if moves else "That is not an action that can be taken here."
