"""Reads WorkBench's tables as the records that all its scenarios share."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from ....core.errors import InputError
from ....envs.asset import Asset
from ....envs.office.calls import Refusal
from ....envs.office.state import checked_values
from ....envs.office.values import Record, is_blank
from ....envs.office.workbench.catalogue import SOFTWARE, columns_of
from ....envs.office.workbench.reads import visits_from
from .csv_files import lines_in, rows_in

_FILES = {
    "emails": "data/processed/emails.csv",
    "events": "data/processed/calendar_events.csv",
    "tasks": "data/processed/project_tasks.csv",
    "customers": "data/processed/customer_relationship_manager_data.csv",
    "visits": "data/processed/analytics_data.csv",
}
_STAFF_FILE = "data/raw/email_addresses.csv"
_DIGITS = {"id": 8, "visitor_id": 4}
"""A spreadsheet drops the zeros at the start of an id, so they are put back."""


def shared_records(folder: Path) -> Asset:
    """Return every table of a WorkBench folder. Raises `InputError` if a file is missing or wrong."""
    tables = {table: _records_in(folder / name, table) for table, name in _FILES.items()}
    tables["staff"] = [
        _checked(place, "staff", {"id": str(number), "email_address": cells[0]})
        for number, (place, cells) in enumerate(lines_in(folder / _STAFF_FILE))
    ]
    tables["days"] = _daily_figures(tables["visits"])
    return Asset(json.dumps(tables))


def _records_in(path: Path, table: str) -> list[Record]:
    columns = columns_of(table)
    records = []
    for number, (place, row) in enumerate(rows_in(path, columns)):
        cells = {"id": str(number)} | {columns[column]: cell for column, cell in row.items()}
        for key in cells.keys() & _DIGITS.keys():
            if not (cells[key].isascii() and cells[key].isdigit()):
                raise InputError(f"{place}: the id {cells[key]!r:.40} is not made of digits")
            cells[key] = cells[key].zfill(_DIGITS[key])
        records.append(_checked(place, table, cells))
    if not records:
        raise InputError(f"{path}: there are no rows")
    return records


def _checked(place: str, table: str, cells: dict[str, str]) -> Record:
    try:
        values = checked_values(SOFTWARE.tables[table], cells)
    except Refusal as refusal:
        raise InputError(f"{place}: {refusal}") from None
    for key, field in SOFTWARE.tables[table].fields.items():
        if field.required and is_blank(values[key]):
            raise InputError(f"{place}: {key} is blank")
    return {"id": cells["id"], **values}


def _daily_figures(visits: list[Any]) -> list[Record]:
    visits_by_date = defaultdict(list)
    for visit in visits:
        visits_by_date[visit["date_of_visit"]].append(visit)
    days = []
    for date, on_day in sorted(visits_by_date.items()):
        day = {
            "id": date,
            "date": date,
            "total_visits": len(on_day),
            "engaged_users": sum(visit["user_engaged"] for visit in on_day),
            "average_session_duration": sum(visit["session_duration_seconds"] for visit in on_day)
            / len(on_day),
        }
        for source in SOFTWARE.tables["visits"].fields["traffic_source"].choices:
            day[visits_from(source)] = sum(visit["traffic_source"] == source for visit in on_day)
        days.append(day)
    return days
