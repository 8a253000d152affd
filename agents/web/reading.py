"""Reads an instruction as errands, by its verbs and by the word before each quoted value."""

import re
from dataclasses import dataclass, field, replace

from .words import WORDS, distance, is_a

UNSAID = "?"
"""A value that the instruction only alludes to."""
_ALLUSION = re.compile(r"\(?the one I told you about\)?|I usually choose")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_FIELD = re.compile(r"(?:\b(?:with|and|in|for|at|giving|have|apply|use)|,) the (\w+) $")
_FACT = re.compile(r"^find the (\w+) of|\bwhat (\w+) the\b|\b(?:greater|higher) (\w+)")
_EXTREME = re.compile(r"\b(most|highest|lowest|fewest) (\w+)|\bcheapest\b")


@dataclass
class Errand:
    verb: str = ""
    """One that words.toml knows, or else the instruction's own first word."""
    names: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    fact: str = ""
    """What a question asks about."""
    extreme: tuple[str, int] | None = None
    """The field whose least (-1) or most (1) picks the record."""
    nouns: tuple[str, ...] = ()
    """Words that may name the place to look in."""


def read_instruction(instruction: str) -> list[Errand]:
    quotes = _QUOTED.findall(marked := _ALLUSION.sub(f'"{UNSAID}"', instruction.replace("\0", "")))
    errands: list[Errand] = []
    for clause in re.split(r", then |(?=\bsign in with\b)", _QUOTED.sub("\0", marked).lower()):
        errand = _errand(clause, [quotes.pop(0) for _ in range(clause.count("\0"))])
        if clause.startswith("sign in"):
            errands.insert(0, replace(errand, verb="login"))
        elif clause.startswith("buy"):
            errands += [errand, replace(errand, verb="checkout", names=[])]
        else:
            errands.append(errand)
    return errands


def _errand(clause: str, quotes: list[str]) -> Errand:
    errand = Errand(nouns=tuple(re.findall(r"\b(?:the|my|an?|cheapest) (?=(\w+))", clause)))
    for before, value in zip(clause.split("\0"), quotes, strict=False):
        if (word := _FIELD.search(before)) and not is_a(word[1], "things"):
            errand.values[word[1]] = value
        else:
            errand.names.append(value)
    errand.nouns = tuple(noun for noun in errand.nouns if noun not in errand.values)
    if fact := _FACT.search(clause):
        errand.fact = next(filter(None, fact.groups()))
        return errand
    if extreme := _EXTREME.search(clause):
        errand.extreme = extreme[2] or "price", 1 if extreme[1] in ("most", "highest") else -1
    verbs = (name for name, verb in WORDS.verbs.items() if distance(clause, verb.says) is not None)
    errand.verb = next(verbs, None) or "".join(clause.split()[:1])
    return errand
