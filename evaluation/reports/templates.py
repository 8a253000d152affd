"""The templates of every HTML page, and saving one. What is put into a template stays text."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from ...core.data import packaged_text
from ...core.errors import input_errors, path_of
from ...core.writing import written_whole

_PAGES = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def template(package: str, name: str) -> Template:
    return _PAGES.from_string(packaged_text(package, name))


def save_text(text: str, path: Path) -> None:
    """What UTF-8 cannot hold, as a model's broken reply may have, becomes a question mark."""
    with written_whole(path_of(path)) as file, input_errors(path):
        file.write(text.encode(errors="replace").decode())
