"""The data files that describe kinds of site, and the models that check them."""

from functools import cache, cached_property
from typing import Any

import pydantic
from pydantic import BaseModel

from ...core.data import packaged

Words = tuple[str, ...]
KINDS = ("shopping", "forum", "travel", "content")


class _Data(BaseModel, frozen=True, extra="forbid"):
    pass


class Field(_Data, frozen=True):
    """A column of a table, or a part of a form. At most one of the next five gives its values."""

    labels: Words
    pattern: str = ""
    """Text with `{pool}`, `{member}`, `{number}` or `{digits}` in it."""
    range: tuple[int, int] | None = None
    options: tuple[str | int, ...] = ()
    among: str = ""
    """A table whose names it holds."""
    tick: bool = False
    shown: str = "{}"
    orders: tuple[tuple[str, str], ...] = ()
    """Names for sorting by it, upwards and downwards."""
    optional: bool = False
    secret: bool = False
    """A task gives the account's own value, and no page shows it."""


class Part(_Data, frozen=True):
    """A tab of a record's page, or a step of a form."""

    labels: Words = ()
    fields: Words


class Table(_Data, frozen=True):
    count: int = 1
    spare: int = 0
    """Of those records, the last are blank until something is created."""
    fields: Words = ()
    blank: Words = ()
    grouped: str = ""
    """The field that chooses a name's `{member}`."""
    facts: tuple[Part, ...] = ()
    related: str = ""
    """A table whose second field names records of this one, on whose pages its own are listed."""


class Section(_Data, frozen=True):
    """A page that lists records."""

    labels: Words
    table: str
    having: str = ""
    """A field that is not blank in those listed."""
    columns: Words
    filters: Words = ()
    sorts: Words = ()
    search: bool = False
    login: bool = False
    personal: bool = False


class Action(_Data, frozen=True):
    """It is `on` a record's page, `within` each row of a section, `below` one, or else in the menus."""

    labels: Words
    on: str = ""
    within: str = ""
    below: str = ""
    when: str = pydantic.Field("", pattern=r"^\S+ [=!]= .+$")
    """One `==` or `!=` that must hold both where the action starts and when it is committed."""
    login: bool = False
    personal: bool = False
    steps: tuple[Part, ...] = ()
    ordered: bool = False
    apart: bool = False
    """Its form is never on the record's page itself."""
    grave: bool = False
    """It may ask for confirmation."""
    edits: str = ""
    """A table whose open record fills the form, and takes its values."""
    adds: str = ""
    """A table in which it opens a blank record of its own, for `does` to fill."""
    submits: Words = ()
    does: Words = ()
    done: Words


class Errand(_Data, frozen=True):
    pick: str = ""
    """What the task calls the record that it is about."""
    section: str = pydantic.Field("", alias="in")
    where: dict[str, str] = {}
    least: str = ""
    most: str = ""
    """Rather than by name, the record is given as the extreme in this field, under the section's filters."""
    read: Words = ()
    do: str = ""


class Task(_Data, frozen=True):
    errands: tuple[Errand, ...]
    given: Words = ()
    goal: Words = ()
    phrasings: Words


class Kind(_Data, frozen=True):
    names: Words
    fillers: Words
    """Pages that only sound useful."""
    pools: dict[str, Words]
    members: dict[str, Words] = {}
    fields: dict[str, Field]
    tables: dict[str, Table]
    sections: dict[str, Section]
    actions: dict[str, Action]
    tasks: dict[str, Task]

    @cached_property
    def variables(self) -> dict[str, int]:
        """All that any site of this kind uses, so that its sites can share compiled lines."""
        names = ["user", "consent", "promotion", "newsletter", "first"]
        names += [field for action in self.actions.values() for step in action.steps for field in step.fields]
        for name, section in self.sections.items():
            drafts = [f"{field}_draft" for field in section.filters]
            names += [
                f"{name}_{part}" for part in ("typed", "query", "order", "sheet", *section.filters, *drafts)
            ]
        return dict.fromkeys(names, 0)


class HeldOut(_Data, frozen=True):
    domains: Words
    tasks: Words
    combinations: Words
    phrasings: dict[str, dict[str, str]]


def _merged(common: Any, own: Any) -> Any:
    if isinstance(common, dict):
        return own | {key: _merged(value, own[key]) if key in own else value for key, value in common.items()}
    return common + own


@cache
def kind_named(name: str) -> Kind:
    common, own = (packaged(__package__, f"kinds/{file}.toml", dict[str, Any]) for file in ("common", name))
    return Kind.model_validate(_merged(common, own))


@cache
def held_out() -> HeldOut:
    return packaged(__package__, "held_out.toml", HeldOut)


@cache
def words() -> dict[str, Words]:
    return packaged(__package__, "words.toml", dict[str, Words])
