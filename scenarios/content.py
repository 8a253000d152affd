"""A user's own content for a generator: TOML files, whose mistakes are named by their line."""

import tomllib
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import entry_points
from importlib.resources import files
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from ..core.data import MAX_TOML_BYTES
from ..core.errors import InputError, check_version, input_errors, path_of, read_text

FORMAT_VERSION = 1
ENTRY_POINTS = "afield.content"
MAX_FILES = 100
Keys = Sequence[str | int]
"""The keys and list indices that lead to a value in a TOML file, such as `("tasks", "dry", "say", 0)`."""


class ContentError(InputError):
    """A mistake in a content file, at the value that these keys lead to."""

    def __init__(self, keys: Keys, cause: str) -> None:
        super().__init__(cause)
        self.keys = keys


class ContentFile(BaseModel, frozen=True, extra="forbid"):
    """A content file as it was read. It holds the text, so a run records it and workers need no file."""

    name: str
    text: Annotated[str, Field(max_length=MAX_TOML_BYTES)]

    @classmethod
    def read(cls, given: str | PathLike[str]) -> Self:
        """Read a file, or else the content that an installed package offers under that name."""
        path = path_of(given)
        if not path.exists():
            for offered in entry_points(group=ENTRY_POINTS, name=fspath(given)):
                path = Path(str(files(offered.module) / f"{offered.attr}.toml"))
        text = read_text(path, MAX_TOML_BYTES)
        return cls(name=path.name, text=text)

    def table(self, world: str) -> dict[str, Any]:
        """Parse the file, and return its table without the keys `world` and `version`.

        Raises:
            InputError: If the file is not TOML, is for another world, or has a later format version.
        """
        with self.mistakes():
            try:
                table = tomllib.loads(self.text)
            except RecursionError:
                raise InputError("the TOML is nested too deeply") from None
            check_version(table.pop("version", FORMAT_VERSION), FORMAT_VERSION)
            named = table.pop("world", world)
            if str(named).strip().lower() != world:
                raise ContentError(["world"], f"this is content for the {named} world, not for {world}")
        return table

    @contextmanager
    def mistakes(self) -> Iterator[None]:
        """Add the file's name and line to a `ContentError` or a pydantic error that the block raises."""
        try:
            yield
        except ValueError as error:
            keys = _keys_of(error)
            place = f"{self.name}:{self.line_of(keys)}" if keys else self.name
            if isinstance(error, ContentError):
                place += f": {'.'.join(map(str, keys))}"
            with input_errors(place):
                raise

    def line_of(self, keys: Keys) -> int:
        """Return the line on which a value begins or, if the value is missing, the line of its table.

        `tomllib` gives no line numbers, so this searches for the fewest first lines that contain the value.
        """
        lines = self.text.split("\n")
        wanted = _depth(tomllib.loads(self.text), keys)

        def has_begun(line_count: int) -> bool:
            return _depth(_parsed_through(lines, line_count), keys) == wanted

        return 1 + bisect_left(range(1, len(lines) + 1), True, key=has_begun)


def _keys_of(error: ValueError) -> Keys:
    """Return the keys of the value that an error is about, or no keys if the error does not say."""
    if isinstance(error, ValidationError):
        return error.errors(include_url=False)[0]["loc"]
    return error.keys if isinstance(error, ContentError) else ()


def _parsed_through(lines: list[str], line_count: int) -> dict[str, Any]:
    """Parse the first `line_count` lines, and more if those end in the middle of a value."""
    for end in range(line_count, len(lines)):
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads("\n".join(lines[:end]))
    return tomllib.loads("\n".join(lines))


def _depth(value: Any, keys: Keys) -> int:
    """Return how many of the keys, from the first, can be followed into nested tables and lists."""
    for depth, key in enumerate(keys):
        try:
            value = value[key]
        except (LookupError, TypeError):
            return depth
    return len(keys)


def _read_each(given: Any) -> Any:
    """Turn the `content` parameter into a tuple of files, reading each that is given by path or by name."""
    if given is None:
        return ()
    if isinstance(given, str | PathLike | Mapping | ContentFile):
        given = [given]
    if not isinstance(given, list | tuple) or len(given) > MAX_FILES:
        raise ValueError(f"expected the path of a TOML file, or a list of at most {MAX_FILES}")
    return tuple(ContentFile.read(file) if isinstance(file, str | PathLike) else file for file in given)


ContentFiles = Annotated[tuple[ContentFile, ...], BeforeValidator(_read_each)]
"""The type of a generator's `content` parameter. It takes a path, an installed name, or a list of them."""
