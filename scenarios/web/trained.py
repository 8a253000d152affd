"""The wordings that the `train` split shows, which an agent may therefore know. Nothing here is held out."""

from collections.abc import Iterator
from typing import NamedTuple

from .kind import FACT_SLOT, SLOT, SiteKind, Task
from .reader.kinds import built_in_kinds
from .sentences import word_fact, word_value
from .site_writer import common_words


class Phrasing(NamedTuple):
    """One way to ask for something."""

    text: str
    plainest: str
    """The first phrasing of the same task type, which quotes every value."""
    meanings: dict[str, dict[str, str]]
    """For each slot that has only a few fillings, the option or the field that each filling stands for."""


def trained_phrasings() -> Iterator[Phrasing]:
    """Yield each trained phrasing of each trained task type of the built-in kinds."""
    for kind in built_in_kinds().values():
        for task in kind.tasks.values():
            if kind.held_out or task.held_out:
                continue
            for text in task.phrasings:
                yield Phrasing(text, task.phrasings[0], _meanings(kind, task, text))


def sign_in_phrasings() -> list[Phrasing]:
    """Return the ways of giving a username and a password, which are the same in every split."""
    texts = common_words()["sign_in"]
    return [Phrasing(text, texts[0], {}) for text in texts]


def _meanings(kind: SiteKind, task: Task, text: str) -> dict[str, dict[str, str]]:
    meanings = {}
    for slot in SLOT.finditer(text):
        name, form = slot["name"], slot["form"]
        if name == FACT_SLOT:
            meanings[name] = {word_fact(kind.fields[fact], form): fact for fact in task.subtasks[0].read}
        elif name not in task.picks and kind.fields[name].options:
            field = kind.fields[name]
            meanings[name] = {word_value(option, form, field): str(option) for option in field.options}
    return meanings
