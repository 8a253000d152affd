"""A folder of a model's replies, each in a file that is named by the hash of its request."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt

from ...core.errors import InputError, check_version, reading
from ...core.writing import written_whole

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
                version = fields.pop("version")
                reply = Reply.model_validate(fields) if version == FORMAT_VERSION else None
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                raise InputError("this is not a reply that afield saved; delete it to ask again") from None
            check_version(version, FORMAT_VERSION)
            return reply

    def put(self, request: object, reply: Reply) -> None:
        with reading("the reply cache cannot be written"), written_whole(self._path(request)) as file:
            json.dump({"version": FORMAT_VERSION, **dict(reply)}, file)

    def _path(self, request: object) -> Path:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self._folder / f"{digest}.json"
