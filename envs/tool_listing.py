"""How a first observation lists tools, so that an agent or an adapter can offer them as native ones."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

HEADING = "\n\nTools:\n"


class Tool(NamedTuple):
    """A function that an agent can call. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def native_name(self) -> str:
        """The name without dots, which the models' APIs do not allow."""
        return self.name.replace(".", "_")

    @property
    def signature(self) -> str:
        """The tool in one line, for a model that writes its calls. It is far shorter than the schema."""
        required = self.parameters.get("required", ())
        parameters = []
        for name, schema in self.parameters["properties"].items():
            mark = "" if name in required else "?"
            hint = f" ({schema['description'].rstrip('.')})" if "description" in schema else ""
            parameters.append(f"{name}{mark}: {_type_of(schema)}{hint}")
        return f"{self.name}({', '.join(parameters)}) {self.description}"

    def command(self, arguments: Mapping[str, object]) -> str:
        """Return the text command that calls it."""
        return spell_call(self.name, arguments)


def _type_of(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return "|".join(map(json.dumps, schema["enum"]))
    if "items" in schema:
        return f"[{_type_of(schema['items'])}]"
    return str(schema["type"])


def spell_call(name: str, arguments: Mapping[str, object]) -> str:
    """Write a call as a text command, such as `mail.get_email(id="m4")`."""
    spelled = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items()]
    return f"{name}({', '.join(spelled)})"


def listing_of(tools: Iterable[Tool]) -> str:
    """Return the end of a first observation: a heading, and a line of JSON for each tool."""
    return HEADING + "\n".join(json.dumps(tool._asdict(), ensure_ascii=False) for tool in tools)


def split_listing(observation: str) -> tuple[str, list[Tool]]:
    """Return a first observation without its list of tools, and those tools. Most worlds list none."""
    text, heading, listing = observation.rpartition(HEADING)
    if not heading:
        return observation, []
    try:
        return text, [Tool(**json.loads(line)) for line in listing.split("\n")]
    except (ValueError, TypeError):  # The heading is only part of some other text.
        return observation, []
