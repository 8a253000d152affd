"""Parses an instruction into subtasks, by its verbs and by the word before each quoted value.

The patterns here were written for the plainest phrasing of each trained task type, in which rephrase.py
restates the other trained phrasings. They are not a parser of English, and they misread most paraphrases.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .rephrase import in_plain_words
from .words import WORDS, is_a, mentions

UNSAID = "?"
"""Stands for a value that the instruction only alludes to, as in "the one I told you about"."""
_QUOTE_MARK = "\0"
"""Takes the place of each quoted value, so that the patterns never match inside one."""
_ALLUSION = re.compile(r"\(?the one I told you about\)?|I usually choose")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_CLAUSE_BREAK = re.compile(r", then |(?=\bsign in with\b)")
_NOUN = re.compile(r"\b(?:the|my|an?|cheapest) (?=(\w+))")
_FIELD = re.compile(r"(?:\b(?:with|and|in|for|at|giving|have|apply|use)|,) the (?P<field>\w+)(?: method)? $")
_FACT = re.compile(r"^find the (?:number of )?(\w+) (?:\w+ )?of|\bhigher (\w+)")
_EXTREME = re.compile(r"\b(?P<direction>most|highest|lowest|fewest) (?P<field>\w+)|\bcheapest\b")


class Extreme(NamedTuple):
    """A way to give a record without naming it, as in "the cheapest"."""

    field: str
    is_highest: bool


@dataclass
class Subtask:
    """One clause of an instruction: a question, or something to do."""

    verb: str = ""
    """A verb that words.toml knows, or else the clause's first word."""
    names: list[str] = field(default_factory=list)
    """The names of the records, such as products or threads, that the subtask is about."""
    values: dict[str, str] = field(default_factory=dict)
    """What to type or choose, by the instruction's word for the field, as in `{"colour": "teal"}`."""
    fact: str = ""
    """What a question asks about, such as "price". It is "" if the subtask is not a question."""
    extreme: Extreme | None = None
    nouns: tuple[str, ...] = ()
    """Words that may name the page to look on."""

    @property
    def is_vague(self) -> bool:
        """Whether the instruction only alludes to one of the subtask's names or values."""
        return UNSAID in self.names or UNSAID in self.values.values()

    def clarify(self, meant: str) -> None:
        """Put what the user meant in place of each allusion."""
        self.names = [meant if name == UNSAID else name for name in self.names]
        for word, value in self.values.items():
            if value == UNSAID:
                self.values[word] = meant


def parse_instruction(instruction: str) -> list[Subtask]:
    """Return an instruction's subtasks, in the order in which to do them."""
    text = _ALLUSION.sub(f'"{UNSAID}"', instruction.replace(_QUOTE_MARK, ""))
    text = in_plain_words(text)
    quotes = _QUOTED.findall(text)
    subtasks: list[Subtask] = []
    for clause in _CLAUSE_BREAK.split(_QUOTED.sub(_QUOTE_MARK, text).lower()):
        own_quotes = [quotes.pop(0) for _ in range(clause.count(_QUOTE_MARK))]
        subtask = _parse_clause(clause, own_quotes)
        if clause.startswith("sign in"):
            subtasks.insert(0, replace(subtask, verb="login"))
        elif clause.startswith("buy"):  # To buy is to add to the cart, and then to check out.
            # The two subtasks share one dict of values, and each uses the values that its forms ask for.
            subtasks += [subtask, replace(subtask, verb="checkout", names=[])]
        else:
            subtasks.append(subtask)
    return subtasks


def _parse_clause(clause: str, quotes: list[str]) -> Subtask:
    """Return the subtask of a clause in which `_QUOTE_MARK` stands for each of `quotes`.

    A quote after words such as "with the colour" is that field's value. Any other quote is a record's name.
    """
    subtask = Subtask()
    for text_before, quote in zip(clause.split(_QUOTE_MARK), quotes, strict=False):
        introduction = _FIELD.search(text_before)
        if introduction and not is_a(introduction["field"], "things"):
            subtask.values[introduction["field"]] = quote
        else:
            subtask.names.append(quote)
    subtask.nouns = tuple(noun for noun in _NOUN.findall(clause) if noun not in subtask.values)

    question = _FACT.search(clause)
    if question:
        subtask.fact = "".join(question.groups(""))  # Only one of the groups matches.
        return subtask
    extreme = _EXTREME.search(clause)
    if extreme:
        subtask.extreme = Extreme(extreme["field"] or "price", extreme["direction"] in ("most", "highest"))
    subtask.verb = _verb_of_clause(clause)
    return subtask


def _verb_of_clause(clause: str) -> str:
    for name, verb in WORDS.verbs.items():
        if mentions(clause, verb.in_instructions):
            return name
    words = clause.split()
    return words[0] if words else ""
