"""Reads the agent's message to the user as the answer to a question, if it has exactly one reading.

A message must be a value, alone or after one of a few plain *openings*, such as "The answer is". Any other
message is refused, and the episode goes on. An `AnswerReader` is given the values of all the records and is
never told which is right, so a refusal tells the agent nothing about the answer.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from .spelling import as_on_a_keyboard, without_accents

NOT_AN_ANSWER = (
    "That message was not sent, because it is not one plain value. Send the value alone, as the site "
    "writes it, or 'done' to give no answer."
)
NO_ANSWER = ""
"""The reading of a message that is plain, and is none of the column's values."""

_GIVING_UP = ("done", "n/a")
_YES_OR_NO = {"yes", "no"}
_AGREEING_OR_NOT = {*_YES_OR_NO, "yeah", "yep", "nope", "true", "false", "correct", "none"}
_UNITS = (
    {"$", "usd", "dollar", "dollars"},
    {"€", "eur", "euro", "euros"},
    {"£", "gbp", "pound", "pounds"},
    {"%", "percent"},
    {"g", "gram", "grams"},
    {"kg", "kgs", "kilogram", "kilograms"},
    {"min", "mins", "minute", "minutes"},
)
"""The spellings of each unit."""
_VERBS = {"weight": "weighs", "price": "costs"}
_RECORD_NOUNS = ("product", "item", "thread", "flight", "article", "record")
"""What an instruction calls the thing that it asks about, as in 'the product "Isley Tent"'."""
_NUMBER = r"-?(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*|0)(?:\.[0-9]+)?"
_AMOUNT = re.compile(rf"(?P<sign>[$€£])? ?(?P<number>{_NUMBER}) ?(?P<unit>[^\W\d]+|[$€£%])?")
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
"""A number such as 3.927, whose dot may be a decimal point or may separate thousands."""
_EMPHASIS = re.compile(r"""(?<![^\W_])[*_`"']++|(?<![*_`"'])[*_`"']++(?![^\W_])""")
"""Quotes and Markdown's marks at the start or the end of a word."""
_WORD = re.compile(r"\d+|[^\W\d_]+")


class AnswerReader:
    """Reads messages for one question.

    Args:
        field: The name of the field that is asked for.
        column: That field's value in every record.
        labels: The texts before and after that field, wherever the site shows it.
        phrases: The phrases that the instruction quotes.
    """

    def __init__(
        self, field: str, column: Sequence[str], labels: Collection[tuple[str, str]], phrases: Sequence[str]
    ) -> None:
        self._field = field
        self._column = set(column)
        self._labels = labels
        self._phrases = phrases

    # A message that is exactly a value needs none of these, so each is worked out when it is first used.

    @cached_property
    def _by_text(self) -> dict[str, set[str]]:
        by_text: dict[str, set[str]] = {}
        for value in self._column:
            text = _simplified(value)
            for spelling in (text, text.rstrip("?")):
                by_text.setdefault(spelling, set()).add(value)
        return by_text

    @cached_property
    def _by_number(self) -> dict[Decimal, set[str]]:
        by_number: dict[Decimal, set[str]] = {}
        for value in self._column:
            text = _simplified(value)
            if re.fullmatch(_NUMBER, text):
                by_number.setdefault(_decimal(text), set()).add(value)
        return by_number

    @cached_property
    def _forms(self) -> set[str]:
        return {_form_of(text) for text in self._by_text}

    @cached_property
    def _units(self) -> set[str]:
        return _unit_spellings(self._field, self._labels)

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        return _opening_pattern(self._field, self._labels, [_simplified(phrase) for phrase in self._phrases])

    @cached_property
    def _instruction_offers_values(self) -> bool:
        return any(_simplified(phrase) in self._by_text for phrase in self._phrases)

    def read(self, message: str, on_page: Collection[str]) -> str | None:
        """The column's value that a message gives, `NO_ANSWER` for any other, or None to refuse it.

        `on_page` has the values that the page shows, each of which can always be sent as it is.
        """
        message = " ".join(message.split())
        if message in self._column:
            return message
        text = _simplified(message)
        candidates = list(self._without_openings(text))
        for candidate in candidates:
            values = self._values_spelled_by(candidate)
            if values is None or len(values) > 1:
                continue
            if not values:
                return NO_ANSWER
            (value,) = values
            return value
        if message in on_page or text in _GIVING_UP or self._is_another_value(candidates):
            return NO_ANSWER
        return None

    def _without_openings(self, text: str) -> Iterator[str]:
        """The text, and then what is left of it without an opening, and without an article."""
        yield text
        opening = self._opening.match(text)
        if opening:
            text = text[opening.end() :]
            yield text
        yield text.removeprefix("the ")

    def _values_spelled_by(self, text: str) -> set[str] | None:
        """The column's values that a text spells.

        The set is empty for an amount, such as "$12", that the column lacks. Any other text that is not in
        the column gives None.
        """
        if text in self._by_text:
            return self._by_text[text]
        amount = _AMOUNT.fullmatch(text)
        if not amount or not self._by_number:
            return None
        for unit in (amount["sign"], amount["unit"]):
            if unit and unit not in self._units:
                return None
        only_whole_numbers = all(number == number.to_integral_value() for number in self._by_number)
        if only_whole_numbers and _DOTTED_THOUSANDS.fullmatch(amount["number"]):
            return None
        return self._by_number.get(_decimal(amount["number"]), set())

    def _is_another_value(self, candidates: Sequence[str]) -> bool:
        """Whether a message is not in the column but looks like its values, and so is a wrong answer.

        Refusing such a message would give the agent a free guess. If the instruction itself quotes the values
        to choose from, there is nothing to guess. A part of a value, or a value with more words, may be meant
        as that value, so it is not counted as wrong. `candidates` are the forms of the message from
        `_without_openings`.
        """
        bare = candidates[-1]
        if bare in _AGREEING_OR_NOT:
            column_has_yes_or_no = not _YES_OR_NO.isdisjoint(self._by_text)
            return bare in _YES_OR_NO and column_has_yes_or_no
        if self._instruction_offers_values or self._forms.isdisjoint(map(_form_of, candidates)):
            return False
        words = set(_WORD.findall(bare))
        for value in self._by_text:
            value_words = set(_WORD.findall(value))
            if value_words and (words <= value_words or words >= value_words):
                return False
        return True


def _simplified(text: str) -> str:
    """The text in lower case, without accents, quotes, Markdown's emphasis or a final full stop."""
    text = _EMPHASIS.sub("", as_on_a_keyboard(without_accents(text)))
    return " ".join(text.split()).rstrip(".! ")


def _decimal(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))


def _form_of(text: str) -> str:
    """What a text looks like. A name such as "Isley Tent" is "word word", and a code "B-12" is "a-99"."""
    if re.search(r"\d", text):
        with_nines = re.sub(r"\d", "9", text)
        return re.sub(r"[^\W\d]", "a", with_nines)
    return re.sub(r"[\w'-]+", "word", text)


def _unit_spellings(field: str, labels: Collection[tuple[str, str]]) -> set[str]:
    """The spellings of the unit that the site shows beside the field. A count's unit is the field's name."""
    shown = {before[-1] for before, _ in labels if before.endswith(("$", "€", "£"))}
    shown |= {_simplified(after) for _, after in labels} - {""}
    if not shown:
        shown = {"$" if field == "price" else field}
    units = shown | {unit.removesuffix("s") for unit in shown}
    for spellings in _UNITS:
        if spellings & shown:
            units |= spellings
    return units


def _opening_pattern(
    field: str, labels: Collection[tuple[str, str]], subjects: Sequence[str]
) -> re.Pattern[str]:
    """The words that may come before a value: "The answer is", "The weight of X is", "It has" and so on."""
    names = {field.replace("_", " ")} | {_simplified(before).rstrip(":$€£ ") for before, _ in labels}
    name = "|".join(re.escape(spelling) for spelling in sorted(names) if spelling)
    named_subjects = [f"(?:the )?{re.escape(phrase)}" for phrase in subjects]
    noun = "|".join(_RECORD_NOUNS)
    described_subjects = [f"the (?:{noun})(?: {re.escape(phrase)})?" for phrase in subjects]
    subject = "|".join(["it", *named_subjects, *described_subjects])
    verb = "|".join([f"has an? (?:{name}) of", "has", _VERBS.get(field, "has")])
    openings = [
        r"(?:the |my )?(?:final |correct )?answer(?: is:?|:)",
        rf"(?:the |its )?(?:{name})(?: (?:of|for) (?:{subject}))?(?: is:?|:)",
        rf"(?:{subject}) (?:{verb})",
        r"it is|it's",
        rf"(?:{name})(?! (?:of|for) )",
    ]
    return re.compile(f"(?:{'|'.join(openings)}) ")
