"""Puts a composed task into words. A task is a tree of phrases, and a phrasing has a pattern for each."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ....core.data import packaged
from ..held_out import held_out

Patterns = Mapping[str, str]
_PLAIN = "steps"


class Phrase(NamedTuple):
    """The name of a pattern in `wording.toml`, and what fills its gaps."""

    pattern: str
    gaps: Mapping[str, "Phrase | str"]

    def worded(self, patterns: Patterns) -> str:
        """Return the phrase's text."""
        texts = {
            name: gap if isinstance(gap, str) else gap.worded(patterns) for name, gap in self.gaps.items()
        }
        return patterns[self.pattern].format(**texts)


def phrase(pattern: str, **gaps: Phrase | str) -> Phrase:
    """Return a pattern with its gaps filled."""
    return Phrase(pattern, gaps)


@cache
def trained_phrasings() -> dict[str, dict[str, str]]:
    """Return the phrasings that are not held out, each with the patterns that it changes."""
    return packaged(__package__, "wording.toml", dict[str, dict[str, str]])


def patterns_of(phrasing: str) -> dict[str, str]:
    """Return every pattern of a trained or a held-out phrasing."""
    trained = trained_phrasings()
    return trained[_PLAIN] | (trained.get(phrasing) or held_out().composed_phrasings[phrasing])


def instruction(steps: Mapping[int, Phrase], notes: list[Phrase], patterns: Patterns) -> str:
    """Return the numbered steps, the notes and the rules of judging, as one paragraph."""
    sentences = [phrase("opening")]
    sentences += [phrase("step", number=str(number), step=steps[number]) for number in sorted(steps)]
    sentences += [*notes, phrase("judging")]
    return " ".join(sentence.worded(patterns) for sentence in sentences)
