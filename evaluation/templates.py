"""The templates of every HTML page. What is put into one stays text."""

from jinja2 import Environment, StrictUndefined, Template

from ..core.data import packaged_text

_PAGES = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def template(package: str, name: str) -> Template:
    return _PAGES.from_string(packaged_text(package, name))
