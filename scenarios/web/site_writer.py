"""Collects the lines of a site as it is written, and remembers which line each control is on."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from random import Random
from types import TracebackType
from typing import Self

from ...core.data import packaged
from ...core.rng import pick
from ...envs.web import language
from .kind import SiteKind, Value

ControlKey = tuple[Value, ...]
"""What a control is for, such as `("submit", "checkout")`. A witness finds a control by this key."""
quoted = lru_cache(maxsize=4096)(language.quoted)


@cache
def common_words() -> dict[str, tuple[str, ...]]:
    """Return the synonyms for the parts that sites of every kind have, from words.toml."""
    return packaged(__package__, "words.toml", dict[str, tuple[str, ...]])


class SiteWriter:
    """A site that is being written, in the language of envs/web/language.py.

    Every choice of words or widgets is drawn from `rng`, so the order of the calls decides the site.
    """

    def __init__(self, rng: Random, kind: SiteKind) -> None:
        self.rng = rng
        self.kind = kind
        self.lines: list[str] = []
        self.controls: dict[ControlKey, int] = {}
        """The index in `lines` of each control that a witness may need."""
        self.page_sizes: dict[str, int] = {}
        """How many records each section shows at a time."""
        self.form_screens: dict[str, list[Sequence[str]]] = {}
        """Each action's fields, screen by screen."""
        self._indent = ""
        self._chosen_labels: dict[Sequence[str], str] = {}

    def add(self, line: str, *key: Value) -> Self:
        """Add an element's line, and record its index in `controls` under `key`, if one is given.

        The lines that are added inside `with site.add(...):` become the element's children.
        """
        if key:
            self.controls[key] = len(self.lines)
        self.lines.append(self._indent + line)
        return self

    def __enter__(self) -> None:
        self._indent += " "

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._indent = self._indent[1:]

    def with_probability(self, probability: float) -> bool:
        """Draw whether this site has some feature."""
        return self.rng.random() < probability

    def one_of(self, *styles: str) -> str:
        """Draw a style. One that is listed twice is twice as likely."""
        return pick(self.rng, styles)

    def plain_label(self, synonyms: Sequence[str] | str) -> str:
        """Return this site's choice among synonyms, or among those that words.toml has under a name.

        The choice is drawn at the first call, and kept.
        """
        if isinstance(synonyms, str):
            synonyms = common_words()[synonyms]
        if synonyms not in self._chosen_labels:
            self._chosen_labels[synonyms] = pick(self.rng, synonyms)
        return self._chosen_labels[synonyms]

    def label(self, synonyms: Sequence[str] | str) -> str:
        """Return `plain_label` in quotes, ready for a line."""
        return quoted(self.plain_label(synonyms))

    def labelled_value(self, field: str, record: str) -> str:
        """Return a field's label and `shown_value` in quotes, as in `"Price: ${row.price}"`."""
        label = self.plain_label(self.kind.fields[field].labels)
        return quoted(f"{label}: {self.shown_value(field, record)}")

    def shown_value(self, field: str, record: str) -> str:
        """Return the text that shows a field of a record or, if `record` is "", of the form."""
        name = f"{record}.{field}" if record else field
        return self.kind.fields[field].shown.format("{" + name + "}")

    def add_chooser(
        self, role: str, label: str, variable: str, options: Mapping[str, Value], then: str, *key: str
    ) -> None:
        """Add a widget that sets a variable: a "combobox", or a group of "radio" buttons or "link"s.

        `options` maps quoted labels to values, and `then` is a statement to run after a choice, or "". Each
        option is recorded under `key` and its value.
        """
        do = f" do {then}" if then else ""
        if role == "combobox":
            with self.add(f"combobox {label} as {variable}{do}", *key):
                for option, value in options.items():
                    self.add(f"option {option} = {quoted(value)}", *key, value)
            return
        with self.add(f"group {label}"):
            for option, value in options.items():
                assignment = f"{variable} = {quoted(value)}"
                if role == "link":
                    self.add(f"link {option} do {assignment}; {then}".removesuffix("; "), *key, value)
                else:
                    self.add(f"radio {option} as {assignment}{do}", *key, value)
