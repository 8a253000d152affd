"""A site being written: its lines, the chance that shapes it, and where each of its controls is."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from types import TracebackType
from typing import Self

from ...core.rng import pick
from ...envs.web.language import quoted as _quoted
from .kinds import Kind, words

Key = tuple[str | int, ...]
"""What a control is for, such as ("submit", "checkout"). Only witnesses use it; no page shows it."""
PASSING = ("menu", "tab", "dialog", "panel")
quoted = lru_cache(maxsize=4096)(_quoted)


class Writer:
    def __init__(self, random: Random, kind: Kind) -> None:
        self.random, self.kind = random, kind
        self.lines: list[str] = []
        self.controls: dict[Key, int] = {}
        self.sizes: dict[str, int] = {}
        """How many records each section shows at a time."""
        self.steps: dict[str, list[Sequence[str]]] = {}
        """Each form's fields, screen by screen."""
        self._indent, self._said = "", dict[Sequence[str], str]()

    def add(self, line: str, *key: str | int) -> Self:
        """As a context, the element takes what is added meanwhile as its children."""
        if key:
            self.controls[key] = len(self.lines)
        self.lines.append(self._indent + line)
        return self

    def __enter__(self) -> None:
        self._indent += " "

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._indent = self._indent[1:]

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share

    def one_of(self, *styles: str) -> str:
        return pick(self.random, styles)

    def plain(self, labels: Sequence[str] | str) -> str:
        """This site's choice among some labels, or among those that words.toml has under a name."""
        labels = words()[labels] if isinstance(labels, str) else labels
        return self._said.get(labels) or self._said.setdefault(labels, pick(self.random, labels))

    def say(self, labels: Sequence[str] | str) -> str:
        return quoted(self.plain(labels))

    def fact(self, field: str, record: str) -> str:
        """A field's value with its label, as in "Price: ${row.price}"."""
        return quoted(f"{self.plain(self.kind.fields[field].labels)}: {self.value(field, record)}")

    def value(self, field: str, record: str) -> str:
        shown = self.kind.fields[field].shown
        return shown.format(f"{{{record}.{field}}}" if record else f"{{{field}}}")

    def chooser(
        self, style: str, label: str, variable: str, options: dict[str, str | int], then: str, *key: str
    ) -> None:
        """One of the widgets that set a variable to one of some values. The options' keys are quoted."""
        do = f" do {then}" if then else ""
        if style == "combobox":
            with self.add(f"combobox {label} as {variable}{do}", *key):
                for name, value in options.items():
                    self.add(f"option {name} = {quoted(value)}", *key, value)
            return
        with self.add(f"group {label}"):
            for name, value in options.items():
                sets = f"as {variable} = {quoted(value)}{do}"
                if style == "link":
                    sets = f"do {variable} = {quoted(value)}; {then}".removesuffix("; ")
                self.add(f"{style} {name} {sets}", *key, value)
