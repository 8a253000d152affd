"""Writes a layout, which is a whole site without its records: header, menus, pages and distractions."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...core.rng import pick, seeded_rng, shuffled
from ...envs.scenario import digest
from ...envs.web.compiler import CompiledSite, compile_site
from ...envs.web.language import structure_of
from ..splits import MAX_FIRST_LAYOUT, is_unseen
from .forms import ALERT_LINE, NOTICE_LINE, REQUIRE_LOGIN, Form
from .kind import LOGIN, Section, SiteKind
from .listings import enter_section, write_record_page, write_search, write_section_page
from .site_writer import SiteWriter, common_words, quoted
from .table_drawer import schema_of_kind

MAX_LAYOUTS = 100_000
_KEPT_LAYOUTS = 4096
_MAX_FOOTER_TRIES = 8
_TAKE_OFFER = 'account.offers += 1; go "thanks"; notice = "You have signed up for the offer."'


class NavigationLink(NamedTuple):
    """A link in the site's header, menus, sidebar or footer, to a section, an action or a filler page."""

    name: str
    label: str
    behaviour: str
    """What follows the label on the link's line: any `if`, and the `do`."""
    personal: bool
    """Whether it belongs with the account's links."""


class Layout(NamedTuple):
    """A finished site, with what a witness needs to find its way round it."""

    writer: SiteWriter
    links: dict[str, NavigationLink]
    compiled: CompiledSite
    id: str


def numbered_layout(kind: SiteKind, number: int, *, unseen: bool) -> Layout:
    """Return a kind's layout with this number, for the `environment` split if `unseen`, or for training."""
    is_random = number >= MAX_FIRST_LAYOUT + MAX_LAYOUTS
    if unseen or is_random:
        return _briefly_cached_layout(kind, number, unseen)
    return _cached_layout(kind, number, unseen)


def _draw_layout(kind: SiteKind, number: int, unseen: bool) -> Layout:
    rng = seeded_rng("web layout", kind.name, number)
    while True:
        layout = _LayoutBuilder(rng, kind).build(unseen=unseen)
        if layout:
            return layout


# Training layouts are used again and again. The others, and those that `layouts=None` numbers at random, are
# seldom used twice. So they have a small cache of their own, where they cannot push the first ones out.
_cached_layout = lru_cache(maxsize=_KEPT_LAYOUTS)(_draw_layout)
_briefly_cached_layout = lru_cache(maxsize=4)(_draw_layout)


def _login_check(section: Section) -> Sequence[str]:
    return REQUIRE_LOGIN if section.needs_login else ()


class _LayoutBuilder:
    """Draws where each link goes, and then writes the site from its top to its bottom."""

    def __init__(self, rng: Random, kind: SiteKind) -> None:
        self._site = SiteWriter(rng, kind)
        self._kind = kind
        self._forms = [Form(self._site, name, action) for name, action in kind.actions.items()]
        self._fillers = shuffled(rng, kind.fillers)[: pick(rng, (2, 3, 4))]
        self._small_print: list[str] = []
        """The titles of the footer's own filler pages, such as "Careers"."""
        self._links = self._navigation_links()
        self._links_by_region = self._draw_regions()

    def _navigation_links(self) -> list[NavigationLink]:
        """A link to each section, to each action that is not on a record or a section, and to each filler."""
        site, links = self._site, []
        for name, section in self._kind.sections.items():
            behaviour = "do " + "; ".join([*_login_check(section), *enter_section(name, section)])
            links.append(NavigationLink(name, site.label(section.labels), behaviour, section.personal))
        for form in self._forms:
            action = form.action
            if not (action.on or action.within or action.below):
                guard = f"if {action.when} " if action.when else ""
                behaviour = f"{guard}do {form.start_statements()}"
                links.append(NavigationLink(form.name, form.label, behaviour, action.personal))
        for number, title in enumerate(self._fillers):
            name = f"filler-{number}"
            links.append(NavigationLink(name, quoted(title), f'do go "{name}"', site.with_probability(0.25)))
        return links

    def _draw_regions(self) -> dict[str, list[NavigationLink]]:
        """Draw the region, such as "header" or "sidebar", that each link goes in.

        A site has one usual region for public links and one for personal links, and puts a few links
        elsewhere. The region "hub" is the account's own page.
        """
        site = self._site
        public_region = site.one_of("header", "header", "menu", "sidebar")
        personal_region = site.one_of("header", "personal menu", "hub", "hub")
        links_by_region: dict[str, list[NavigationLink]] = {}
        for link in shuffled(site.rng, self._links):
            region = personal_region if link.personal else public_region
            if site.with_probability(0.2):
                region = site.one_of("header", "footer", "menu")
            if link.name == LOGIN:
                region = site.one_of("header", personal_region)
            links_by_region.setdefault(region, []).append(link)
        return links_by_region

    def build(self, *, unseen: bool) -> Layout | None:
        """Write the site. Return None if no footer tried gives an id that is unseen, or not, as asked."""
        site = self._site
        self._write_body()
        body_length = len(site.lines)
        body_structure = structure_of(site.lines)
        # A layout's hash decides whether it is unseen. A new footer is the cheapest way to change the hash.
        for _ in range(_MAX_FOOTER_TRIES):
            del site.lines[body_length:]
            self._write_footer()
            layout_id = digest(body_structure + structure_of(site.lines[body_length:]))
            if is_unseen(layout_id) == unseen:
                compiled = compile_site(schema_of_kind(self._kind), tuple(site.lines))
                return Layout(site, {link.name: link for link in self._links}, compiled, layout_id)
        return None

    def _write_body(self) -> None:
        site = self._site
        self._write_header()
        self._write_pop_ups()
        if "sidebar" in self._links_by_region:
            with site.add('navigation "Sidebar"'):
                self._write_links("sidebar")
        site.add(ALERT_LINE)
        site.add(NOTICE_LINE)

        self._write_home_page()
        if "hub" in self._links_by_region:
            self._write_account_page()
        self._write_plain_pages()
        for name, section in self._kind.sections.items():
            write_section_page(site, name, section, self._forms)
        for name, table in self._kind.tables.items():
            if table.facts:
                write_record_page(site, name, table, self._forms)
        for form in self._forms:
            form.write_pages()

        with site.add("when if dialog != 0"):
            for form in self._forms:
                form.write_dialog()

    def _write_links(self, region: str, role: str = "link", opening_line: int | None = None) -> None:
        """Write a region's links. `opening_line` is the line of the control that reveals them, if any."""
        for link in self._links_by_region.get(region, ()):
            self._site.add(f"{role} {link.label} {link.behaviour}", "entry", link.name)
            if opening_line is not None:
                self._site.controls["way to", link.name] = opening_line

    def _write_header(self) -> None:
        site = self._site
        with site.add('banner ""'):
            site.add(f'link {site.label(self._kind.titles)} do go "home"')
            with site.add('navigation "Main"'):
                self._write_links("header")
                self._write_menu("menu", site.label("menu"))
                self._write_menu("personal menu", site.label("personal"))
                if "hub" in self._links_by_region:
                    site.add(f'link {site.label("personal")} do go "hub"', "hub")
            name, section = next(iter(self._kind.sections.items()))
            if section.search and site.with_probability(0.45):
                site.controls["header search", name] = len(site.lines)
                write_search(site, name, section, _login_check(section))
            with site.add("when if user == 1"):
                site.add('text "Signed in as {account.username}"')
                site.add(f'link {site.label("sign_out")} do user = 0; go "home"')

    def _write_menu(self, region: str, label: str) -> None:
        if region not in self._links_by_region:
            return
        site = self._site
        button_line = len(site.lines)
        site.add(f"button {label} as menu = {quoted(region)}")
        with site.add(f"menu {label} if menu == {quoted(region)}"):
            self._write_links(region, "menuitem", button_line)

    def _write_pop_ups(self) -> None:
        site = self._site
        if site.with_probability(0.6):
            with site.add(f"dialog {site.label('consent')} if consent == 0"):
                site.add(f"heading {site.label('consent')}")
                site.add('text "We use cookies to remember your choices and to count visits."')
                for answer in shuffled(site.rng, ("accept", "reject")):
                    site.add(f"button {site.label(answer)} do consent = 1", answer)
        if site.with_probability(0.25):
            with site.add(f"dialog {site.label('promotion')} if promotion == 0"):
                site.add(f"heading {site.label('promotion')}")
                site.add(f"text {site.label('adverts')}")
                site.add(f'button "Sign me up" do promotion = 1; {_TAKE_OFFER}')
                site.add(f"button {site.label('decline')} do promotion = 1", "decline")

    def _write_home_page(self) -> None:
        site = self._site
        with site.add(f'page {site.label("home")} = "home"'):
            site.add(f"heading {site.label('home')}")
            site.add(f"text {site.label('blurbs')}")
            for link in self._links:
                if site.with_probability(0.2):
                    site.add(f"text {link.label}")  # A distraction: the link's label as plain text.
            first_section = next(iter(self._kind.sections.values()))
            if not first_section.needs_login:
                self._write_featured(first_section)

    def _write_featured(self, section: Section) -> None:
        site = self._site
        name_field = self._kind.tables[section.table].name_field
        each = f"each {section.table} per {pick(site.rng, (2, 3, 4))} as {self._kind.first_page_variable}"
        with site.add('list "Featured"'), site.add(each), site.add('listitem ""'):
            site.add(f'link "{{row.{name_field}}}" do open; go "one-{section.table}"')
            if section.columns:
                site.add(f"text {site.labelled_value(section.columns[0], 'row')}")

    def _write_account_page(self) -> None:
        site = self._site
        label = site.label("personal")
        with site.add(f'page {label} = "hub"'):
            site.add(f"heading {label}")
            with site.add(f"navigation {label}"):
                self._write_links("hub", opening_line=site.controls["hub",])

    def _write_plain_pages(self) -> None:
        """The filler pages, the page after a form, and the page that adverts lead to."""
        site, words = self._site, common_words()
        self._small_print = shuffled(site.rng, words["footer"])[: pick(site.rng, (3, 4, 5))]
        for number, title in enumerate([*self._fillers, *self._small_print]):
            with site.add(f'page {quoted(title)} = "filler-{number}"'):
                site.add(f"heading {quoted(title)}")
                site.add(f"text {quoted(pick(site.rng, words['blurbs']))}")
        with site.add(f'page {site.label("thanks")} = "thanks"'):
            site.add(f"heading {site.label('thanks')}")
            site.add('link "Back to the start" do go "home"')
        with site.add('page "Special offer" = "offer"'):
            site.add('heading "Special offer"')
            site.add(f"text {site.label('adverts')}")
            site.add(f'button "Sign me up" do {_TAKE_OFFER}')

    def _write_footer(self) -> None:
        site = self._site
        if site.with_probability(0.7):
            with site.add('complementary "Sponsored"'):
                for advert in shuffled(site.rng, common_words()["adverts"])[: pick(site.rng, (1, 2))]:
                    site.add(f'link {quoted(advert)} do go "offer"')
        with site.add('contentinfo ""'):
            self._write_links("footer")
            for number, title in enumerate(self._small_print, len(self._fillers)):
                site.add(f'link {quoted(title)} do go "filler-{number}"')
            if site.with_probability(0.4):
                with site.add('form "Newsletter"'):
                    site.add('textbox "Your email for our newsletter" as newsletter')
                    site.add(
                        'button "Subscribe" do fail "An email address is required." if newsletter == 0; '
                        'account.newsletter = newsletter; newsletter = 0; notice = "You are subscribed."'
                    )
