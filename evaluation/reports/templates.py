"""Loads the templates of afield's HTML pages, and saves the finished text."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from ...core.data import packaged_text
from ...core.errors import input_errors, path_of
from ...core.writing import written_whole

_JINJA = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def template(package: str, name: str) -> Template:
    """Return the Jinja template in a package's file. It escapes whatever is put into it."""
    return _JINJA.from_string(packaged_text(package, name))


def save_text(text: str, path: Path) -> None:
    """Write a file whole. A character that UTF-8 cannot encode, as in a model's broken reply, becomes "?"."""
    with written_whole(path_of(path)) as file, input_errors(path):
        file.write(text.encode(errors="replace").decode())
