"""Turns WorkBench's tools that write into canonical calls, and back."""

from ...tool_listing import spell_call
from ..calls import Call, Refusal
from ..state import Office
from .catalogue import CATALOGUE, SOFTWARE, Arguments, ToolEntry


def canonical_call(office: Office, name: str, arguments: Arguments) -> Call:
    """Return the call that a tool makes. Raises `Refusal`, with WorkBench's reply, if a check fails."""
    entry = CATALOGUE.tools[name]
    keys = _keys_of(entry)
    values = {keys[parameter]: text for parameter, text in arguments.items()}
    field = values.pop("field", "")
    is_known = field in SOFTWARE.tables[entry.table].fields
    if is_known:
        values[field] = values.pop("new_value")

    for key in entry.checks:
        if (key == field or not field) and not _is_allowed(office, entry, key, values.get(key, "")):
            raise Refusal(CATALOGUE.invalid[key])
    if "id" in values and values["id"] not in office.tables[entry.table]:
        raise Refusal(CATALOGUE.not_found[entry.table])
    if "recipient" in arguments and not {"@", "."} <= set(arguments["recipient"]):
        raise Refusal(CATALOGUE.invalid["correspondent"])
    if field and not is_known:
        raise Refusal(
            f"Field not valid. Please choose from: {', '.join(SOFTWARE.tables[entry.table].fields)}"
        )
    app, operation = name.split(".")
    return Call(app, operation, values)


def command_for(call: Call) -> str:
    """Return the command whose `canonical_call` this is."""
    entry = CATALOGUE.tools[call.name]
    parameters = {key: parameter for parameter, key in _keys_of(entry).items()}
    arguments = {}
    for key, value in call.arguments.items():
        if key in parameters:
            arguments[parameters[key]] = value
        else:
            arguments |= {"field": key, "new_value": value}
    return spell_call(call.name, arguments)


def _keys_of(entry: ToolEntry) -> dict[str, str]:
    """The canonical name of each of a tool's parameters."""
    renamed = {"recipient": "correspondent", CATALOGUE.columns.get(entry.table, {}).get("id"): "id"}
    return {parameter: renamed.get(parameter, parameter) for parameter in entry.parameters}


def _is_allowed(office: Office, entry: ToolEntry, key: str, text: str) -> bool:
    """Whether a text is one of a field's choices or, for an assignee, someone who already has a task."""
    choices = SOFTWARE.tables[entry.table].fields[key].choices
    if choices:
        return text in choices
    return any(record[key] == text.lower() for record in office.first_tables[entry.table].values())
