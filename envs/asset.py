"""A large text that many scenarios share: named by its hash, held once, and stored once beside them."""

import re
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from pydantic_core import core_schema

from ..core.errors import MEGABYTE, InputError, read_text
from ..core.writing import written_whole
from .scenario import BY_HASH, digest

MAX_BYTES = 512 * MEGABYTE


def as_saved_anywhere(text: str) -> str:
    """Return a text with Unix line endings and no space at its end.

    Editors and version control change both, and that must not change a scenario's id.
    """
    return text.replace("\r\n", "\n").rstrip()


class Asset:
    """A large text, such as a PDDL domain, as the type of a scenario's field. Equal texts are one object.

    It is dumped as its text. If pydantic's context is a folder, it is stored in `assets/` there, and dumped
    as `{"asset": hash}`.
    """

    hash: str
    text: str
    _in_memory: ClassVar["WeakValueDictionary[str, Asset]"] = WeakValueDictionary()

    def __new__(cls, text: str) -> "Asset":
        """Return the one asset with this text."""
        text = as_saved_anywhere(text)
        asset = super().__new__(cls)
        asset.hash = digest(text)
        asset.text = text
        return cls._in_memory.setdefault(asset.hash, asset)

    def __reduce__(self) -> tuple[Any, ...]:
        return Asset._unpickled, (self.hash, self.text)

    @classmethod
    def _unpickled(cls, text_hash: str, text: str) -> "Asset":
        """Reuse the asset if it is in memory. A worker gets it with each scenario, and hashing is slow."""
        return cls._in_memory.get(text_hash) or cls(text)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(cls._write, info_arg=True)
        return core_schema.with_info_plain_validator_function(cls._read, serialization=writer)

    @classmethod
    def _read(cls, value: Any, info: core_schema.ValidationInfo) -> "Asset":
        """Validate a field that is an asset, its text, or `{"asset": hash}`."""
        if isinstance(value, Asset):
            return value
        if isinstance(value, str):
            return cls(value)

        text_hash = value.get("asset") if isinstance(value, dict) else None
        if not isinstance(text_hash, str) or not re.fullmatch("[0-9a-f]{16}", text_hash):
            raise InputError('expected a text, or {"asset": HASH}')
        if text_hash in cls._in_memory:
            return cls._in_memory[text_hash]
        if not isinstance(info.context, Path):
            raise InputError(
                f"asset {text_hash} is stored beside a file; read that with afield.load_scenarios"
            )

        path = _path(info.context, text_hash)
        asset = cls(read_text(path, MAX_BYTES))
        if asset.hash != text_hash:
            raise InputError(f"{path} was changed after it was saved")
        return asset

    def _write(self, info: core_schema.SerializationInfo) -> Any:
        """Dump the field as `{"asset": hash}` if the context is a folder or `BY_HASH`, and else as its text.

        If the context is a folder, the text is also stored there.
        """
        if isinstance(info.context, Path):
            self._store(info.context)
        elif info.context != BY_HASH:
            return self.text
        return {"asset": self.hash}

    def _store(self, folder: Path) -> None:
        path = _path(folder, self.hash)
        if not path.exists():
            with written_whole(path) as file:
                file.write(self.text + "\n")


def _path(folder: Path, text_hash: str) -> Path:
    return folder / "assets" / f"{text_hash}.txt"
