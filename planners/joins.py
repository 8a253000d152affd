"""A small database of facts, and queries that find the values of variables by joining them.

A row is a tuple of objects: the arguments of a fact, or the values of some variables. In the second case
a list of `columns` says which variable stands at each position.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from ..core.errors import InputError
from .limits import Limits
from .task import Literal, Task, Types, Variables

Row = tuple[str, ...]
Projection = Callable[[Row], Row]
"""A function that picks values from one row to make another."""
Index = dict[Row, list[Row]]
"""A predicate's facts that match a pattern, as a table from known arguments to the new variables' values."""
Pattern = tuple[Types | str | int | None, ...]
"""How a query uses each argument of a predicate.

- `None`: its value is known, and is part of the key that is looked up.
- `Types`: it gives the value of a new variable, which must have one of these types.
- `str`: it must be this object.
- `int`: it must equal the argument at this earlier position.
"""

MAX_JOINED_ROWS = 50_000_000
_MAX_ROWS_PER_CHUNK = 20_000
_BYTES_PER_ROW = 200
"""An estimate, for the memory limit."""


def projection(terms: Sequence[str], columns: Sequence[str]) -> Projection:
    """Return a function from a row with these columns to the values of these variables and constants.

    With the terms `["?y", "table"]` and the columns `["?x", "?y"]`, it maps `("a", "b")` to `("b", "table")`.
    """
    if all(term in columns for term in terms):
        return _pick([columns.index(term) for term in terms])
    # For each term, a variable's position in the row, or the constant itself.
    sources = [columns.index(term) if term in columns else term for term in terms]
    return lambda row: tuple([row[source] if isinstance(source, int) else source for source in sources])


def _pick(positions: list[int]) -> Projection:
    """A fast function from a row to its values at these positions."""
    if len(positions) > 1:
        return itemgetter(*positions)
    # Given fewer than two positions, `itemgetter` makes no tuple. A slice does.
    if positions:
        return itemgetter(slice(positions[0], positions[0] + 1))
    return itemgetter(slice(0, 0))


def pattern_of(atom: Literal, variables: Variables, known: Collection[str]) -> Pattern:
    """Return the pattern for looking up an atom, when the values of the `known` terms are at hand."""
    pattern: list[Types | str | int | None] = []
    for position, term in enumerate(atom.terms):
        if term in known:
            pattern.append(None)
        elif term not in variables:
            pattern.append(term)
        elif term in atom.terms[:position]:
            pattern.append(atom.terms.index(term))
        else:
            pattern.append(variables[term])
    return tuple(pattern)


class Database:
    """The facts that have been reached so far, with an index for each way in which they are looked up."""

    def __init__(self, task: Task, limits: Limits) -> None:
        self.task = task
        self.limits = limits
        self.rows: dict[str, dict[Row, None]] = defaultdict(dict)
        """For each predicate, the arguments of its facts, as an ordered set."""
        self._indexes: dict[str, dict[Pattern, Index]] = defaultdict(dict)
        self._joined_rows = 0

    def add(self, predicate: str, rows: Iterable[Row]) -> list[Row]:
        """Store a predicate's rows, and return those that are new."""
        stored = self.rows[predicate]
        indexes = self._indexes[predicate]
        new_rows = [row for row in dict.fromkeys(rows) if row not in stored]
        self.limits.check(len(new_rows) * _BYTES_PER_ROW * (1 + len(indexes)))
        stored.update(dict.fromkeys(new_rows))
        for pattern, index in indexes.items():
            self._add_to_index(index, pattern, new_rows)
        return new_rows

    def index(self, predicate: str, pattern: Pattern) -> Index:
        """Return the index of a predicate's rows for this pattern. `add` keeps the index up to date."""
        indexes = self._indexes[predicate]
        if pattern not in indexes:
            self.limits.check(len(self.rows[predicate]) * _BYTES_PER_ROW)
            indexes[pattern] = {}
            self._add_to_index(indexes[pattern], pattern, self.rows[predicate])
        return indexes[pattern]

    def select(self, pattern: Pattern, rows: Collection[Row]) -> list[Row]:
        """Return the variables' values in each row that matches a pattern with no known argument."""
        index: Index = {}
        self._add_to_index(index, pattern, rows)
        return index.get((), [])

    def count_joined(self, rows: int) -> None:
        """Count joined rows. Too many raise `InputError`, so grounding ends even without a time limit."""
        self._joined_rows += rows
        if self._joined_rows > MAX_JOINED_ROWS:
            raise InputError(
                f"problem '{self.task.name}' needs more bindings of its variables to ground "
                f"than the limit of {MAX_JOINED_ROWS:,}"
            )

    def _add_to_index(self, index: Index, pattern: Pattern, rows: Collection[Row]) -> None:
        """File each row that matches the pattern in the index, under the values of its known arguments."""
        known_positions = []
        new_positions = []
        for position, use in enumerate(pattern):
            if use is None:
                known_positions.append(position)
            elif isinstance(use, frozenset):
                new_positions.append(position)
                allowed = self.task.objects_of(use)
                rows = [row for row in rows if row[position] in allowed]
            elif isinstance(use, int):
                rows = [row for row in rows if row[position] == row[use]]
            else:
                rows = [row for row in rows if row[position] == use]
        key_of = _pick(known_positions)
        new_values_of = _pick(new_positions)
        for row in rows:
            index.setdefault(key_of(row), []).append(new_values_of(row))


class _Join(NamedTuple):
    """One step of a query: look each row up in an index, and extend it by each match."""

    lookup: Index
    key_of: Projection
    drop_unneeded: Projection | None
    """Removes from an extended row the columns that no later step reads, if there are any."""


class Query:
    """Finds, for each row of values of the `given` variables, the `wanted` values that make the atoms true.

    The order of the joins is chosen once, when the query is made. `run` also sees facts that are added later.
    """

    def __init__(
        self,
        database: Database,
        atoms: Iterable[Literal],
        variables: Variables,
        given: Sequence[str],
        wanted: Sequence[str],
    ) -> None:
        self._database = database
        self._variables = variables
        self._joins: list[_Join] = []
        self._columns = list(given)
        """The variables of a row that has been through the joins so far."""

        remaining = self._add_filters(list(atoms))
        while remaining:
            atom = min(remaining, key=self._join_order)
            remaining.remove(atom)
            needed_later = set(wanted).union(*(other.terms for other in remaining))
            self._add_extension(atom, needed_later)
            remaining = self._add_filters(remaining)
        for variable in wanted:
            if variable not in self._columns:
                self._add_every_value_of(variable)
        self._to_wanted = projection(wanted, self._columns)

    def run(self, rows: list[Row]) -> Iterator[list[Row]]:
        """Yield the answers in chunks, so that a runaway join meets the limits before it fills the memory."""
        database = self._database
        pending = [(0, rows)]  # Chunks of rows, each with the number of joins that it has been through.
        while pending:
            joins_done, rows = pending.pop()
            if joins_done == len(self._joins):
                yield list(map(self._to_wanted, rows))
                continue
            index, key_of, drop_unneeded = self._joins[joins_done]
            matches = [index.get(key_of(row), ()) for row in rows]
            database.limits.check()
            size = sum(map(len, matches))
            if size > _MAX_ROWS_PER_CHUNK and len(rows) > 1:
                middle = len(rows) // 2
                pending.append((joins_done, rows[middle:]))
                pending.append((joins_done, rows[:middle]))
            elif size > 0:
                database.count_joined(size)
                joined = [row + match for row, group in zip(rows, matches, strict=True) for match in group]
                if drop_unneeded is not None:
                    joined = list(dict.fromkeys(map(drop_unneeded, joined)))
                pending.append((joins_done + 1, joined))

    def _new_variables(self, atom: Literal) -> list[str]:
        """The atom's variables that are not columns yet, each once."""
        variables, columns = self._variables, self._columns
        return [term for term in dict.fromkeys(atom.terms) if term in variables and term not in columns]

    def _join_order(self, atom: Literal) -> tuple[bool, int]:
        """Cross products go last. Among the rest, atoms with fewer new variables go first."""
        is_cross_product = set(atom.terms).isdisjoint(self._columns)
        return is_cross_product, len(self._new_variables(atom))

    def _add_filters(self, atoms: list[Literal]) -> list[Literal]:
        """Join the atoms that have no new variable, since they can only remove rows. Return the others."""
        self._database.limits.check()
        others = []
        for atom in atoms:
            if self._new_variables(atom):
                others.append(atom)
            else:
                self._add_join(atom, drop_unneeded=None)
        return others

    def _add_extension(self, atom: Literal, needed_later: set[str]) -> None:
        """Join an atom that has new variables, and keep only the columns that are needed later."""
        extended = self._columns + self._new_variables(atom)
        kept = [variable for variable in extended if variable in needed_later]
        drop_unneeded = None if kept == extended else projection(kept, extended)
        self._add_join(atom, drop_unneeded)
        self._columns = kept

    def _add_join(self, atom: Literal, drop_unneeded: Projection | None) -> None:
        """Add a join that looks an atom up by its constants and by its variables that are columns already."""
        known = [term for term in atom.terms if term in self._columns or term not in self._variables]
        index = self._database.index(atom.predicate, pattern_of(atom, self._variables, known))
        self._joins.append(_Join(index, projection(known, self._columns), drop_unneeded))

    def _add_every_value_of(self, variable: str) -> None:
        """Extend each row by every object of a variable that no atom constrains."""
        objects = self._database.task.objects_of(self._variables[variable])
        index: Index = {(): [(name,) for name in objects]}
        self._joins.append(_Join(index, key_of=_pick([]), drop_unneeded=None))
        self._columns.append(variable)
