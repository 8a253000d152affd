"""Guesses which of a screen's controls serve a subtask, and scores each by how unlikely that is.

A *record* is one of the things that a site lists, such as a product, an order or a thread.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum

from ..reasoner import Association
from .instructions import Subtask
from .screens import ROW_ROLES, Node, Screen
from .site_map import Guess, Move
from .words import WORDS, extra_words, field_distance, is_a, mentions, verb_of

_COST_PER_EXTRA_WORD = 2
"""What each word adds to a link's cost, if the label has the words sought and others too."""
_PAGING_COST = 2


class Cost(IntEnum):
    """What a guess costs, in steps. The agent will go two steps further for a guess that costs two less."""

    SURE = 1
    LIKELY = 3
    MAY_HIDE_IT = 5
    """A menu or an account page, behind which the right link may be."""
    UNKNOWN = 9
    BLIND = 14
    """A button whose label means nothing to the agent. Unlike a link, it may do harm."""
    UNLIKELY = 24


class Guesser:
    """Makes the guesses for one subtask.

    `priors` counts how often a link led to a topic in earlier episodes, by (topic, the link's label). The
    `topic` is the subtask's verb if that verb has its own `places`, and is otherwise "things".
    """

    def __init__(self, subtask: Subtask, priors: Mapping[Association, float] | None) -> None:
        self.subtask = subtask
        self._priors = priors or {}
        verb = WORDS.verbs.get(subtask.verb)
        self._control_labels = verb.on_controls if verb else (subtask.verb,)
        self._page_labels: tuple[str, ...]
        if verb and verb.places is not None:
            self._is_searchable = False
            self._page_labels = verb.places
            self.topic = subtask.verb
        else:  # The record is among the site's main things, such as products, which a search finds.
            self._is_searchable = True
            self._page_labels = (*WORDS.categories["collections"], *subtask.nouns)
            self.topic = "things"
        if priors == {}:  # Uniform priors: the agent has no idea where things are.
            self._page_labels = ()
        self.placed: set[str] = set()
        """The keys of `subtask.values` for which the agent has seen a field in some form."""

    def page_cost(self, label: str) -> int:
        """Return the cost of guessing that a link or a page with this label is where to look."""
        if self._priors.get((self.topic, label.casefold())):
            return Cost.SURE
        if is_a(label, "small_print"):
            return Cost.UNLIKELY
        extra = extra_words(label, self._page_labels)
        if extra is not None:
            return Cost.SURE + _COST_PER_EXTRA_WORD * extra
        if is_a(label, "hubs"):
            return Cost.MAY_HIDE_IT
        serves_another_verb = any(mentions(label, verb.places or ()) for verb in WORDS.verbs.values())
        if verb_of(label) or serves_another_verb or is_a(label, "collections"):
            return Cost.UNLIKELY
        return Cost.UNKNOWN

    def action_cost(self, label: str) -> int | None:
        """Return the cost of guessing that a control does the subtask, or None if it does something else."""
        likeliest_verb = verb_of(label)
        extra = extra_words(label, self._control_labels)
        suits_verb = likeliest_verb == self.subtask.verb or self.subtask.verb not in WORDS.verbs
        if extra is not None and suits_verb:
            if is_a(label, "small_print"):  # Such as "Returns policy".
                return Cost.SURE + extra + Cost.UNLIKELY
            return Cost.SURE + extra
        if likeliest_verb or is_a(label, "retreat"):
            return None
        return Cost.BLIND

    def navigation_guesses(self, screen: Screen) -> Iterator[Guess]:
        """Yield the site's links and menus, which are safe to try because they change nothing."""
        for control in screen.controls.values():
            if not control.ancestor("navigation", "menu", "contentinfo") or is_a(control.name, "sign_out"):
                continue
            is_in_body = control.ancestor("main") is not None
            if is_in_body and screen.rows:  # Navigation in the body of a list only turns its pages.
                continue
            if control.is_folded and not is_in_body:
                yield Guess(Cost.MAY_HIDE_IT, control)
            elif control.role == "link" or (control.role == "menuitem" and not is_in_body):
                yield Guess(self.page_cost(control.name), control)

    def record_guesses(self, screen: Screen, name: str) -> Iterator[Guess]:
        """Yield the ways towards a record's own page: its link, a search, the next page, or another list."""
        for row in screen.rows:
            if row.name == name:
                yield Guess(Cost.SURE, next(row.node.descendants("link")))
        for box in screen.root.descendants("searchbox"):
            button = box.parent.first("button") if box.parent else None
            if button:
                yield Guess(Cost.SURE if self._is_searchable else Cost.BLIND, button, [Move(box, name)])
        if self._is_searchable:
            for control in screen.controls.values():
                if control.is_folded and _opens_search(control):
                    yield Guess(Cost.SURE + 1, control)
        next_link = next_page_link(screen)
        if next_link:
            yield Guess(min(self.page_cost(screen.title), Cost.MAY_HIDE_IT) + _PAGING_COST, next_link)
        yield from self.navigation_guesses(screen)

    def filter_guesses(self, screen: Screen) -> Iterator[Guess]:
        """Yield the ways towards a list's filters, which may be folded away."""
        if screen.rows:
            for button in screen.body.descendants("button"):
                if button.is_folded:
                    yield Guess(Cost.SURE + 1 if _opens_search(button) else Cost.SURE, button)
        yield from self.navigation_guesses(screen)

    def action_guesses(self, screen: Screen, name: str, open_form: str) -> Iterator[Guess]:
        """Yield the controls that start or go on with the subtask's action.

        `name` is the name of the record to act on, or "" if the subtask has no record. `open_form` is the
        title of a form that the agent is part-way through.
        """
        body = screen.body
        if body.role == "dialog" or any(form.name == screen.title for form in body.descendants("form")):
            yield from self._form_screen_guesses(screen, open_form)
        else:
            yield from self._button_guesses(screen, name)
        if not name:  # An action with no record may be a link in the menus.
            for guess in self.navigation_guesses(screen):
                cost_as_action = self.action_cost(guess.control.name) or Cost.UNLIKELY
                yield guess._replace(cost=min(guess.cost, cost_as_action))

    def _form_screen_guesses(self, screen: Screen, open_form: str) -> Iterator[Guess]:
        """For a screen that is one form, yield the button that sends it, or any that close a wrong dialog."""
        buttons = list(screen.body.descendants("button"))
        onward = [button for button in buttons if not is_a(button.name, "retreat")]
        cost = Cost.SURE if screen.title == open_form else self.action_cost(screen.title)
        moves = self._moves_to_fill_in(screen.body)
        if onward and cost:
            takes_our_values = any(move.text for move in moves)
            yield Guess(Cost.SURE if takes_our_values else cost, onward[0], moves)
        elif screen.body.role == "dialog":
            for button in buttons:
                if button not in onward:
                    yield Guess(Cost.MAY_HIDE_IT, button)

    def _button_guesses(self, screen: Screen, name: str) -> Iterator[Guess]:
        """For a list or a record's page, yield the buttons that act on the record called `name`."""
        for control in screen.body.descendants("button", "menuitem"):
            if not _acts_on(screen, control, name) or control.ancestor("search"):
                continue
            form = control.ancestor("form")
            moves = self._moves_to_fill_in(form) if form else []
            if control.unfolds:
                if name and control.is_folded:  # Such as "More actions".
                    yield Guess(Cost.LIKELY, control)
                continue
            cost = self.action_cost(control.name)
            if cost is None:
                continue
            if moves:
                yield Guess(min(cost, Cost.LIKELY), control, moves)
            elif not form or cost < Cost.BLIND:
                yield Guess(cost, control)

    def _moves_to_fill_in(self, form: Node) -> list[Move]:
        """Return the moves still needed to put the subtask's values in a form, and accept its terms."""
        values = self.subtask.values
        moves = self.moves_to_choose(form)
        for box, word in self._match_boxes(form).items():
            if box.value != values[word]:
                moves.append(Move(box, values[word]))
        for checkbox in form.descendants("checkbox"):
            if is_a(checkbox.name, "agreement") and not checkbox.is_on:
                moves.append(Move(checkbox))
        return moves

    def _match_boxes(self, form: Node) -> dict[Node, str]:
        """Return, for each text box to be filled, its key in `subtask.values`. Also update `placed`."""
        values = self.subtask.values
        boxes = list(form.descendants("textbox"))
        candidates = []
        for position, box in enumerate(boxes):
            for word in values:
                distance = field_distance(box.name, word)
                if distance is not None:
                    candidates.append((distance, position, word))
        matches: dict[Node, str] = {}
        for _, position, word in sorted(candidates):
            if boxes[position] not in matches and word not in matches.values():
                matches[boxes[position]] = word
        self.placed.update(matches.values())
        self.placed.update(word for word, value in values.items() if _options_named(form, value))

        # If one empty box matched no value, give it the longest value left, which is likely to be free text.
        unplaced = [word for word in values if word not in self.placed]
        empty_boxes = [box for box in boxes if box not in matches and not box.value]
        if len(empty_boxes) == 1 and unplaced:
            matches[empty_boxes[0]] = max(unplaced, key=lambda word: len(values[word]))
        return matches

    def moves_to_choose(self, within: Node) -> list[Move]:
        """Return the moves that choose each option below a node that reads as one of the subtask's values."""
        moves = []
        for value in self.subtask.values.values():
            options = _options_named(within, value)
            if not options or options[0].is_on:
                continue
            option = options[0]
            combobox = option.parent if option.role == "option" else None
            moves.append(Move(combobox or option, option.name))
        return moves


def fact_guesses(screen: Screen, title: str) -> Iterator[Guess]:
    """Yield the tabs and folds that may hide a fact, on the page with this title."""
    if screen.title != title:
        return
    for control in screen.body.descendants("tab", "button"):
        if control.is_folded:
            yield Guess(Cost.SURE if control.role == "tab" else Cost.SURE + 1, control)


def next_page_link(screen: Screen) -> Node | None:
    """Return the link to a list's next page of results, if there is one."""
    for link in screen.body.descendants("link"):
        if not link.ancestor(*ROW_ROLES, "group") and is_a(link.name, "next"):
            return link
    return None


def _acts_on(screen: Screen, control: Node, name: str) -> bool:
    """Whether a control acts on the record called `name` or, if `name` is "", is outside every row."""
    row = screen.row_of(control)
    if row:
        return row.name == name
    return not name or screen.title == name


def _opens_search(control: Node) -> bool:
    """Whether a control's label is like "Open search". A button labelled just "Search" submits a search."""
    return bool(extra_words(control.name, ["search"]))


def _options_named(within: Node, value: str) -> list[Node]:
    """Return the options, radio buttons and links below a node that are named `value`, except in rows."""
    options = within.descendants("option", "radio", "link")
    return [option for option in options if option.name == value and not option.ancestor(*ROW_ROLES)]
