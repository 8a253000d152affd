"""Parses a loosely typed command. It accepts what has one clear meaning among the things in sight."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ...core.questions import is_question
from .arrays import NOTHING, Verb
from .rules import Refusal
from .scenario import word_of
from .sight import SeenItem, Sight
from .synonyms import synonyms_of
from .treatments import ON, TreatmentTable

_MAX_COMMAND_LENGTH = 300
_INTO = "(?:in on|in|on|into|onto|inside|to|on top of)"
_AT = "(?:from|off|out of|in|on|at|inside)"
# The first form that matches a whole command gives its verb. ITEM and PLACE stand for any words.
_FORMS = [
    (Verb.LOOK, "look|look around|l"),
    (Verb.INVENTORY, "(?:check )?(?:my )?inventory|inv|i"),
    (Verb.HELP, "help"),
    (Verb.ENTER, "(?:enter|(?:go|walk) through) PLACE"),
    (Verb.GO, "(?:(?:go|walk|move|return)(?: back)? (?:to|into)|goto|go) PLACE"),
    (Verb.OPEN, r"open (?P<place>door \d+) to .+"),
    (Verb.OPEN, "open PLACE"),
    (Verb.CLOSE, "(?:close|shut) PLACE"),
    (Verb.TAKE, f"(?:take|pick up|pickup|pick|get|grab) ITEM(?: up)?(?: {_AT} PLACE)?"),
    (Verb.PUT, f"(?:put down|put|place|move|drop) ITEM(?: down| back)?(?: {_INTO} PLACE)?"),
    (Verb.SLICE, f"(?:slice|cut)(?: up)? ITEM(?: {_AT} (?P<place>.+?))?(?: (?:with|using) (?P<blade>.+))?"),
    (Verb.USE, "(?:turn|switch) ITEM on"),
    (Verb.USE, f"(?:use|turn on|switch on) ITEM(?: {_AT} PLACE)?"),
    (Verb.EXAMINE, f"(?:examine|inspect|check|look (?:at|in|inside|on)) ITEM(?: {_AT} PLACE)?"),
]
_TREATMENT_FORM = "(?:{verbs}) ITEM(?: (?:with|using|in|at) PLACE)?"
_WORDS = re.compile(r"[^\W\d_]+|\d+")
_ARTICLES = {"the", "a", "an", "some"}
_JOINING_WORDS = {"and", "then", "with", "under", "using", "to", "in", "on", "from"}
"""No name contains these words, so a phrase that has one must run on into a second command."""

Key = TypeVar("Key")


class ParsedCommand(NamedTuple):
    """The move that a command means. The rules may still refuse it."""

    verb: int
    place: int = NOTHING
    item: int = NOTHING
    item_phrase: str = ""
    """What the command called the item, for a reply about one that is not in sight."""


class UnclearCommand(Exception):
    """Raised for a command that has no meaning, or several.

    `why` selects one of the wording's refusal sentences, and `place` and `item` fill in its fields.
    """

    def __init__(self, why: Refusal | str, place: str = "", item: str = "") -> None:
        self.why = why
        self.place = place
        self.item = item


class CommandParser:
    """The parser for homes with one table of treatments. Use `parser_for`, which caches parsers."""

    def __init__(self, table: TreatmentTable) -> None:
        forms: list[tuple[int, str]] = list(_FORMS)
        self._adjectives = {state: state for state in table.states if state != ON}
        """The words that may come before an item's name, and the state that each means."""
        for verb, treatment in enumerate(table.treatments, Verb.TREAT.value):
            longest_first = sorted([treatment.verb, *treatment.synonyms], key=len, reverse=True)
            forms.append((verb, _TREATMENT_FORM.format(verbs="|".join(longest_first))))
            for adjective in treatment.adjectives:
                self._adjectives.setdefault(adjective, treatment.state)
        self._forms = [
            (verb, re.compile(form.replace("ITEM", "(?P<item>.+?)").replace("PLACE", "(?P<place>.+)")))
            for verb, form in forms
        ]
        # Replies print states and labels after a name, as in "egg 1 (hot) [red tag]", and agents copy them.
        states = rf"\((?:{'|'.join(table.states)}|open|closed|, )+\)"
        self._printed_states = re.compile(rf"{states}|(?:(?<=\d )|(?<=\) ))\[[a-z]+ tag\b[^][]*\]")

    def parse(self, command: str, sight: Sight) -> ParsedCommand:
        """Return the move that a command means. Raises `UnclearCommand` if it means none, or several."""
        if is_question(command):
            return ParsedCommand(Verb.ASK)
        if len(command) > _MAX_COMMAND_LENGTH:
            raise UnclearCommand(Refusal.UNKNOWN)
        words = _WORDS.findall(self._printed_states.sub(" ", command.lower()))
        text = " ".join(word for word in words if word not in _ARTICLES).removeprefix("action ")
        for verb, form in self._forms:
            match = form.fullmatch(text)
            if match:
                phrases = {role: phrase for role, phrase in match.groupdict().items() if phrase}
                if any(_JOINING_WORDS.intersection(phrase.split()) for phrase in phrases.values()):
                    raise UnclearCommand("two_commands")
                return self._resolve(verb, sight, **phrases)
        raise UnclearCommand(Refusal.UNKNOWN)

    def _resolve(
        self, verb: int, sight: Sight, item: str = "", place: str = "", blade: str = ""
    ) -> ParsedCommand:
        """Find the things in sight that a command's phrases name."""
        if verb <= Verb.HELP:
            return ParsedCommand(verb)
        if verb in (Verb.GO, Verb.ENTER):
            return _resolve_travel(verb, place, sight)
        if verb == Verb.EXAMINE and not place and _names_a_place(item, sight):
            return ParsedCommand(Verb.INSPECT, _find_place(item, sight))
        if verb == Verb.USE and not place and _names_a_place(item, sight):
            raise UnclearCommand("appliance", place=item)
        if verb == Verb.USE and place and not _names_a_place(place, sight):
            raise UnclearCommand("two_commands")

        named_place = _find_place(place, sight) if place else NOTHING
        if verb in (Verb.OPEN, Verb.CLOSE):
            return ParsedCommand(verb, named_place)
        if Verb.PUT <= verb < Verb.TAKE:
            return self._resolve_putting_or_treating(verb, item, named_place, sight)
        if verb == Verb.TAKE:
            return self._resolve_taking(item, named_place, sight)
        if blade and self._find_held(blade, sight) is None:
            raise UnclearCommand(Refusal.NOT_HELD, item=blade)
        if verb == Verb.EXAMINE:
            meant = self._find_held(item, sight) or self._find_lying(item, named_place, sight)
        else:
            meant = self._find_lying_or_held(item, named_place, sight)
        return ParsedCommand(verb, NOTHING, meant.number if meant else NOTHING, item)

    def _resolve_putting_or_treating(self, verb: int, phrase: str, place: int, sight: Sight) -> ParsedCommand:
        """Resolve a command about the held item. If it names no place, use the only place at hand."""
        held = self._find_held(phrase, sight)
        if held is None:
            raise UnclearCommand(Refusal.NOT_HELD, item=phrase)
        if place == NOTHING:
            if not sight.at_hand:
                raise UnclearCommand("nowhere")
            place = _only_one(_place_names(sight, sight.at_hand))
        return ParsedCommand(verb, place, held.number)

    def _resolve_taking(self, phrase: str, place: int, sight: Sight) -> ParsedCommand:
        """Resolve a `take`. If the command names no place, use the place at hand where the item shows."""
        meant = self._find_lying_or_held(phrase, place, sight)
        if place == NOTHING:
            if meant is None:
                raise UnclearCommand(Refusal.UNSEEN, item=phrase)
            sources = [number for number, contents in sight.contents.items() if meant in contents]
            if not sources:
                raise UnclearCommand(Refusal.HANDS_FULL)
            place = _only_one(_place_names(sight, sources))
        return ParsedCommand(Verb.TAKE, place, meant.number if meant else NOTHING, phrase)

    def _find_lying_or_held(self, phrase: str, place: int, sight: Sight) -> SeenItem | None:
        lying = self._find_lying(phrase, place, sight)
        if lying is None and place == NOTHING:
            return self._find_held(phrase, sight)
        return lying

    def _find_held(self, phrase: str, sight: Sight) -> SeenItem | None:
        return self._find_item(phrase, [sight.held] if sight.held else [])

    def _find_lying(self, phrase: str, place: int, sight: Sight) -> SeenItem | None:
        """Find the item that a phrase names in `place` or, if that is NOTHING, in any place at hand."""
        lying = []
        for number, contents in sight.contents.items():
            if place in (NOTHING, number):
                lying += contents
        return self._find_item(phrase, lying)

    def _find_item(self, phrase: str, candidates: Iterable[SeenItem]) -> SeenItem | None:
        """The candidate that a phrase such as "hot egg" names, if any."""
        words = phrase.split()
        states = set()
        while len(words) > 1 and words[0] in self._adjectives:
            states.add(self._adjectives[words.pop(0)])
        names = {item: item.name for item in candidates if states.issubset(item.states)}
        matching = _matching(" ".join(words), names)
        return _only_one(matching) if matching else None


@lru_cache(maxsize=256)
def parser_for(table: TreatmentTable) -> CommandParser:
    """Return the parser that knows these treatments."""
    return CommandParser(table)


def _resolve_travel(verb: int, phrase: str, sight: Sight) -> ParsedCommand:
    """Resolve a `go` or `enter`. Naming an adjoining room means going through the door to it."""
    rooms_beyond = {number: place.leads_to for number, place in sight.places.items() if place.leads_to}
    doors = _matching(phrase, rooms_beyond)
    if doors:
        return ParsedCommand(Verb.ENTER, _only_one(doors))
    if _matching(phrase, {NOTHING: sight.room}):
        raise UnclearCommand(Refusal.ALREADY_THERE, place=sight.room)
    return ParsedCommand(verb, _find_place(phrase, sight, prefer_at_hand=verb != Verb.GO))


def _names_a_place(phrase: str, sight: Sight) -> bool:
    return bool(_matching(phrase, _place_names(sight, sight.places)))


def _find_place(phrase: str, sight: Sight, prefer_at_hand: bool = True) -> int:
    matching = _matching(phrase, _place_names(sight, sight.places))
    if not matching:
        raise UnclearCommand("no_place", place=phrase)
    at_hand = {number: name for number, name in matching.items() if number in sight.at_hand}
    return _only_one(at_hand if prefer_at_hand and at_hand else matching)


def _place_names(sight: Sight, numbers: Iterable[int]) -> dict[int, str]:
    return {number: sight.places[number].name for number in numbers}


def _matching(phrase: str, names: Mapping[Key, str]) -> dict[Key, str]:
    """The names that a phrase fits. Spaces do not matter ("coffee table 1"), and the number is optional.

    A synonym ("sink 1") counts only if no name fits as it is.
    """
    unspaced = re.sub(r"(?<=\D) ", "", phrase)  # But "cabinet 1 2" is not "cabinet 12".
    exact = {key: name for key, name in names.items() if unspaced in (name.replace(" ", ""), word_of(name))}
    return exact or {key: name for key, name in names.items() if _is_synonym(unspaced, name)}


def _is_synonym(unspaced: str, name: str) -> bool:
    word, _, number = name.partition(" ")
    return unspaced.removesuffix(number) in synonyms_of(word)


def _only_one(names: Mapping[Key, str]) -> Key:
    """Return the only key of `names`. If there are several, raise `UnclearCommand` to ask which is meant."""
    if len(names) > 1:
        raise UnclearCommand("which", item=" or ".join(sorted(names.values())))
    return next(iter(names))
