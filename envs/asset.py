"""Something large that many scenarios share: named by its hash, held once, and stored once beside them."""

import re
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from pydantic_core import core_schema

from ..core.errors import InputError, read_text
from ..core.writing import written_whole
from .scenario import BY_HASH, digest

MAX_BYTES = 512 << 20


def as_saved_anywhere(text: str) -> str:
    """Files change their line endings as they travel, and that must not change an id."""
    return text.replace("\r\n", "\n").rstrip()


class Asset:
    """As a model's field it is its text, or `{"asset": hash}` where the context is a file's folder."""

    hash: str
    text: str
    _held: ClassVar["WeakValueDictionary[str, Asset]"] = WeakValueDictionary()

    def __new__(cls, text: str) -> "Asset":
        text = as_saved_anywhere(text)
        asset = super().__new__(cls)
        asset.hash, asset.text = digest(text), text
        return cls._held.setdefault(asset.hash, asset)

    def __reduce__(self) -> tuple[Any, ...]:
        return Asset._revived, (self.hash, self.text)

    @classmethod
    def _revived(cls, name: str, text: str) -> "Asset":
        """A worker gets it with each scenario, and need not hash it each time."""
        return cls._held.get(name) or cls(text)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(cls._write, info_arg=True)
        return core_schema.with_info_plain_validator_function(cls._read, serialization=writer)

    @classmethod
    def _read(cls, value: Any, info: core_schema.ValidationInfo) -> "Asset":
        if isinstance(value, Asset | str):
            return value if isinstance(value, Asset) else cls(value)
        name = value.get("asset") if isinstance(value, dict) else None
        if not (isinstance(name, str) and re.fullmatch("[0-9a-f]{16}", name)):
            raise InputError('expected a text, or {"asset": HASH}')
        if name in cls._held:
            return cls._held[name]
        if not isinstance(info.context, Path):
            raise InputError(f"asset {name} is stored beside a file; read that with afield.load_scenarios")
        asset = cls(read_text(path := _path(info.context, name), MAX_BYTES))
        if asset.hash != name:
            raise InputError(f"{path} was changed after it was saved")
        return asset

    def _write(self, info: core_schema.SerializationInfo) -> Any:
        if isinstance(info.context, Path) and not (path := _path(info.context, self.hash)).exists():
            with written_whole(path) as file:
                file.write(self.text + "\n")
        return (
            {"asset": self.hash} if info.context == BY_HASH or isinstance(info.context, Path) else self.text
        )


def _path(folder: Path, name: str) -> Path:
    return folder / "assets" / f"{name}.txt"
