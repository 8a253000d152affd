"""A small database of facts, and queries that find the values of variables by joining them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import itemgetter

from ..core.errors import InputError
from .limits import Limits
from .task import Literal, Task, Types, Variables

Row = tuple[str, ...]
Index = dict[Row, list[Row]]
Pattern = tuple[str | int | Types | None, ...]
"""For each argument: a constant, the position that it repeats, a new variable's types, or None if known."""

MAX_JOINED_ROWS = 50_000_000
_CHUNK = 20_000
_BYTES_A_ROW = 200


def getter(terms: Sequence[str], columns: Sequence[str]) -> Callable[[Row], Row]:
    """A function from a row with these columns to the values of these variables and constants."""
    places = [columns.index(term) if term in columns else term for term in terms]
    numbers = [place for place in places if isinstance(place, int)]
    if len(numbers) < len(places):
        return lambda row: tuple([row[place] if isinstance(place, int) else place for place in places])
    return _picker(numbers)


def _picker(places: list[int]) -> Callable[[Row], Row]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Database:
    def __init__(self, task: Task, limits: Limits) -> None:
        self.task, self.limits = task, limits
        self.rows: dict[str, dict[Row, None]] = defaultdict(dict)
        self._indexes: dict[str, dict[Pattern, Index]] = defaultdict(dict)
        self._joined_rows = 0

    def count_joined(self, rows: int) -> None:
        """Raise `InputError` once joins have made too many rows, so that grounding ends without a clock."""
        self._joined_rows += rows
        if self._joined_rows > MAX_JOINED_ROWS:
            raise InputError(
                f"problem '{self.task.name}' needs more bindings of its variables to ground "
                f"than the limit of {MAX_JOINED_ROWS:,}"
            )

    def add(self, predicate: str, rows: Iterable[Row]) -> list[Row]:
        """Store rows, and return those that are new."""
        known, indexes = self.rows[predicate], self._indexes[predicate]
        fresh = [row for row in dict.fromkeys(rows) if row not in known]
        self.limits.check(len(fresh) * _BYTES_A_ROW * (1 + len(indexes)))
        known.update(dict.fromkeys(fresh))
        for pattern, index in indexes.items():
            self.fill(index, pattern, fresh)
        return fresh

    def index(self, predicate: str, pattern: Pattern) -> Index:
        """From the values of a pattern's known variables to those of its new ones. It stays up to date."""
        indexes = self._indexes[predicate]
        if pattern not in indexes:
            self.limits.check(len(self.rows[predicate]) * _BYTES_A_ROW)
            indexes[pattern] = self.fill({}, pattern, self.rows[predicate])
        return indexes[pattern]

    def fill(self, index: Index, pattern: Pattern, rows: Collection[Row]) -> Index:
        for place, part in enumerate(pattern):
            if isinstance(part, frozenset):
                allowed = self.task.objects_of(part)
                rows = [row for row in rows if row[place] in allowed]
            elif part is not None:
                rows = [row for row in rows if row[place] == (row[part] if isinstance(part, int) else part)]
        known = _picker([place for place, part in enumerate(pattern) if part is None])
        new = _picker([place for place, part in enumerate(pattern) if isinstance(part, frozenset)])
        for row in rows:
            index.setdefault(known(row), []).append(new(row))
        return index


def pattern_of(atom: Literal, variables: Variables, known: Collection[str]) -> Pattern:
    def part(place: int, term: str) -> str | int | Types | None:
        if term in known:
            return None
        if term not in variables:
            return term
        return first if (first := atom.terms.index(term)) < place else variables[term]

    return tuple([part(place, term) for place, term in enumerate(atom.terms)])


class Query:
    """Extends rows over the `given` variables, in every way that the atoms allow, to rows over `wanted`."""

    def __init__(
        self,
        database: Database,
        atoms: Iterable[Literal],
        variables: Variables,
        given: Sequence[str],
        wanted: Sequence[str],
    ) -> None:
        self._database, self._limits = database, database.limits
        self._steps: list[tuple[Index, Callable[[Row], Row], Callable[[Row], Row] | None]] = []
        columns, waiting = list(given), list(atoms)

        def new_in(atom: Literal) -> list[str]:
            return [term for term in dict.fromkeys(atom.terms) if term in variables and term not in columns]

        def add_step(atom: Literal, project: Callable[[Row], Row] | None = None) -> None:
            known = [term for term in atom.terms if term in columns or term not in variables]
            index = database.index(atom.predicate, pattern_of(atom, variables, known))
            self._steps.append((index, getter(known, columns), project))

        while True:  # Filters come first, and cross products last.
            self._limits.check()
            for atom in [atom for atom in waiting if not new_in(atom)]:
                add_step(atom)
            if not (waiting := [atom for atom in waiting if new_in(atom)]):
                break
            atom = min(waiting, key=lambda atom: (set(atom.terms).isdisjoint(columns), len(new_in(atom))))
            waiting.remove(atom)
            joined, needed = columns + new_in(atom), {*wanted}.union(*(other.terms for other in waiting))
            kept = [name for name in joined if name in needed]
            add_step(atom, None if kept == joined else getter(kept, joined))
            columns = kept
        for name in wanted:
            if name not in columns:
                everything: Index = {(): [(value,) for value in database.task.objects_of(variables[name])]}
                self._steps.append((everything, _picker([]), None))
                columns.append(name)
        self._arrange = getter(wanted, columns)

    def run(self, rows: list[Row]) -> Iterator[list[Row]]:
        """The answers, in chunks, so that a runaway join meets the limits before it fills the memory."""
        work = [(0, rows)]
        while work:
            done, rows = work.pop()
            if done == len(self._steps):
                yield list(map(self._arrange, rows))
                continue
            index, key, project = self._steps[done]
            matches = [index.get(key(row), ()) for row in rows]
            self._limits.check()
            size = sum(map(len, matches))
            if len(rows) > 1 and size > _CHUNK:
                work += [(done, rows[len(rows) // 2 :]), (done, rows[: len(rows) // 2])]
            elif size:
                self._database.count_joined(size)
                joined = [row + rest for row, more in zip(rows, matches, strict=True) for rest in more]
                work.append((done + 1, list(dict.fromkeys(map(project, joined))) if project else joined))
