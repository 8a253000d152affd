"""Compiles a whole site: nests its lines, numbers its elements, and joins their nodes and instructions."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from .arrays import CONSTANT, HEADER, INSTRUCTION, MAX_FRAME_CELLS, NODE, PAGE_ENTRY, Op, Register
from .language import BOX_ROLES, PLACEHOLDER, Role
from .line_compiler import CompiledLine, compile_line
from .schema import Schema
from .values import value_of

MAX_SHOWN = 30_000
MAX_DEPTH = 30
_ROOT = -1
"""Stands for a line's number as the parent of a top-level line, or the container of a line on every page."""
_DIALOG = Role.DIALOG  # Every line uses it, and a module's constant is quicker to look up than an enum's.
_ROW = Register.ROW
_SET_BY_LISTS = (Register.FOUND, Register.MORE)

_Scope = tuple[str, int, int, int]
"""What a line inherits from its ancestors.

The four parts are: the table of the `each` that the line is under, or ""; how many ids the line takes, which
is one for each record of that table; how many times a page can show the line; and the number of the line of
its page or dialog, which is its *container*.
"""
_Ancestor = tuple[int, int, Role | None, _Scope]
"""An element's indent, line and role, and the scope of its children.

These are plain tuples because a new site is compiled at most resets, and named ones are slow to make.
"""


class CompiledSite:
    """A site's lines, checked against its variables and tables. Raises `InputError` for a mistake.

    It holds all that depends on the lines alone, so scenarios with other records and tasks can share it.

    Attributes:
        schema: Where each variable and column is in memory.
        source: The lines as they were written.
        longest_line: How many characters the longest of those has.
        lines: The compiled lines.
        ids: The id of each line's element, and then the first unused id. Under an `each`, an element's id is
            this plus its record's number.
        pages: Each page's line, by its name.
        first_page: The first page's line.
        home: The first page's name, as a value.
        after_pages: The first line after the last page.
        max_shown: The most elements that can be shown at once.
    """

    def __init__(self, schema: Schema, source: tuple[str, ...]) -> None:
        self.schema = schema
        self.source = source
        self.longest_line = max(map(len, source), default=0)
        self.lines: list[CompiledLine] = []
        self.ids = [1]
        self._ends = [len(source)] * len(source)
        """For each line, the first line after its descendants."""

        sizes = self._compile_lines(source)
        on_every_page = sizes.pop(_ROOT)
        self.max_shown = on_every_page + max(sizes.values(), default=0)
        if self.max_shown > MAX_SHOWN:
            raise InputError(f"a page could show more than the limit of {MAX_SHOWN:,} elements")

        page_lines = [number for number in sizes if self.lines[number].element.role is Role.PAGE]
        self.pages = {self.lines[number].element.value or "": number for number in page_lines}
        self._check_pages(page_lines)
        self.first_page = page_lines[0]
        self.home = value_of(next(iter(self.pages)))
        self.after_pages = self._ends[page_lines[-1]]

    def _compile_lines(self, source: tuple[str, ...]) -> dict[int, int]:
        """Fill in `lines`, `ids` and `_ends`. Returns how many elements each page or dialog can show."""
        schema, lines, ids, ends = self.schema, self.lines, self.ids, self._ends
        sizes = {_ROOT: 0}
        ancestors: list[_Ancestor] = []  # The ancestors above the parent, outermost first.
        root: _Ancestor = (-1, _ROOT, None, ("", 1, 1, _ROOT))
        parent_indent, parent_line, parent_role, scope = root
        try:
            for number, text in enumerate(source):
                indent = len(text) - len(text.lstrip())
                while parent_indent >= indent:
                    ends[parent_line] = number
                    parent_indent, parent_line, parent_role, scope = ancestors.pop()
                row_table, id_count, repeats, container = scope
                line = compile_line(schema, row_table, parent_role, text)
                lines.append(line)
                ids.append(ids[-1] + id_count)

                # The line becomes the parent of the next one, unless the next is indented no further.
                ancestors.append((parent_indent, parent_line, parent_role, scope))
                if len(ancestors) >= MAX_DEPTH:
                    raise InputError(f"elements are nested more than {MAX_DEPTH} deep")
                role = line.element.role
                parent_indent, parent_line, parent_role = indent, number, role
                if role < _DIALOG:  # An ordinary element.
                    sizes[container] += repeats
                elif role is Role.EACH:
                    record_count = schema.record_counts[line.element.table]
                    repeats = min(line.element.per or record_count, record_count)
                    scope = (line.element.table, record_count, repeats, container)
                elif role is not Role.WHEN:  # A page or a dialog.
                    sizes[number] = 1
                    scope = (row_table, id_count, repeats, number)
        except ValueError as error:
            raise InputError(f"site line {number + 1} ({text.strip():.50}): {error}") from None
        return sizes

    def _check_pages(self, page_lines: list[int]) -> None:
        """Raise `InputError` if pages are missing, share a name, or have other lines between them."""
        if not page_lines or len(self.pages) < len(page_lines):
            raise InputError('a site needs pages, each with its own name, as in: page "Welcome" = "home"')
        for page, next_page in pairwise(page_lines):
            end = self._ends[page]
            if end != next_page:
                raise InputError(
                    f"site line {end + 1} is between two pages; put it in one, before or after all"
                )
        linked = {page for line in self.lines for page in line.linked_pages}
        missing = linked.difference(self.pages)
        if missing:
            raise InputError(f"the site goes to the page {min(missing)!r}, which it does not have")

    @cached_property
    def arrays(self) -> tuple[Array, Array, Array]:
        """The `nodes`, `code` and `pages` of `SiteArrays`, as a batch of one."""
        nodes = np.frombuffer(bytearray().join([line.node for line in self.lines]), NODE)
        counts = np.concatenate([nodes["guards"], nodes["effects"]], dtype=np.int32)
        nodes["first_guard"], nodes["first_effect"] = (counts.cumsum() - counts).reshape(2, -1)
        nodes["end"] = self._ends
        nodes["is_private"][self._private_boxes()] = True

        instructions = [line.guards for line in self.lines] + [line.effects for line in self.lines]
        instructions.append(bytes(INSTRUCTION.itemsize))
        code = np.frombuffer(bytearray().join(instructions), INSTRUCTION)
        self._compare_typed_text_leniently(code)

        pages = [(value_of(name), number) for name, number in self.pages.items()]
        return nodes[None], code[None], np.array([pages], PAGE_ENTRY)

    def _private_boxes(self) -> list[int]:
        """The lines of the text boxes that are shown at most once, and whose variable no other line reads."""
        read_counts = Counter([address for line in self.lines for address in line.reads])
        boxes = []
        for number, line in enumerate(self.lines):
            if line.held and line.element.role in BOX_ROLES and read_counts[line.held] == 1:
                is_variable = line.held.base == Register.ZERO and line.held.offset >= Register.VARIABLES
                if is_variable and self.ids[number + 1] == self.ids[number] + 1:
                    boxes.append(number)
        return boxes

    @cached_property
    def header(self) -> bytes:
        """The site's `HEADER`, with the fields of the task left blank."""
        schema = self.schema
        header = np.zeros((), HEADER)
        header["node_count"] = len(self.lines)
        header["first_page"] = self.first_page
        header["after_pages"] = self.after_pages
        header["first_lasting"] = schema.first_lasting
        header["first_column"] = schema.first_column
        header["memory_size"] = schema.size
        first_records = list(accumulate(schema.record_counts.values(), initial=0))
        header["first_record"][: len(first_records)] = first_records
        cells = self._frame_cells()
        if cells is not None and len(cells) <= MAX_FRAME_CELLS:
            header["can_keep_frame"] = True
            header["frame_cells"][: len(cells)] = sorted(cells)
        return header.tobytes()

    def _frame_cells(self) -> set[int] | None:
        """The cells that decide what the frame shows while no dialog is open.

        Returns None if no few cells do: the frame has a list, or reads a list's size or a field that changes.
        """
        written = {offset for line in self.lines for offset in line.writes}
        cells = set()
        for line in self._frame_lines():
            if line.element.role is Role.EACH:
                return None
            for base, offset in line.reads:
                is_field = base != Register.ZERO
                if offset in _SET_BY_LISTS or (is_field and offset in written):
                    return None
                cells.add(base if is_field else offset)  # A fixed field changes only with the open record.
        return cells

    def _frame_lines(self) -> Iterator[CompiledLine]:
        """The lines before and after the pages, less what is inside dialogs."""
        for number, end in (0, self.first_page), (self.after_pages, len(self.lines)):
            while number < end:
                line = self.lines[number]
                yield line
                number = self._ends[number] if line.element.role is _DIALOG else number + 1

    def _compare_typed_text_leniently(self, code: Array) -> None:
        """Turn each `==` and `!=` of which one side can hold typed text into `ALIKE` and `UNALIKE`."""
        source_cells = np.where(code["source_base"] == CONSTANT, Register.ZERO.value, code["source"])
        sees_typed_text = self.lenient[code["offset"]] | self.lenient[source_cells]
        ops = code["op"]
        ops[sees_typed_text & (ops == Op.EQUAL.value)] = Op.ALIKE.value
        ops[sees_typed_text & (ops == Op.UNEQUAL.value)] = Op.UNALIKE.value

    @cached_property
    def lenient(self) -> Array:
        """bool (memory size): the cells where letter case and closing punctuation do not count.

        These are the variables of text boxes, and every cell that an `a = b` can copy their text to. A box
        for a secret, such as a password, does not make its cells lenient.
        """
        copied_to: dict[int, list[int]] = {}
        reached = []
        for line in self.lines:
            if line.takes_text and line.held:
                reached.append(line.held.offset)
            for source, target in line.copies:
                copied_to.setdefault(source, []).append(target)
        lenient = np.zeros(self.schema.size, np.bool_)
        while reached:
            offset = reached.pop()
            length = self.schema.column_lengths.get(offset, 1)  # A variable is one cell.
            lenient[offset : offset + length] = True
            reached += copied_to.pop(offset, [])
        return lenient

    def labels_of(self, column: int) -> set[tuple[str, str]]:
        """The texts before and after a column's value, in each label whose only placeholder is that column.

        The label "Weight: {tea.weight} g" gives ("Weight: ", " g").
        """
        labels = set()
        for line in self.lines:
            if len(line.shows) == 1 and line.shows[0].offset == column:
                before, _, after = PLACEHOLDER.split(line.element.label)
                labels.add((before, after))
        return labels

    @cached_property
    def texts(self) -> dict[int, str]:
        """The texts that the lines have as constants, by their values. Of two with one value, the first."""
        return {value: text for line in reversed(self.lines) for value, text in line.texts.items()}

    @cached_property
    def name_fields(self) -> dict[str, str]:
        """The field that names each table's records: the first of its fields that a list shows."""
        listed = [address.offset for line in self.lines for address in line.shows if address.base == _ROW]

        def rank(column: tuple[str, str]) -> int:
            offset = self.schema.columns[column]
            return listed.index(offset) if offset in listed else len(listed)

        names: dict[str, str] = {}
        for table, field in sorted(self.schema.columns, key=rank):
            names.setdefault(table, field)
        return names

    @cached_property
    def depths(self) -> list[int]:
        """Each line's depth in the accessibility tree, which has no `each` or `when`."""
        batch_of_nodes, _, _ = self.arrays
        nodes = batch_of_nodes[0]
        is_in_tree = nodes["role"] < Role.EACH
        opened_before = is_in_tree.cumsum() - is_in_tree
        closing_at = np.bincount(nodes["end"][is_in_tree], minlength=len(nodes) + 1)[:-1]
        depths: list[int] = (opened_before - closing_at.cumsum()).tolist()
        return depths


@lru_cache(maxsize=64)
def compile_site(schema: Schema, source: tuple[str, ...]) -> CompiledSite:
    """A `CompiledSite`, shared with recent scenarios that have the same lines."""
    return CompiledSite(schema, source)
