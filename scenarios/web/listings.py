"""Writes the pages that show records: a section's list, and one record's own page."""

from collections.abc import Mapping

from ...core.rng import pick, shuffled
from .forms import Form
from .kinds import Section, Table
from .writer import Writer, quoted


def entering(name: str, section: Section, query: str = "0") -> str:
    """The statements that open a section afresh."""
    parts = ["order", *section.filters, *(f"{field}_draft" for field in section.filters)]
    resets = [f"{name}_{part} = 0" for part in parts]
    return "; ".join([*resets, f"{name}_query = {query}", f"{name}_sheet = 1", f"go {quoted(name)}"])


def search_form(site: Writer, name: str, section: Section, gate: str) -> None:
    hidden = site.chance(0.25)
    if hidden:
        site.add('button "Open search" as menu = "search"', "search toggle", name)
    with site.add('search ""' + ' if menu == "search"' * hidden):
        site.add(f"searchbox {site.say('searchbox')} as {name}_typed", "searchbox", name)
        site.add(
            f"button {site.say('search')} do {gate}{entering(name, section, f'{name}_typed')}", "search", name
        )


def section_page(site: Writer, name: str, section: Section, forms: Mapping[str, Form]) -> None:
    label, key = site.say(section.labels), site.kind.tables[section.table].fields[0]
    with site.add(f"page {label} = {quoted(name)}"):
        site.add(f"heading {label}")
        if section.search and ("search", name) not in site.controls and site.chance(0.8):
            search_form(site, name, section, "")
        _filters(site, name, section)
        sorts = _sorts(site, name, section) if section.sorts and site.chance(0.8) else ""
        guards = [f'row.{section.having} != ""'] * bool(section.having) + [
            f"row has {name}_query"
        ] * section.search
        guards += [f"row.{field} ~ {name}_{field}" for field in section.filters]
        size = site.sizes[name] = pick(site.random, (4, 5, 6, 8))
        each = f"each {section.table} per {size} as {name}_sheet"
        each += f" if {' and '.join(guards)}" * bool(guards) + f" do {sorts}" * bool(sorts)
        _rows(site, name, section, key, each, [form for form in forms.values() if form.action.within == name])
        site.add(f"text {site.say('none')} if found == 0")
        with site.add('navigation "Pages" if found > 0'):
            site.add(f"link {site.say('previous')} if {name}_sheet > 1 do {name}_sheet -= 1")
            site.add(f'text "Page {{{name}_sheet}}, {{found}} in all"')
            site.add(f"link {site.say('next')} if more == 1 do {name}_sheet += 1", "next", name)
        for form in shuffled(site.random, [form for form in forms.values() if form.action.below == name]):
            form.start("button")


def _filters(site: Writer, name: str, section: Section) -> None:
    if not section.filters:
        return
    hidden, applied = site.chance(0.25), site.chance(0.3)
    if hidden:
        site.add(f'button {site.say("filters")} as panel = "filters"', "filters", name)
    with site.add('form "Filter"' + ' if panel == "filters"' * hidden):
        style = site.one_of("combobox", "radio", *["link"] * (not applied))
        for field in section.filters:
            labels, values = site.kind.fields[field].labels, site.kind.fields[field].options
            options: dict[str, str | int] = {site.say("any"): ""} | {quoted(value): value for value in values}
            variable, then = (
                (f"{name}_{field}_draft", "") if applied else (f"{name}_{field}", f"{name}_sheet = 1")
            )
            site.chooser(style, site.say(labels), variable, options, then, "filter", name, field)
        if applied:
            copies = "; ".join(f"{name}_{field} = {name}_{field}_draft" for field in section.filters)
            site.add(f"button {site.say('apply')} do {copies}; {name}_sheet = 1", "apply", name)


def _sorts(site: Writer, name: str, section: Section) -> str:
    options: dict[str, str | int] = {site.say("unsorted"): ""}
    statements = []
    for field in section.sorts:
        labels = pick(site.random, site.kind.fields[field].orders)
        for label, verb in zip(labels, ("sort", "reverse"), strict=True):
            options[quoted(label)] = f"{verb} {field}"
            statements.append(f'{verb} row.{field} if {name}_order == "{verb} {field}"')
    style = site.one_of("combobox", "combobox", "link")
    site.chooser(style, site.say("sort"), f"{name}_order", options, f"{name}_sheet = 1", "sort", name)
    return "; ".join(statements)


def _rows(site: Writer, name: str, section: Section, key: str, each: str, forms: list[Form]) -> None:
    title, opens, by_name = f'"{{row.{key}}}"', f'do open; go "one-{section.table}"', site.chance(0.7)
    link = f"link {title if by_name else site.say('view')} {opens}"
    if site.chance(0.4):
        with site.add(f"table {site.say(section.labels)}"):
            with site.add('row ""'):
                for field in (key, *section.columns):
                    site.add(f"columnheader {site.say(site.kind.fields[field].labels)}")
            with site.add(each), site.add('row ""'):
                with site.add('cell ""' if by_name else f"cell {title}"):
                    if by_name:
                        site.add(link, "open", name)
                for field in section.columns:
                    site.add(f"cell {quoted(site.value(field, 'row'))}")
                if forms or not by_name:
                    with site.add('cell ""'):
                        _row_controls(site, name, "" if by_name else link, forms)
        return
    with site.add(f"list {site.say(section.labels)}"), site.add(each), site.add('listitem ""'):
        site.add(*((link, "open", name) if by_name else (f"heading {title}",)))
        for field in section.columns:
            site.add(f"text {site.fact(field, 'row')}")
        _row_controls(site, name, "" if by_name else link, forms)


def _row_controls(site: Writer, name: str, link: str, forms: list[Form]) -> None:
    if link:
        site.add(link, "open", name)
    for form in forms:
        form.start("button")


def record_page(site: Writer, name: str, table: Table, forms: list[Form]) -> None:
    title = f'"{{{name}.{table.fields[0]}}}"'
    with site.add(f'page {title} = "one-{name}"'):
        site.add(f"heading {title}")
        if table.grouped and site.chance():
            site.add(f'image "Picture of {title[1:]}')
        _facts(site, name, table)
        if table.related:
            text, under, author = site.kind.tables[table.related].fields
            each = f"each {table.related} per 6 as first if row.{under} == {name}.{table.fields[0]}"
            with site.add('list "Replies"'), site.add(each), site.add('listitem ""'):
                site.add(f'text "{{row.{author}}} wrote"').add(f'text "{{row.{text}}}"')
        forms = shuffled(site.random, forms)
        tucked = [form for form in forms if form.style != "inline" and site.chance(0.3)]
        for form in forms:
            if form not in tucked:
                form.start("button")
        if tucked:
            site.add(f'button {site.say("actions")} as menu = "actions"')
            site.controls |= {("more", form.name): len(site.lines) - 1 for form in tucked}
            with site.add(f'menu {site.say("actions")} if menu == "actions"'):
                for form in tucked:
                    form.start("menuitem")


def _facts(site: Writer, name: str, table: Table) -> None:
    parts = [table.facts[0], *shuffled(site.random, table.facts[1:])]
    style = site.one_of("tabs", "tabs", "folded", "flat") if len(parts) > 1 else "flat"
    reveals = {}
    if style == "tabs":
        with site.add('tablist "Sections"'):
            for number, part in enumerate(parts):
                reveals[number] = len(site.lines)
                site.add(f"tab {site.say(part.labels)} as tab = {number}")
    for number, part in enumerate(parts):
        if style == "folded" and number == 1:
            reveals = dict.fromkeys(range(len(parts)), len(site.lines))
            site.add(f"button {site.say('details')} as tab = 1")
        guard = {"tabs": f" if tab == {number}", "folded": " if tab == 1" * (number > 0), "flat": ""}[style]
        with site.add(f"group {site.say(part.labels)}{guard}"):
            for field in part.fields:
                site.add(f"text {site.fact(field, name)}")
                if number and reveals:
                    site.controls["reveal", name, field] = reveals[number]
