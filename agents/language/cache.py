"""A folder of a model's replies, each in a file that is named by the hash of its request."""

import hashlib
import json
from pathlib import Path

from ...core.errors import InputError, check_version, input_errors
from ...core.writing import written_whole
from .reply import Reply

FORMAT_VERSION = 1


class ReplyCache:
    """Saves replies and finds them again. Each method raises `InputError` if a file cannot be used."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with input_errors(f"the reply cache {folder}"):
            if folder.is_file():
                raise InputError("this is a file, and a cache is a folder")
            folder.mkdir(parents=True, exist_ok=True)

    def get(self, request: object) -> Reply | None:
        """Return the reply that was saved for this request, if there is one."""
        path = self._path(request)
        with input_errors(f"the reply cache's file {path}"):
            saved = path.read_bytes() if path.exists() else b""
            if not saved:  # A power cut can leave the file empty.
                return None
            try:
                fields = json.loads(saved)
                version = fields.pop("version")
                reply = Reply.model_validate(fields) if str(version) == str(FORMAT_VERSION) else None
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                raise InputError("this is not a reply that afield saved; delete it to ask again") from None
            check_version(version, FORMAT_VERSION)
            return reply

    def put(self, request: object, reply: Reply) -> None:
        """Save the reply to this request."""
        with input_errors("the reply cache cannot be written"), written_whole(self._path(request)) as file:
            json.dump({"version": FORMAT_VERSION, **reply.model_dump(exclude_none=True)}, file)

    def _path(self, request: object) -> Path:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self._folder / f"{digest}.json"
