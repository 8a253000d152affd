"""What counts as a question to the user, in every world."""

import re

_QUESTION = re.compile(r"\W*+(?:action\W++)?ask\b", re.IGNORECASE)


def is_question(command: str) -> bool:
    """Return whether a command starts with the word "ask", after any punctuation or "Action:"."""
    return bool(_QUESTION.match(command))
