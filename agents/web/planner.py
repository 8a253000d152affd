"""The web world's planning agent. It sees only the page, and tries its best guesses until one is right."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

from ...envs.web.text import DONE, QUESTION
from ..agent import Step
from ..reasoner import Association, Lesson, Reasoner
from .atlas import Atlas, Guess, Move
from .guesses import Doubt, Guesser, next_page
from .reading import UNSAID, Errand, read_instruction
from .screens import Screen
from .words import distance, is_a, names_field

Steps = Generator[str, None, bool]
"""Commands, and then whether they did what they were for."""
_NO_ANSWER = "done"
_TASK, _MEANT = re.compile(r"Your task is to: (.*)"), re.compile(r'The user says: .*?"(.+)"')


class WebPlanner(Reasoner):
    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        self._atlas, self._asked = Atlas(), False
        self._form = self._status = ""
        """The title of the form that is under way, and what the site said of the last click."""
        task = _TASK.match(observation)
        self._commands = self._episode(read_instruction(task[1]) if task else [])

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._observation, self._screen = observation, Screen(observation)
        self._atlas.note(self._screen)
        return self._step(next(self._commands, DONE))

    def _episode(self, errands: list[Errand]) -> Iterator[str]:
        while (dialog := self._screen.body).role == "dialog" and (buttons := list(dialog.below("button"))):
            yield str(Move(next((one for one in buttons if is_a(one.name, "dismiss")), buttons[-1])))
        for errand in errands:
            if UNSAID in (*errand.names, *errand.values.values()) and (meant := (yield from self._ask())):
                for one in errands:
                    one.names[:] = [meant if name == UNSAID else name for name in one.names]
                    one.values |= {word: meant for word, value in one.values.items() if value == UNSAID}
            guesser = Guesser(errand, self.priors)
            if errand.extreme:
                yield from self._pick_extreme(guesser, *errand.extreme)
            if errand.fact:
                yield f"send_msg_to_user({(yield from self._answer(guesser))!r})"
            elif not errand.names or (yield from self._reach(guesser, 0)):
                yield from self._do(guesser)

    def _ask(self) -> Generator[str, None, str]:
        if self._asked or not self.reflection:
            return ""
        self._asked = True
        yield QUESTION
        meant = _MEANT.search(self._observation)
        return meant[1] if meant else ""

    def _reach(self, guesser: Guesser, which: int) -> Steps:
        """Go to a record's own page, or to a row of it that offers the deed."""
        names, namesakes = guesser.errand.names, set[str]()

        def is_there() -> bool:
            screen, name = self._screen, names[which]
            deeds = (one for row in screen.rows if row.name == name for one in row.node.below("button"))
            return screen.title == name or any(guesser.deed(one.name) for one in deeds)

        def is_ambiguous() -> bool:
            rows = [row.name for row in self._screen.rows]
            namesakes.update(name for name in rows if name.endswith(f" {names[which]}"))
            return self.reflection and not self._asked and len(namesakes) > 1 and names[which] not in rows

        yield from self._pursue(
            guesser, lambda at: guesser.toward(at, names[which]), lambda: is_there() or is_ambiguous()
        )
        if not is_there() and is_ambiguous() and (meant := (yield from self._ask())):
            names[which] = meant
            yield from self._pursue(guesser, lambda at: guesser.toward(at, meant), is_there)
        return is_there()

    def _do(self, guesser: Guesser) -> Steps:
        name, self._form, self._status = "".join(guesser.errand.names[:1]), "", ""
        done = yield from self._pursue(
            guesser, lambda screen: guesser.doing(screen, name, self._form), lambda: bool(self._status)
        )
        for word in guesser.placed:  # Errands of one clause share its values.
            del guesser.errand.values[word]
        return done

    def _answer(self, guesser: Guesser) -> Generator[str, None, str]:
        errand, found = guesser.errand, dict[str, str]()
        for which in range(len(errand.names)):
            if not (yield from self._reach(guesser, which)):
                continue
            title = self._screen.title

            def folds(screen: Screen, title: str = title) -> Iterator[Guess]:
                controls = screen.body.below("tab", "button") if screen.title == title else ()
                return (
                    Guess(Doubt.SURE + (one.role != "tab"), one)
                    for one in controls
                    if one.unfolds and not one.on
                )

            yield from self._pursue(guesser, folds, lambda: bool(_look_up(self._screen.facts, errand.fact)))
            found[title] = _look_up(self._screen.facts, errand.fact)
        if len(errand.names) > 1:
            return max(found, key=lambda name: _number(found[name]), default=_NO_ANSWER)
        return "".join(found.values()) or _NO_ANSWER

    def _pick_extreme(self, guesser: Guesser, measure: str, sign: int) -> Iterator[str]:
        """Filter a list by the errand's values, read every page of it, and name the record."""

        def ways(screen: Screen) -> Iterator[Guess]:
            folds = [one for one in screen.body.below("button") if one.unfolds and not one.on and screen.rows]
            yield from (Guess(Doubt.SURE + bool(distance(one.name, ["search"])), one) for one in folds)
            yield from guesser.wander(screen)

        def can_filter() -> bool:
            return bool(self._screen.rows and guesser.choosing(self._screen.body))

        if not (yield from self._pursue(guesser, ways, can_filter)):
            return
        for move in (moves := guesser.choosing(self._screen.body)):
            yield from self._make(move)
        form = moves[0].control.above("form")
        for button in form.below("button") if form else ():
            yield from self._make(Move(button))
        scores: dict[str, float] = {}
        while True:
            scores |= {row.name: sign * _number(_look_up(row.facts, measure)) for row in self._screen.rows}
            if not ((onward := next_page(self._screen)) and (yield from self._make(Move(onward)))):
                break
        guesser.errand.names[:] = sorted(scores, key=lambda name: -scores[name])[:1]

    def _pursue(
        self, guesser: Guesser, guess: Callable[[Screen], Iterable[Guess]], reached: Callable[[], bool]
    ) -> Steps:
        """Plan a way to the best untried guess and follow it, again and again until the aim is reached."""
        tried, findings = set[Any](), list[Association]()
        while not reached():
            broken = self._ruled_out()
            guesses = [
                (screen, one)
                for screen in self._atlas.screens.values()
                for one in guess(screen)
                if _mark(screen, one.control.id) not in tried and str(one.control) not in broken
            ]
            if not (plan := self._atlas.plan(self._screen, guesses)):
                return False
            self._notes["plan"] = [f"{move} ({move.control.name})" for move in plan]
            for move in plan:
                before = self._screen
                if move.control.id not in before.controls or reached():
                    break
                if move is plan[-1]:
                    tried.add(_mark(before, move.control.id))
                    self._form = before.title if move.control.role == "button" else ""
                if not (yield from self._make(move)):
                    break
                if move.control.role in ("link", "menuitem") and self._screen.title == move.control.name:
                    findings = [(guesser.topic, move.control.name.casefold())]
        self.findings += findings
        return True

    def _make(self, move: Move) -> Steps:
        """Make a move. If it fails, and not for a field left out, try again to tell a glitch from a fault."""
        before, control = self._screen, self._screen.controls.get(move.control.id, move.control)
        yield str(move)
        if control.role in ("textbox", "searchbox"):
            return True
        self._status = self._screen.message("status")
        if not (alert := self._screen.message("alert")):
            self._atlas.connect(before, control, self._screen)
            return True
        fields = before.body.below("textbox", "combobox", "group", "checkbox")
        if not self.reflection or self._screen.key != before.key or any(one.name in alert for one in fields):
            self._atlas.forget(control)
            return False
        yield str(move)
        self._status = self._screen.message("status")
        if lasting := self._screen.message("alert") == alert:
            self._atlas.forget(control)
        else:
            self._atlas.connect(before, control, self._screen)
        fault = "does not work" if lasting else "fails the first time"
        general = f"a {control.role} may {'not work' if lasting else 'need a second try'}"
        self._learn(Lesson(str(control), f"{control} {fault}", general, lasting))
        return not lasting


def _mark(screen: Screen, identifier: str) -> Any:
    """What counts as the same guess. Turning a page is a new one on each page."""
    onward = next_page(screen)
    return (screen.key, identifier) if onward and onward.id == identifier else identifier


def _look_up(facts: dict[str, str], word: str) -> str:
    return next((value for label, value in facts.items() if names_field(label, word) is not None), "")


def _number(text: str) -> float:
    number = re.search(r"\d+(\.\d+)?", text.replace(",", ""))
    return float(number[0]) if number else 0
