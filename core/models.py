"""What the pydantic models that read files share: stopping at the first bad item, and a format's version."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, GetCoreSchemaHandler, TypeAdapter
from pydantic_core import CoreSchema

Shape = TypeVar("Shape")
_CONTAINERS = ("list", "tuple", "set", "frozenset", "dict")


def _unquoted(version: object) -> object:
    return 1 if version == "1" else version


Version1 = Annotated[Literal[1], BeforeValidator(_unquoted)]
"""The type of the `version` field of a stored format's first version. It accepts both 1 and "1"."""


class FailsFast:
    """A base for a model or pydantic dataclass whose lists and dicts stop at their first bad item.

    pydantic otherwise collects an error for every item, which takes hundreds of times a file's size in
    memory. A nested class has a validator of its own, so it too needs this base if it has a list or dict.
    """

    __slots__ = ()

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _set_fail_fast(handler.resolve_ref_schema(schema))
        return schema


def checked_as(shape: type[Shape], value: object) -> Shape:
    """Return the value as a type such as `list[int]`. Raises pydantic's error for the first bad item."""
    marked: Any = Annotated[shape, FailsFast]
    adapter: TypeAdapter[Shape] = TypeAdapter(marked)
    return adapter.validate_python(value)


def _set_fail_fast(schema: object) -> None:
    """Mark every container in a pydantic core schema, which is made of nested dicts and lists."""
    if isinstance(schema, list | tuple):
        for part in schema:
            _set_fail_fast(part)
    elif isinstance(schema, dict):
        if schema.get("type") in _CONTAINERS:
            schema["fail_fast"] = True
        for key, part in schema.items():
            # A default or metadata may look like a schema, but is the user's data.
            is_data = key in ("default", "metadata") and isinstance(schema.get("type"), str)
            if not is_data:
                _set_fail_fast(part)
