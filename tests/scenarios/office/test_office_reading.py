"""A reader of its own works out each task from the words and the records alone, and must meet the goal.

It takes from the generator only the sentence patterns of the task types. It asserts that each sentence has
one reading, that each description fits what it claims to, and that each puzzle has one answer.
"""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import product
from unittest.mock import patch

import pytest

import afield
from afield.envs.infeasible import NOTICE
from afield.envs.office import rules
from afield.envs.office.calls import Call
from afield.envs.office.judge import verdict
from afield.scenarios.office.content import TASK_TYPES, WORDING

NOUN = "(?:contact|event|task|customer|file|row|e-mail)"
FIELDS = {
    **{"phone number": "phone", "length": "duration", "due date": "due", "deal value": "value"},
    **{"date of last contact": "last_contact", "follow-up date": "follow_up"},
}
FIELD = rf"(?:{'|'.join(FIELDS)}|\w+)"
QUOTE = r"<\d+>"
NAMED = rf"the {NOUN} {QUOTE}(?: in the spreadsheet {QUOTE})?"
DATE = r"\d+ [A-Z]\w+ \d{4}"
VALUE = (
    rf"(?:{QUOTE}|\d\d:\d\d on {DATE}|{DATE}|\$[\d,]*\d|\d+ minutes|555-\d+|[A-Z]\w+(?: [A-Z]\w+)?"
    rf"|(?:the {FIELD} of )+{NAMED})"
)
IT = rf"(?:{NAMED}|that {NOUN}|each of those {NOUN}s)"
PREDICATE = "is not|is at least|is at most|is on or after|is on or before|is|include"


class MissingError(Exception):
    """The instruction names a record that is not there."""


def pattern_of(saying):
    def group(name):
        return f"(?P<{name[1]}>{IT if name[1] == 'it' else VALUE})"

    return re.compile(re.sub(r"\\{(\w+)\\}", group, re.escape(saying)))


def only(things):
    (thing,) = things
    return thing


def table_of(words):
    return re.search(NOUN, words)[0].replace("-", "") + "s"


def rows_of(sheet):
    """A sheet's rows below its header, each with its number."""
    header = {key[0]: text.lower() for key, text in sheet.items() if re.fullmatch("[A-F]1", key)}
    count = sum(bool(re.fullmatch(r"A\d+", key)) for key in sheet)
    return [
        {"row": row, **{name: sheet.get(f"{column}{row}", "") for column, name in header.items()}}
        for row in range(2, count + 1)
    ]


class Reader:
    def __init__(self, scenario):
        self.scenario = scenario
        self.tables = {name: list(rows.values()) for name, rows in scenario.first_office.tables.items()}
        self.sheet = only(sheet for sheet in self.tables["sheets"] if sheet["A1"] == "Item")
        self.tables["rows"] = [row | {"amount": int(row["amount"])} for row in rows_of(self.sheet)]
        self.tables["files"] = [file for file in self.tables["files"] if file["folder"]]
        self.quotes = []
        self.answer = None

    def masked(self, text):
        """The text with a number in place of each quotation, whose words then mislead no pattern."""

        def mask(quotation):
            self.quotes.append(quotation[1])
            return f"<{len(self.quotes) - 1}>"

        return re.sub('"(.*?)"', mask, text)

    def quote(self, words):
        return self.quotes[int(re.search(r"<(\d+)>", words)[1])]

    def titled(self, table, title):
        field = only({"name", "title", "subject", "item"} & self.tables[table][0].keys())
        return [record for record in self.tables[table] if record[field] == title]

    def named(self, words):
        records = self.titled(table_of(words), self.quote(words))
        if not records:
            raise MissingError
        if len(records) > 1:
            meant = re.fullmatch(rf"I mean the {NOUN} (.+)\.", self.masked(self.scenario.clarification))
            records = [record for record in records if self.passes(record, meant[1])]
        return only(records)

    def person(self, name):
        if " " not in name:
            assert sum(contact["name"].split()[0] == name for contact in self.tables["contacts"]) == 2
            name = re.fullmatch(rf"I mean ({name} \w+)\.", self.scenario.clarification)[1]
        return only(self.titled("contacts", name))["email"]

    def value(self, words, field=""):
        if join := re.fullmatch(rf"the ({FIELD}) of (.+)", words):
            if re.fullmatch(NAMED, join[2]):
                record = self.named(join[2])
            else:
                record = only(one for one in self.tables["contacts"] if one["email"] == self.value(join[2]))
            return record[FIELDS.get(join[1], join[1])]
        if re.fullmatch(QUOTE, words):
            return (
                only(self.titled("folders", self.quote(words)))["id"]
                if field == "folder"
                else self.quote(words)
            )
        if moment := re.fullmatch(rf"(?:(\S+) on )?({DATE})", words):
            day = datetime.strptime(moment[2], "%d %B %Y").date()
            return f"{day} {moment[1] or ''}".strip()
        if number := re.fullmatch(r"\$?([\d,]+)(?: minutes)?", words):
            return int(number[1].replace(",", ""))
        return words if words.startswith("555-") else self.person(words)

    def passes(self, record, tests):
        found = re.findall(rf"whose ({FIELD}) ({PREDICATE}) ({VALUE})(?:, | and |$)", tests)
        assert len(found) == tests.count("whose") > 0, tests
        return all(self.holds(record, *test) for test in found)

    def holds(self, record, noun, predicate, words):
        field = FIELDS.get(noun, noun)
        held, value = record[field], self.value(words, field)
        if predicate.startswith("is on"):
            held = held[:10]
        if predicate in ("is at least", "is on or after"):
            return held >= value
        if predicate in ("is at most", "is on or before"):
            return held <= value
        return value in held if predicate == "include" else (held == value) == (predicate == "is")

    def several(self, words):
        table = table_of(words)
        if "qualify under" not in words:
            return [record for record in self.tables[table] if self.passes(record, words)]
        text = self.document(self.quote(words.split("qualify under")[1]))
        first, second = re.findall(r"Rule \d: only (.+) qualify", text)
        for body in self.corrections(text):
            second = re.search("now says that only (.+) qualify", body)[1]
        exceptions = self.document(re.search('exceptions are in the file "(.+?)"', text)[1])
        excepted = re.search("say, (.+) do not qualify", exceptions)[1]
        first, second, excepted = map(self.masked, (first, second, excepted))
        return [
            one for one in self.several(first) if self.passes(one, second) and not self.passes(one, excepted)
        ]

    def described(self, words):
        extreme = re.search(rf"that has the (\w+) ({FIELD}) among those", words)
        records = self.several(words)
        if extreme:
            field = FIELDS.get(extreme[2], extreme[2])
            best = (max if extreme[1] in ("latest", "greatest") else min)(one[field] for one in records)
            records = [record for record in records if record[field] == best]
        return only(records)

    def figure(self, words):
        if total := re.fullmatch(rf"the total ({FIELD}) of (.+)", words):
            return sum(record[FIELDS.get(total[1], total[1])] for record in self.several(total[2]))
        return len(self.several(words.removeprefix("the number of ")))

    def document(self, name):
        return only(self.titled("files", name))["content"]

    def corrections(self, document):
        """The texts of the e-mails that count, oldest first."""
        subject, author = re.search(r'begins with "([^"]+)". Only those from (.+?) count', document).groups()
        mails = [mail for mail in self.tables["emails"] if mail["subject"].startswith(subject)]
        mails.sort(key=lambda mail: mail["date"])
        return [mail["body"] for mail in mails if mail["sender"] == self.person(author)]

    def calls(self):
        text = self.masked(self.scenario.instruction)
        text = text.removesuffix(f" {NOTICE}").removesuffix(f" {WORDING.answer_only}")
        clauses = re.split(r" \(\d\) ", text)[1:] or [text]
        revision = self.masked(self.scenario.revision)
        if withdrawn := re.match(r"Change of plan: do not do \((\d)\)", revision):
            del clauses[int(withdrawn[1]) - 1]
        if revision:
            clauses.append(revision.rpartition(": ")[2])
        return [call for clause in clauses for call in self.clause(clause[0].lower() + clause[1:])]

    def clause(self, text):
        if parts := re.fullmatch(r"check whether (.+)\. If so, (.+) If not, (.+)", text):
            return self.clause(parts[2] if self.is_true(parts[1]) else parts[3])
        if parts := re.fullmatch(r"work out (.+?), and ([a-z].+)\.", text):
            return self.command(parts[2], figure=self.figure(parts[1]))
        if parts := re.fullmatch(r"find all the (.+?), and (.+?)\.(?: Leave (.+) out of this part\.)?", text):
            records = self.several(parts[1])
            if parts[3]:
                records.remove(self.named(parts[3]))
            return self.command(parts[2], records)
        if parts := re.fullmatch(r"find (.+?), and (.+)\.", text):
            return self.command(parts[2], [self.described(parts[1])])
        for name, sayings in WORDING.puzzles.items():
            for saying in sayings.say:
                if parts := pattern_of(saying).fullmatch(text[:-1]):
                    words = {key: self.value(value) for key, value in parts.groupdict().items()}
                    return getattr(self, name)(self.document(words.pop("file")), **words)
        return self.command(text[:-1])

    def is_true(self, condition):
        if parts := re.fullmatch("(.+) is more than (.+)", condition):
            return self.figure(parts[1]) > self.value(parts[2])
        parts = re.fullmatch(rf"the ({FIELD}) of ({NAMED}) ({PREDICATE}) ({VALUE})", condition)
        return self.holds(self.named(parts[2]), parts[1], parts[3], parts[4])

    def command(self, text, records=None, figure=None):
        readings = {}
        for name, task in TASK_TYPES.items():
            for parts in filter(None, (pattern_of(saying).fullmatch(text) for saying in task.say)):
                if task.picks == "none" or table_of(parts["it"]) == task.kind:
                    readings[name] = parts.groupdict()
        assert len(readings) == 1, (text, readings)
        ((name, words),) = readings.items()
        task = TASK_TYPES[name]
        if "it" in words:
            records = records or [self.named(words["it"])]
        values = {key: self.value(one, key) for key, one in words.items() if key not in ("it", "sheet")}
        values |= task.fixed | ({task.figure: figure} if task.figure else {})
        if task.is_question:
            self.answer = str(values["answer"] if task.figure else records[0][task.asks])
            return []
        return [self.call(name, task, record, values) for record in records or [None]]

    def call(self, name, task, record, values):
        if name == "add_row":
            values = {"values": [values[column] for column in ("item", "category", "department", "amount")]}
        elif name == "set_amount":
            values = {"cell": f"D{record['row']}", "content": values["amount"]}
        elif name == "invite":
            values = {"attendees": [*record["attendees"], values["attendees"]]}
        if task.kind == "rows":
            return Call("sheets", task.operation, {"id": self.sheet["id"], **values})
        if record:
            values = values | {"id": only(record["attachments"]) if task.through else record["id"]}
        return Call(self.scenario.apps.app_of(task.kind), task.operation, values)

    def match_payments(self, document, customer):
        sheet = only(self.titled("sheets", "Invoices"))
        invoices = [row for row in rows_of(sheet) if (row["customer"], row["status"]) == (customer, "Open")]
        goods = {row["invoice"]: cents(row["goods"]) for row in invoices}
        for body in self.corrections(document):
            invoice, amount = re.search(r"for goods on invoice (\S+) is \$(\d+\.\d\d)", body).groups()
            goods[invoice] = cents(amount)
        for note in rows_of(only(self.titled("sheets", "Credit notes"))):
            if note["status"] == "Approved":
                goods[note["invoice"]] -= cents(note["amount"])
        mail = only(mail for mail in self.tables["emails"] if mail["subject"].startswith("Remittance"))
        *totals, reference = re.search(
            r"\$(\S+) for goods and \$(\S+) for freight, .* (PAY-\d+)", mail["body"]
        ).groups()
        # A complex number adds up goods and freight apart, and exactly at these sizes.
        due = {row["row"]: complex(goods[row["invoice"]], cents(row["freight"])) for row in invoices}
        return [
            Call("sheets", "set_cell", {"id": sheet["id"], "cell": f"F{row}", "content": reference})
            for row in only(sets_with(due, complex(*map(cents, totals))))
        ]

    def share_out_work(self, document):
        orders = {
            row["work order"]: row for row in rows_of(only(self.titled("sheets", "Work order estimates")))
        }
        minutes = {title: int(row["minutes"]) for title, row in orders.items()}
        for body in self.corrections(document):
            title, amount = re.search(r"(Work order \d+) needs (\d+)", body).groups()
            minutes[title] = int(amount)
        tasks = [task for task in self.tables["tasks"] if task["project"] == "Work orders"]
        waiting = {task["title"] for task in tasks if not task["assignee"]}
        plans, spare = [{}], -sum(minutes[title] for title in waiting)
        for row in rows_of(only(self.titled("sheets", "Team capacity"))):
            person = self.person(row["person"])
            held = [
                task["title"] for task in tasks if task["assignee"] == person and task["status"] != "Done"
            ]
            room = int(row["capacity in minutes"]) - sum(minutes[title] for title in held)
            spare += room
            able = {
                title: minutes[title]
                for title in waiting
                if orders[title]["skill"] in row["skills"].split(", ")
            }
            shares = sets_with(able, room)
            plans = [
                plan | dict.fromkeys(share, person)
                for plan in plans
                for share in shares
                if share.isdisjoint(plan)
            ]
        assert spare == 0  # So everyone must be exactly full.
        plan = only(plan for plan in plans if plan.keys() == waiting)
        return [
            Call("board", "update_task", {"id": title, "assignee": person}) for title, person in plan.items()
        ]

    def move_interviews(self, document, monday):
        times = re.findall(r"\d\d:00", document)
        assert "Monday to Thursday" in document
        slots = [
            datetime.fromisoformat(f"{monday} {time}") + timedelta(day) for day in range(4) for time in times
        ]
        interviews = [event for event in self.tables["events"] if event["title"].startswith("Interview")]
        busy = set()
        for event, slot in product(self.tables["events"], slots):
            start = datetime.fromisoformat(event["start"])
            if start < slot + timedelta(hours=1) and slot < start + timedelta(minutes=event["duration"]):
                busy |= {(person, slot) for person in event["attendees"]}
        for body in self.corrections(document):
            name, negation, when = re.search(
                rf"(\w+ \w+) is (not )?available .* at (\S+ on {DATE})", body
            ).groups()
            time = self.person(name), datetime.fromisoformat(self.value(when))
            busy = busy | {time} if negation else busy - {time}

        panels = {event["id"]: set(event["attendees"]) for event in interviews}
        free = {
            key: [one for one in slots if all((who, one) not in busy for who in panels[key])]
            for key in panels
        }
        assert min(map(len, free.values())) >= 3  # No interview's slot is obvious.
        timetable = only(timetables(free, panels))
        return [
            Call("calendar", "update_event", {"id": key, "start": str(slot)})
            for key, slot in timetable.items()
        ]


def cents(dollars):
    return int(Decimal(dollars) * 100)


def sets_with(amounts, total):
    """Every set of keys whose amounts add up to the total."""
    keys = sorted(amounts)

    def sums_and_sets(half):
        found = [(0, ())]
        for key in half:
            found += [(part + amounts[key], (*chosen, key)) for part, chosen in found]
        return found

    left = defaultdict(list)
    for part, chosen in sums_and_sets(keys[::2]):
        left[part].append(chosen)
    return [{*one, *other} for part, one in sums_and_sets(keys[1::2]) for other in left.get(total - part, ())]


def timetables(free, panels):
    if not free:
        yield {}
        return
    key = min(free, key=lambda one: len(free[one]))
    for slot in free[key]:
        rest = {
            other: [
                one
                for one in slots
                if one != slot and not (one.day == slot.day and panels[key] & panels[other])
            ]
            for other, slots in free.items()
            if other != key
        }
        for timetable in timetables(rest, panels):
            yield timetable | {key: slot}


@pytest.fixture(autouse=True)
def plain_phrasing_only():
    """`patch.dict` puts the phrasings back in their order, which decides what a seed gives."""
    with patch.dict(WORDING.seen, {"plain": WORDING.seen["plain"]}, clear=True):
        yield


def check_reading(scenario):
    reader = Reader(scenario)
    if scenario.infeasible:
        with pytest.raises(MissingError):
            reader.calls()
        return
    office = scenario.first_office
    for call in reader.calls():
        office = rules.apply(office, call).office
    assert verdict(office, scenario.goal).is_won, scenario.instruction
    assert reader.answer == (scenario.goal.answer and scenario.goal.answer.value)


@pytest.mark.parametrize(("difficulty", "count"), [(1, 10), (2, 10), (3, 12), (4, 8), (5, 1)])
def test_the_words_and_records_determine_the_goal(difficulty, count):
    for scenario in afield.generate("office", count=count, difficulty=difficulty, interface="tools"):
        check_reading(scenario)


@pytest.mark.slow
@pytest.mark.parametrize(("difficulty", "count"), [(1, 15), (2, 15), (3, 25), (4, 20), (5, 3)])
@pytest.mark.parametrize(("split", "surprises"), [("task", ()), ("domain", ("ambiguity", "decoy"))])
def test_they_do_so_for_held_out_tasks_and_after_a_clarification(split, surprises, difficulty, count):
    settings = {"difficulty": difficulty, "surprises": surprises, "interface": "tools"}
    for scenario in afield.generate("office", split, count, **settings):
        check_reading(scenario)
