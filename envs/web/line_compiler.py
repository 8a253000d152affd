"""Checks one line of a site, and compiles it into a node and its instructions."""

import re
import struct
from functools import lru_cache
from typing import NamedTuple

from ...core.errors import InputError
from .arrays import CONSTANT, Fault, Op, Register
from .language import (
    ASSIGNMENTS,
    BOX_ROLES,
    CONTROL_ROLES,
    PLACEHOLDER,
    Element,
    Guard,
    Name,
    Operand,
    Role,
    Statement,
    parse,
)
from .schema import Address, Schema
from .upgrade import upgraded
from .values import code_of, value_of

_MAX_INSTRUCTIONS = 250
"""The limit on a line's guards, and on its effects. A node counts each in a byte."""
_MAX_STATEMENT_GUARDS = 100
# These structs have the fields of `arrays.INSTRUCTION` and `arrays.NODE`. A line is compiled to bytes,
# because bytes are much quicker to join than arrays.
_INSTRUCTION = struct.Struct("=BBBBiq")
_NODE = struct.Struct("=qiiHHhBBBBBBBB")
_OPS = {
    "==": Op.EQUAL, "!=": Op.UNEQUAL, "<": Op.LESS, ">": Op.GREATER, "~": Op.FITS, "has": Op.HAS,
    "=": Op.SET, "+=": Op.ADD, "-=": Op.SUBTRACT, "go": Op.GO, "fail": Op.FAIL,
    "sort": Op.SORT, "reverse": Op.REVERSE, "open": Op.OPEN, "stop": Op.STOP,
}  # fmt: skip
_SORTS = frozenset({"sort", "reverse"})
_FAULTS = {"broken": Fault.BROKEN, "flaky": Fault.FLAKY}
_SECRET = re.compile(r"(?<![a-z])(password|passphrase|passcode|pin|secret)[^a-z]*$", re.IGNORECASE)
_NEED_A_VARIABLE = (Role.TAB, Role.CHECKBOX, Role.RADIO, Role.TEXTBOX, Role.SEARCHBOX, Role.COMBOBOX)
_TAKE_NO_VARIABLE = (Role.LINK, Role.MENUITEM, Role.OPTION)
_TAKE_NO_STATEMENTS = (Role.TEXTBOX, Role.SEARCHBOX, Role.OPTION)
_NEVER_PLAIN = (Role.TAB, Role.RADIO, Role.OPTION, Role.COMBOBOX, Role.DIALOG, Role.EACH, Role.WHEN)
_NO_ADDRESS = Address(Register.ZERO, 0)


class CompiledLine(NamedTuple):
    """A line of a site, compiled. Sites share the lines that they have in common."""

    element: Element
    node: bytes
    """Its `NODE`, without the fields that depend on the other lines."""
    guards: bytes
    """The `INSTRUCTION`s of its `if`."""
    effects: bytes
    """The `INSTRUCTION`s of its `do`."""
    held: Address | None
    """Where the line's variable, the name after `as`, is in memory."""
    shows: tuple[Address, ...]
    """Where the values of its label's placeholders are."""
    reads: tuple[Address, ...]
    """The operands that decide whether it is shown, and with what value."""
    writes: tuple[int, ...]
    """The offsets of its variable, and of what its statements assign to."""
    shows_only_row: bool
    """Whether the line has no variable, and every placeholder in its label is a `row.field`."""
    texts: dict[int, str]
    """The texts that the line can put in memory, by their values, so that a page can show them again."""
    linked_pages: tuple[str, ...]
    """The pages that it goes to by name."""
    takes_text: bool
    """Whether the line is a text box, other than a box for a secret such as a password."""
    copies: tuple[tuple[int, int], ...]
    """For each `a = b` among its statements, the offsets of `b` and `a`."""


@lru_cache(maxsize=1 << 15)
def compile_line(schema: Schema, row_table: str, parent: Role | None, text: str) -> CompiledLine:
    """Compile a line, or raise `InputError`.

    `row_table` is the table of the `each` that the line is under, or "". `parent` is its parent's role.
    """
    element = parse(upgraded(text, schema.variables))
    _check_nesting(element.role, row_table, parent)
    _check_parts(element)
    row_table = element.table or row_table

    guards = [_compile_guard(schema, row_table, guard, skip=0) for guard in element.guards]
    effects = []
    for statement in element.statements:
        effects += _compile_statement(schema, row_table, statement)
    if max(len(guards), len(effects)) > _MAX_INSTRUCTIONS:
        raise InputError(f"it has more than {_MAX_INSTRUCTIONS} guards or effects")

    held = schema.address(element.variable, row_table) if element.variable else None
    placeholders = PLACEHOLDER.findall(element.label)
    shows = tuple(schema.address(Name(name.lower()), row_table) for name in placeholders)
    table = schema.table(row_table) if row_table else 0
    return CompiledLine(
        element=element,
        node=_pack_node(element, _main_address(held, shows), table, len(guards), len(effects)),
        guards=b"".join(guards),
        effects=b"".join(effects),
        held=held,
        shows=shows,
        reads=(*_guard_operands(schema, row_table, element), *shows, *([held] if held else [])),
        writes=_written_offsets(schema, row_table, element),
        shows_only_row=held is None and all(address.base == Register.ROW for address in shows),
        texts={value_of(constant): constant for constant in _constants(element)},
        linked_pages=_linked_pages(element),
        takes_text=_takes_text(element),
        copies=_copies(schema, row_table, element),
    )


def _check_nesting(role: Role, row_table: str, parent: Role | None) -> None:
    """Raise `InputError` if an element cannot be where it is."""
    if role is Role.PAGE and parent is not None:
        raise InputError("a page cannot be inside another element")
    if role in (Role.EACH, Role.DIALOG) and row_table:
        raise InputError(f"no {role.name.lower()} can be under an 'each'")
    if (role is Role.OPTION) != (parent is Role.COMBOBOX):
        raise InputError("options, and only they, go in a combobox")
    if parent is not None and parent < Role.CELL and parent is not Role.COMBOBOX:
        raise InputError("its parent cannot hold elements")


def _check_parts(element: Element) -> None:
    """Raise `InputError` if an element lacks a part that its role needs, or has one that it cannot use."""
    role = element.role
    role_name = role.name.lower()
    verbs = {statement.verb for statement in element.statements}
    if role in _NEED_A_VARIABLE and not element.variable:
        raise InputError(f"a {role_name} needs 'as VARIABLE'")
    if role is Role.EACH:
        if bool(element.per) != bool(element.variable):
            raise InputError("write 'per NUMBER as VARIABLE'")
        if verbs - _SORTS:
            raise InputError("an 'each' can only sort and reverse")
        return
    if verbs & _SORTS:
        raise InputError("only an 'each' can sort")
    if role not in CONTROL_ROLES and (verbs or element.variable):
        raise InputError(f"a {role_name} is not a control")
    if role in _TAKE_NO_VARIABLE and element.variable:
        raise InputError(f"a {role_name} takes no 'as'")
    if role in _TAKE_NO_STATEMENTS and verbs:
        raise InputError(f"a {role_name} takes no 'do'")
    if role is Role.PAGE and not value_of(element.value or ""):
        raise InputError('a page needs a name, as in = "home"')


def _main_address(held: Address | None, shows: tuple[Address, ...]) -> Address:
    """The one cell that a node refers to: its variable's, or else its first placeholder's."""
    if held:
        return held
    if shows:
        return shows[0]
    return _NO_ADDRESS


def _guard_operands(schema: Schema, row_table: str, element: Element) -> list[Address]:
    guards = list(element.guards)
    if element.role is Role.EACH:  # Its statements sort the list, so they too decide what is shown.
        guards += [guard for statement in element.statements for guard in statement.guards]
    names = [guard.left for guard in guards if guard.comparison != "has"]
    names += [guard.right for guard in guards if isinstance(guard.right, Name)]
    return [schema.address(name, row_table) for name in names]


def _written_offsets(schema: Schema, row_table: str, element: Element) -> tuple[int, ...]:
    addresses = [schema.address(element.variable, row_table)] if element.variable else []
    for statement in element.statements:
        if statement.target and statement.verb in ASSIGNMENTS:
            addresses.append(schema.address(statement.target, statement.each or row_table))
    return tuple(address.offset for address in addresses)


def _pack_node(element: Element, address: Address, table: int, guard_count: int, effect_count: int) -> bytes:
    value = _node_value(element)
    is_toggle_button = element.role is Role.BUTTON and value != 0
    is_plain = not (element.guards or element.role in _NEVER_PLAIN or is_toggle_button)
    first_guard = first_effect = end = is_private = 0  # `CompiledSite` fills these in.
    return _NODE.pack(
        value,
        first_guard,
        first_effect,
        end,
        address.offset,
        code_of(element.label),
        element.role,
        address.base,
        guard_count,
        effect_count,
        table,
        _FAULTS.get(element.mark, Fault.NONE),
        is_plain,
        is_private,
    )


def _node_value(element: Element) -> int:
    """The `value` field of a line's node: the page size of an `each`, or else what a click assigns."""
    if element.role is Role.EACH:
        return element.per
    if element.role is Role.BUTTON and not element.variable:
        return 0  # The kernels take a button with a value for a toggle, such as a menu's button.
    return value_of(_value_or_label(element))


def _value_or_label(element: Element) -> str:
    return element.label if element.value is None else element.value


def _constants(element: Element) -> list[str]:
    """The element's own value, and the constants in its statements."""
    sources = [statement.source for statement in element.statements if isinstance(statement.source, str)]
    return [_value_or_label(element), *sources]


def _linked_pages(element: Element) -> tuple[str, ...]:
    pages = []
    for statement in element.statements:
        if statement.verb == "go" and isinstance(statement.source, str):
            pages.append(statement.source)
    return tuple(pages)


def _takes_text(element: Element) -> bool:
    if element.role not in BOX_ROLES or not element.variable:
        return False
    return not (_SECRET.search(element.variable.text) or _SECRET.search(element.label))


def _copies(schema: Schema, row_table: str, element: Element) -> tuple[tuple[int, int], ...]:
    copies = []
    for statement in element.statements:
        if statement.verb == "=" and statement.target and isinstance(statement.source, Name):
            source = schema.address(statement.source, statement.each or row_table)
            target = schema.address(statement.target, statement.each or row_table)
            copies.append((source.offset, target.offset))
    return tuple(copies)


def _pack_instruction(op: Op, left: Address, right: Address, skip: int = 0) -> bytes:
    return _INSTRUCTION.pack(op, skip, left.base, right.base, left.offset, right.offset)


def _compile_operand(schema: Schema, row_table: str, operand: Operand) -> Address:
    if isinstance(operand, Name):
        return schema.address(operand, row_table)
    return Address(CONSTANT, value_of(operand))


def _compile_guard(schema: Schema, row_table: str, guard: Guard, skip: int) -> bytes:
    """A guard's instruction. If the guard fails, the next `skip` instructions are skipped."""
    if guard.comparison != "has":
        left = schema.address(guard.left, row_table)
    elif guard.left.text == "row" and row_table:
        left = Address(Register.ROW, schema.table(row_table))
    else:
        raise InputError("a search is written 'row has VARIABLE', under an 'each'")
    right = _compile_operand(schema, row_table, guard.right)
    return _pack_instruction(_OPS[guard.comparison], left, right, skip)


def _compile_statement(schema: Schema, row_table: str, statement: Statement) -> list[bytes]:
    """A statement's instructions: an `EACH` if it has one, then its guards, then its effect."""
    guard_count = len(statement.guards)
    if guard_count > _MAX_STATEMENT_GUARDS:
        raise InputError(f"a statement has more than {_MAX_STATEMENT_GUARDS} guards")
    instructions = []
    if statement.each:
        if statement.verb not in (*ASSIGNMENTS, "open"):
            raise InputError(f"'{statement.verb}' cannot be done for each record")
        row_table = statement.each
        table = Address(Register.ZERO, schema.table(row_table))
        instructions.append(_pack_instruction(Op.EACH, table, Address(CONSTANT, 0), skip=guard_count + 1))
    for number, guard in enumerate(statement.guards):
        instructions.append(_compile_guard(schema, row_table, guard, skip=guard_count - number))
    instructions.append(_compile_effect(schema, row_table, statement))
    return instructions


def _compile_effect(schema: Schema, row_table: str, statement: Statement) -> bytes:
    target = _NO_ADDRESS
    if statement.target:
        target = schema.address(statement.target, row_table)
    elif statement.verb == "open":
        if not row_table:
            raise InputError("only under an 'each' is there a row to open")
        target = Address(Register.ZERO, schema.table(row_table))
    if statement.verb in _SORTS and target.base != Register.ROW:
        raise InputError(f"expected a field to {statement.verb} by, as in row.price")
    source = _compile_operand(schema, row_table, statement.source)
    return _pack_instruction(_OPS[statement.verb], target, source)
