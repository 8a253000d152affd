"""`afield.Memory`: stores an agent's entries, and finds them again."""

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
_MAX_QUERY_WORDS = 200
Kind = Literal["episode", "lesson", "prior", "plan"]
_Place = Annotated[str, AfterValidator(lambda place: place.strip("/ ").lower())]
_SELECT = "SELECT id, kind, place, entries.about, entries.text, count FROM"
_OF_KIND_AND_PLACE = "kind = :kind AND (:place = '' OR instr(place || '/', :place || '/') = 1)"
_RECALL_BY_COUNT = f"""{_SELECT} entries WHERE {_OF_KIND_AND_PLACE}
    ORDER BY count DESC, id LIMIT ifnull(:limit, -1)"""
# In `bm25`, a word of `about` weighs twice as much as one of `text`.
_RECALL_BY_LIKENESS = f"""{_SELECT} search CROSS JOIN entries ON id = search.rowid
    WHERE search MATCH :terms AND {_OF_KIND_AND_PLACE}
    ORDER BY bm25(search, 2, 1), count DESC, id LIMIT ifnull(:limit, -1)"""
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
    """A name for the episode, by which the memory avoids learning it twice."""
    source: str
    """Where the episode came from, as "world/split"."""
    entries: Iterable[NewEntry]


class _Query(BaseModel, frozen=True):
    """The arguments of `Memory.recall`, checked."""

    kind: Annotated[Kind, ANY_CASE]
    place: _Place
    like: str | None
    limit: Annotated[int, Field(ge=0, lt=2**63)] | None


@dataclass(frozen=True)
class Entry:
    """One thing that a memory holds."""

    id: int
    """The number by which the entry is updated or deleted."""
    kind: Kind
    """One of "episode", "lesson", "prior" and "plan"."""
    place: str
    """A path in the ontology, such as "household/home/pick_and_place_simple" or just "household"."""
    about: str
    """The subject: an episode's instruction, what a prior says was sought, or a plan's last command."""
    text: str
    """What is remembered of that subject."""
    count: float
    """How often the entry was met."""


class Memory:
    """What an agent keeps from episode to episode, in one SQLite file.

    Each call opens the file anew, so one memory serves any thread or process and needs no closing.

    Args:
        path: The file. Unless `frozen`, it is made if it is absent.
        frozen: Whether the memory may only be read.

    Attributes:
        path: The file's absolute path.

    Raises:
        InputError: If the file is not a memory, is damaged, or cannot be opened.
    """

    def __init__(self, path: PathLike, *, frozen: bool = False) -> None:
        self.path = path_of(path).absolute()
        self._frozen = frozen
        if frozen:
            self.episode_count()  # Refuses a file that is not a memory.
        else:
            prepare(self.path)

    def insert(self, kind: Kind, text: str, *, about: str = "", place: str = "", count: float = 1) -> int:
        """Add an entry. If the same one is there already, raise its count instead.

        Args:
            kind: "episode", "lesson", "prior" or "plan".
            text: What is to be remembered.
            about: The entry's subject.
            place: Where in the ontology the entry holds, such as "household/home".
            count: How often the entry was met.

        Returns:
            The entry's id.

        Raises:
            InputError: If a field is wrong, or the memory cannot be changed.
        """
        with self._writing() as database:
            fields = dict(NewEntry(kind=kind, place=place, about=about, text=text, count=count))
            database.execute(_ADD, fields)
            (entry_id,) = database.execute(_FIND, fields).fetchone()
            return int(entry_id)

    def update(self, id: int, **changes: str | float) -> None:
        """Change an entry.

        Args:
            id: The entry's id.
            **changes: New values for any of `kind`, `text`, `about`, `place` and `count`.

        Raises:
            InputError: If there is no such entry, a field is wrong, or the memory cannot be changed.
        """
        with self._writing() as database:
            entry = _entry_with_id(database, id)
            fields = {name: getattr(entry, name) for name in NewEntry.model_fields}
            changed = NewEntry.model_validate(fields | changes)
            assignments = ", ".join(f"{name} = :{name}" for name in fields)
            database.execute(f"UPDATE entries SET {assignments} WHERE id = :id", dict(changed, id=entry.id))

    def delete(self, id: int) -> None:
        """Remove an entry.

        Args:
            id: The entry's id.

        Raises:
            InputError: If there is no such entry, or the memory cannot be changed.
        """
        with self._writing() as database:
            database.execute("DELETE FROM entries WHERE id = ?", [_entry_with_id(database, id).id])

    def recall(
        self, kind: Kind, *, place: str = "", like: str | None = None, limit: int | None = None
    ) -> list[Entry]:
        """Find entries of one kind.

        Args:
            kind: "episode", "lesson", "prior" or "plan".
            place: Only entries at or below this place are given. By default, all.
            like: Only entries that share a word with this text are given.
            limit: The most entries to give.

        Returns:
            The entries most like the text first, by BM25. With no text, the most often met first.

        Raises:
            InputError: If an argument is wrong, or the file cannot be read.
        """
        with opened(self.path) as database:
            query = _Query(kind=kind, place=place, like=like, limit=limit)
            if query.like is None:
                rows = database.execute(_RECALL_BY_COUNT, dict(query))
            else:
                rows = database.execute(_RECALL_BY_LIKENESS, dict(query, terms=_any_word_of(query.like)))
            return [Entry(*row) for row in rows]

    def learned_from(self) -> dict[str, int]:
        """Say which worlds and splits the memory has learned from.

        Returns:
            The number of episodes for each "world/split". Episodes for which the file records no source
            are counted under "unknown".
        """
        with opened(self.path) as database:
            has_record = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'sources'").fetchone()
            sources = dict(database.execute("SELECT * FROM sources ORDER BY source")) if has_record else {}
            (total,) = database.execute("SELECT count(*) FROM learned").fetchone()
        unrecorded = total - sum(sources.values())
        if unrecorded > 0:
            sources[UNKNOWN_SOURCE] = unrecorded
        return sources

    def __fspath__(self) -> str:
        """Return the file's path, so that a `Memory` can be passed wherever a path is expected."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"Memory({str(self.path)!r}, frozen={self._frozen})"

    def learn_episodes(self, episodes: Iterable[Experience]) -> None:
        """Store what some episodes teach, in one transaction. An episode learned before is skipped."""
        with self._writing() as database:
            for episode in episodes:
                inserted = database.execute("INSERT OR IGNORE INTO learned VALUES (?)", [episode.key])
                if inserted.rowcount:
                    database.execute(_COUNT_SOURCE, [episode.source])
                    database.executemany(_ADD, map(dict, episode.entries))

    def episode_count(self) -> int:
        """Return how many episodes the memory has learned from."""
        with opened(self.path) as database:
            (count,) = database.execute("SELECT count(*) FROM learned").fetchone()
            return int(count)

    def _writing(self) -> AbstractContextManager[sqlite3.Connection]:
        if self._frozen:
            raise InputError(f"{self.path}: the memory was opened with frozen=True, so it cannot be changed")
        return opened(self.path, writing=True)


def contents_hash(path: Path) -> str:
    """Return a hash of a memory's entries. A file that does not exist yet hashes like an empty memory."""
    digest = hashlib.sha256()
    if path.is_file() and path.stat().st_size:
        with opened(path) as database:
            for row in database.execute(f"{_SELECT} entries ORDER BY id"):
                digest.update(ascii(row).encode())
    return digest.hexdigest()[:16]


def _any_word_of(text: str) -> str:
    """Return an SQLite full-text query for any keyword of a text. Quotes keep words from being syntax."""
    quoted = [f'"{word}"' for word in keywords(text)[:_MAX_QUERY_WORDS]]
    return " OR ".join(quoted) or '""'


def _entry_with_id(database: sqlite3.Connection, id: int) -> Entry:
    row = database.execute(f"{_SELECT} entries WHERE id = ?", [str(id)]).fetchone()
    if row is None:
        raise InputError(f"there is no entry with the id {id!r:.60}")
    return Entry(*row)
