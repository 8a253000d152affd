"""The format of the TOML file that describes a kind of site. docs/content-web.md is its manual.

These models check each value by itself. `reader/` then checks how the values refer to each other and fills in
the defaults, so the rest of the generator sees only complete kinds.
"""

import re
from functools import cached_property
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator

from ...envs.scenario import spelled
from ...envs.web.values import MAX_NUMBER, is_count
from ..generator import ONE_OR_SEVERAL

MAX_RECORDS = 100
MAX_ENTRIES = 100
"""The most fields, pools, tasks and so on that a kind may have of each."""
MAX_TEXT_LENGTH, MAX_LINE_LENGTH = 100, 500
ACCOUNT = "account"
"""The table whose one record is the user's own."""
LOGIN = "login"
"""The action that signs the user in."""
SLOT = re.compile(r"\{(?P<slip>~?)(?P<name>\w+)(?::(?P<form>\w+))?\}")
"""A *slot* in a phrasing.

`{colour}` becomes a value in quotes, such as "Teal". `{~colour}` becomes a slip of the tongue and then the
value, as in "Red", no, sorry, "Teal". A *form* after a colon drops the quotes: `{colour:bare}` is Teal,
`{colour:lower}` is teal, and `{colour:spoken}` is what the field's `spoken` has for that option.
"""
FACT_SLOT = "fact"
"""The slot that stands for the `noun` of the field that a question asks about.

`{fact:question}` and `{fact:comparison}` stand for the field's attributes of those names.
"""

Value = str | int
Keys = tuple[str | int, ...]


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if not text or not text.isprintable():
        raise ValueError("expected some printable text")
    return text


def _without_markup(text: str) -> str:
    if re.search(r'[{}"“”]', text):
        raise ValueError("braces and double quotes cannot be used here")
    return text


def _as_option(given: Any) -> Value:
    """Check one option of a field. A site cannot tell the text "4" from 4, so both become the number."""
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise ValueError("expected a text or a whole number")
    text = _without_markup(_one_line(str(given)))
    if is_count(text):
        return int(text)
    if isinstance(given, int) or text == "0":
        raise ValueError(f"a number must be from 1 to {MAX_NUMBER:,}, since 0 means blank")
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"a text can have at most {MAX_TEXT_LENGTH} characters")
    return text


Name = Annotated[str, spelled(r"[A-Za-z][A-Za-z0-9_]{0,29}", "a name of up to 30 of a-z, 0-9 and _")]
Tag = Annotated[str, spelled(r"[A-Za-z][A-Za-z0-9_-]{0,29}", "a name of up to 30 of a-z, 0-9, _ and -")]
"""The name of a kind or a task type. It is never part of a site's lines, so it may have hyphens."""
Names = Annotated[tuple[Name, ...], ONE_OR_SEVERAL, pydantic.Field(max_length=MAX_ENTRIES)]
Line = Annotated[str, pydantic.Field(max_length=MAX_LINE_LENGTH), AfterValidator(_one_line)]
Lines = Annotated[tuple[Line, ...], ONE_OR_SEVERAL, pydantic.Field(max_length=MAX_ENTRIES)]
Template = Annotated[str, pydantic.Field(max_length=MAX_TEXT_LENGTH), AfterValidator(_one_line)]
Text = Annotated[Template, AfterValidator(_without_markup)]
Texts = Annotated[tuple[Text, ...], ONE_OR_SEVERAL, pydantic.Field(max_length=1000)]
Pool = Annotated[Texts, pydantic.Field(min_length=1)]
Option = Annotated[Value, BeforeValidator(_as_option)]
Options = Annotated[tuple[Option, ...], ONE_OR_SEVERAL, pydantic.Field(max_length=MAX_RECORDS)]
Number = Annotated[int, pydantic.Field(ge=1, le=MAX_NUMBER)]


class _Model(BaseModel, extra="forbid"):
    pass


class Field(_Model):
    """A column of a table, or a control of a form. One of the first five attributes gives its values."""

    pattern: Template = ""
    """Text with `{pool}`, `{member}`, `{number}` or `{digits}` in it."""
    range: tuple[Number, Number] | None = None
    options: Options = ()
    among: Name = ""
    """Another table. Each of the field's values is the name of one of that table's records."""
    checkbox: bool = False
    labels: Texts = ()
    """Synonyms, of which each site picks one."""
    shown: Template = "{}"
    """How a page shows a value, such as "${}"."""
    orders: tuple[tuple[Text, Text], ...] = ()
    """Pairs of labels for sorting by the field, upwards and downwards. Each site picks one pair."""
    spoken: Texts = ()
    """How a person would say each of the options, such as "by invoice" for "Invoice"."""
    noun: Text = ""
    """What a sentence calls the field, such as "number of views"."""
    question: Text = ""
    """How a sentence asks for the field's value, such as "how much it weighs"."""
    comparison: Text = ""
    """What a sentence says of the record with the greater value, such as "weighs more"."""
    optional: bool = False
    secret: bool = False
    """Whether a task gives the value that the user's account holds, as for a password, and not a new one."""

    @property
    def has_values(self) -> bool:
        """Whether the field says how to draw its values."""
        return bool(self.pattern or self.range or self.options or self.among)

    @property
    def has_number_options(self) -> bool:
        """Whether its options are numbers, which a site may have the user type instead of choose."""
        return bool(self.options) and isinstance(self.options[0], int)

    @property
    def must_be_ticked(self) -> bool:
        """Whether it is a checkbox such as "I accept the terms"."""
        return self.checkbox and not self.optional


class FieldGroup(_Model):
    """A tab of a record's page, or a step of a form."""

    labels: Texts = ()
    fields: Names


class Table(_Model):
    """Records of one sort, such as products. The first field is a record's name."""

    count: Annotated[int, pydantic.Field(ge=1, le=MAX_RECORDS)] = 0
    spare: Annotated[int, pydantic.Field(ge=1, le=MAX_RECORDS)] = 0
    """How many of the last records are blank until an action adds one."""
    fields: Names = ()
    """The columns whose values are drawn."""
    blank: Names = ()
    """The columns that are blank until an action writes them."""
    grouped: Name = ""
    """The field that sorts records into *groups*, such as a product's category.

    A task type and a group make a combination, and the group decides what `{member}` is in a record's name.
    """
    facts: tuple[FieldGroup, ...] = ()
    """The fields that a record's own page shows. If there are none, the records have no pages."""
    noun: Text = ""
    """What a sentence calls one record, if the table's name will not do."""
    related: Name = ""
    """Another table, whose records are listed on the pages of this table's, as replies are under a thread."""

    @property
    def columns(self) -> tuple[str, ...]:
        """All its fields, drawn or blank."""
        return self.fields + self.blank

    @property
    def name_field(self) -> str:
        """The column that names a record. It is blank only in a record that is not in use."""
        return self.columns[0]

    @property
    def filled_count(self) -> int:
        """How many records are in use at the start."""
        return self.count - self.spare


class Section(_Model):
    """A page that lists a table's records."""

    table: Name
    labels: Texts = ()
    having: Name = ""
    """If given, the section lists only the records in which this field is not blank."""
    columns: Names = ()
    filters: Names = ()
    sorts: Names = ()
    search: bool = False
    login: bool = False
    personal: bool = False
    """Whether its link goes with the account's links. Such a section also needs signing in."""

    @property
    def needs_login(self) -> bool:
        """Whether the user must sign in to see it."""
        return self.login or self.personal


class Action(_Model):
    """A change to the records. Its button is `on` a record's page, `within` each row of a section, `below` a
    section's list, or else in the site's menus.
    """

    labels: Texts = ()
    on: Name = ""
    within: Name = ""
    below: Name = ""
    when: Line = ""
    """One `==` or `!=` that must hold both where the action starts and when it is committed."""
    login: bool = False
    personal: bool = False
    fields: Names = ()
    """All that its form asks for. A file gives either these or `steps`."""
    steps: tuple[FieldGroup, ...] = ()
    ordered: bool = False
    """Whether the steps and fields keep their order on every site."""
    separate: bool = False
    """Whether its form is always in a dialog or on pages of its own."""
    confirm: bool = False
    """Whether a site may ask "Are you sure?"."""
    edits: Name = ""
    """A table. The form starts with the values of that table's open record, and is saved back to it."""
    adds: Name = ""
    """A table to add a record to. The action opens a blank record there, and `does` fills it in."""
    repeatable: bool = False
    """Whether the action may be done again, and overwrite the values that it wrote before."""
    does: Lines = ()
    """Statements in the language of sites."""
    submits: Texts = ()
    done: Texts = ()


class Subtask(_Model):
    """A visit to a record to `read` a fact or `do` an action, or an action that needs no record."""

    pick: Name = ""
    """The name, such as "item", by which the task's phrasings and goal refer to the record."""
    section: Name = pydantic.Field("", alias="in")
    where: dict[Name, Option] = {}
    least: Name = ""
    most: Name = ""
    """With `least` or `most`, the instruction gives the record not by name but as the extreme in a field."""
    read: Names = ()
    do: Name = ""

    @property
    def measure(self) -> str:
        """The field, such as "price", in which the record has the least or the most, or "" for neither."""
        return self.least or self.most

    def includes(self, other: "Subtask") -> bool:
        """Whether doing this subtask also does `other`. Buying the cheapest product is buying a product."""
        if (self.section, self.do) != (other.section, other.do):
            return False
        if other.read and set(other.read).isdisjoint(self.read):
            return False
        return other.least in ("", self.least) and other.most in ("", self.most)


class Task(Subtask):
    """A task type. A file lists its `subtasks`, or gives a single subtask's keys directly."""

    subtasks: Annotated[tuple[Subtask, ...], pydantic.Field(max_length=4)] = ()
    given: Lines = ()
    """Statements that set up the records before the episode."""
    goal: Lines = ()
    phrasings: Annotated[Lines, pydantic.Field(min_length=1)]
    held_out: bool = False
    """Whether only the `task` split has this task type."""
    held_out_groups: Options = ()
    """Groups of records. Only the `task` split has this task type on a record of one of these groups."""
    held_out_phrasings: dict[Name, Line] = {}
    """The sentences of the `instruction` split, by their style."""

    @cached_property
    def picks(self) -> list[str]:
        """The names, such as "item" and "other", by which the task refers to its records."""
        return [subtask.pick for subtask in self.subtasks if subtask.pick]

    @cached_property
    def slots(self) -> list[str]:
        """The names of the values that its instruction gives, in order."""
        return [slot["name"] for slot in SLOT.finditer(self.phrasings[0]) if slot["name"] != FACT_SLOT]


_FEW = pydantic.Field(max_length=MAX_ENTRIES)
_SOME = pydantic.Field(min_length=1, max_length=MAX_ENTRIES)


class SiteKind(_Model):
    """A kind of site, such as a shop. It is a domain of the web world."""

    name: Tag
    held_out: bool = False
    """Whether only the `domain` split has this kind."""
    titles: Texts = ()
    """What sites of this kind call themselves."""
    fillers: Texts = ()
    """The titles of *filler* pages, such as "Posting guide", which sound useful but help with no task."""
    pools: Annotated[dict[Name, Pool], _FEW] = {}
    members: Annotated[dict[Text, Pool], _FEW] = {}
    """For each group of records, the words that `{member}` stands for."""
    fields: Annotated[dict[Name, Field], _SOME]
    tables: Annotated[dict[Name, Table], _SOME]
    sections: Annotated[dict[Name, Section], _SOME]
    actions: Annotated[dict[Name, Action], _FEW] = {}
    tasks: Annotated[dict[Tag, Task], _SOME]

    __hash__ = object.__hash__  # Layouts are cached by kind, and two files' kinds may have the same name.

    @cached_property
    def is_built_in(self) -> bool:
        """Whether the kind comes with afield. A user's kind cannot have the name of a built-in kind."""
        return self.name in BUILT_IN_KINDS

    @cached_property
    def first_page_variable(self) -> str:
        """The page-number variable of lists with no paging, such as "Featured". It always stays blank."""
        # envs/web/upgrade.py adds the built-in kinds' checks to every site that has the variable "first".
        return "first" if self.is_built_in else "first_results"

    @cached_property
    def variables(self) -> dict[str, int]:
        """Every variable that any site of this kind may use, each set to 0, sorted by name.

        All the kind's sites get all of them. The sites then have one `Schema`, and can share compiled lines.
        """
        names = [*SITE_VARIABLES, self.first_page_variable]
        for action in self.actions.values():
            names += action.fields
        for name, section in self.sections.items():
            names += section_variables(name, section)
        return dict.fromkeys(sorted(names), 0)

    def table_of(self, action: Action) -> str:
        """The table of the record that an action is done to, or "" if it needs no record."""
        if action.within:
            return self.sections[action.within].table
        return action.on


BUILT_IN_KINDS = (
    "shopping",
    "forum",
    "travel",
    "content",
    "online-banking",
    "issue-tracker",
    "patient-portal",
    "web-mail",
    "job-board",
    "smart-home",
)
SITE_VARIABLES = ("user", "consent", "promotion", "newsletter")
PASSING_VARIABLES = ("menu", "tab", "dialog", "panel")
"""The variables that are blank on each new page."""


def section_variables(name: str, section: Section) -> list[str]:
    """The variables that hold a section's search, order, page of results and filters.

    `typed` is the text in the search box, `query` the search that was sent, and `sheet` the number of the
    page of results. A filter's `draft` holds a choice until an Apply button is clicked.
    """
    drafts = [f"{field}_draft" for field in section.filters]
    return [f"{name}_{part}" for part in ("typed", "query", "order", "sheet", *section.filters, *drafts)]
