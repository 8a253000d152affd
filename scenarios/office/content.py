"""The office generator's content: kinds of organisation and of record, task types, and their words."""

from typing import Literal

from pydantic import BaseModel

from ...core.data import packaged
from ...envs.office.values import Value

AttributeType = Literal[
    "choice", "date", "moment", "money", "minutes", "number", "phone", "person", "people", "folder"
]


class Content(BaseModel, frozen=True, extra="forbid"):
    """A table of one of this folder's TOML files."""


class Domain(Content, frozen=True):
    """A kind of organisation."""

    held_out: bool = False
    endings: tuple[str, ...]
    """The last words of its own name."""
    customers: tuple[str, ...]
    """The last words of its customers' names."""
    departments: tuple[str, ...]
    roles: tuple[str, ...]
    projects: tuple[str, ...]
    skills: tuple[str, ...]
    topics: tuple[str, ...]
    """What its meetings, tasks, files and e-mails are about."""


class Attribute(Content, frozen=True):
    """A field of a record, as instructions speak of it and as its values are drawn."""

    noun: str
    type: AttributeType
    options: tuple[Value, ...] = ()
    """The values to draw from. A field with choices of its own needs none."""
    options_from: str = ""
    """Or the name of a list of the organisation's, such as "projects"."""
    days: tuple[int, int] = (1, 20)
    """For a date or a moment, its range in working days from today."""
    range: tuple[int, int, int] = (1, 100, 1)
    """For money or a number, the lowest, the bound above, and the step."""
    is_tested: bool = True
    """Whether a description may use it."""
    is_joined: bool = False
    """Whether a task may take a value from it, as in "the assignee of the task ..."."""


class Kind(Content, frozen=True):
    """A kind of record that a task can be about. Its key is its table's name."""

    noun: str
    plural: str
    synonyms: tuple[str, ...] = ()
    """Other words by which a question may speak of one."""
    count: int
    names: tuple[str, ...] = ()
    """Patterns for its records' names, each with a `{topic}` or `{Topic}`."""
    titles: tuple[str, ...] = ()
    """Or the names themselves."""
    attributes: dict[str, Attribute]


class Attachment(Content, frozen=True):
    """Patterns for a file that is attached to an e-mail."""

    name: str
    content: str


class Mail(Content, frozen=True):
    """Patterns for an e-mail that tells of a record of another kind."""

    about: str
    sender: str = ""
    subject: str
    body: str
    attachment: Attachment | None = None


class Records(Content, frozen=True):
    """The contents of records.toml."""

    first_names: tuple[str, ...]
    last_names: tuple[str, ...]
    companies: tuple[str, ...]
    rooms: tuple[str, ...]
    folders: tuple[str, ...]
    sheets: tuple[str, ...]
    kinds: dict[str, Kind]
    mails: tuple[Mail, ...]


class Sayings(Content, frozen=True):
    """The ways to say a command."""

    say: tuple[str, ...]
    held_out_say: tuple[str, ...]
    """Those of the `instruction` split."""


class TaskType(Sayings, frozen=True):
    """One thing to do, to one record or to several."""

    kind: str
    operation: str = ""
    """What does it. A question has none."""
    picks: Literal["none", "one", "any"] = "any"
    """How many records of the kind it can be done to at once."""
    through: str = ""
    """A field of the record, if the operation works on what that field refers to."""
    draws: tuple[str, ...] = ()
    """The fields that get a drawn value. One of another kind is written "kind.field"."""
    fixed: dict[str, Value] = {}
    """The arguments that are always the same."""
    figure: str = ""
    """The argument that gets a count or a sum, or "answer"."""
    asks: str = ""
    """The field whose value is the answer."""
    free: tuple[str, ...] = ()
    """The fields that the instruction leaves open, and that are not judged."""
    held_out: bool = False
    """Whether only the `task` split has it."""

    @property
    def is_question(self) -> bool:
        """Whether it is done by telling the user something."""
        return not self.operation


class Phrasing(Content, frozen=True):
    """One way to word each operator. wording.toml explains the names in braces."""

    one: str
    any_order: str
    item: str
    then: str
    described: str
    every: str
    avoid: str
    figure: str
    condition: str
    also: str
    instead: str


class Wording(Content, frozen=True):
    """The contents of wording.toml."""

    answer_only: str
    seen: dict[str, Phrasing]
    held_out: dict[str, Phrasing]
    generic: dict[str, Sayings]
    puzzles: dict[str, Sayings]


class Corrections(Content, frozen=True):
    """How a document says that e-mails can correct it, and how such an e-mail begins and ends."""

    notice: str
    openings: tuple[str, ...]
    closings: tuple[str, ...]


class Policy(Content, frozen=True):
    """Patterns for a document that says which records qualify for something."""

    names: tuple[str, ...]
    rules: str
    exceptions: str
    correction: str


class Procedure(Content, frozen=True):
    """The document that explains a puzzle, and the patterns for the puzzle's own records."""

    name: str
    rules: str
    subject: str
    """How the subject of a correction begins."""
    correction: str
    remittance: str = ""
    project: str = ""
    engagements: tuple[str, ...] = ()


class Documents(Content, frozen=True):
    """The contents of documents.toml."""

    folder: str
    corrections: Corrections
    policy: Policy
    payments: Procedure
    staffing: Procedure
    interviews: Procedure


DOMAINS = packaged(__package__, "domains.toml", dict[str, Domain])
RECORDS = packaged(__package__, "records.toml", Records)
TASK_TYPES = packaged(__package__, "tasks.toml", dict[str, TaskType])
WORDING = packaged(__package__, "wording.toml", Wording)
DOCUMENTS = packaged(__package__, "documents.toml", Documents)
