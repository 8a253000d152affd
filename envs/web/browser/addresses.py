"""Gives each page of a site an address, such as `/all-topics?page=3&q=roses`, and finds where links lead."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

import numpy as np

from ...world import STATUS, copied
from ..arrays import HISTORY_WIDTH, STATE, Fault, Register, SiteArrays
from ..language import PLACEHOLDER, Element, Name, Role
from ..line_compiler import CompiledLine
from ..rules import Move, make_move
from ..spelling import without_accents
from ..text import TextView
from ..values import value_of

HOME = "/"
_NOT_FOUND = "/not-found"
"""The path of a name that the site goes to and has no page for."""
PAGE_AND_RECORDS = slice(Register.PAGE, Register.PAGE + HISTORY_WIDTH)
"""The registers that an entry of the site's history holds."""
_FILTER_COMPARISONS = {Role.FORM: "~", Role.SEARCH: "has"}
"""How a list is narrowed by a form's choices, and by a search."""


class Location(NamedTuple):
    """A place that a tab can return to. Forms, filters and sort orders are not part of it."""

    address: str
    registers: tuple[int, ...] = ()
    """The values of `PAGE_AND_RECORDS`."""
    sheets: Mapping[int, int] = {}
    """For each list on the page, the cell of its page number, and that number."""
    searches: Mapping[int, str] = {}
    """For each list on the page, the cell of what it is searched for, and that text."""


class _Route(NamedTuple):
    """What a page's addresses are made of. Each dict maps a parameter's name to its cell."""

    path: str
    records: dict[str, int]
    sheets: dict[str, int]
    searches: dict[str, int]


class Addresses:
    """The addresses of one scenario's pages.

    A path is made from the page's title. The page's name in the site would give away which are decoys.
    """

    def __init__(self, view: TextView) -> None:
        self._reader = view.reader
        self._schema = view.scenario.memory_schema
        self._site = site = view.scenario.compiled
        self._controlled = {line.element.variable for line in site.lines if line.takes_text}
        starts = list(site.pages.values())
        ends = [*starts[1:], site.after_pages]
        self._lines = {start: site.lines[start:end] for start, end in zip(starts, ends, strict=True)}
        self._routes: dict[int, _Route] = {}
        paths = {_NOT_FOUND}
        for start in starts:
            path = HOME if start == site.first_page else _unused(_path_of(site.lines[start].element), paths)
            paths.add(path)
            self._routes[start] = self._route(start, path)

    def location(self, arrays: SiteArrays) -> Location:
        """Where a site is now."""
        cell = arrays.memory.item
        route = self._routes.get(cell(Register.PAGE_NODE), _Route(_NOT_FOUND, {}, {}, {}))
        sheets = {at: cell(at) for at in route.sheets.values()}
        searches = {at: self._reader.text_of(arrays, cell(at)) for at in route.searches.values()}
        parameters = {name: str(cell(at)) for name, at in route.records.items()}
        parameters |= {name: str(sheets[at]) for name, at in route.sheets.items() if sheets[at] > 1}
        parameters |= {name: searches[at] for name, at in route.searches.items() if cell(at)}
        registers = tuple(arrays.memory[0, PAGE_AND_RECORDS].tolist())
        return Location(_address(route.path, parameters), registers, sheets, searches)

    def link_targets(self, arrays: SiteArrays) -> dict[int, str]:
        """The address that each link on the page leads to, by the link's position.

        A link that stays where it is, or that changes a record, has none. A broken link has the address that
        it should lead to, so that only a click shows it to be broken.
        """
        sound = copied(arrays, ["nodes"])
        sound.nodes["fault"] = Fault.NONE
        status = np.zeros(1, STATUS)
        here = self.location(arrays).address
        tables = np.s_[0, self._schema.first_column :]
        targets = {}
        for position in self._reader.page(arrays).positions(Role.LINK):
            after = copied(sound, STATE)
            make_move(after, status, Move.CLICK.value, position, 0)
            address = self.location(after).address
            if address != here and np.array_equal(after.memory[tables], arrays.memory[tables]):
                targets[position] = address
        return targets

    def chosen_positions(self, arrays: SiteArrays) -> frozenset[int]:
        """The controls that stand for a filter or an order that is in force, and have no state to show it.

        They are the chosen link of each group, and the button that unfolds the filters or the search.
        """
        page = self._reader.page(arrays)
        lines = self._site.lines
        chosen = set()
        for position, element in enumerate(page.elements):
            node = arrays.shown["node"].item(position)
            if element.role is Role.LINK:
                parent = next(page.ancestors(position), position)
                if page.elements[parent].role is Role.GROUP and self._is_set(arrays, lines[node].element):
                    chosen.add(position)
            elif element.state == "expanded" and self._hides_a_filter(arrays, node):
                chosen.add(position)
        return frozenset(chosen)

    def _is_set(self, arrays: SiteArrays, link: Element) -> bool:
        """Whether a link begins by giving a variable the value that it has already."""
        if not link.statements or any(statement.verb != "=" for statement in link.statements):
            return False
        first = link.statements[0]
        cell = self._schema.variables.get(first.target.text) if first.target else None
        if cell is None or isinstance(first.source, Name):
            return False
        return bool(arrays.memory.item(cell) == value_of(first.source))

    def _hides_a_filter(self, arrays: SiteArrays, button: int) -> bool:
        """Whether a button unfolds a form of filters or a search, by which a list on the page is narrowed."""
        unfolded = self._site.lines[button + 1 : button + 2]
        comparisons = [_FILTER_COMPARISONS.get(line.element.role) for line in unfolded]
        for line in self._lines.get(arrays.memory.item(Register.PAGE_NODE), ()):
            for guard in line.element.guards:
                cell = self._own_cell(guard.right) if guard.comparison in comparisons else None
                if cell and arrays.memory.item(cell):
                    return True
        return False

    def _route(self, page: int, path: str) -> _Route:
        schema = self._schema
        records = {table: Register.OPEN + schema.tables[table] for table in self._tables_used_from(page)}
        route = _Route(path, records, {}, {})
        for line in self._lines[page]:
            if line.element.role is not Role.EACH:
                continue
            sheet = self._own_cell(line.element.variable)
            if sheet:
                route.sheets[_unused("page", records | route.sheets)] = sheet
            for guard in line.element.guards:
                search = self._own_cell(guard.right) if guard.comparison == "has" else None
                if search:
                    route.searches[_unused("q", records | route.searches)] = search
        return route

    def _own_cell(self, operand: object) -> int | None:
        """The cell of one of the site's own variables. None for any other operand, or what a box holds."""
        if not isinstance(operand, Name) or operand in self._controlled:
            return None
        cell = self._schema.variables.get(operand.text, 0)
        return cell if cell >= Register.VARIABLES else None

    def _tables_used_from(self, page: int) -> set[str]:
        """The tables whose open record matters on a page, or on the later steps of a form that it starts."""
        tables: set[str] = set()
        pages = [page]
        for reached in pages:  # The list grows as pages are found.
            row_table = ""
            for line in self._lines[reached]:
                row_table = line.element.table or row_table
                tables |= _tables_read_by(line.element, row_table)
                pages += [linked for linked in self._pages_with_same_records(line) if linked not in pages]
        return {table for table in tables if self._schema.record_counts[table] > 1}

    def _pages_with_same_records(self, line: CompiledLine) -> list[int]:
        """The pages that a button goes on to, unless it opens another record first."""
        opens = any(statement.verb == "open" for statement in line.element.statements)
        if opens or line.element.role is not Role.BUTTON:
            return []
        return [self._site.pages[name] for name in line.linked_pages if name in self._site.pages]


def tidy_address(url: str) -> str:
    """An address as `Addresses` writes it, whatever the order and quoting of its parameters."""
    without_fragment, _, _ = url.strip().partition("#")
    path, _, query = without_fragment.partition("?")
    path = path.removeprefix("./").strip("/")
    return _address(f"/{path}", dict(parse_qsl(query)))


def _address(path: str, parameters: dict[str, str]) -> str:
    if not parameters:
        return path
    return f"{path}?{urlencode(sorted(parameters.items()), errors='replace')}"


def _path_of(page: Element) -> str:
    """A page's title as a path. A placeholder such as `{thread.title}` gives its table's name."""
    title = PLACEHOLDER.sub(lambda placeholder: placeholder[1].partition(".")[0], page.label)
    words = re.findall("[a-z0-9]+", without_accents(title))
    return "/" + "-".join(words or ["page"])


def _unused(name: str, taken: Container[str]) -> str:
    """A name, with a number after it if it is taken."""
    unused, number = name, 1
    while unused in taken:
        number += 1
        unused = f"{name}-{number}"
    return unused


def _tables_read_by(element: Element, row_table: str) -> set[str]:
    """The tables whose open record a line uses without opening it. `row_table` is its `each`'s table."""
    operands: list[object] = [element.variable]
    guards = list(element.guards)
    for statement in element.statements:
        operands += [statement.target, statement.source]
        guards += statement.guards
    for guard in guards:
        operands += [guard.left, guard.right]
    names = [operand.text for operand in operands if isinstance(operand, Name)]
    names += PLACEHOLDER.findall(element.label.lower())
    tables = {name.partition(".")[0] for name in names if "." in name}
    opened = {statement.each or row_table for statement in element.statements if statement.verb == "open"}
    return tables - opened - {"row"}
