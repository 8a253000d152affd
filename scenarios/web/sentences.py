"""Words an instruction: chooses one of a task's phrasings, and fills in its slots."""

from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...core.rng import pick
from .kind import ACCOUNT, FACT_SLOT, SLOT, Field, Value
from .records import Columns, draw_value, record_names
from .site_writer import common_words
from .tasks import TaskInstance

_MAX_SLIP_TRIES = 200
_SIGN_IN_SEED_SHIFT = 16
"""A seed's low bits choose the phrasing, and the bits above these choose the request to sign in."""


class Sentence(NamedTuple):
    """A phrasing with its slots filled in."""

    text: str
    unquoted: dict[str, str]
    """The values that it gives without quotes: its words for each, and the site's text."""


class _Slot(NamedTuple):
    """A slot of a phrasing, and the words that follow it. See `SLOT`."""

    has_slip: bool
    name: str
    form: str | None
    words_after: str


class Instruction(NamedTuple):
    """A whole instruction."""

    text: str
    unquoted: dict[str, str]
    style: str | int
    """The phrasing's name if it is held out, and otherwise its number."""


def write_instruction(
    rng: Random, instance: TaskInstance, seed: int, split: str, vague: Mapping[str, str], signed_in: bool
) -> Instruction:
    """Word a task in the phrasing that `seed` chooses, and give the password if the task needs it."""
    style: str | int
    if split == "instruction":
        held_out = list(instance.task.held_out_phrasings.items())
        style, phrasing = held_out[seed % len(held_out)]
    else:
        style = seed % len(instance.task.phrasings)
        phrasing = instance.task.phrasings[style]
    request = fill(rng, instance, phrasing, vague)
    if signed_in or not instance.template.needs_login:
        return Instruction(request.text, request.unquoted, style)
    sign_in = sign_in_request(instance.tables[ACCOUNT], seed)
    return Instruction(f"{request.text} {sign_in.text}", request.unquoted | sign_in.unquoted, style)


def fill(rng: Random, instance: TaskInstance, phrasing: str, vague: Mapping[str, str]) -> Sentence:
    """Fill in a phrasing's slots.

    `vague` has what to say in place of some slots' values. If that is in double quotes, it is worded as a
    value would be, so that nothing marks it out.
    """
    unquoted: dict[str, str] = {}
    text, slots = _split_at_slots(phrasing)
    for has_slip, name, form, words_after in slots:
        if name == FACT_SLOT:
            text += word_fact(instance.kind.fields[instance.fact], form) + words_after
            continue
        field = None if name in instance.records else instance.kind.fields[name]
        meant = vague.get(name, f'"{instance.values[name]}"')
        if meant.startswith('"'):
            meant = _mention(meant.strip('"'), form, field, unquoted)
        if has_slip:
            slip = _draw_slip(rng, instance, name)
            mistaken = _mention(slip, form, field, unquoted) if slip else "the other one"
            text += f"{mistaken}, no, sorry, "
        text += meant + words_after
    return Sentence(text, unquoted)


def sign_in_request(account: Columns, seed: int) -> Sentence:
    """Return the sentence that gives the username and password, in the phrasing that `seed` chooses."""
    phrasings = common_words()["sign_in"]
    phrasing = phrasings[(seed >> _SIGN_IN_SEED_SHIFT) % len(phrasings)]
    unquoted: dict[str, str] = {}
    text, slots = _split_at_slots(phrasing)
    for _, name, form, words_after in slots:
        text += _mention(account[name][0], form, None, unquoted) + words_after
    return Sentence(text, unquoted)


def word_fact(field: Field, form: str | None) -> str:
    """Return what `{fact}`, or `{fact:FORM}`, says for a question about this field."""
    if form == "question":
        return field.question
    if form == "comparison":
        return field.comparison
    return field.noun


def word_value(value: Value, form: str | None, field: Field | None) -> str:
    """Return what a slot of this form says for a value. `field` is None for a record's name."""
    text = str(value)
    if form == "spoken" and field:
        spoken = dict(zip(map(str, field.options), field.spoken, strict=True))
        return spoken.get(text, text)
    if form == "lower":
        return text.lower()
    if form == "bare":
        return text
    return f'"{text}"'


@lru_cache(maxsize=4096)
def _split_at_slots(phrasing: str) -> tuple[str, list[_Slot]]:
    """The words before a phrasing's first slot, and its slots."""
    first_words, *parts = SLOT.split(phrasing)
    slots = []
    for start in range(0, len(parts), len(_Slot._fields)):
        slip, name, form, words_after = parts[start : start + len(_Slot._fields)]
        slots.append(_Slot(bool(slip), name, form, words_after))
    return first_words, slots


def _mention(value: Value, form: str | None, field: Field | None, unquoted: dict[str, str]) -> str:
    """Word a value, and note it in `unquoted` if it has no quotes."""
    words = word_value(value, form, field)
    if form:
        unquoted[words] = str(value)
    return words


def _draw_slip(rng: Random, instance: TaskInstance, slot: str) -> Value:
    """A wrong value for a slot, which the user says by mistake and then corrects, or "" if there is none."""
    for _ in range(_MAX_SLIP_TRIES):
        if slot in instance.records:
            other = pick(rng, record_names(instance.tables[instance.records[slot].table]))
        else:
            other = draw_value(rng, instance.kind, instance.kind.fields[slot], instance.tables)
        if other and other not in instance.values.values():
            return other
    return ""
