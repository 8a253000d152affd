"""How an office presents its applications: the tools' names and shapes, and the screen's style."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from ...core.models import FailsFast
from ..scenario import BY_KEY
from .screen.style import checked_style
from .software import Software

Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
Renaming = Annotated[dict[str, Identifier], BY_KEY]


class Layout(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """What differs between two offices that have the same applications. The default renames nothing."""

    apps: Renaming = {}
    """The name that an application is shown under."""
    tools: Renaming = {}
    """The name of an operation, which is given as "app.operation"."""
    words: Renaming = {}
    """The name of a field or parameter, in every tool's arguments and replies."""
    updates: Literal["fields", "one_field"] = "fields"
    """Whether an update takes any of the fields by name, or one `field` and its `new_value`."""
    lists: Literal["array", "commas"] = "array"
    dates: Literal["plain", "iso", "slashes"] = "plain"
    """How a moment is written: 2031-12-25 14:30, 2031-12-25T14:30:00 or 2031/12/25 14:30. All are read."""
    envelope: Literal["bare", "data"] = "bare"
    """Whether a reply is the result itself, or has it under "data"."""
    page_size: Annotated[int, Field(ge=1, le=100)] = 10
    """How many records a search gives at once, in both interfaces."""
    screen: Annotated[dict[str, str], AfterValidator(checked_style), BY_KEY] = {}
    """A choice for any of the screen's options."""
    toolset: Literal["afield", "workbench"] = "afield"
    """With "workbench", the tools are that benchmark's, and the other fields apply only to the screen."""

    def app(self, app: str) -> str:
        """Return the name of an application."""
        return self.apps.get(app, app)

    def tool(self, app: str, operation: str) -> str:
        """Return the name of an operation, without its application's."""
        return self.tools.get(f"{app}.{operation}", operation)

    def word(self, name: str) -> str:
        """Return the name of a field or parameter. A search's bounds follow their field's name."""
        if name in self.words:
            return self.words[name]
        field, _, end = name.rpartition("_")
        if end in ("min", "max") and field in self.words:
            return f"{self.words[field]}_{end}"
        return name

    def check_names(self, software: Software) -> None:
        """Raise `ValueError` if two tools, or two parameters or fields that go together, get one name."""
        _check_distinct(map(self.app, software.applications), "applications")
        for app_name, app in software.applications.items():
            _check_distinct([self.tool(app_name, name) for name in app.operations], f"tools of {app_name}")
            if not self.words:
                continue
            for name in app.operations:
                _check_distinct(map(self.word, software.parameters(app_name, name)), f"parameters of {name}")
            for name, table in app.tables.items():
                _check_distinct(map(self.word, ["id", *table.fields]), f"fields of {name}")


def _check_distinct(names: Iterable[str], things: str) -> None:
    listed = list(names)
    if len(set(listed)) < len(listed):
        raise ValueError(f"the layout calls two {things} {Counter(listed).most_common(1)[0][0]!r}")
