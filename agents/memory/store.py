"""A memory's SQLite file: its entries, and how they are found."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, Field

from ...core.data import packaged_text
from ...core.errors import InputError, PathLike, nearest, reading
from ..wording import words

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"afld")
_MOST_WORDS = 200
Kind = Literal["episode", "lesson", "prior", "plan"]
_ADD = """INSERT INTO entries (kind, place, about, text, count) VALUES (:kind, :place, :about, :text, :count)
    ON CONFLICT (kind, place, about, text) DO UPDATE SET count = count + excluded.count RETURNING id"""


def _tidy(place: str) -> str:
    return place.strip("/ ").lower()


class Draft(BaseModel, frozen=True, extra="forbid"):
    """An entry that is yet to be stored."""

    kind: Kind
    place: Annotated[str, AfterValidator(_tidy)] = ""
    about: str = ""
    text: str
    count: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1


class Entry(NamedTuple):
    id: int
    kind: Kind
    place: str
    """Such as "household/home/pick_and_place_simple", or any beginning of that."""
    about: str
    text: str
    count: float  # type: ignore[assignment]
    """How often it was met."""


class Memory:
    """Each call opens the file anew, so one memory serves any thread or process and needs no closing."""

    def __init__(self, path: PathLike, frozen: bool = False) -> None:
        self.path, self.frozen = Path(path).expanduser().absolute(), frozen
        with reading(self.path):
            if not frozen:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            elif not self.path.exists():
                raise InputError("there is no such memory; a run on the train split makes one")
        with self._opened() as database:
            application, version, pages = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count")
            )
            if not (pages or frozen):
                marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT_VERSION};"
                schema = packaged_text(__package__, "schema.sql")
                database.executescript(f"BEGIN; {marks} {schema} COMMIT;")
            elif application != _APPLICATION:
                raise InputError("this file is not an afield memory")
            elif version != FORMAT_VERSION:
                raise InputError(f"its format version is {version}; this afield reads {FORMAT_VERSION}")

    def insert(self, kind: Kind, text: str, *, about: str = "", place: str = "", count: float = 1) -> int:
        """Return the entry's id. One that is there already has its count raised."""
        with self._opened() as database:
            draft = Draft(kind=kind, place=place, about=about, text=text, count=count)
            return int(database.execute(_ADD, dict(draft)).fetchone()[0])

    def update(self, id: int, **changes: str | float) -> None:
        """Change any of an entry's fields."""
        with self._opened() as database:
            draft = Draft.model_validate(
                {name: getattr(self._entry(database, id), name) for name in Draft.model_fields} | changes
            )
            fields = ", ".join(f"{name} = :{name}" for name in Draft.model_fields)
            database.execute(f"UPDATE entries SET {fields} WHERE id = :id", dict(draft, id=id))

    def delete(self, id: int) -> None:
        with self._opened() as database:
            database.execute("DELETE FROM entries WHERE id = ?", [self._entry(database, id).id])

    def recall(
        self, kind: Kind, place: str = "", like: str | None = None, limit: int | None = None
    ) -> list[Entry]:
        """Those at or below a place: the most like some text first (by BM25), or else the most often met."""
        if kind not in get_args(Kind):
            raise InputError(f"unknown kind of entry {kind!r}{nearest(str(kind), get_args(Kind))}")
        source, order = "entries WHERE", "count DESC, id"
        if like is not None:
            source = "search CROSS JOIN entries ON id = search.rowid WHERE search MATCH :like AND"
            order = f"bm25(search, 2, 1), {order}"
        query = f"""SELECT entries.* FROM {source} kind = :kind
            AND (:place = '' OR instr(place || '/', :place || '/') = 1) ORDER BY {order} LIMIT :limit"""
        terms = " OR ".join(f'"{word}"' for word in sorted(words(like or ""))[:_MOST_WORDS]) or '""'
        values = {"kind": kind, "place": _tidy(place), "like": terms, "limit": -1 if limit is None else limit}
        with self._opened() as database:
            return list(map(Entry._make, database.execute(query, values)))

    def _learn(self, episodes: Mapping[str, Iterable[Draft]]) -> None:
        """All at once or not at all. An episode that was learned before is passed over."""
        with self._opened() as database:
            for episode, drafts in episodes.items():
                if database.execute("INSERT OR IGNORE INTO learned VALUES (?)", [episode]).rowcount:
                    for draft in drafts:
                        database.execute(_ADD, dict(draft)).fetchone()

    def _episodes_learned(self) -> int:
        with self._opened() as database:
            return int(database.execute("SELECT count(*) FROM learned").fetchone()[0])

    @staticmethod
    def _entry(database: sqlite3.Connection, id: int) -> Entry:
        if (row := database.execute("SELECT * FROM entries WHERE id = ?", [id]).fetchone()) is None:
            raise InputError(f"there is no entry {id!r}")
        return Entry(*row)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.as_uri()}?mode={'ro' if self.frozen else 'rwc'}"
        with reading(self.path):
            try:
                with closing(sqlite3.connect(address, timeout=60, uri=True)) as database, database:
                    yield database
            except sqlite3.Error as error:
                raise InputError(str(error)) from error
