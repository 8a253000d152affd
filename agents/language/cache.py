"""A folder of a model's replies, each in a file that is named by the hash of its request."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, NonNegativeInt

from ...core.errors import InputError, reading

FORMAT_VERSION = 1


class Reply(BaseModel, frozen=True, extra="forbid"):
    text: str
    tokens: NonNegativeInt = 0
    cut_short: bool = False
    too_long: bool = False
    """Whether the server refused the prompt for its length."""


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with reading(f"the reply cache {folder}"):
            if folder.is_file():
                raise InputError("this is a file, and a cache is a folder")
            folder.mkdir(parents=True, exist_ok=True)

    def get(self, request: object) -> Reply | None:
        with reading(f"the reply cache's file {(path := self._path(request))}"):
            if not (saved := path.read_bytes() if path.exists() else b""):  # A power cut can leave it empty.
                return None
            try:
                fields = json.loads(saved)
                if (version := fields.pop("version")) == FORMAT_VERSION:
                    return Reply.model_validate(fields)
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                raise InputError("this is not a reply that afield saved; delete it to ask again") from None
            raise InputError(f"its format version is {version!r:.60}; this afield reads {FORMAT_VERSION}")

    def put(self, request: object, reply: Reply) -> None:
        """Whole or not at all, since other threads and processes may read or write the same reply."""
        path = self._path(request)
        partial = path.with_suffix(f".{uuid4().hex}")
        with reading(f"the reply cache {self._folder} cannot be written"):
            try:
                partial.write_text(json.dumps({"version": FORMAT_VERSION, **dict(reply)}), encoding="utf-8")
                partial.replace(path)
            finally:
                with suppress(OSError):
                    partial.unlink()

    def _path(self, request: object) -> Path:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self._folder / f"{digest}.json"
