"""Which of a screen's controls may serve an errand, and how doubtful each is."""

from collections.abc import Iterator, Mapping
from enum import IntEnum

from ..reasoner import Association
from .atlas import Guess, Move
from .reading import Errand
from .screens import Node, Screen
from .words import WORDS, distance, is_a, names_field, verb_of


class Doubt(IntEnum):
    """In steps: a guess is worth that many more of them than a sure one."""

    SURE = 1
    LIKELY = 3
    UNFOLDS = 5
    UNKNOWN = 9
    IN_THE_DARK = 14
    UNLIKELY = 24


class Guesser:
    def __init__(self, errand: Errand, priors: Mapping[Association, float] | None) -> None:
        self.errand, self._priors = errand, priors or {}
        verb = WORDS.verbs.get(errand.verb)
        self._reads = verb.reads if verb else (errand.verb,)
        self.is_listed = not verb or verb.places is None
        """Whether its record is among the site's main things, which a search finds."""
        usual = (*WORDS.kinds["collections"], *errand.nouns) if self.is_listed else ()
        self._places = () if priors == {} else (verb and verb.places) or usual
        self.placed: set[str] = set()
        """The values for which it has seen a field."""
        self.topic = "things" if self.is_listed else errand.verb

    def place(self, label: str) -> int:
        """The doubt that a link or a page with this label is where to look."""
        if self._priors.get((self.topic, label.casefold())):
            return Doubt.SURE
        if is_a(label, "small_print"):
            return Doubt.UNLIKELY
        if (gap := distance(label, self._places)) is not None:
            return Doubt.SURE + 2 * gap
        if is_a(label, "hubs"):
            return Doubt.UNFOLDS
        elsewhere = any(distance(label, verb.places or ()) is not None for verb in WORDS.verbs.values())
        return Doubt.UNLIKELY if verb_of(label) or elsewhere or is_a(label, "collections") else Doubt.UNKNOWN

    def deed(self, label: str) -> int | None:
        """The doubt that a control with this label does the errand; None if it seems to do something else."""
        meant, gap = verb_of(label), distance(label, self._reads)
        if gap is not None and (meant == self.errand.verb or self.errand.verb not in WORDS.verbs):
            return Doubt.SURE + gap + Doubt.UNLIKELY * is_a(label, "small_print")
        return None if meant or is_a(label, "retreat") else Doubt.IN_THE_DARK

    def wander(self, screen: Screen) -> Iterator[Guess]:
        """Links and menus, which change nothing."""
        for control in screen.controls.values():
            around = control.above("navigation", "menu", "contentinfo")
            if not around or (screen.rows and control.above("main")) or is_a(control.name, "sign_out"):
                continue
            if control.unfolds and not control.on and not control.above("main"):
                yield Guess(Doubt.UNFOLDS, control)
            elif control.role == "link" or (control.role == "menuitem" and not control.above("main")):
                yield Guess(self.place(control.name), control)

    def toward(self, screen: Screen, name: str) -> Iterator[Guess]:
        """The ways to a record's own page."""
        for row in screen.rows:
            if row.name == name:
                yield Guess(Doubt.SURE, next(row.node.below("link")))
        for box in screen.root.below("searchbox"):
            if box.parent and (button := next(box.parent.below("button"), None)):
                yield Guess(Doubt.SURE if self.is_listed else Doubt.IN_THE_DARK, button, [Move(box, name)])
        for control in screen.controls.values():
            if control.unfolds and not control.on and self.is_listed and distance(control.name, ["search"]):
                yield Guess(Doubt.SURE + 1, control)
        if onward := next_page(screen):
            yield Guess(min(self.place(screen.title), Doubt.UNFOLDS) + 2, onward)
        yield from self.wander(screen)

    def doing(self, screen: Screen, name: str, form: str) -> Iterator[Guess]:
        """The controls that start or go on with the deed. `form` is the title of one that is under way."""
        body = screen.body
        own_form = body.role == "dialog" or any(one.name == screen.title for one in body.below("form"))
        if own_form:
            onward = [one for one in body.below("button") if not is_a(one.name, "retreat")]
            doubt, needs = Doubt.SURE if screen.title == form else self.deed(screen.title), self.filling(body)
            if onward and doubt:
                yield Guess(Doubt.SURE if any(move.text for move in needs) else doubt, onward[0], needs)
            elif body.role == "dialog":
                yield from (Guess(Doubt.UNFOLDS, one) for one in body.below("button") if one not in onward)
        for control in () if own_form else body.below("button", "menuitem"):
            row = next((one for one in screen.rows if one.node is control.above("listitem", "row")), None)
            if (row.name if row else screen.title if name else "") != name or control.above("search"):
                continue
            around = control.above("form")
            needs = self.filling(around) if around else []
            if control.unfolds:
                yield from [Guess(Doubt.LIKELY, control)] * (bool(name) and not control.on)
            elif (doubt := self.deed(control.name)) and not (
                around and doubt >= Doubt.IN_THE_DARK and not needs
            ):
                yield Guess(min(doubt, Doubt.LIKELY) if needs else doubt, control, needs)
        for guess in () if name else self.wander(screen):
            yield guess._replace(doubt=min(guess.doubt, self.deed(guess.control.name) or Doubt.UNLIKELY))

    def filling(self, form: Node) -> list[Move]:
        """What the errand's values ask of a form, and is not yet so."""
        values, moves = self.errand.values, self.choosing(form)
        boxes = list(form.below("textbox"))
        fits = sorted(
            (gap, number, word)
            for number, box in enumerate(boxes)
            for word in values
            if (gap := names_field(box.name, word)) is not None
        )
        words: dict[int, str] = {}
        for _, number, word in fits:
            if number not in words and word not in words.values():
                words[number] = word
        self.placed |= {*words.values(), *(word for word in values if _offers(form, values[word]))}
        spare = [word for word in values if word not in self.placed]
        empty = [number for number, box in enumerate(boxes) if number not in words and not box.value]
        if len(empty) == 1 and spare:  # A label that it does not know. Free text is mostly the longest value.
            words[empty[0]] = max(spare, key=lambda word: len(values[word]))
        moves += [
            Move(boxes[at], values[word]) for at, word in words.items() if boxes[at].value != values[word]
        ]
        return moves + [
            Move(one) for one in form.below("checkbox") if is_a(one.name, "agreement") and not one.on
        ]

    def choosing(self, within: Node) -> list[Move]:
        """The options that read as one of the errand's values."""
        offered = (one for value in self.errand.values.values() for one in _offers(within, value)[:1])
        return [
            Move(one.parent if one.role == "option" and one.parent else one, one.name)
            for one in offered
            if not one.on
        ]


def _offers(within: Node, value: str) -> list[Node]:
    options = within.below("option", "radio", "link")
    return [one for one in options if one.name == value and not one.above("listitem", "row")]


def next_page(screen: Screen) -> Node | None:
    links = (one for one in screen.body.below("link") if not one.above("listitem", "row", "group"))
    return next((link for link in links if is_a(link.name, "next")), None)
