"""Checks a site's lines against its variables and tables, and compiles them into nodes and code."""

import re
import struct
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from .arrays import CODE, CONSTANT, NODE, Fault, Op, Register
from .language import PLACEHOLDER, Element, Guard, Name, Operand, Role, Statement, parse
from .schema import Place, Schema
from .upgrade import upgraded
from .values import code_of, value_of

MAX_CELLS, MAX_SHOWN, MAX_DEPTH = 60_000, 30_000, 30
_INSTRUCTION, _NODE = struct.Struct("=BBBBiq"), struct.Struct("=qiHHhBBBBBBB")
_OPS = {
    "==": Op.EQUAL, "!=": Op.UNEQUAL, "<": Op.LESS, ">": Op.GREATER, "~": Op.FITS, "has": Op.HAS,
    "=": Op.SET, "+=": Op.ADD, "-=": Op.SUBTRACT, "go": Op.GO, "fail": Op.FAIL,
    "sort": Op.SORT, "reverse": Op.REVERSE, "open": Op.OPEN, "stop": Op.STOP,
}  # fmt: skip
_SECRET = re.compile(r"(?<![a-z])(password|passphrase|passcode|pin|secret)[^a-z]*$", re.IGNORECASE)
_HOLDING = (Role.TAB, Role.CHECKBOX, Role.RADIO, Role.TEXTBOX, Role.SEARCHBOX, Role.COMBOBOX)
_NEVER_PLAIN = (Role.TAB, Role.RADIO, Role.OPTION, Role.COMBOBOX, Role.DIALOG, Role.EACH, Role.WHEN)
_DIALOG = Role.DIALOG


class Line(NamedTuple):
    """An element, compiled. Sites share the lines that they have in common."""

    element: Element
    node: bytes
    code: bytes
    held: Place | None
    shows: tuple[Place, ...]
    """What the label's placeholders stand for."""
    is_of_row: bool
    """Whether all that it shows is of its record."""
    texts: dict[int, str]
    """Those that it can put in a variable, by their values."""
    pages: tuple[str, ...]
    """Those that it goes to."""
    takes_text: bool
    """Whether it is a box, and not one for a secret."""
    copies: tuple[tuple[int, int], ...]
    """For each `a = b` among its statements, the offsets of `b` and `a`."""


class CompiledSite:
    def __init__(self, schema: Schema, source: tuple[str, ...]) -> None:
        self._schema = schema
        self.lines: list[Line] = []
        self.ids = [1]
        """Of each line's element. Under an `each`, add the record's number."""
        self._ends = [len(source)] * len(source)
        # Of each ancestor: its indent, number and role; then, for its children, the table of any `each` that
        # they are under, how many ids and places on a page each takes, and their page or dialog.
        above: list[tuple[int, int, Role | None, str, int, int, int]] = [(-1, -1, None, "", 1, 1, -1)]
        sizes, lines, ids, ends = {-1: 0}, self.lines, self.ids, self._ends
        try:
            for number, text in enumerate(source):
                indent = len(text) - len(text.lstrip())
                while above[-1][0] >= indent:
                    ends[above.pop()[1]] = number
                _, _, parent, rows, records, repeats, part = above[-1]
                lines.append(line := _compile(schema, rows, parent, text))
                ids.append(ids[-1] + records)
                if (role := line.element.role) < _DIALOG:
                    sizes[part] += repeats
                elif line.element.table:
                    records = schema.counts[rows := line.element.table]
                    repeats = min(line.element.per or records, records)
                elif role is not Role.WHEN:
                    sizes[part := number] = 1
                above.append((indent, number, role, rows, records, repeats, part))
                if len(above) > MAX_DEPTH:
                    raise InputError(f"elements are nested more than {MAX_DEPTH} deep")
        except ValueError as error:
            raise InputError(f"site line {number + 1} ({text.strip():.50}): {error}") from None

        self.max_shown = sizes.pop(-1) + max(sizes.values(), default=0)
        if self.max_shown > MAX_SHOWN:
            raise InputError(f"a page could show more than the limit of {MAX_SHOWN:,} elements")
        pages = [number for number in sizes if lines[number].element.role is Role.PAGE]
        self.pages = {lines[number].element.value or "": number for number in pages}
        if not pages or len(self.pages) < len(pages):
            raise InputError('a site needs pages, each with its own name, as in: page "Welcome" = "home"')
        if apart := [ends[one] for one, following in pairwise(pages) if ends[one] != following]:
            raise InputError(
                f"site line {apart[0] + 1} is between two pages; put it in one, before or after all"
            )
        if missing := sorted(set().union(*[line.pages for line in lines]).difference(self.pages)):
            raise InputError(f"the site goes to the page {missing[0]!r}, which it does not have")
        self.page_lines = pages[0], ends[pages[-1]]

    @cached_property
    def arrays(self) -> tuple[Array, Array, Array]:
        """Its nodes, code and pages, as a batch of one."""
        nodes = np.frombuffer(bytearray().join([line.node for line in self.lines]), NODE)
        lengths = nodes["guards"].astype(np.int32) + nodes["effects"]
        nodes["end"], nodes["code"] = self._ends, lengths.cumsum() - lengths
        instructions = bytearray().join([*[line.code for line in self.lines], bytes(CODE.itemsize)])
        code = np.frombuffer(instructions, CODE)
        sources = np.where(code["source_base"] == CONSTANT, Register.ZERO.value, code["source"])
        of_typed_text = self.lenient[code["offset"]] | self.lenient[sources]
        code["op"][of_typed_text & (code["op"] == Op.EQUAL.value)] = Op.ALIKE.value
        code["op"][of_typed_text & (code["op"] == Op.UNEQUAL.value)] = Op.UNALIKE.value
        pages = [(value_of(name), number) for name, number in self.pages.items()]
        return nodes[None], code[None], np.array([pages], np.int64)

    @cached_property
    def lenient(self) -> Array:
        """bool (size): the cells of memory that typed text can reach, unless it is typed as a secret."""
        copied_to: dict[int, list[int]] = {}
        waiting = []
        for line in self.lines:
            if line.takes_text and line.held:
                waiting.append(line.held[1])
            for source, target in line.copies:
                copied_to.setdefault(source, []).append(target)
        lenient = np.zeros(self._schema.size, np.bool_)
        while waiting:
            offset = waiting.pop()
            lenient[offset : offset + self._schema.lengths.get(offset, 1)] = True
            waiting += copied_to.pop(offset, [])
        return lenient

    def labels_of(self, column: int) -> set[tuple[str, str]]:
        """The texts before and after a column's value, in each label that shows it and nothing else."""
        labels = set()
        for line in self.lines:
            if [offset for _, offset in line.shows] == [column]:
                before, _, after = PLACEHOLDER.split(line.element.label)
                labels.add((before, after))
        return labels

    @cached_property
    def listed(self) -> dict[int, int]:
        """For each column that a list shows, its rank among them."""
        columns = (offset for line in self.lines for base, offset in line.shows if base == Register.ROW)
        return {column: rank for rank, column in enumerate(dict.fromkeys(columns))}

    @cached_property
    def depths(self) -> list[int]:
        """In the accessibility tree, which has no `each` or `when`."""
        nodes = self.arrays[0][0]
        counts = nodes["role"] < Role.EACH
        closed = np.bincount(nodes["end"][counts], minlength=len(nodes) + 1)[:-1]
        return list((counts.cumsum() - counts - closed.cumsum()).tolist())


compile_site = lru_cache(maxsize=64)(CompiledSite)


@lru_cache(maxsize=1 << 15)
def _compile(schema: Schema, rows: str, parent: Role | None, text: str) -> Line:
    element = parse(upgraded(text, schema.variables))
    _check(element, rows, parent)
    role, rows = element.role, element.table or rows
    guards = [_guard(schema, rows, guard, 0) for guard in element.guards]
    effects = [part for statement in element.statements for part in _effect(schema, rows, statement)]
    if max(len(guards), len(effects)) > 250:
        raise InputError("it has more than 250 guards or effects")
    held = schema.place(element.variable, rows) if element.variable else None
    shows = tuple(schema.place(Name(name.lower()), rows) for name in PLACEHOLDER.findall(element.label))
    base, offset = held or (shows[0] if shows else (Register.ZERO, 0))
    value = (
        element.per if element.table else value_of(element.label if element.value is None else element.value)
    )
    table = schema.table(rows) if rows else 0
    fault = Fault.__members__.get(element.mark.upper(), Fault.NONE)
    if role is Role.BUTTON and not held:
        value = 0  # Only a button that opens something has a value.
    plain = not (guards or role in _NEVER_PLAIN or (role is Role.BUTTON and value))
    node = _NODE.pack(
        value,
        0,
        0,
        offset,
        code_of(element.label),
        role,
        base,
        len(guards),
        len(effects),
        table,
        fault,
        plain,
    )
    constants = [(one.verb, one.source) for one in element.statements if isinstance(one.source, str)]
    pages = tuple(source for verb, source in constants if verb == "go")
    texts = (element.label if element.value is None else element.value, *(text for _, text in constants))
    is_of_row = not held and all(base == Register.ROW for base, _ in shows)
    by_value = {value_of(text): text for text in texts}
    code, copies = b"".join(guards + effects), tuple(_copies(schema, rows, element))
    return Line(element, node, code, held, shows, is_of_row, by_value, pages, _takes_text(element), copies)


def _takes_text(element: Element) -> bool:
    if element.role not in (Role.TEXTBOX, Role.SEARCHBOX) or not element.variable:
        return False
    return not (_SECRET.search(element.variable.text) or _SECRET.search(element.label))


def _copies(schema: Schema, rows: str, element: Element) -> Iterator[tuple[int, int]]:
    for verb, target, source, _, each in element.statements:
        if verb == "=" and target and isinstance(source, Name):
            yield schema.place(source, each or rows)[1], schema.place(target, each or rows)[1]


def _check(element: Element, rows: str, parent: Role | None) -> None:
    role, verbs = element.role, {statement.verb for statement in element.statements}
    name, sorts = role.name.lower(), verbs & {"sort", "reverse"}
    for wrong, why in [
        (role is Role.PAGE and parent is not None, "a page cannot be inside another element"),
        (role in (Role.EACH, Role.DIALOG) and rows, f"no {name} can be under an 'each'"),
        ((role is Role.OPTION) != (parent is Role.COMBOBOX), "options, and only they, go in a combobox"),
        (parent and parent < Role.CELL and parent is not Role.COMBOBOX, "its parent cannot hold elements"),
        (role in _HOLDING and not element.variable, f"a {name} needs 'as VARIABLE'"),
        (role is Role.EACH and bool(element.per) != bool(element.variable), "write 'per NUMBER as VARIABLE'"),
        (role is Role.EACH and verbs != sorts, "an 'each' can only sort and reverse"),
        (role is not Role.EACH and sorts, "only an 'each' can sort"),
        (Role.COMBOBOX < role != Role.EACH and (verbs or element.variable), f"a {name} is not a control"),
        (role in (Role.LINK, Role.MENUITEM, Role.OPTION) and element.variable, f"a {name} takes no 'as'"),
        (role in (Role.TEXTBOX, Role.SEARCHBOX, Role.OPTION) and verbs, f"a {name} takes no 'do'"),
        (role is Role.PAGE and not value_of(element.value or ""), 'a page needs a name, as in = "home"'),
    ]:
        if wrong:
            raise InputError(why)


def _source(schema: Schema, rows: str, operand: Operand) -> Place:
    return schema.place(operand, rows) if isinstance(operand, Name) else (CONSTANT, value_of(operand))


def _guard(schema: Schema, rows: str, guard: Guard, skip: int) -> bytes:
    if guard.comparison != "has":
        base, offset = schema.place(guard.left, rows)
    elif guard.left.text == "row" and rows:
        base, offset = Register.ROW, schema.table(rows)
    else:
        raise InputError("a search is written 'row has VARIABLE', under an 'each'")
    source_base, source = _source(schema, rows, guard.right)
    return _INSTRUCTION.pack(_OPS[guard.comparison], skip, base, source_base, offset, source)


def _effect(schema: Schema, rows: str, statement: Statement) -> Iterator[bytes]:
    verb, target, source, guards, each = statement
    if len(guards) > 100:
        raise InputError("a statement has more than 100 guards")
    if each:
        if verb not in ("=", "+=", "-=", "open"):
            raise InputError(f"'{verb}' cannot be done for each record")
        rows = each
        yield _INSTRUCTION.pack(Op.EACH, len(guards) + 1, 0, CONSTANT, schema.table(each), 0)
    for number, guard in enumerate(guards):
        yield _guard(schema, rows, guard, len(guards) - number)
    base, offset = schema.place(target, rows) if target else (0, 0)
    if verb == "open" and not rows:
        raise InputError("only under an 'each' is there a row to open")
    if verb in ("sort", "reverse") and base != Register.ROW:
        raise InputError(f"expected a field to {verb} by, as in row.price")
    source_base, value = _source(schema, rows, source)
    yield _INSTRUCTION.pack(
        _OPS[verb], 0, base, source_base, schema.table(rows) if verb == "open" else offset, value
    )
