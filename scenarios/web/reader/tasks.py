"""Checks a kind's task types, and works out the records that they pick and the goals that they leave out."""

from collections.abc import Mapping

from ....envs.web.arrays import MAX_PHRASES
from ....envs.web.language import Name
from ...content import ContentError
from ..kind import ACCOUNT, FACT_SLOT, LOGIN, Keys, SiteKind, Subtask, Task
from ..records import has_distinct_values
from ..statements import parse_statement, split_name, write_operand
from .actions import ASSIGNMENTS
from .checks import check_all_known, check_distinct, check_known, mistakes_at
from .phrasings import check_forms, slot_names, tidy_phrasings

_DEFAULT_PICKS = ("item", "other", "third", "fourth")
# The tensor view must hold a whole instruction, with a slip of the tongue and the sentence about signing in.
_MAX_SLOTS = MAX_PHRASES - 4


def complete_tasks(kind: SiteKind) -> None:
    """Check each task type, and fill in its subtasks and its goal."""
    for name, task in kind.tasks.items():
        keys = ("tasks", name)
        _complete_subtasks(kind, keys, task)
        tidy_phrasings(keys, task)
        _check_slots(kind, keys, task)
        check_forms(kind, keys, task)
        records = _tables_of_records(kind, keys, task)
        _check_changes(kind, (*keys, "given"), task.given, task, records)
        _check_picks_are_listed(kind, keys, task)
        if task.goal and task.subtasks[0].read:
            raise ContentError((*keys, "goal"), "a question changes nothing, so it takes no goal")
        task.goal = task.goal or _default_goal(kind, keys, task)
        _check_changes(kind, (*keys, "goal"), task.goal, task, records)
        check_distinct(
            (*keys, "goal"), [".".join(split_name(parse_statement(text).target)) for text in task.goal]
        )


def _complete_subtasks(kind: SiteKind, keys: Keys, task: Task) -> None:
    own_keys = task.model_fields_set & Subtask.model_fields.keys()
    if task.subtasks and own_keys:
        raise ContentError(keys, "with `subtasks`, keys such as `do` and `read` go inside each subtask")
    if task.subtasks:
        for number, subtask in enumerate(task.subtasks):
            _complete_subtask(kind, (*keys, "subtasks", number), subtask, _DEFAULT_PICKS[number])
    else:
        task.subtasks = (Subtask.model_construct(**{key: getattr(task, key) for key in own_keys}),)
        _complete_subtask(kind, keys, task.subtasks[0], _DEFAULT_PICKS[0])

    first, *others = task.subtasks
    keys = (*keys, "subtasks")
    for subtask in others:
        if subtask.read != first.read or (first.read and subtask.section != first.section):
            raise ContentError(keys, "subtasks must all `do` actions, or all `read` the same in one section")
    if others and first.read:
        for field in first.read:
            _check_has_one_extreme(kind, keys, first, field)
    if others and any(subtask.measure for subtask in task.subtasks[1:]):
        raise ContentError(keys, "only the first subtask can use `least` or `most`")


def _complete_subtask(kind: SiteKind, keys: Keys, subtask: Subtask, default_pick: str) -> None:
    if bool(subtask.do) == bool(subtask.read):
        raise ContentError(keys, "give either `do`, an action, or `read`, the fields to ask about")
    if subtask.section:
        check_known((*keys, "in"), subtask.section, kind.sections, "section")
    if subtask.do:
        check_known((*keys, "do"), subtask.do, kind.actions.keys() - {LOGIN}, "action")
        if not kind.table_of(kind.actions[subtask.do]):
            if subtask.pick or subtask.section or subtask.where or subtask.measure:
                raise ContentError(keys, f"{subtask.do} is not `on` a record, so there is none to pick")
            return
        _complete_section_of_action(kind, keys, subtask)
    else:
        _complete_section_of_question(kind, keys, subtask)
    subtask.pick = subtask.pick or default_pick

    table_name = kind.sections[subtask.section].table
    for field, value in subtask.where.items():
        check_known((*keys, "where"), field, kind.tables[table_name].fields, f"{table_name} field")
        check_known((*keys, "where"), str(value), list(map(str, kind.fields[field].options)), field)
    if subtask.least and subtask.most:
        raise ContentError(keys, "give either `least` or `most`, not both")
    if subtask.measure:
        measure_key = "least" if subtask.least else "most"
        _check_has_one_extreme(kind, (*keys, measure_key), subtask, subtask.measure)


def _complete_section_of_action(kind: SiteKind, keys: Keys, subtask: Subtask) -> None:
    action = kind.actions[subtask.do]
    sections = [name for name, section in kind.sections.items() if section.table == action.on]
    if action.within:
        sections = [action.within]
    subtask.section = subtask.section or sections[0]
    if subtask.section not in sections:
        raise ContentError((*keys, "in"), f"{subtask.do} is offered in {' and '.join(sections)}, not here")


def _complete_section_of_question(kind: SiteKind, keys: Keys, subtask: Subtask) -> None:
    """Choose the section whose records' pages show the fields to `read`, and check that they show all."""
    sections = [subtask.section] if subtask.section else list(kind.sections)
    facts = {name: _readable_fields(kind, name) for name in sections}
    # If no section shows them all, the one that shows most of them gives the most useful message.
    subtask.section = max(sections, key=lambda name: len(facts[name].intersection(subtask.read)))
    table = kind.sections[subtask.section].table
    check_all_known((*keys, "read"), subtask.read, facts[subtask.section], f"{table} fact")


def _readable_fields(kind: SiteKind, section: str) -> set[str]:
    """The fields that have a value, and that the pages of a section's records show."""
    table = kind.tables[kind.sections[section].table]
    return {field for group in table.facts for field in group.fields} - set(table.blank)


def _check_has_one_extreme(kind: SiteKind, keys: Keys, subtask: Subtask, field: str) -> None:
    """Check that the site shows a field, and that no two records can tie for the least or the most in it."""
    section = kind.sections[subtask.section]
    table = kind.tables[section.table]
    shown = _readable_fields(kind, subtask.section) | set(section.columns).intersection(table.fields[1:])
    check_known(keys, field, shown, f"{section.table} fact")
    if not has_distinct_values(kind.fields[field], table.filled_count):
        raise ContentError(
            keys, f"so that no two records tie, {field} needs a `range` at least {table.filled_count} wide"
        )


def _check_slots(kind: SiteKind, keys: Keys, task: Task) -> None:
    """Check that the instruction gives every value that the task needs, and none that the task cannot use."""
    needed: list[str] = []
    allowed: list[str] = []
    for subtask in task.subtasks:
        if subtask.measure:
            allowed += kind.sections[subtask.section].filters
        elif subtask.pick:
            needed.append(subtask.pick)
        if len(subtask.read) > 1:
            needed.append(FACT_SLOT)
        if subtask.read:
            allowed.append(FACT_SLOT)
            continue
        action = kind.actions[subtask.do]
        for name in action.fields:
            field = kind.fields[name]
            if field.checkbox:
                continue
            is_filled_already = action.edits and name in kind.tables[action.edits].fields
            if field.optional or is_filled_already:
                allowed.append(name)
            else:
                needed.append(name)

    keys = (*keys, "phrasings")
    slots = slot_names(task.phrasings[0])
    check_all_known(keys, sorted(slots), {*needed, *allowed}, "slot")
    for name in needed:
        if name not in slots:
            raise ContentError(keys, f"the instruction must give {{{name}}}, which the task needs")
    for name in task.slots:
        if name not in task.picks and not kind.fields[name].has_values:
            raise ContentError(
                ("fields", name), "a task gives it, so it needs a pattern, range, options or among"
            )
    if len(set(task.slots)) > _MAX_SLOTS:
        raise ContentError(keys, f"an instruction can give at most {_MAX_SLOTS} values")


def _tables_of_records(kind: SiteKind, keys: Keys, task: Task) -> dict[str, str]:
    """For each name that the task's statements can give a record, the record's table."""
    records = [(ACCOUNT, ACCOUNT)]
    form_fields: list[str] = []
    for subtask in task.subtasks:
        if subtask.pick:
            records.append((subtask.pick, kind.sections[subtask.section].table))
        if subtask.do:
            action = kind.actions[subtask.do]
            form_fields += action.fields
            if action.adds:
                records.append((action.adds, action.adds))
    names = [name for name, _ in records]
    for name in names:
        is_a_value = name in task.picks and name in (*form_fields, FACT_SLOT)
        if is_a_value or names.count(name) > 1:
            raise ContentError(
                keys, f"{name!r} would mean two things; `pick` another name, and add to a table only once"
            )
    return dict(records)


def _check_picks_are_listed(kind: SiteKind, keys: Keys, task: Task) -> None:
    """Check that each picked record's section lists it. A cart begins empty, so `given` must fill it."""
    given = [parse_statement(text) for text in task.given]
    filled = {split_name(statement.target) for statement in given if statement.source not in ("", "0")}
    blanked = {split_name(statement.target) for statement in given} - filled
    for subtask in task.subtasks:
        if not subtask.pick:
            continue
        section = kind.sections[subtask.section]
        cell = (subtask.pick, section.having)
        begins_blank = section.having in kind.tables[section.table].blank
        if cell in blanked or (begins_blank and cell not in filled):
            raise ContentError(
                keys, f'{subtask.section} would not list the record; add: given = "{".".join(cell)} = 1"'
            )


def _default_goal(kind: SiteKind, keys: Keys, task: Task) -> tuple[str, ...]:
    """What the task's actions do, written in the task's own names for the records."""
    goal = []
    for subtask in task.subtasks:
        if subtask.do:
            goal += _effects(kind, keys, task, subtask)
    if not goal and not task.subtasks[0].read:
        raise ContentError((*keys, "phrasings"), "the instruction gives no value, so nothing would change")
    return tuple(goal)


def _effects(kind: SiteKind, keys: Keys, task: Task, subtask: Subtask) -> list[str]:
    """A subtask's action as goal statements: `thread.marked = 1` becomes `item.marked = 1`."""
    action = kind.actions[subtask.do]
    own_table = kind.table_of(action)

    def renamed(operand: Name | str) -> str:
        table, field = split_name(operand)
        if table and table == own_table:
            return f"{subtask.pick}.{field}"
        return write_operand(operand)

    edits = [f"{action.edits}.{field} = {field}" for field in action.fields if action.edits]
    effects = []
    for statement in map(parse_statement, [*edits, *action.does]):
        if statement.target is None:
            continue
        if statement.each or statement.guards:
            raise ContentError(keys, f"{subtask.do} uses `each` or `if`, so give the task a `goal`")
        source = renamed(statement.source)
        if source in action.fields and source not in task.slots:
            if not kind.fields[source].must_be_ticked:
                continue  # The user leaves this field as it is.
            source = "1"
        effects.append(f"{renamed(statement.target)} {statement.verb} {source}")
    return effects


def _check_changes(
    kind: SiteKind, keys: Keys, changes: tuple[str, ...], task: Task, records: Mapping[str, str]
) -> None:
    """Check that each statement of `given` or `goal` changes a record's field, and uses known names."""
    for text in changes:
        with mistakes_at(keys):
            statement = parse_statement(text)
        is_plain = statement.verb in ASSIGNMENTS and not (statement.each or statement.guards)
        if not is_plain or not split_name(statement.target)[0]:
            raise ContentError(keys, "expected RECORD.FIELD = VALUE (or += or -=), as in: item.status = 1")
        for operand in (statement.target, statement.source):
            record, field = split_name(operand)
            if record:
                check_known(keys, record, records, "record called")
                check_known(keys, field, kind.tables[records[record]].columns, f"{records[record]} field")
            elif field:
                check_known(keys, field, task.slots, "slot")
