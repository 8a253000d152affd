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
    """The words by which an instruction asks for this verb."""
    on_controls: tuple[str, ...]
    """The labels of the controls that carry out this verb."""
    places: tuple[str, ...] | None = None
    """The labels of the pages on which to look for such a control. None means the site's lists of records."""


class Vocabulary(BaseModel, frozen=True, extra="forbid"):
    """All of words.toml."""

    verbs: dict[str, Verb]
    categories: dict[str, tuple[str, ...]]
    """For each category of label, such as "small_print", the phrases that put a label in it."""
    fields: dict[str, tuple[str, ...]]
    """Other labels for the fields that instructions name."""


WORDS = packaged(__package__, "words.toml", Vocabulary)


def extra_words(label: str, phrases: Iterable[str]) -> int | None:
    """Return how many words a label has beyond the closest phrase that it contains.

    For the phrase "add to cart", the label "Add to cart" gives 0 and "Add to my cart" gives 1. A label that
    contains none of the phrases gives None.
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
    """Return how many words a label has beyond a field's name or a synonym, or None if it has neither."""
    return extra_words(label, (field, *WORDS.fields.get(field, ())))


@lru_cache(maxsize=8192)
def _word_set(text: str) -> frozenset[str]:
    """Return a text's words, in a form that ignores plurals and swapped letters, the commonest typo.

    A long word's letters after the first are sorted, so that "basket" and "bakset" have the same form.
    """
    forms = set()
    for word in re.findall(r"\w+", text.casefold()):
        singular = word.removesuffix("s") or word
        if len(singular) > _MAX_SHORT_WORD:
            forms.add(singular[0] + "".join(sorted(singular[1:])))
        else:
            forms.add(singular)
    return frozenset(forms)
