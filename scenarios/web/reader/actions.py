"""Checks a kind's actions, fills in their defaults, and adds the statements that make a wrong value lose.

An episode is judged only by the records at its end. So the values of a form must be saved in a record
(`_save_form`), and sending the form again must not hide a wrong value (`_allow_only_once`).
"""

from ....envs.web.language import Name, Statement
from ....envs.web.tensor_kernels import MAX_BOXES
from ...content import ContentError
from ..forms import NO_LONGER
from ..kind import (
    ACCOUNT,
    LOGIN,
    PASSING_VARIABLES,
    SITE_VARIABLES,
    Action,
    FieldGroup,
    Keys,
    SiteKind,
    section_variables,
)
from ..statements import parse_condition, parse_statement, split_name, write_operand
from .checks import check_all_known, check_distinct, check_known, check_not_reserved, label_from, mistakes_at

ASSIGNMENTS = ("=", "+=", "-=")
_MAX_TEXT_BOXES = MAX_BOXES - 2
"""How many text boxes a page's forms may have. The search and the newsletter may take the other two."""
_MAX_FORM_FIELDS = 12
_LANGUAGE_WORDS = ("each", "fail", "go", "open", "reverse", "sort", "stop", "row")
_ENGINE_VARIABLES = ("page", "found", "more", "alert", "notice", "first")


def complete_actions(kind: SiteKind) -> None:
    """Check each action, and fill in its labels, its form, and the statements that it needs."""
    actions = {name: action for name, action in kind.actions.items() if name != LOGIN}
    for name, action in kind.actions.items():
        _check_position(kind, name, action)
        _complete_form(kind, ("actions", name), action)
        action.labels = action.labels or (label_from(name),)
        action.done = action.done or (f"{action.labels[0]}: done.",)
    for name, action in actions.items():
        _save_form(kind, ("actions", name), action)
    for name, action in actions.items():  # Saving a form can add columns, which any action may then use.
        keys = ("actions", name)
        _check_statements(kind, keys, action)
        _complete_condition(kind, keys, action)
        if action.adds:
            _check_new_record_is_named(kind, keys, action)
        elif not (action.edits or action.repeatable):
            _allow_only_once(kind, keys, action)
        if "login" not in action.model_fields_set:
            action.login = _is_behind_login(kind, action)
        _check_text_boxes(kind, keys, action)
    for name, table in kind.tables.items():
        if not table.columns:
            raise ContentError(("tables", name), "it has no `fields`, and no action `adds` to it")


def _check_position(kind: SiteKind, name: str, action: Action) -> None:
    """Check where an action's button is (`on`, `within` or `below`), and what it `edits` or `adds` to."""
    keys = ("actions", name)
    if name in kind.sections:
        raise ContentError(keys, f"a section is also called {name!r}; rename one of them")
    positions = [key for key in ("on", "within", "below") if getattr(action, key)]
    if len(positions) > 1:
        raise ContentError(keys, f"give either `{positions[0]}` or `{positions[1]}`, not both")
    if action.on:
        listed_tables = {section.table for section in kind.sections.values()}
        check_known((*keys, "on"), action.on, listed_tables, "listed table")
    elif positions:
        check_known((*keys, positions[0]), action.within or action.below, kind.sections, "section")

    own_table = kind.table_of(action)
    if action.edits and action.adds:
        raise ContentError(keys, "give either `edits` or `adds`, not both")
    if action.edits:
        check_known((*keys, "edits"), action.edits, kind.tables, "table")
        if action.edits not in (own_table, ACCOUNT):
            raise ContentError((*keys, "edits"), f'to edit a record, also say on = "{action.edits}"')
    if action.adds:
        check_known((*keys, "adds"), action.adds, kind.tables, "table")
        if action.adds in (own_table, ACCOUNT):
            raise ContentError((*keys, "adds"), f"an action on {action.adds} cannot also add to it")


def _complete_form(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Give the action both `fields` and `steps`, whichever the file has."""
    if action.fields and action.steps:
        raise ContentError(keys, "give either `fields` or `steps`, not both")
    if action.fields:
        check_all_known((*keys, "fields"), action.fields, kind.fields, "field")
        action.steps = (FieldGroup(fields=action.fields),)
    else:
        for number, step in enumerate(action.steps):
            step_keys = (*keys, "steps", number, "fields")
            check_all_known(step_keys, step.fields, kind.fields, "field")
            if not step.fields:
                raise ContentError(step_keys, "a step needs at least one field")
        action.fields = tuple(field for step in action.steps for field in step.fields)
        check_distinct((*keys, "steps"), action.fields)
    if len(action.fields) > _MAX_FORM_FIELDS:
        raise ContentError(keys, f"a form can have at most {_MAX_FORM_FIELDS} fields")

    # A form keeps each field in a variable of the same name.
    reserved = [*_LANGUAGE_WORDS, *_ENGINE_VARIABLES, *SITE_VARIABLES, *PASSING_VARIABLES]
    reserved.append(kind.first_page_variable)
    for name, section in kind.sections.items():
        reserved += section_variables(name, section)
    for field in action.fields:
        check_not_reserved(("fields", field), field, reserved)


def _parsed_statements(keys: Keys, action: Action) -> list[Statement]:
    statements = []
    for text in action.does:
        with mistakes_at((*keys, "does")):
            statements.append(parse_statement(text))
    return statements


def _save_form(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Add statements that save each of the form's values that `does` does not, or a wrong one could win.

    A secret is compared with the account's value instead of being saved. A record that the action adds also
    gets the name of the record that the action was done to.
    """
    statements = _parsed_statements(keys, action)
    saved = {statement.source for statement in statements if _keeps_its_value(kind, statement)}
    compared = {guard.left for statement in statements for guard in statement.guards}
    own_table = kind.table_of(action)
    checks, saves = [], []
    if action.adds and own_table:
        record_name = Name(f"{own_table}.{kind.tables[own_table].name_field}")
        if record_name not in saved:
            _add_column(kind, action.adds, own_table)
            saves.append(f"{action.adds}.{own_table} = {record_name.text}")

    for name in action.fields:
        field = kind.fields[name]
        if action.edits:
            if name not in kind.tables[action.edits].columns:
                raise ContentError((*keys, "edits"), f"{action.edits} has no field {name!r} to edit")
        elif field.secret:
            if Name(name) not in compared:
                checks.append(f'fail "That {field.labels[0]} is not right." if {name} != {ACCOUNT}.{name}')
        elif not field.must_be_ticked and Name(name) not in saved:
            table = action.adds or own_table or ACCOUNT
            _add_column(kind, table, name)
            saves.append(f"{table}.{name} = {name}")
    action.does = (*checks, *action.does, *saves)


def _keeps_its_value(kind: SiteKind, statement: Statement) -> bool:
    """Whether a statement saves its source, so that different values always leave different records.

    `-=` does not, since it stops at 0. `+=` does only for a number from the form, since it ignores text.
    """
    if statement.guards:
        return False
    table, name = split_name(statement.source)
    if statement.verb == "+=" and not table and name in kind.fields:
        return bool(kind.fields[name].range) or kind.fields[name].has_number_options
    return statement.verb == "="


def _add_column(kind: SiteKind, table_name: str, column: str) -> None:
    table = kind.tables[table_name]
    if column not in table.columns:
        table.blank += (column,)


def _check_statements(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Check that `does` has only conditional `fail`s and then changes, and that the names it uses exist."""
    statements = _parsed_statements(keys, action)
    does_keys = (*keys, "does")
    has_changed_something = False
    for statement in statements:
        if statement.verb == "fail" and statement.guards and not statement.each:
            if has_changed_something:
                raise ContentError(does_keys, "put each `fail` before the changes, which it does not undo")
        elif statement.verb in ASSIGNMENTS and split_name(statement.target)[0]:
            has_changed_something = True
        else:
            raise ContentError(does_keys, 'expected TABLE.FIELD = VALUE (or += or -=), or: fail "why" if ...')
        if statement.each:
            check_known(does_keys, statement.each, kind.tables, "table")
        operands = [statement.target, statement.source]
        for guard in statement.guards:
            if guard.comparison == "has":
                raise ContentError(does_keys, "`has` is only for a section's search")
            operands += [guard.left, guard.right]
        for operand in operands:
            if isinstance(operand, Name):
                _check_operand(kind, does_keys, action, operand, statement.each)
    if not has_changed_something and not (action.edits and action.fields):
        raise ContentError(keys, "it changes nothing; give it `fields` or `does`")


def _check_operand(kind: SiteKind, keys: Keys, action: Action, operand: Name, each_table: str) -> None:
    table, field = split_name(operand)
    if not table:
        if field not in action.fields:
            raise ContentError(keys, f"its form has no field {field!r}; a text goes in double quotes")
        return
    if table == "row" and each_table:
        table = each_table
    else:
        open_tables = {kind.table_of(action), action.adds, ACCOUNT} - {""}
        check_known(keys, table, open_tables, "record that this action can reach called")
    check_known(keys, field, kind.tables[table].columns, f"{table} field")


def _complete_condition(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Check `when`, and write it with the single blanks that forms.py splits it by."""
    if not action.when:
        return
    keys = (*keys, "when")
    with mistakes_at(keys):
        left, comparison, right = parse_condition(action.when)
    action.when = f"{left.text} {comparison} {write_operand(right)}"
    if left.text == "found" and action.below and kind.sections[action.below].having:
        return
    table, field = split_name(left)
    if table not in {kind.table_of(action), ACCOUNT} - {""}:
        raise ContentError(keys, f"expected a field of {kind.table_of(action) or ACCOUNT}, as TABLE.FIELD")
    check_known(keys, field, kind.tables[table].columns, f"{table} field")
    if right and field in kind.tables[table].fields and kind.fields[field].options:
        possible = {*map(str, kind.fields[field].options), *_constants_written(kind, left)}
        check_known(keys, str(right), possible, field)


def _constants_written(kind: SiteKind, target: Name) -> list[str]:
    """The constants that any of the kind's actions writes to the field `target`."""
    constants = []
    for action in kind.actions.values():
        for statement in map(parse_statement, action.does):
            if statement.target == target and isinstance(statement.source, str):
                constants.append(statement.source)
    return constants


def _check_new_record_is_named(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Raise `ContentError` unless the action always fills the first column of the record that it adds.

    A record whose first column stayed blank would count as unused, and the next one added would overwrite it.
    """
    table = kind.tables[action.adds]
    for statement in map(parse_statement, action.does):
        fills_name = table.columns and split_name(statement.target) == (action.adds, table.name_field)
        if fills_name and _is_never_blank(kind, action, statement):
            return
    column = f"{action.adds}.{table.name_field}" if table.columns else f"a column of {action.adds}"
    raise ContentError(
        (*keys, "adds"), f"the action must always fill {column}, the first, which marks a record as used"
    )


def _is_never_blank(kind: SiteKind, action: Action, statement: Statement) -> bool:
    """Whether a statement always leaves a value in its target."""
    if statement.verb == "-=":
        return False
    table, field = split_name(statement.source)
    if statement.each:  # It runs for some row if the action needs a list that is not empty.
        return action.when == "found != 0"
    if statement.guards:
        return False
    if table:
        return field in kind.tables[table].fields
    if field:
        return not kind.fields[field].optional
    return statement.source not in ("", "0")


def _allow_only_once(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Stop a form from being sent twice, since the right values would overwrite wrong ones sent first.

    The action is made to apply only while a column that it fills is blank, unless its `when` already stops a
    repeat. Raises `ContentError` if it fills no such column.
    """
    statements = [parse_statement(text) for text in action.does]
    form_values = {Name(field) for field in action.fields}
    writes = [statement for statement in statements if statement.source in form_values]
    if not writes or any(_ends_condition(kind, action, statement) for statement in statements):
        return
    for statement in writes:
        table, field = split_name(statement.target)
        if table != "row" and field in kind.tables[table].blank and _is_never_blank(kind, action, statement):
            if action.when:
                action.does = (f'fail {NO_LONGER} if {table}.{field} != ""', *action.does)
            else:
                action.when = f'{table}.{field} == ""'
            return
    raise ContentError(
        keys,
        "a wrong value could be put right unnoticed by doing it again; use `adds` to keep a record of each "
        "time, or, if putting it right is fine, use `edits` or say repeatable = true",
    )


def _ends_condition(kind: SiteKind, action: Action, statement: Statement) -> bool:
    """Whether the action's `when` is false once this statement has run."""
    if not action.when or statement.verb != "=" or statement.guards:
        return False
    left, comparison, right = parse_condition(action.when)
    if statement.target != left:
        return False
    if comparison == "!=":
        return statement.source == right
    if right in ("", "0"):
        return _is_never_blank(kind, action, statement)
    return isinstance(statement.source, str) and statement.source != right


def _is_behind_login(kind: SiteKind, action: Action) -> bool:
    """Whether only a user who has signed in can reach the action's button."""
    if action.on:
        return all(section.needs_login for section in kind.sections.values() if section.table == action.on)
    if action.within or action.below:
        return kind.sections[action.within or action.below].needs_login
    return action.personal or action.edits == ACCOUNT


def _check_text_boxes(kind: SiteKind, keys: Keys, action: Action) -> None:
    """Raise `ContentError` if the action's page could have too many text boxes for the tensor view."""
    on_one_page = [action]
    if _can_be_inline(action):
        position = (action.on, action.below)
        neighbours = [other for other in kind.actions.values() if (other.on, other.below) == position]
        on_one_page = list(filter(_can_be_inline, neighbours))
    boxes = 0
    for other in on_one_page:
        for name in other.fields:
            field = kind.fields[name]
            if field.has_number_options or not (field.options or field.checkbox):
                boxes += 1
    if boxes > _MAX_TEXT_BOXES:
        raise ContentError(
            keys,
            f"its page could have {boxes} text boxes, and the tensor view has room for {_MAX_TEXT_BOXES}; "
            "ask for fewer, or give forms that share a page separate = true",
        )


def _can_be_inline(action: Action) -> bool:
    """Whether a site may put the action's form in the page that offers it, beside other forms."""
    has_own_screen = action.separate or action.edits or len(action.steps) > 1
    return bool(action.on or action.below) and not has_own_screen
