"""Finds the words of an instruction that call for a skill, as "warm" and "hot" call for heating."""

from collections import Counter
from collections.abc import Sequence

from ...agents.skills.library import MAX_EXAMPLES
from ...agents.wording import words
from .demonstration import Demonstration, Use

_MIN_TIMES_SEEN = 2
_MIN_PRECISION = 0.5
_MIN_COVERAGE = 0.85
_MIN_LIFT = 1.5


def cues_for(uses: Sequence[Use], demonstrations: Sequence[Demonstration]) -> tuple[str, ...]:
    """Return a few words, one of which nearly every instruction that needed the skill had, and few others.

    Return none if there are no such words, as for a skill that most tasks need.
    """
    words_of_users = {use.demonstration: words(use.demonstration.instruction) for use in uses}
    arguments = {word for use in uses for value in use.arguments.values() for word in words(value)}
    everywhere = Counter(word for one in demonstrations for word in words(one.instruction))
    among_users = Counter(word for found in words_of_users.values() for word in found - arguments)
    min_precision = max(_MIN_PRECISION, _MIN_LIFT * len(words_of_users) / len(demonstrations))
    telling = sorted(
        (
            word
            for word, count in among_users.items()
            if count >= max(_MIN_TIMES_SEEN, min_precision * everywhere[word])
        ),
        key=lambda word: (-among_users[word], word),
    )
    cues = []
    uncovered = list(words_of_users.values())
    for word in telling:
        if any(word in found for found in uncovered):
            cues.append(word)
            uncovered = [found for found in uncovered if word not in found]
    is_covered = len(uncovered) <= (1 - _MIN_COVERAGE) * len(words_of_users)
    return tuple(cues[:MAX_EXAMPLES]) if is_covered else ()
