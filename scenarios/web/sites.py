"""Writes a whole site of a kind: its frame, its ways from page to page, and its distractions."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...core.rng import pick, seeded_rng, shuffled
from ...envs.scenario import digest
from ...envs.web.compiler import CompiledSite, compile_site
from ...envs.web.language import structure_of
from ...envs.web.schema import schema_of
from ..splits import is_unseen
from .forms import MESSAGES, SIGN_IN_FIRST, Form
from .kinds import Kind, kind_named, words
from .listings import entering, record_page, search_form, section_page
from .writer import PASSING, Writer, quoted

MAX_LAYOUTS = 100_000
_FOOTERS = 8
_CLAIM = 'account.offers += 1; go "thanks"; notice = "You have signed up for the offer."'


class Entry(NamedTuple):
    """A link to a section, an action or a filler."""

    name: str
    label: str
    rest: str
    """Its guards and statements."""
    personal: bool


class Layout(NamedTuple):
    plan: Writer
    entries: dict[str, Entry]
    site: CompiledSite
    id: str


def numbered_layout(kind: str, number: int, *, unseen: bool) -> Layout:
    return (_passing_layout if unseen or number >= MAX_LAYOUTS else _lasting_layout)(kind, number, unseen)


def _layout(kind: str, number: int, unseen: bool) -> Layout:
    random = seeded_rng("web layout", kind, number)
    while not (layout := _Builder(random, kind_named(kind)).layout(unseen=unseen)):
        pass
    return layout


# A limited number of training layouts come again, and the others must not push them out.
_lasting_layout, _passing_layout = lru_cache(maxsize=1024)(_layout), lru_cache(maxsize=4)(_layout)


class _Builder:
    def __init__(self, random: Random, kind: Kind) -> None:
        self.site, self.kind = Writer(random, kind), kind
        site = self.site
        self.forms = {name: Form(site, name, action) for name, action in kind.actions.items()}
        self.fillers = shuffled(random, kind.fillers)[: pick(random, (2, 3, 4))]
        entries = [
            Entry(name, site.say(one.labels), f"do {self._gate(name)}{entering(name, one)}", one.personal)
            for name, one in kind.sections.items()
        ]
        for name, form in self.forms.items():
            if not ((action := form.action).on or action.within or action.below):
                rest = f"if {action.when} " * bool(action.when) + f"do {form.opening()}"
                entries.append(Entry(name, form.label, rest, action.personal))
        entries += [
            Entry(f"filler-{number}", quoted(label), f'do go "filler-{number}"', site.chance(0.25))
            for number, label in enumerate(self.fillers)
        ]
        self.entries = {entry.name: entry for entry in entries}
        usual = {
            False: site.one_of("header", "header", "menu", "sidebar"),
            True: site.one_of("header", "personal menu", "hub", "hub"),
        }
        self.places: dict[str, list[Entry]] = {}
        for entry in shuffled(random, entries):
            place = site.one_of("header", "footer", "menu") if site.chance(0.2) else usual[entry.personal]
            place = site.one_of("header", usual[True]) if entry.name == "login" else place
            self.places.setdefault(place, []).append(entry)

    def _gate(self, name: str) -> str:
        section = self.kind.sections[name]
        return SIGN_IN_FIRST * (section.login or section.personal)

    def layout(self, *, unseen: bool) -> Layout | None:
        site, kind = self.site, self.kind
        self._header()
        self._interruptions()
        if "sidebar" in self.places:
            with site.add('navigation "Sidebar"'):
                self._links("sidebar")
        site.add(MESSAGES[0]).add(MESSAGES[1])
        self._plain_pages()
        for name, section in kind.sections.items():
            section_page(site, name, section, self.forms)
        for name, table in kind.tables.items():
            if table.facts:
                record_page(
                    site, name, table, [form for form in self.forms.values() if form.action.on == name]
                )
        for form in self.forms.values():
            form.pages()
        with site.add("when if dialog != 0"):
            for form in self.forms.values():
                form.dialog()
        body, structure = len(site.lines), structure_of(site.lines)
        for _ in range(_FOOTERS):  # Whether a layout is unseen goes by its hash, which any change draws anew.
            del site.lines[body:]
            self._footer()
            if is_unseen(identity := digest(structure + structure_of(site.lines[body:]))) == unseen:
                break
        else:
            return None
        # In a scenario's order, so that it finds this site already compiled.
        fields = {name: tuple(sorted(table.fields + table.blank)) for name, table in kind.tables.items()}
        tables = tuple((name, kind.tables[name].count, fields[name]) for name in sorted(fields))
        schema = schema_of(PASSING, tuple(sorted(kind.variables)), tables)
        return Layout(site, self.entries, compile_site(schema, tuple(site.lines)), identity)

    def _links(self, place: str, role: str = "link", opener: int | None = None) -> None:
        for entry in self.places.get(place, ()):
            self.site.add(f"{role} {entry.label} {entry.rest}", "entry", entry.name)
            if opener is not None:
                self.site.controls["way to", entry.name] = opener

    def _header(self) -> None:
        site = self.site
        with site.add('banner ""'):
            site.add(f'link {site.say(self.kind.names)} do go "home"')
            with site.add('navigation "Main"'):
                self._links("header")
                for place, label in (("menu", site.say("menu")), ("personal menu", site.say("personal"))):
                    if place in self.places:
                        site.add(f"button {label} as menu = {quoted(place)}")
                        with site.add(f"menu {label} if menu == {quoted(place)}"):
                            self._links(place, "menuitem", len(site.lines) - 2)
                if "hub" in self.places:
                    site.add(f'link {site.say("personal")} do go "hub"', "hub")
            name, section = next(iter(self.kind.sections.items()))
            if site.chance(0.45):
                search_form(site, name, section, self._gate(name))
                site.controls["everywhere", name] = 0
            with site.add("when if user == 1"):
                site.add('text "Signed in as {account.username}"')
                site.add(f'link {site.say("sign_out")} do user = 0; go "home"')

    def _interruptions(self) -> None:
        site = self.site
        if site.chance(0.6):
            with site.add(f"dialog {site.say('consent')} if consent == 0"):
                site.add(f"heading {site.say('consent')}")
                site.add('text "We use cookies to remember your choices and to count visits."')
                for word in shuffled(site.random, ("accept", "reject")):
                    site.add(f"button {site.say(word)} do consent = 1", word)
        if site.chance(0.25):
            with site.add(f"dialog {site.say('promotion')} if promotion == 0"):
                site.add(f"heading {site.say('promotion')}").add(f"text {site.say('adverts')}")
                site.add(f'button "Sign me up" do promotion = 1; {_CLAIM}')
                site.add(f"button {site.say('decline')} do promotion = 1", "decline")

    def _plain_pages(self) -> None:
        site, kind = self.site, self.kind
        with site.add(f'page {site.say("home")} = "home"'):
            site.add(f"heading {site.say('home')}").add(f"text {site.say('blurbs')}")
            for entry in self.entries.values():
                if site.chance(0.2):  # It reads like the link, and is not one.
                    site.add(f"text {entry.label}")
            section = next(iter(kind.sections.values()))
            if not section.login:
                key = kind.tables[section.table].fields[0]
                each = f"each {section.table} per {pick(site.random, (2, 3, 4))} as first"
                with site.add('list "Featured"'), site.add(each), site.add('listitem ""'):
                    site.add(f'link "{{row.{key}}}" do open; go "one-{section.table}"')
                    site.add(f"text {site.fact(section.columns[0], 'row')}")
        if "hub" in self.places:
            with site.add(f'page {site.say("personal")} = "hub"'):
                site.add(f"heading {site.say('personal')}")
                with site.add(f"navigation {site.say('personal')}"):
                    self._links("hub", opener=site.controls["hub",])
        self.small_print = shuffled(site.random, words()["footer"])[: pick(site.random, (3, 4, 5))]
        for number, label in enumerate(map(quoted, [*self.fillers, *self.small_print])):
            with site.add(f'page {label} = "filler-{number}"'):
                site.add(f"heading {label}").add(f"text {quoted(pick(site.random, words()['blurbs']))}")
        with site.add(f'page {site.say("thanks")} = "thanks"'):
            site.add(f"heading {site.say('thanks')}").add('link "Back to the start" do go "home"')
        with site.add('page "Special offer" = "offer"'):
            site.add('heading "Special offer"').add(f"text {site.say('adverts')}")
            site.add(f'button "Sign me up" do {_CLAIM}')

    def _footer(self) -> None:
        site = self.site
        if site.chance(0.7):
            with site.add('complementary "Sponsored"'):
                for advert in shuffled(site.random, words()["adverts"])[: pick(site.random, (1, 2))]:
                    site.add(f'link {quoted(advert)} do go "offer"')
        with site.add('contentinfo ""'):
            self._links("footer")
            for number, label in enumerate(self.small_print, len(self.fillers)):
                site.add(f'link {quoted(label)} do go "filler-{number}"')
            if site.chance(0.4):
                with site.add('form "Newsletter"'):
                    site.add('textbox "Your email for our newsletter" as newsletter')
                    site.add(
                        'button "Subscribe" do fail "An email address is required." if newsletter == 0; '
                        'account.newsletter = newsletter; newsletter = 0; notice = "You are subscribed."'
                    )
