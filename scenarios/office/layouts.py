"""Draws a layout: the names and shapes of an office's tools, and the style of its screens."""

from collections.abc import Collection
from functools import lru_cache
from random import Random

from ...core.data import packaged
from ...core.rng import pick, seeded_rng
from ...envs.asset import Asset
from ...envs.office.layout import Layout
from ...envs.office.screen.style import draw_style
from ...envs.office.software import Application, software_of
from .content import Content
from .words import capitalised

_SEEN_PAGE_SIZES = (8, 10, 12)
_UNSEEN_PAGE_SIZES = (9, 11, 14)


class _Synonyms(Content, frozen=True):
    seen: tuple[str, ...]
    unseen: tuple[str, ...]


_NAMES = packaged(__package__, "layouts.toml", dict[str, dict[str, _Synonyms]])


@lru_cache(maxsize=1024)
def layout_of(software: Asset, number: int, is_unseen: bool) -> Layout:
    """Return a layout by its number. An unseen one has names and a page size that no other layout has."""
    rng = seeded_rng("office layout", number, is_unseen)
    applications = software_of(software).applications
    fields = {name for table in software_of(software).tables.values() for name in table.fields}
    verbs = _draw_names(rng, "verbs", is_unseen)
    nouns = _draw_names(rng, "nouns", is_unseen)
    nouns |= {f"{noun}s": f"{shown}s" for noun, shown in nouns.items()}
    style = pick(rng, ("verb_noun", "noun_verb") if is_unseen else ("verb_noun", "verbNoun"))
    tools: dict[str, str] = {}
    for app_name, app in applications.items():
        tools |= {
            f"{app_name}.{name}": shown for name, shown in _tool_names(app, verbs | nouns, style).items()
        }
    return Layout(
        apps=_draw_names(rng, "apps", is_unseen, taken=applications),
        tools=tools,
        words=_draw_names(rng, "words", is_unseen, taken=fields),
        updates=pick(rng, ("fields", "one_field")),
        lists=pick(rng, ("array", "commas")),
        dates=pick(rng, ("plain", "iso", "slashes")),
        envelope=pick(rng, ("bare", "data")),
        page_size=pick(rng, _UNSEEN_PAGE_SIZES if is_unseen else _SEEN_PAGE_SIZES),
        screen=draw_style(rng, unseen=is_unseen),
    )


def _draw_names(rng: Random, group: str, is_unseen: bool, taken: Collection[str] = ()) -> dict[str, str]:
    """The names of a group that change. None becomes a name that is `taken`, as by a user's application."""
    names = {}
    for name, synonyms in _NAMES[group].items():
        shown = pick(rng, synonyms.unseen if is_unseen else (name, *synonyms.seen))
        if shown != name and shown not in taken:
            names[name] = shown
    return names


def _tool_names(app: Application, synonyms: dict[str, str], style: str) -> dict[str, str]:
    """The name of each of an application's operations. If two would be the same, none changes."""
    names = {}
    for name in app.operations:
        verb, *rest = (synonyms.get(word, word) for word in name.split("_"))
        if style == "verbNoun":
            names[name] = verb + "".join(map(capitalised, rest))
        else:
            names[name] = "_".join([verb, *rest] if style == "verb_noun" else [*rest, verb])
    return names if len(set(names.values())) == len(names) else {}
