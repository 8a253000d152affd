"""What the screen calls applications, operations and fields, from the names that a layout gives them."""

import re
from functools import lru_cache

from ..calls import Refusal
from ..layout import Layout
from ..software import Software

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_BOUNDS = {"min": "from", "max": "up to"}


class Labels:
    """The labels of one scenario."""

    def __init__(self, software: Software, layout: Layout) -> None:
        self._software = software
        self._layout = layout
        self._fields: dict[str, str] = {}

    def app(self, app: str) -> str:
        """Return an application's title."""
        if app in self._layout.apps:
            return in_words(self._layout.apps[app])
        return self._software.applications[app].title

    def operation(self, app: str, operation: str) -> str:
        """Return the label of the link or button that leads to an operation."""
        return in_words(self._layout.tool(app, operation))

    def field(self, name: str) -> str:
        """Return the label of a field or a parameter."""
        if name not in self._fields:
            self._fields[name] = in_words(self._layout.word(name))
        return self._fields[name]

    def filter(self, table: str, name: str) -> str:
        """Return the label of a search's parameter. A bound is "Due from" or "Due up to"."""
        field, _, end = name.rpartition("_")
        if end in _BOUNDS and name not in self._software.tables[table].fields:
            return f"{self.field(field)} {_BOUNDS[end]}"
        return self.field(name)

    def refusal(self, table: str, refusal: Refusal) -> str:
        """Return why a call on a table failed, after the label of the field at fault if one is."""
        if refusal.parameter:
            return f"{self.filter(table, refusal.parameter)}: {refusal.cause}."
        return f"{refusal.cause[:1].upper()}{refusal.cause[1:]}."


@lru_cache(maxsize=4096)
def in_words(name: str) -> str:
    """Return a name such as `send_email` or `sendEmail` as "Send email"."""
    return " ".join(_WORD.findall(name)).capitalize()
