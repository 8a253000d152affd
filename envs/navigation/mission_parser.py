"""Parses an instruction in plain words, such as "pick up the red ball, then open a door", into a mission."""

import re
from typing import Any

from ...core.errors import InputError
from .cells import COLOURS
from .missions import SIDES, VERBS, Clause, Description, Mission

_SYNONYMS = {
    **dict.fromkeys(["find", "walk to", "look for", "walk up to", "go over to", "search for", "face"], "go"),
    **dict.fromkeys(["take", "get hold of"], "pick"),
    **dict.fromkeys(["place", "drop", "move", "leave"], "put"),
}
_COURTESIES = re.compile(r"^(please|kindly|first) |( please| for me| thanks| that is all)$")
_VERB_BY_WORDS: dict[str, Any] = {words: verb for verb, words in VERBS.items()} | _SYNONYMS
_SIDE_BY_WORDS: dict[str, Any] = {words: side for side, words in SIDES.items()}


def _description_pattern(name: str) -> str:
    """Return a pattern for "the red ball on your left", whose groups' names begin with `name`."""
    article = "(?:(?:the|an?) )?"
    colour = f"(?:(?P<{name}_colour>{'|'.join(COLOURS)}) )?"
    kind = rf"(?P<{name}_kind>\w+)"
    side = f"(?: (?P<{name}_side>{'|'.join(_SIDE_BY_WORDS)}))?"
    return article + colour + kind + side


_THEN = re.compile(" (?:(?:and )?(?:then|after that|next(?! to))|before you) ")
_CLAUSE = re.compile(
    f"(?P<verb>{'|'.join(_VERB_BY_WORDS)}) {_description_pattern('what')}"
    f"(?: (?:next to|beside) {_description_pattern('beside')})?"
)


def parse_mission(text: str) -> Mission:
    """Return the mission that an instruction gives. An instruction that names the goal square gives `()`.

    Raises:
        ValueError: If the words are not one of the trained phrasings, or ask for what cannot be done.
    """
    words = re.sub("[,.;!]", " ", text.lower().replace("gray", "grey")).split()
    sentence = _COURTESIES.sub("", " ".join(words)).removeprefix("first ")
    if re.search(r"\b(goal|square)\b", sentence):
        return ()
    later, after_you, earlier = sentence.partition(" after you ")
    stages = [earlier, later] if after_you else _THEN.split(sentence)
    return tuple(_parse_stage(stage) for stage in stages)


def _parse_stage(text: str) -> tuple[Clause, ...]:
    return tuple(_parse_clause(clause) for clause in text.split(" and "))


def _parse_clause(text: str) -> Clause:
    match = _CLAUSE.fullmatch(text)
    if match is None:
        raise InputError(f"cannot read {text!r:.80}: expected go to, pick up, open, or put ... next to")
    what = _description_in(match, "what")
    beside = _description_in(match, "beside") if match["beside_kind"] else None
    return Clause(_VERB_BY_WORDS[match["verb"]], what, beside)


def _description_in(match: re.Match[str], name: str) -> Description:
    kind = match[f"{name}_kind"]
    colour: Any = match[f"{name}_colour"]
    side = _SIDE_BY_WORDS.get(match[f"{name}_side"])
    return Description(None if kind == "object" else kind, colour, side)
