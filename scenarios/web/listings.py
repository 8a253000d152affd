"""Writes the pages that show records: a section's list, and one record's own page."""

from collections.abc import Sequence

from ...core.rng import pick, shuffled
from .forms import Form
from .kind import Section, Table, Value
from .site_writer import SiteWriter, quoted

_PAGE_SIZES = (4, 5, 6, 8)


def enter_section(name: str, section: Section, query: str = "0") -> list[str]:
    """Return the statements that open a section with no filter or order set, searching for `query`."""
    drafts = [f"{field}_draft" for field in section.filters]
    resets = [f"{name}_{part} = 0" for part in ("order", *section.filters, *drafts)]
    return [*resets, f"{name}_query = {query}", f"{name}_sheet = 1", f"go {quoted(name)}"]


def write_search(site: SiteWriter, name: str, section: Section, checks: Sequence[str] = ()) -> None:
    """Write a section's search box, and a button that runs the statements `checks` and then searches.

    Some sites hide both behind an "Open search" button.
    """
    guard = ""
    if site.with_probability(0.25):
        site.add('button "Open search" as menu = "search"', "search toggle", name)
        guard = ' if menu == "search"'
    with site.add(f'search ""{guard}'):
        site.add(f"searchbox {site.label('searchbox')} as {name}_typed", "searchbox", name)
        statements = "; ".join([*checks, *enter_section(name, section, f"{name}_typed")])
        site.add(f"button {site.label('search')} do {statements}", "search", name)


def write_section_page(site: SiteWriter, name: str, section: Section, forms: Sequence[Form]) -> None:
    """Write the page that lists a section's records, with those of the site's `forms` that belong on it."""
    label = site.label(section.labels)
    with site.add(f"page {label} = {quoted(name)}"):
        site.add(f"heading {label}")
        has_header_search = ("search", name) in site.controls
        if section.search and not has_header_search and site.with_probability(0.8):
            write_search(site, name, section)
        if section.filters:
            _write_filters(site, name, section)
        sorts = []
        if section.sorts and site.with_probability(0.8):
            sorts = _write_sort_chooser(site, name, section)
        site.page_sizes[name] = pick(site.rng, _PAGE_SIZES)

        row_forms = [form for form in forms if form.action.within == name]
        rows = _Rows(site, name, _each_line(name, section, site.page_sizes[name], sorts), row_forms)
        if site.with_probability(0.4):
            rows.write_as_table()
        else:
            rows.write_as_cards()
        site.add(f"text {site.label('none')} if found == 0")
        _write_paging(site, name)
        for form in shuffled(site.rng, [form for form in forms if form.action.below == name]):
            form.write_start("button")


def _each_line(name: str, section: Section, page_size: int, sorts: Sequence[str]) -> str:
    """The line that repeats its children for each record that passes the search and the filters."""
    guards = []
    if section.having:
        guards.append(f'row.{section.having} != ""')
    if section.search:
        guards.append(f"row has {name}_query")
    guards += [f"row.{field} ~ {name}_{field}" for field in section.filters]
    line = f"each {section.table} per {page_size} as {name}_sheet"
    if guards:
        line += f" if {' and '.join(guards)}"
    if sorts:
        line += f" do {'; '.join(sorts)}"
    return line


def _write_paging(site: SiteWriter, name: str) -> None:
    with site.add('navigation "Pages" if found > 0'):
        site.add(f"link {site.label('previous')} if {name}_sheet > 1 do {name}_sheet -= 1")
        site.add(f'text "Page {{{name}_sheet}} (total results: {{found}})"')
        site.add(f"link {site.label('next')} if more == 1 do {name}_sheet += 1", "next", name)


def _write_filters(site: SiteWriter, name: str, section: Section) -> None:
    is_folded = site.with_probability(0.25)
    has_apply_button = site.with_probability(0.3)
    guard = ""
    if is_folded:
        site.add(f'button {site.label("filters")} as panel = "filters"', "filters", name)
        guard = ' if panel == "filters"'
    to_first_page = f"{name}_sheet = 1"

    with site.add(f'form "Filter"{guard}'):
        # With an Apply button, a choice goes to a draft variable until the button copies it.
        if has_apply_button:
            role, suffix, then = site.one_of("combobox", "radio"), "_draft", ""
        else:
            role, suffix, then = site.one_of("combobox", "radio", "link"), "", to_first_page
        for field_name in section.filters:
            field = site.kind.fields[field_name]
            options: dict[str, Value] = {site.label("any"): ""}
            options |= {quoted(option): option for option in field.options}
            variable = f"{name}_{field_name}{suffix}"
            label = site.label(field.labels)
            site.add_chooser(role, label, variable, options, then, "filter", name, field_name)
        if has_apply_button:
            copies = "; ".join(f"{name}_{field} = {name}_{field}_draft" for field in section.filters)
            site.add(f"button {site.label('apply')} do {copies}; {to_first_page}", "apply", name)


def _write_sort_chooser(site: SiteWriter, name: str, section: Section) -> list[str]:
    """Write the widget that chooses an order, and return the statements that sort the list by it."""
    options: dict[str, Value] = {site.label("unsorted"): ""}
    statements = []
    for field in section.sorts:
        labels = pick(site.rng, site.kind.fields[field].orders)
        for label, verb in zip(labels, ("sort", "reverse"), strict=True):
            options[quoted(label)] = f"{verb} {field}"
            statements.append(f'{verb} row.{field} if {name}_order == "{verb} {field}"')
    role = site.one_of("combobox", "combobox", "link")
    site.add_chooser(role, site.label("sort"), f"{name}_order", options, f"{name}_sheet = 1", "sort", name)
    return statements


class _Rows:
    """Writes a section's list. Either a record's name links to its page, or a "View" link follows it."""

    def __init__(self, site: SiteWriter, name: str, each_line: str, forms: Sequence[Form]) -> None:
        self._site = site
        self._name = name
        self._section = site.kind.sections[name]
        self._each_line = each_line
        self._forms = forms
        self._name_field = site.kind.tables[self._section.table].name_field
        self._title = f'"{{row.{self._name_field}}}"'
        self._title_is_link = site.with_probability(0.7)
        self._link_label = self._title if self._title_is_link else site.label("view")

    def write_as_table(self) -> None:
        """Write a row for each record, under a row of headers."""
        site, section = self._site, self._section
        with site.add(f"table {site.label(section.labels)}"):
            with site.add('row ""'):
                for field in (self._name_field, *section.columns):
                    site.add(f"columnheader {site.label(site.kind.fields[field].labels)}")
            with site.add(self._each_line), site.add('row ""'):
                if self._title_is_link:
                    with site.add('cell ""'):
                        self._write_link()
                else:
                    site.add(f"cell {self._title}")
                for field in section.columns:
                    site.add(f"cell {quoted(site.shown_value(field, 'row'))}")
                if self._forms or not self._title_is_link:
                    with site.add('cell ""'):
                        self._write_controls()

    def write_as_cards(self) -> None:
        """Write a list item for each record, in which each value has its label."""
        site, section = self._site, self._section
        label = site.label(section.labels)
        with site.add(f"list {label}"), site.add(self._each_line), site.add('listitem ""'):
            if self._title_is_link:
                self._write_link()
            else:
                site.add(f"heading {self._title}")
            for field in section.columns:
                site.add(f"text {site.labelled_value(field, 'row')}")
            self._write_controls()

    def _write_link(self) -> None:
        self._site.add(f'link {self._link_label} do open; go "one-{self._section.table}"', "open", self._name)

    def _write_controls(self) -> None:
        if not self._title_is_link:
            self._write_link()
        for form in self._forms:
            form.write_start("button")


def write_record_page(site: SiteWriter, name: str, table: Table, forms: Sequence[Form]) -> None:
    """Write the page of a table's open record, with those of the site's `forms` that belong on it."""
    record_name = f"{{{name}.{table.name_field}}}"
    with site.add(f'page "{record_name}" = "one-{name}"'):
        site.add(f'heading "{record_name}"')
        if table.grouped and site.with_probability(0.5):
            site.add(f'image "Picture of {record_name}"')
        _write_facts(site, name, table)
        if table.related:
            _write_replies(site, name, table)
        _write_actions(site, [form for form in forms if form.action.on == name])


def _write_facts(site: SiteWriter, name: str, table: Table) -> None:
    """Write a record's fields in groups. All but the first group may be behind tabs or a "Details" button."""
    groups = [table.facts[0], *shuffled(site.rng, table.facts[1:])]
    style = site.one_of("tabs", "tabs", "folded", "flat") if len(groups) > 1 else "flat"
    revealing_lines = {}
    if style == "tabs":
        with site.add('tablist "Sections"'):
            for number, group in enumerate(groups):
                revealing_lines[number] = len(site.lines)
                site.add(f"tab {site.label(group.labels)} as tab = {number}")

    for number, group in enumerate(groups):
        if style == "folded" and number == 1:
            revealing_lines = dict.fromkeys(range(len(groups)), len(site.lines))
            site.add(f"button {site.label('details')} as tab = 1")
        guard = ""
        if style == "tabs":
            guard = f" if tab == {number}"
        elif style == "folded" and number > 0:
            guard = " if tab == 1"
        with site.add(f"group {site.label(group.labels)}{guard}"):
            for field in group.fields:
                site.add(f"text {site.labelled_value(field, name)}")
                if number > 0 and style != "flat":
                    site.controls["reveal", name, field] = revealing_lines[number]


def _write_replies(site: SiteWriter, name: str, table: Table) -> None:
    text, parent, author = site.kind.tables[table.related].fields
    each = f"each {table.related} per 6 as {site.kind.first_page_variable}"
    guard = f"row.{parent} == {name}.{table.name_field}"
    with site.add('list "Replies"'), site.add(f"{each} if {guard}"), site.add('listitem ""'):
        site.add(f'text "{{row.{author}}} wrote"')
        site.add(f'text "{{row.{text}}}"')


def _write_actions(site: SiteWriter, forms: Sequence[Form]) -> None:
    """Write the actions on a record's page. Each has a button of its own, or is in a "More actions" menu."""
    forms = shuffled(site.rng, forms)
    in_menu = [form for form in forms if form.style != "inline" and site.with_probability(0.3)]
    for form in forms:
        if form not in in_menu:
            form.write_start("button")
    if not in_menu:
        return
    for form in in_menu:
        site.controls["more", form.name] = len(site.lines)
    label = site.label("actions")
    site.add(f'button {label} as menu = "actions"')
    with site.add(f'menu {label} if menu == "actions"'):
        for form in in_menu:
            form.write_start("menuitem")
