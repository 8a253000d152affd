"""Checks a kind's tables and the sections that list them, and fills in their defaults."""

from ....envs.web.arrays import MAX_TABLES
from ...content import ContentError
from ..kind import ACCOUNT, LOGIN, FieldGroup, Keys, Section, SiteKind, Table, section_variables
from ..records import MEMBER
from .checks import check_all_known, check_distinct, check_known, check_not_reserved, label_from
from .fields import count_values

_DEFAULT_COUNT, _DEFAULT_SPARE = 20, 2
_DEFAULT_LOG_COUNT = 4
"""The room in a table that begins empty, such as one of receipts."""
_DEFAULT_COLUMNS = 2
_MAX_VARIABLE_LENGTH = 40
_BUILT_IN_PAGES = ("home", "hub", "thanks", "offer", LOGIN)


def complete_tables(kind: SiteKind) -> None:
    """Check each table and section, and fill in their counts, facts, columns and labels."""
    if len(kind.tables) > MAX_TABLES:
        raise ContentError(("tables",), f"a kind can have {MAX_TABLES - 1} tables beside `{ACCOUNT}`")
    for name, section in kind.sections.items():
        keys = ("sections", name, "table")
        check_known(keys, section.table, kind.tables, "table")
        if section.table == ACCOUNT:
            raise ContentError(keys, f"`{ACCOUNT}` is the user's own record; give your table another name")
        if not kind.tables[section.table].fields:
            raise ContentError(keys, f"{section.table} needs `fields` to be listed")
    for name, table in kind.tables.items():
        _complete_table(kind, name, table)
    for name, section in kind.sections.items():
        _complete_section(kind, name, section)

    first_section = next(iter(kind.sections.values()))
    if "search" not in first_section.model_fields_set:
        first_section.search = True


def _complete_table(kind: SiteKind, name: str, table: Table) -> None:
    keys = ("tables", name)
    check_not_reserved(keys, name, ["row"])
    check_all_known((*keys, "fields"), table.fields, kind.fields, "field")
    check_distinct((*keys, "blank"), table.columns)
    is_added_to = any(action.adds == name for action in kind.actions.values())
    if not table.fields:
        if table.spare or table.facts or table.grouped or table.related:
            raise ContentError(keys, "a table with no `fields` takes only `count` and `blank`")
        table.count = table.count or _DEFAULT_LOG_COUNT
        return

    _check_drawn_fields(kind, name, table)
    if table.grouped:
        check_known((*keys, "grouped"), table.grouped, table.fields[1:], f"{name} field after the first,")
        if not kind.fields[table.grouped].options:
            raise ContentError((*keys, "grouped"), f"{table.grouped} needs `options`, which are the groups")
    if table.related:
        _check_related(kind, name, table)
    is_listed = any(section.table == name for section in kind.sections.values())
    if is_listed and not table.facts:
        table.facts = _default_facts(table)
    for number, group in enumerate(table.facts):
        _check_shown(kind, (*keys, "facts", number, "fields"), group.fields, name)
        group.labels = group.labels or (f"Details {number + 1}",)
    if is_added_to:
        table.spare = table.spare or _DEFAULT_SPARE
    _complete_count(kind, keys, table)


def _check_drawn_fields(kind: SiteKind, name: str, table: Table) -> None:
    keys = ("tables", name, "fields")
    table_names = list(kind.tables)
    earlier_tables = table_names[: table_names.index(name)]
    for field_name in table.fields:
        field = kind.fields[field_name]
        if not field.has_values:
            raise ContentError(
                keys, f"{field_name} needs a pattern, range, options or among; or list it under `blank`"
            )
        if field.among and field_name == table.name_field:
            raise ContentError(keys, f"the first field names a record, so {field_name} cannot use `among`")
        if field.among and field.among not in earlier_tables:
            raise ContentError(
                keys, f"{field_name} is among {field.among}, so put that table before this one"
            )


def _check_related(kind: SiteKind, name: str, table: Table) -> None:
    keys = ("tables", name, "related")
    check_known(keys, table.related, kind.tables, "table")
    fields = kind.tables[table.related].fields
    check_all_known(("tables", table.related, "fields"), fields, kind.fields, "field")
    if len(fields) != 3 or kind.fields[fields[1]].among != name:
        raise ContentError(
            keys, f'{table.related} needs three fields: a text, one with among = "{name}", and an author'
        )


def _default_facts(table: Table) -> tuple[FieldGroup, ...]:
    """The default groups of a record's page: an overview of the first few fields, and then the details."""
    fields = table.fields[1:]
    overview = FieldGroup(labels=("Overview", "Summary"), fields=fields[:_DEFAULT_COLUMNS])
    details = FieldGroup(labels=("Details", "Particulars"), fields=fields[_DEFAULT_COLUMNS:])
    return (overview, details) if details.fields else (overview,)


def _complete_count(kind: SiteKind, keys: Keys, table: Table) -> None:
    """Fill in a table's number of records, and check that there are enough different names for them."""
    max_filled = _count_names(kind, table)
    table.count = table.count or min(_DEFAULT_COUNT, max_filled) + table.spare
    if table.filled_count < 1:
        raise ContentError((*keys, "count"), f"it must be more than the {table.spare} spare records")
    if table.facts and table.filled_count > max_filled:
        raise ContentError(
            (*keys, "count"),
            f"{table.filled_count} records need names that differ, and {table.name_field} has {max_filled}",
        )


def _count_names(kind: SiteKind, table: Table) -> int:
    """How many records can have names that differ."""
    field = kind.fields[table.name_field]
    if not table.grouped or f"{{{MEMBER}}}" not in field.pattern:
        return count_values(kind, field)
    groups = kind.fields[table.grouped].options
    for group in groups:
        check_known(("members",), str(group), kind.members, "list of members for the group")
    return len(groups) * min(count_values(kind, field, group) for group in groups)


def _check_shown(kind: SiteKind, keys: Keys, names: tuple[str, ...], table: str) -> None:
    """Check that these columns exist and are under [fields], which gives the labels that pages need."""
    check_all_known(keys, names, kind.tables[table].columns, f"{table} field")
    for name in names:
        if name not in kind.fields:
            raise ContentError(keys, f"to show {name}, list it under [fields] too, as in: {name} = {{}}")


def _complete_section(kind: SiteKind, name: str, section: Section) -> None:
    keys = ("sections", name)
    table = kind.tables[section.table]
    check_not_reserved(keys, name, _BUILT_IN_PAGES)
    section.labels = section.labels or (label_from(name),)
    if "columns" not in section.model_fields_set:
        section.columns = table.fields[1:][:_DEFAULT_COLUMNS]
    _check_shown(kind, (*keys, "columns"), section.columns, section.table)
    if section.having:
        check_known((*keys, "having"), section.having, table.columns, f"{section.table} field")
    elif table.spare:
        section.having = table.name_field

    check_all_known((*keys, "filters"), section.filters, table.fields, f"{section.table} field")
    for field in section.filters:
        if not kind.fields[field].options:
            raise ContentError((*keys, "filters"), f"to filter by {field}, it needs `options`")
    check_all_known((*keys, "sorts"), section.sorts, table.fields, f"{section.table} field")
    for field in section.sorts:
        if not (kind.fields[field].range or kind.fields[field].has_number_options):
            raise ContentError((*keys, "sorts"), f"to sort by {field}, it must be a number")

    variables = section_variables(name, section)
    if len(set(variables)) < len(variables):
        raise ContentError((*keys, "filters"), "a filter cannot be called typed, query, order or sheet")
    if max(map(len, variables)) > _MAX_VARIABLE_LENGTH:
        raise ContentError(keys, "the names of the section and its filters are too long together")
