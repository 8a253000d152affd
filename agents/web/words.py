"""The planner's vocabulary, from words.toml, and how it matches a page's labels against it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel

from ...core.data import packaged

_MAX_SHORT_WORD = 3


class Verb(BaseModel, frozen=True, extra="forbid"):
    """Something that an instruction can ask for, such as adding to the cart."""

    in_instructions: tuple[str, ...] = ()
    """The words by which an instruction asks for it."""
    on_controls: tuple[str, ...]
    """The labels of controls that do it."""
    places: tuple[str, ...] | None = None
    """The labels of pages on which to look for it. None stands for wherever the site lists its records."""


class Vocabulary(BaseModel, frozen=True, extra="forbid"):
    """All of words.toml."""

    verbs: dict[str, Verb]
    categories: dict[str, tuple[str, ...]]
    """Phrases that mark a label as of some sort, such as "small_print"."""
    fields: dict[str, tuple[str, ...]]
    """Other labels for the fields that instructions name."""


WORDS = packaged(__package__, "words.toml", Vocabulary)


def extra_words(label: str, phrases: Iterable[str]) -> int | None:
    """Return how many words a label has beyond the closest phrase that it contains, or None if it has none.

    So 0 is a perfect match.
    """
    label_words = _word_set(label)
    counts = []
    for phrase in phrases:
        phrase_words = _word_set(phrase)
        if phrase_words and phrase_words <= label_words:
            counts.append(len(label_words - phrase_words))
    return min(counts, default=None)


def mentions(label: str, phrases: Iterable[str]) -> bool:
    """Whether a label contains all the words of one of the phrases."""
    return extra_words(label, phrases) is not None


def is_a(label: str, category: str) -> bool:
    """Whether a label is of one of words.toml's categories."""
    return mentions(label, WORDS.categories[category])


@lru_cache(maxsize=8192)
def verb_of(label: str) -> str:
    """Return the verb that a control with this label most likely does, or ""."""
    distances = {}
    for name, verb in WORDS.verbs.items():
        distance = extra_words(label, verb.on_controls)
        if distance is not None:
            distances[name] = distance
    return min(distances, key=distances.__getitem__, default="")


def field_distance(label: str, field: str) -> int | None:
    """Return `extra_words` for a label and the instruction's word for a field, or that word's synonyms."""
    return extra_words(label, (field, *WORDS.fields.get(field, ())))


@lru_cache(maxsize=8192)
def _word_set(text: str) -> frozenset[str]:
    """A text's words, in a form that ignores plurals and swapped letters, the commonest slip in typing."""
    forms = set()
    for word in re.findall(r"\w+", text.casefold()):
        singular = word.removesuffix("s") or word
        if len(singular) > _MAX_SHORT_WORD:
            forms.add(singular[0] + "".join(sorted(singular[1:])))
        else:
            forms.add(singular)
    return frozenset(forms)
