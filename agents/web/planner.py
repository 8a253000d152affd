"""The web's `planner`: a hand-built agent that tries its best guess at each step until one is right.

It reads only its observations, but it was written with knowledge of the generator: instructions.py matches
the trained sentences, and words.toml has many of the trained sites' labels. It is a reference to compare
with, and its scores are no evidence of generalisation.

Its behaviour is written as Python generators of commands. After each `yield`, `_screen` is the page that the
command led to.
"""

import re
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ...envs.web.text import DONE
from ...envs.web.user import QUESTION, question_about
from ..agent import Step
from ..reasoner import Association, Lesson, Reasoner
from .guesses import Guesser, fact_guesses, next_page_link
from .instructions import Extreme, Subtask, parse_instruction
from .screens import TEXT_BOXES, Node, Screen
from .site_map import Guess, Move, SiteMap
from .words import field_distance, is_a

Attempt = Generator[str, None, bool]
"""A generator that yields commands, and then returns whether the commands achieved their purpose."""
GuessesOnScreen = Callable[[Screen], Iterable[Guess]]
_NO_ANSWER = "done"
_INSTRUCTION = re.compile(r"Your task is to: (.*)")
_CLARIFICATION = re.compile(r'The user says: .*?"(.+)"')


class WebPlanner(Reasoner):
    """Parses the instruction into subtasks, and searches the site for the controls that do each."""

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        self._site_map = SiteMap()
        self._has_asked = False
        self._open_form = ""
        """The title of the form that the agent is part-way through."""
        self._confirmation = ""
        """The site's status message after the last click, which shows that an action was carried out."""
        instruction = _INSTRUCTION.match(observation)
        self._commands = self._play(parse_instruction(instruction[1]) if instruction else [])

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._observation = observation
        self._screen = Screen(observation)
        self._site_map.add_screen(self._screen)
        return self._step(next(self._commands, DONE))

    def _play(self, subtasks: list[Subtask]) -> Iterator[str]:
        """Yield the whole episode's commands, one subtask after another."""
        yield from self._dismiss_dialogs()
        for subtask in subtasks:
            if subtask.is_vague:
                meant = yield from self._ask(QUESTION)
                if meant:
                    for other in subtasks:
                        other.clarify(meant)
            guesser = Guesser(subtask, self.priors)
            if subtask.extreme:
                yield from self._find_extreme(guesser, subtask.extreme)
            if subtask.fact:
                answer = yield from self._find_answer(guesser)
                yield f"send_msg_to_user({answer!r})"
                continue
            is_in_place = True
            if subtask.names:
                is_in_place = yield from self._go_to_record(guesser, 0)
            if is_in_place:
                yield from self._do_action(guesser)

    def _dismiss_dialogs(self) -> Iterator[str]:
        """Close whatever greets a visitor, such as a question about cookies."""
        while self._screen.body.role == "dialog":
            buttons = list(self._screen.body.descendants("button"))
            if not buttons:
                return
            refusals = [button for button in buttons if is_a(button.name, "dismiss")]
            yield str(Move(refusals[0] if refusals else buttons[-1]))

    def _ask(self, question: str) -> Generator[str, None, str]:
        """Ask the user what they meant, at most once an episode. Return the value, or ""."""
        if self._has_asked or not self.reflection:
            return ""
        self._has_asked = True
        yield question
        clarification = _CLARIFICATION.search(self._observation)
        return clarification[1] if clarification else ""

    def _go_to_record(self, guesser: Guesser, index: int) -> Attempt:
        """Go to the page of the subtask's `index`th record, or to a row of it that offers the action."""
        names = guesser.subtask.names
        namesakes: set[str] = set()

        def guesses(screen: Screen) -> Iterator[Guess]:
            return guesser.record_guesses(screen, names[index])

        def is_there() -> bool:
            return _offers_record(self._screen, guesser, names[index])

        def is_ambiguous() -> bool:
            """Whether to ask the user: several records' names contain this name, and none equals it."""
            listed = [row.name for row in self._screen.rows]
            namesakes.update(name for name in listed if f" {names[index]} " in f" {name} ")
            can_ask = self.reflection and not self._has_asked
            return can_ask and len(namesakes) > 1 and names[index] not in listed

        yield from self._try_guesses(guesser, guesses, until=lambda: is_there() or is_ambiguous())
        if not is_there() and is_ambiguous():
            meant = yield from self._ask(question_about(names[index]))
            if meant:
                names[index] = meant
                yield from self._try_guesses(guesser, guesses, until=is_there)
        return is_there()

    def _do_action(self, guesser: Guesser) -> Iterator[str]:
        """Press buttons and fill in forms until the site confirms something."""
        subtask = guesser.subtask
        name = subtask.names[0] if subtask.names else ""
        self._open_form = ""
        self._confirmation = ""

        def guesses(screen: Screen) -> Iterator[Guess]:
            return guesser.action_guesses(screen, name, self._open_form)

        yield from self._try_guesses(guesser, guesses, until=lambda: bool(self._confirmation))
        for word in guesser.placed:  # The subtasks of one clause share its values.
            del subtask.values[word]

    def _find_answer(self, guesser: Guesser) -> Generator[str, None, str]:
        """Read the fact on each named record's page, and return the answer to the subtask's question.

        For one record the answer is the fact. For several it is the name of the record with the highest
        value.
        """
        subtask = guesser.subtask
        facts: dict[str, str] = {}

        def shown_fact() -> str:
            return _look_up(self._screen.facts, subtask.fact)

        for index in range(len(subtask.names)):
            is_there = yield from self._go_to_record(guesser, index)
            if is_there:
                title = self._screen.title
                guesses = partial(fact_guesses, title=title)
                yield from self._try_guesses(guesser, guesses, until=lambda: bool(shown_fact()))
                facts[title] = shown_fact()
        if len(subtask.names) > 1:
            return max(facts, key=lambda name: _number_in(facts[name]), default=_NO_ANSWER)
        return next(iter(facts.values()), "") or _NO_ANSWER

    def _find_extreme(self, guesser: Guesser, extreme: Extreme) -> Iterator[str]:
        """Find the record that a phrase such as "the cheapest" means, and put its name in the subtask.

        The agent filters a list by the subtask's values, and then reads every page of the list.
        """

        def can_filter() -> bool:
            return bool(self._screen.rows and guesser.moves_to_choose(self._screen.body))

        has_filters = yield from self._try_guesses(guesser, guesser.filter_guesses, until=can_filter)
        if not has_filters:
            return
        choices = guesser.moves_to_choose(self._screen.body)
        filter_form = choices[0].control.ancestor("form")
        apply_buttons = filter_form.descendants("button") if filter_form else ()
        for move in [*choices, *map(Move, apply_buttons)]:
            yield from self._make_move(move)

        values: dict[str, float] = {}
        has_turned_page = True
        while has_turned_page:
            for row in self._screen.rows:
                values[row.name] = _number_in(_look_up(row.facts, extreme.field))
            next_link = next_page_link(self._screen)
            if next_link is None:
                break
            has_turned_page = yield from self._make_move(Move(next_link))
        ranking = sorted(values, key=values.__getitem__, reverse=extreme.is_highest)
        guesser.subtask.names = ranking[:1]

    def _try_guesses(self, guesser: Guesser, guesses: GuessesOnScreen, until: Callable[[], bool]) -> Attempt:
        """Go to the best untried guess and try it, again and again, until `until()` or none is left."""
        tried: set[Hashable] = set()
        findings: list[Association] = []
        while not until():
            plan = self._site_map.plan(self._screen, self._untried(guesses, tried))
            if not plan:
                return False
            self._notes["plan"] = [f"{move} ({move.control.name})" for move in plan]
            for move in plan:
                control = move.control
                if control.id not in self._screen.controls or until():
                    break
                if move is plan[-1]:
                    tried.add(_guess_key(self._screen, control))
                    self._open_form = self._screen.title if control.role == "button" else ""
                has_worked = yield from self._make_move(move)
                if not has_worked:
                    break
                if control.role in ("link", "menuitem") and self._screen.title == control.name:
                    findings = [(guesser.topic, control.name.casefold())]  # Only the last such link is kept.
        self.findings += findings
        return True

    def _untried(self, guesses: GuessesOnScreen, tried: set[Hashable]) -> list[tuple[Screen, Guess]]:
        """The guesses on every screen seen so far, less those that were tried or are known to be broken."""
        broken = self._ruled_out()
        untried = []
        for screen in self._site_map.screens.values():
            for guess in guesses(screen):
                if _guess_key(screen, guess.control) not in tried and str(guess.control) not in broken:
                    untried.append((screen, guess))
        return untried

    def _make_move(self, move: Move) -> Attempt:
        """Make a move, note on the map where it led, and return whether it worked.

        An alert means that the move failed. If the screen is the same and the alert names no field, an agent
        that reflects tries once more.
        """
        before = self._screen
        control = before.controls.get(move.control.id, move.control)
        yield str(move)
        if control.role in TEXT_BOXES:
            return True
        self._confirmation = self._screen.message("status")
        alert = self._screen.message("alert")
        if not alert:
            self._site_map.add_transition(before, control, self._screen)
            return True
        fields = before.body.descendants("textbox", "combobox", "group", "checkbox")
        is_explained = self._screen.key != before.key or any(field.name in alert for field in fields)
        if is_explained or not self.reflection:
            self._site_map.forget(control)
            return False
        return (yield from self._retry(move, control, before, alert))

    def _retry(self, move: Move, control: Node, before: Screen, alert: str) -> Attempt:
        """Repeat a move that failed for no reason that the page gives, to tell a glitch from a fault."""
        yield str(move)
        self._confirmation = self._screen.message("status")
        is_lasting = self._screen.message("alert") == alert
        if is_lasting:
            self._site_map.forget(control)
            fault, in_general = "does not work", "may not work"
        else:
            self._site_map.add_transition(before, control, self._screen)
            fault, in_general = "fails the first time", "may need a second try"
        self._learn(Lesson(str(control), f"{control} {fault}", f"a {control.role} {in_general}", is_lasting))
        return not is_lasting


def _offers_record(screen: Screen, guesser: Guesser, name: str) -> bool:
    """Whether a screen is the record's own page, or lists it with a button that may do the subtask."""
    if screen.title == name:
        return True
    rows = [row for row in screen.rows if row.name == name]
    return any(guesser.action_cost(button.name) for row in rows for button in row.node.descendants("button"))


def _guess_key(screen: Screen, control: Node) -> Hashable:
    """Return the key by which a guess is known to have been tried.

    A control is the same guess on every screen, except that a list's "Next" is a new guess on each page.
    """
    next_link = next_page_link(screen)
    if next_link and next_link.id == control.id:
        return screen.key, control.id
    return control.id


def _look_up(facts: Mapping[str, str], field: str) -> str:
    """The first value whose label names the field, or ""."""
    for label, value in facts.items():
        if field_distance(label, field) is not None:
            return value
    return ""


def _number_in(text: str) -> float:
    number = re.search(r"\d+(\.\d+)?", text.replace(",", ""))
    return float(number[0]) if number else 0
