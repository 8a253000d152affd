"""Reads a loosely typed command. It accepts what has one clear meaning among the things in sight."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from ...core.questions import is_question
from .arrays import NOTHING, Verb
from .rules import Refusal
from .scenario import word_of
from .sight import Seen, Sight

_LONGEST = 300
_INTO = "(?:in on|in|on|into|onto|inside|to|on top of)"
_AT = "(?:from|off|out of|in|on|at|inside)"
_FORMS = [
    (verb, re.compile(pattern.replace("ITEM", "(?P<item>.+?)").replace("PLACE", "(?P<place>.+)")))
    for verb, pattern in [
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
        (Verb.HEAT, "(?:heat|warm)(?: up)? ITEM(?: (?:with|using|in|at) PLACE)?"),
        (Verb.COOL, "(?:cool|chill)(?: down)? ITEM(?: (?:with|using|in|at) PLACE)?"),
        (Verb.CLEAN, "(?:clean|wash|rinse) ITEM(?: (?:with|using|in|at) PLACE)?"),
        (
            Verb.SLICE,
            f"(?:slice|cut)(?: up)? ITEM(?: {_AT} (?P<place>.+?))?(?: (?:with|using) (?P<blade>.+))?",
        ),
        (Verb.USE, "(?:turn|switch) ITEM on"),
        (Verb.USE, f"(?:use|turn on|switch on) ITEM(?: {_AT} PLACE)?"),
        (Verb.EXAMINE, f"(?:examine|inspect|check|look (?:at|in|inside|on)) ITEM(?: {_AT} PLACE)?"),
    ]
]
_WORDS = re.compile(r"[^\W\d_]+|\d+")
_NOTE = re.compile(r"\((?:hot|cold|clean|sliced|on|open|closed|, )+\)")
"""What replies print after a name."""
_FILLERS = {"the", "a", "an", "some"}
_JOINERS = {"and", "then", "with", "under", "using", "to", "in", "on", "from"}
_STATES = {"hot": "hot", "cold": "cold", "cool": "cold", "clean": "clean", "sliced": "sliced"}

Thing = TypeVar("Thing")


class Move(NamedTuple):
    verb: int
    place: int = NOTHING
    item: int = NOTHING
    said: str = ""
    """What the command called an item that is not in sight."""


class Unclear(Exception):
    """A command with no one meaning. It carries the name of a refusal in the wording, and what fills it."""

    def __init__(self, why: Refusal | str, place: str = "", item: str = "") -> None:
        self.why, self.place, self.item = why, place, item


def read(command: str, sight: Sight) -> Move:
    if is_question(command):
        return Move(Verb.ASK)
    words = _WORDS.findall(_NOTE.sub(" ", command.lower())) if len(command) <= _LONGEST else []
    text = " ".join(word for word in words if word not in _FILLERS).removeprefix("action ")
    for verb, form in _FORMS:
        if match := form.fullmatch(text):
            said = {role: phrase for role, phrase in match.groupdict().items() if phrase}
            if any(_JOINERS.intersection(phrase.split()) for phrase in said.values()):
                raise Unclear("two_commands")
            return _resolve(verb, sight, **said)
    raise Unclear(Refusal.UNKNOWN)


def _resolve(verb: Verb, sight: Sight, item: str = "", place: str = "", blade: str = "") -> Move:
    if verb <= Verb.HELP:
        return Move(verb)
    if verb in (Verb.GO, Verb.ENTER):
        return _travel(verb, place, sight)
    if verb == Verb.EXAMINE and not place and _matches(item, _place_names(sight, sight.places)):
        return Move(Verb.INSPECT, _place(item, sight))
    if verb == Verb.USE and not place and _matches(item, _place_names(sight, sight.places)):
        raise Unclear("appliance", place=item)
    if verb == Verb.USE and place and not _matches(place, _place_names(sight, sight.places)):
        raise Unclear("two_commands")

    target = _place(place, sight) if place else NOTHING
    held = [sight.held] if sight.held else []
    if verb in (Verb.OPEN, Verb.CLOSE):
        return Move(verb, target)
    if Verb.PUT <= verb <= Verb.CLEAN:
        if (found := _item(item, held)) is None:
            raise Unclear(Refusal.NOT_HELD, item=item)
        if not place:
            if not sight.at_hand:
                raise Unclear("nowhere")
            target = _only(_place_names(sight, sight.at_hand))
        return Move(verb, target, found.number)

    if blade and _item(blade, held) is None:
        raise Unclear(Refusal.NOT_HELD, item=blade)
    sources = {n: contents for n, contents in sight.contents.items() if target in (NOTHING, n)}
    lying = [seen for contents in sources.values() for seen in contents]
    first, second = (held, lying) if verb == Verb.EXAMINE else (lying, [] if place else held)
    found = _item(item, first) or _item(item, second)
    if verb != Verb.TAKE:
        return Move(verb, NOTHING, found.number if found else NOTHING, item)
    if found is None and not place:
        raise Unclear(Refusal.UNSEEN, item=item)
    if not place:
        if found not in lying:
            raise Unclear(Refusal.HANDS_FULL)
        target = _only(_place_names(sight, [n for n, contents in sources.items() if found in contents]))
    return Move(verb, target, found.number if found else NOTHING, item)


def _travel(verb: Verb, phrase: str, sight: Sight) -> Move:
    rooms = {number: place.leads_to for number, place in sight.places.items() if place.leads_to}
    if ways := _matches(phrase, rooms):
        return Move(Verb.ENTER, _only(ways))
    if _matches(phrase, {NOTHING: sight.room}):
        raise Unclear(Refusal.ALREADY_THERE, place=sight.room)
    return Move(verb, _place(phrase, sight, prefer_at_hand=verb != Verb.GO))


def _place(phrase: str, sight: Sight, prefer_at_hand: bool = True) -> int:
    found = _matches(phrase, _place_names(sight, sight.places))
    if not found:
        raise Unclear("no_place", place=phrase)
    near = {number: name for number, name in found.items() if prefer_at_hand and number in sight.at_hand}
    return _only(near or found)


def _item(phrase: str, candidates: Iterable[Seen]) -> Seen | None:
    words = phrase.split()
    states = set()
    while len(words) > 1 and words[0] in _STATES:
        states.add(_STATES[words.pop(0)])
    found = _matches(
        " ".join(words), {seen: seen.name for seen in candidates if states.issubset(seen.states)}
    )
    return _only(found) if found else None


def _place_names(sight: Sight, numbers: Iterable[int]) -> dict[int, str]:
    return {number: sight.places[number].name for number in numbers}


def _matches(phrase: str, names: Mapping[Thing, str]) -> dict[Thing, str]:
    """Spaces do not matter ("coffee table 1"), and the number may be left out."""
    squeezed = re.sub(r"(?<=\D) ", "", phrase)  # But "cabinet 1 2" is not "cabinet 12".
    return {
        thing: name for thing, name in names.items() if squeezed in (name.replace(" ", ""), word_of(name))
    }


def _only(names: Mapping[Thing, str]) -> Thing:
    if len(names) > 1:
        raise Unclear("which", item=" or ".join(sorted(names.values())))
    return next(iter(names))
