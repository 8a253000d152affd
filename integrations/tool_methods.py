"""Makes a Python method of a tool's schema, for libraries that read tools from signatures and docstrings."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature
from typing import Any, Literal

from ..envs.tool_listing import Tool

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}


def as_method(tool: Tool, act: Callable[[Any, Tool, dict[str, Any]], str]) -> Callable[..., str]:
    """Return a method that has the tool's name, parameters and description, and hands each call to `act`."""

    def method(self: object, /, **arguments: Any) -> str:
        return act(self, tool, arguments)

    schemas = tool.parameters["properties"]
    required = tool.parameters.get("required", [])
    # The signature is only read. Its parameters are positional so that one may be called "from".
    parameters = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in ("self", *required)]
    parameters += [
        Parameter(name, Parameter.POSITIONAL_ONLY, default=None) for name in schemas if name not in required
    ]
    types = {name: _type_of(schema) for name, schema in schemas.items()}
    annotated = [one.replace(annotation=types.get(one.name, Parameter.empty)) for one in parameters]
    lines = [f"    {name}: {schema.get('description', name)}" for name, schema in schemas.items()]

    method.__name__ = tool.native_name
    method.__doc__ = "\n".join([tool.description, "", "Args:", *lines]) if lines else tool.description
    method.__annotations__ = types
    method.__signature__ = Signature(annotated)  # type: ignore[attr-defined]
    return method


def _type_of(schema: Mapping[str, Any]) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if "items" in schema:
        return list[_type_of(schema["items"])]  # type: ignore[misc]
    return _TYPES[schema["type"]]
