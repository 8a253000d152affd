"""WorkBench's tools that read. Where it matches a regular expression, these match plain text."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

from ...web.spelling import without_accents
from ..calls import Refusal
from ..state import Office, read_named
from ..values import Field, Record
from .catalogue import CATALOGUE, SOFTWARE, Arguments, as_cell, as_row, columns_of

MAX_RESULTS = 5
_DAY = Field(type="date")
_MOMENT = Field(type="datetime")
_DAY_LETTERS = len("2031-12-25")
_LATEST = "~"
"""It sorts after every date."""
Records = Iterable[Any]


def _moment(arguments: Arguments, name: str) -> str:
    """A bound as a time, or "" if it is not given. A bare day means its midnight."""
    text = arguments.get(name, "")
    if len(text) > _DAY_LETTERS:
        return str(read_named(name, _MOMENT, text))
    return text and f"{read_named(name, _DAY, text)} 00:00"


def _days(arguments: Arguments, prefix: str) -> tuple[str, str]:
    """The first and last day of a pair of bounds, such as date_min and date_max."""
    first, last = _moment(arguments, f"{prefix}_min"), _moment(arguments, f"{prefix}_max")
    return first[:_DAY_LETTERS], last[:_DAY_LETTERS] or _LATEST


def _containing(office: Office, table: str, texts: Arguments) -> list[Any]:
    """The records in which each of these fields contains its text, in any letter case."""
    records: list[Any] = office.tables[table].containing(map(without_accents, texts.values()))
    for key, text in texts.items():
        part = text.lower()
        records = [record for record in records if part in record[key].lower()]
    return records


def _first_rows(table: str, records: Iterable[Record]) -> list[dict[str, object]]:
    return [as_row(table, record) for record in islice(records, MAX_RESULTS)]


def _get_field(table: str, office: Office, arguments: Arguments) -> object:
    record = office.tables[table].get(arguments[CATALOGUE.columns[table]["id"]])
    if record is None:
        raise Refusal(CATALOGUE.not_found[table])
    column = arguments["field"]
    if column not in columns_of(table):
        raise Refusal("Field not found.")
    key = columns_of(table)[column]
    return {column: as_cell(table, key, record[key])}


def _search_emails(office: Office, arguments: Arguments) -> object:
    words = arguments.get("query", "").lower().split()
    first, last = _days(arguments, "date")

    def fits(email: Any) -> bool:
        if not first <= email["sent_datetime"][:_DAY_LETTERS] <= last:
            return False
        text = f"{email['subject']} {email['body']} {email['correspondent']}".lower()
        return all(word in text for word in words)

    candidates = office.tables["emails"].containing(map(without_accents, words))
    candidates.sort(key=itemgetter("sent_datetime"), reverse=True)
    return _first_rows("emails", filter(fits, candidates)) or "No emails found."


def _search_events(office: Office, arguments: Arguments) -> object:
    query = arguments.get("query", "").lower()
    first, last = _moment(arguments, "time_min"), _moment(arguments, "time_max") or _LATEST
    candidates: Records = office.tables["events"].containing(without_accents(query).split())
    events = (
        event
        for event in candidates
        if first <= event["event_start"] <= last
        and (query in event["event_name"].lower() or query in event["participant_email"])
    )
    return _first_rows("events", events) or "No events found."


def _search_tasks(office: Office, arguments: Arguments) -> object:
    if not arguments:
        raise Refusal("No search parameters provided.")
    return [as_row("tasks", task) for task in _containing(office, "tasks", arguments)]


def _search_customers(office: Office, arguments: Arguments) -> object:
    if not arguments:
        raise Refusal("No search parameters provided. Please provide at least one parameter.")
    texts = {key: text for key, text in arguments.items() if key in SOFTWARE.tables["customers"].fields}
    customers = _containing(office, "customers", texts)
    for key in ("last_contact_date", "follow_up_by"):
        first, last = _days(arguments, key)
        if first or last != _LATEST:
            customers = [one for one in customers if one[key] and first <= one[key] <= last]
    return _first_rows("customers", customers)


def _daily(key: str, office: Office, arguments: Arguments) -> object:
    first, last = _days(arguments, "time")
    days: Records = office.tables["days"].values()
    return {day["date"]: day[key] for day in days if first <= day["date"] <= last}


def _traffic_source_count(office: Office, arguments: Arguments) -> object:
    if "traffic_source" not in arguments:
        return _daily("total_visits", office, arguments)
    field = SOFTWARE.tables["visits"].fields["traffic_source"]
    source = str(read_named("traffic_source", field, arguments["traffic_source"]))
    return _daily(visits_from(source), office, arguments)


def visits_from(source: str) -> str:
    """Return the field of a day that counts one source's visits."""
    return f"visits_{source.replace(' ', '_')}"


def _visits_of(office: Office, arguments: Arguments) -> object:
    visitor = arguments["visitor_id"]
    visits = [visit for visit in office.tables["visits"].values() if visit["visitor_id"] == visitor]
    if not visits:
        raise Refusal("Visitor not found.")
    return [as_row("visits", visit) for visit in visits]


def _find_address(office: Office, arguments: Arguments) -> object:
    staff = _containing(office, "staff", {"email_address": arguments["name"]})
    return [colleague["email_address"] for colleague in staff]


READS: dict[str, Callable[[Office, Arguments], object]] = {
    "email.get_email_information_by_id": partial(_get_field, "emails"),
    "email.search_emails": _search_emails,
    "calendar.get_event_information_by_id": partial(_get_field, "events"),
    "calendar.search_events": _search_events,
    "analytics.engaged_users_count": partial(_daily, "engaged_users"),
    "analytics.get_visitor_information_by_id": _visits_of,
    "analytics.traffic_source_count": _traffic_source_count,
    "analytics.total_visits_count": partial(_daily, "total_visits"),
    "analytics.get_average_session_duration": partial(_daily, "average_session_duration"),
    "project_management.get_task_information_by_id": partial(_get_field, "tasks"),
    "project_management.search_tasks": _search_tasks,
    "customer_relationship_manager.search_customers": _search_customers,
    "company_directory.find_email_address": _find_address,
}
"""For each tool, the function that gives its reply, or raises `Refusal`."""
