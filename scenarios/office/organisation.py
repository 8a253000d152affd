"""Draws an organisation: its people, its "now", and records that agree with each other."""

from copy import copy
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import Self

from ...core.rng import pick, shuffled
from ...envs.office.cells import cell_name
from ...envs.office.values import Record, Value, as_text
from .content import RECORDS, Attribute, Domain, Mail
from .own_content import Catalogue
from .words import capitalised, date_words, filled, moment_words, quoted

ROWS = "rows"
"""The kind of record that is a row of the organisation's own spreadsheet, and has no table."""
_FIRST_MONDAY = date(2027, 1, 4)
_WEEKS = 260
_WORKING_DAYS = 5
_OPTIONS_KEPT = 4
_SPARE_NAMES = 2
"""Names that no record gets, so that a task can be about a record that is new or missing."""
_HALF_HOURS = [f"{hour:02}:{minute}" for hour in range(9, 17) for minute in ("00", "30")]


class NoFitError(Exception):
    """The draws so far leave no room for what is being drawn. It is then drawn again."""


def require(condition: object) -> None:
    """Raise `NoFitError` unless the condition holds."""
    if not condition:
        raise NoFitError


@cache
def _working_day(number: int) -> str:
    """The date that is so many working days after the first Monday."""
    weeks, weekday = divmod(number, _WORKING_DAYS)
    return (_FIRST_MONDAY + timedelta(weeks=weeks, days=weekday)).isoformat()


class Organisation:
    """An office's records, while a task is being drawn for it.

    Attributes:
        tables: The records of each kind. A record is replaced, and never changed in place.
        ordinary: The records that were there before any task planted its own. Only these are named.
        names: Each colleague's name, by address. The user is not among them.
        unused: For each kind, names that no record has, and whose topic no record of that kind has.
    """

    def __init__(self, rng: Random, catalogue: Catalogue, domain: Domain, size: float) -> None:
        self.software = catalogue.software
        self.kinds = catalogue.kinds
        self.domain = domain
        self._today = pick(rng, range(_WEEKS * _WORKING_DAYS))
        self.now = f"{self.day(0)} 08:30"
        self.tables: dict[str, list[Record]] = {name: [] for name in [*self.software.tables, ROWS]}
        self.unused: dict[str, list[str]] = {}
        self._topics: dict[str, str] = {}
        """The topic in each name that has one."""
        self._lists = {
            "departments": domain.departments,
            "roles": domain.roles,
            "projects": domain.projects,
            "rooms": tuple(shuffled(rng, RECORDS.rooms)[:_OPTIONS_KEPT]),
        }
        self._folders = [
            self.add("folders", name=name) for name in shuffled(rng, RECORDS.folders)[:_OPTIONS_KEPT]
        ]

        own_name, *companies = shuffled(rng, RECORDS.companies)
        self.name = f"{own_name} {pick(rng, domain.endings)}"
        self._host = f"{own_name.lower()}.example"
        self._add_people(rng)
        self.unused["customers"] = [f"{company} {pick(rng, domain.customers)}" for company in companies]
        for name, kind in self.kinds.items():
            if name not in ("contacts", "emails", "settings"):
                self._add_records(rng, name, round(kind.count * size))
        self._add_mail(rng, round(self.kinds["emails"].count * size))
        self.sheet = self._add_own_sheet(rng)
        self.ordinary = {name: list(records) for name, records in self.tables.items()}

    def copy(self) -> Self:
        """Return a copy that can be added to, and thrown away if what was added does not fit."""
        other = copy(self)
        other.tables = {name: list(records) for name, records in self.tables.items()}
        other.unused = {name: list(names) for name, names in self.unused.items()}
        return other

    def day(self, offset: int) -> str:
        """Return the date that is so many working days from today."""
        return _working_day(self._today + offset)

    def monday(self, weeks: int) -> int:
        """Return how many working days it is to the Monday so many weeks after this week's."""
        return weeks * _WORKING_DAYS - self._today % _WORKING_DAYS

    def title_field(self, kind: str) -> str:
        """Return the field that names a record of a kind."""
        return "item" if kind == ROWS else self.software.tables[kind].title

    def add(self, table: str, /, **values: Value) -> Record:
        """Add a record, whose other fields have their defaults."""
        number = len(self.tables[table]) + 1
        if table == ROWS:
            record: Record = {"id": str(number), **values}
        else:
            schema = self.software.tables[table]
            record = {"id": f"{schema.id_prefix}{number}", **schema.defaults, **values}
        self.tables[table].append(record)
        return record

    def replace(self, table: str, record: Record, /, **values: Value) -> None:
        """Give some of a record's fields other values."""
        records = self.tables[table]
        records[records.index(record)] = record | values

    def add_sheet(self, name: str, rows: list[list[str]]) -> Record:
        """Add a spreadsheet."""
        cells = {
            cell_name(column, number): content
            for number, row in enumerate(rows)
            for column, content in enumerate(row)
            if content
        }
        return self.add("sheets", name=name, **cells)

    def add_email(
        self, sender: str, sent: str, subject: str, body: str, attachments: tuple[str, ...] = ()
    ) -> Record:
        """Add an e-mail to the user's inbox."""
        values: Record = {"sender": sender, "date": sent, "subject": subject, "body": body}
        return self.add("emails", to=(self.me,), attachments=attachments, **values)

    def new_name(self, kind: str) -> str:
        """Take a name that no record has. Raises `NoFitError` if none is left."""
        require(self.unused.get(kind))
        return self.unused[kind].pop()

    def address_of(self, name: str) -> str:
        """Return the address that a colleague of this name has."""
        return f"{name.lower().replace(' ', '.')}@{self._host}"

    def draw(self, rng: Random, kind: str, field: str) -> Value:
        """Draw a value for a field of a kind of record."""
        attribute = self.kinds[kind].attributes[field]
        if attribute.options:
            return pick(rng, attribute.options)
        match attribute.type:
            case "person":
                return pick(rng, self.colleagues)
            case "people":
                return tuple(shuffled(rng, self.colleagues)[: pick(rng, (1, 2, 3))])
            case "folder":
                return pick(rng, self._folders)["id"]
            case "date":
                return self._draw_day(rng, attribute)
            case "moment":
                return f"{self._draw_day(rng, attribute)} {pick(rng, _HALF_HOURS)}"
            case "money" | "minutes" | "number":
                return pick(rng, range(*attribute.range))
            case "phone":
                return f"555-{pick(rng, range(1000, 10_000))}"
        if attribute.options_from:
            return pick(rng, self._lists[attribute.options_from])
        return pick(rng, self.software.tables[kind].fields[field].choices)

    def draw_all(self, rng: Random, kind: str) -> Record:
        """Draw a value for every attribute of a kind of record."""
        return {field: self.draw(rng, kind, field) for field in self.kinds[kind].attributes}

    def words_for(self, attribute: Attribute, value: Value) -> str:
        """Write a value as an instruction gives it."""
        match attribute.type:
            case "person" | "people":
                addresses = value if isinstance(value, tuple) else (str(value),)
                return " and ".join(self.names[address] for address in addresses)
            case "folder":
                return quoted(
                    next(folder["name"] for folder in self.tables["folders"] if folder["id"] == value)
                )
            case "date":
                return date_words(str(value))
            case "moment":
                return moment_words(str(value))
            case "money":
                return f"${value:,}"
            case "minutes":
                return f"{value} minutes"
            case "number" | "phone":
                return as_text(value)
        return quoted(value)

    def _draw_day(self, rng: Random, attribute: Attribute) -> str:
        first, last = attribute.days
        return self.day(pick(rng, range(first, last + 1)))

    def _add_people(self, rng: Random) -> None:
        """Add the user and the colleagues. The first heads the firm, and each team has a manager."""
        pairs = zip(shuffled(rng, RECORDS.first_names), shuffled(rng, RECORDS.last_names), strict=True)
        everyone = [f"{first} {last}" for first, last in pairs]
        count = self.kinds["contacts"].count
        my_name, *others = everyone[:count]
        self.unused["contacts"] = everyone[count:]
        self.me = self.address_of(my_name)
        self.names = {self.address_of(name): name for name in others}
        self.colleagues = list(self.names)

        managers: dict[Value, str] = {}
        head = self.colleagues[0]
        contacts = []
        for name in [*others, my_name]:
            values = self.draw_all(rng, "contacts")
            address = self.address_of(name)
            manager = managers.get(values["team"], head)
            managers.setdefault(values["team"], address)
            contacts.append(
                values | {"name": name, "email": address, "manager": "" if address == head else manager}
            )
        for values in shuffled(rng, contacts):
            self.add("contacts", **values)
        self.tables["settings"] = [
            {"id": "settings", **self.software.tables["settings"].defaults, "display_name": my_name}
        ]

    def _add_records(self, rng: Random, name: str, count: int) -> None:
        kind = self.kinds[name]
        if kind.titles:
            self.unused[name] = shuffled(rng, kind.titles)
        elif kind.names:
            topics = shuffled(rng, self.domain.topics)
            self.unused[name] = [filled(pick(rng, kind.names), topic=topic) for topic in topics]
            self._topics |= zip(self.unused[name], topics, strict=True)
        for _ in range(min(count, max(1, len(self.unused[name]) - _SPARE_NAMES))):
            title = self.new_name(name)
            values = {self.title_field(name): title} | self.draw_all(rng, name)
            if name == "customers":
                contact = self.unused["contacts"].pop()
                host = f"{title.split()[0].lower()}.example"
                values |= {"contact": contact, "email": f"{contact.split()[0].lower()}@{host}"}
            self.add(name, **values)

    def _add_mail(self, rng: Random, count: int) -> None:
        """Fill the inbox with e-mails about other records, each on a topic of its own."""
        topics = list(self.domain.topics)
        subjects = {mail.about: list(self.tables[mail.about]) for mail in RECORDS.mails}
        while len(self.tables["emails"]) < count:
            mail = pick(rng, RECORDS.mails)
            record = pick(rng, subjects[mail.about])
            topic = self._topics[str(record[self.title_field(mail.about)])]
            if topic in topics:
                topics.remove(topic)
                self._add_mail_about(rng, mail, record, topic)
        self.unused["emails"] = [
            filled(pick(rng, RECORDS.mails).subject, topic=topic) for topic in shuffled(rng, topics)
        ]

    def _add_mail_about(self, rng: Random, mail: Mail, record: Record, topic: str) -> None:
        attributes = self.kinds[mail.about].attributes
        words = {field: self.words_for(attribute, record[field]) for field, attribute in attributes.items()}
        words |= {
            "topic": topic,
            "Topic": capitalised(topic),
            "name": quoted(record[self.title_field(mail.about)]),
        }
        attachments: tuple[str, ...] = ()
        if mail.attachment:
            name = mail.attachment.name.format_map(words)
            file = self.add("files", name=name, content=mail.attachment.content.format_map(words))
            attachments = (str(file["id"]),)
        sender = record[mail.sender] if mail.sender else pick(rng, self.colleagues)
        sender = sender[0] if isinstance(sender, tuple) else str(sender)
        sent = str(self.draw(rng, "emails", "date"))
        self.add_email(sender, sent, mail.subject.format_map(words), mail.body.format_map(words), attachments)

    def _add_own_sheet(self, rng: Random) -> Record:
        fields = [self.title_field(ROWS), *self.kinds[ROWS].attributes]
        header = [*map(capitalised, fields), "", "Total", "=SUM(D2:D40)"]
        rows = [[as_text(record[field]) for field in fields] for record in self.tables[ROWS]]
        return self.add_sheet(pick(rng, RECORDS.sheets), [header, *rows])
