"""What counts as a question to the user, and what a question is about, in every world."""

import re
from collections.abc import Iterable

_QUESTION = re.compile(r"\W*+(?:action\W++)?ask\b", re.IGNORECASE)
_MAX_QUESTION_LETTERS = 2000


def is_question(command: str) -> bool:
    """Return whether a command starts with the word "ask", after any punctuation or "Action:"."""
    return bool(_QUESTION.match(command))


def is_about(question: str, subjects: Iterable[str]) -> bool:
    """Return whether a question names any of these subjects.

    Letter case, plurals and blanks inside a subject do not matter: "Which coffee tables?" is about
    "coffeetable".
    """
    words = re.findall(r"[^\W_]+", question[:_MAX_QUESTION_LETTERS].lower())
    phrase = " ".join(words)
    for subject in subjects:
        letters = re.findall(r"[^\W_]", subject.lower())
        if letters and re.search(rf"\b{' ?'.join(letters)}(?:e?s)?\b", phrase):
            return True
    return False
