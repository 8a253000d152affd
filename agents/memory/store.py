"""A memory's entries, and how they are found."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from ...core.errors import InputError, PathLike, path_of
from ...envs.scenario import ANY_CASE
from ..wording import keywords
from .database import opened, prepare

UNKNOWN_SOURCE = "unknown"
_MAX_WORDS = 200
Kind = Literal["episode", "lesson", "prior", "plan"]
_Place = Annotated[str, AfterValidator(lambda place: place.strip("/ ").lower())]
_SELECT = "SELECT id, kind, place, entries.about, entries.text, count FROM"
_ADD = """INSERT INTO entries (kind, place, about, text, count) VALUES (:kind, :place, :about, :text, :count)
    ON CONFLICT (kind, place, about, text) DO UPDATE SET count = count + excluded.count"""
_COUNT_SOURCE = "INSERT INTO sources VALUES (?, 1) ON CONFLICT (source) DO UPDATE SET episodes = episodes + 1"
_FIND = "SELECT id FROM entries WHERE (kind, place, about, text) = (:kind, :place, :about, :text)"


class NewEntry(BaseModel, frozen=True, extra="forbid"):
    """An entry that is yet to be stored."""

    kind: Annotated[Kind, ANY_CASE]
    place: _Place = ""
    about: str = ""
    text: str
    count: Annotated[float, Field(ge=0, le=1e15)] = 1


class Experience(NamedTuple):
    """What one episode teaches."""

    key: str
    """Names the episode, so that it is learned once."""
    source: str
    """Its "world/split"."""
    drafts: Iterable[NewEntry]


class _Query(BaseModel, frozen=True):
    kind: Annotated[Kind, ANY_CASE]
    place: _Place
    like: str | None
    limit: Annotated[int, Field(ge=0, lt=2**63)] | None


@dataclass(frozen=True)
class Entry:
    id: int
    kind: Kind
    place: str
    """Such as "household/home/pick_and_place_simple", or any beginning of that."""
    about: str
    text: str
    count: float
    """How often it was met."""


class Memory:
    """Each call opens the file anew, so one memory serves any thread or process and needs no closing."""

    def __init__(self, path: PathLike, *, frozen: bool = False) -> None:
        self.path, self._frozen = path_of(path).absolute(), frozen
        if frozen:
            self.episode_count()  # Refuses a file that is no memory.
        else:
            prepare(self.path)

    def insert(self, kind: Kind, text: str, *, about: str = "", place: str = "", count: float = 1) -> int:
        """Return the entry's id. One that is there already has its count raised."""
        with self._writing() as database:
            draft = dict(NewEntry(kind=kind, place=place, about=about, text=text, count=count))
            database.execute(_ADD, draft)
            return int(database.execute(_FIND, draft).fetchone()[0])

    def update(self, id: int, **changes: str | float) -> None:
        """Change any of an entry's fields."""
        with self._writing() as database:
            entry = _entry(database, id)
            draft = NewEntry.model_validate(
                {name: getattr(entry, name) for name in NewEntry.model_fields} | changes
            )
            fields = ", ".join(f"{name} = :{name}" for name in NewEntry.model_fields)
            database.execute(f"UPDATE entries SET {fields} WHERE id = :id", dict(draft, id=entry.id))

    def delete(self, id: int) -> None:
        with self._writing() as database:
            database.execute("DELETE FROM entries WHERE id = ?", [_entry(database, id).id])

    def recall(
        self, kind: Kind, *, place: str = "", like: str | None = None, limit: int | None = None
    ) -> list[Entry]:
        """Those at or below a place: the most like some text first (by BM25), or else the most often met."""
        source, order = "entries WHERE", "count DESC, id"
        if like is not None:
            source = "search CROSS JOIN entries ON id = search.rowid WHERE search MATCH :terms AND"
            order = f"bm25(search, 2, 1), {order}"
        select = f"""{_SELECT} {source} kind = :kind
            AND (:place = '' OR instr(place || '/', :place || '/') = 1)
            ORDER BY {order} LIMIT ifnull(:limit, -1)"""
        with opened(self.path) as database:
            query = _Query(kind=kind, place=place, like=like, limit=limit)
            terms = " OR ".join(f'"{word}"' for word in keywords(query.like or "")[:_MAX_WORDS]) or '""'
            return [Entry(*row) for row in database.execute(select, dict(query, terms=terms))]

    def learned_from(self) -> dict[str, int]:
        """Return how many episodes have taught it, for each "world/split".

        Those that were learned by a release which kept no such record are counted under "unknown".
        """
        with opened(self.path) as database:
            has_record = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'sources'").fetchone()
            sources = dict(database.execute("SELECT * FROM sources ORDER BY source")) if has_record else {}
            total = database.execute("SELECT count(*) FROM learned").fetchone()[0]
        unrecorded = total - sum(sources.values())
        if unrecorded > 0:
            sources[UNKNOWN_SOURCE] = unrecorded
        return sources

    def __fspath__(self) -> str:
        """So that a run takes a memory as well as its path."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"Memory({str(self.path)!r}, frozen={self._frozen})"

    def learn_episodes(self, episodes: Iterable[Experience]) -> None:
        """All at once or not at all. An episode that was learned before is passed over."""
        with self._writing() as database:
            for episode in episodes:
                if database.execute("INSERT OR IGNORE INTO learned VALUES (?)", [episode.key]).rowcount:
                    database.execute(_COUNT_SOURCE, [episode.source])
                    database.executemany(_ADD, map(dict, episode.drafts))

    def episode_count(self) -> int:
        with opened(self.path) as database:
            return int(database.execute("SELECT count(*) FROM learned").fetchone()[0])

    def _writing(self) -> AbstractContextManager[sqlite3.Connection]:
        if self._frozen:
            raise InputError(f"{self.path}: the memory was opened with frozen=True, so it cannot be changed")
        return opened(self.path, writing=True)


def contents_hash(path: Path) -> str:
    """A hash of a memory's entries. One that is not made yet hashes as an empty one does."""
    digest = hashlib.sha256()
    if path.is_file() and path.stat().st_size:
        with opened(path) as database:
            for row in database.execute(f"{_SELECT} entries ORDER BY id"):
                digest.update(ascii(row).encode())
    return digest.hexdigest()[:16]


def _entry(database: sqlite3.Connection, id: int) -> Entry:
    if (row := database.execute(f"{_SELECT} entries WHERE id = ?", [str(id)]).fetchone()) is None:
        raise InputError(f"there is no entry with the id {id!r:.60}")
    return Entry(*row)
