"""A page as HTML whose accessibility tree has the text view's controls. page.css gives it its looks."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from markupsafe import Markup

from ...core.data import packaged_text
from ..scenario import Scenario
from .actions import ELEMENT_ACTIONS, read_call
from .language import BOX_ROLES, Role
from .page import MULTILINE, Branch, Page, PageElement, branches

STYLE = Markup(packaged_text(__package__, "page.css"))
_ACCENTS = ("#0b5cad", "#0a6e5a", "#6f42a8", "#a3315c", "#35536b", "#7a5200")
_CONTROLS = {
    Role.LINK: '<a href="{href}" {id}>{name}</a>',
    Role.BUTTON: '<button type="button" {id}{state}>{name}</button>',
    Role.MENUITEM: '<button type="button" role="menuitem" {id}>{name}</button>',
    Role.TAB: '<button type="button" role="tab" {id}{state}>{name}</button>',
    Role.CHECKBOX: '<label class="tick"><input type="checkbox" {id}{state}>{name}</label>',
    Role.RADIO: '<label class="tick"><input type="radio" {id}{state}>{name}</label>',
    Role.OPTION: "<option {id}{state}>{name}</option>",
    Role.TEXTBOX: '<label><span>{name}</span><input type="text" value="{value}" {id}></label>',
    Role.SEARCHBOX: '<input type="search" aria-label="{name}" placeholder="{name}" value="{value}" {id}>',
    Role.COMBOBOX: '<label><span>{name}</span><select aria-label="{name}" {id}>{inside}</select></label>',
}
_OTHERS = {
    Role.TEXT: "<p>{name}</p>",
    Role.HEADING: "<h2>{name}</h2>",
    Role.IMAGE: '<div role="img" aria-label="{name}"></div>',
    Role.ALERT: '<p role="alert">{name}</p>',
    Role.STATUS: '<p role="status">{name}</p>',
    Role.COLUMNHEADER: '<th scope="col">{name}</th>',
    Role.CELL: "<td>{name}{inside}</td>",
    Role.ROW: "<tr>{inside}</tr>",
    Role.TABLE: '<table aria-label="{name}">{inside}</table>',
    Role.LISTITEM: "<li>{inside}</li>",
    Role.LIST: '<ul aria-label="{name}">{inside}</ul>',
    Role.GROUP: "<fieldset><legend>{name}</legend>{inside}</fieldset>",
    Role.NAVIGATION: '<nav aria-label="{name}">{inside}</nav>',
    Role.BANNER: "<header>{inside}</header>",
    Role.COMPLEMENTARY: '<aside aria-label="{name}">{inside}</aside>',
    Role.CONTENTINFO: "<footer>{inside}</footer>",
    Role.DIALOG: '<div role="dialog" aria-label="{name}">{inside}</div>',
    Role.PAGE: "<main>{inside}</main>",
}
_TEMPLATES = {role: Markup(template) for role, template in (_CONTROLS | _OTHERS).items()}
# A parser drops a line break that begins a textarea, so one is there to be dropped.
_TEXTAREA = Markup(
    '<label class="long"><span>{name}</span><textarea rows="5" {id}>\n{value}</textarea></label>'
)
_DEFAULT_TEMPLATE = Markup('<div role="{role}" aria-label="{name}">{inside}</div>')
_PDDL_ACTION_ON_ELEMENT = re.compile(r"\s*\(\w+\s+e(?P<id>\d+)")


class _Extras(NamedTuple):
    """What HTML shows beyond a page's own elements. See `markup`."""

    marked_id: str
    hrefs: Mapping[int, str]
    chosen: Container[int]


def markup(
    page: Page, marked_id: str = "", hrefs: Mapping[int, str] | None = None, chosen: Container[int] = ()
) -> Markup:
    """A page's elements as HTML, with `data-marked` on the control that has this id.

    `hrefs` gives links their targets, by position. The controls at the `chosen` positions get `aria-current`.
    `Markup` escapes all that is put into it, so names and typed text stay text.
    """
    return _render_all(branches(page), _Extras(marked_id, hrefs or {}, chosen))


def with_style(body: Markup, accent: str, css_class: str = "") -> Markup:
    """A page's HTML with its style sheet and accent colour, to be shown inside another page."""
    template = Markup('<style>{}</style><div class="{}" style="--accent: {}">{}</div>')
    return template.format(STYLE, f"site {css_class}".strip(), accent, body)


def accent_of(scenario: Scenario) -> str:
    """The colour of a site's links and buttons, which its layout decides."""
    layout_number = int(scenario.layout_id[:4], 16)
    return _ACCENTS[layout_number % len(_ACCENTS)]


def aimed_element_id(page: Page, command: str) -> str:
    """The id of the control that a command of any view aims at, or ""."""
    call = read_call(command)
    if call and call.name in ELEMENT_ACTIONS:
        return call.arguments[0].strip("[] ")
    pddl_action = _PDDL_ACTION_ON_ELEMENT.match(command)
    if pddl_action:
        return pddl_action["id"]
    for position, element in enumerate(page.elements):
        if command == f"action {position}":  # A click in the tensor view or the pixel view.
            return str(element.id)
    return ""


def _render_all(siblings: list[Branch], extras: _Extras) -> Markup:
    return Markup("").join(_render(branch, extras) for branch in siblings)


def _render(branch: Branch, extras: _Extras) -> Markup:
    element = branch.element
    id_attributes = f'data-id="{element.id}"'
    if str(element.id) == extras.marked_id:
        id_attributes += " data-marked"
    if branch.position in extras.chosen:
        id_attributes += ' aria-current="true"'
    sent = Markup("")
    if element.role in BOX_ROLES:  # BrowserGym overwrites `value`, so the site's own is kept too.
        sent = Markup(' data-sent="{}"').format(element.value)
    template = _TEMPLATES.get(element.role, _DEFAULT_TEMPLATE)
    if element.role in BOX_ROLES and element.state == MULTILINE:
        template = _TEXTAREA
    return template.format(
        id=Markup(id_attributes) + sent,
        href=extras.hrefs.get(branch.position, "#"),
        role=element.role.name.lower(),
        name=element.name,
        value=element.value,
        state=Markup(_state_attribute(element)),
        inside=_render_all(branch.children, extras),
    )


def _state_attribute(element: PageElement) -> str:
    """Buttons and tabs show their state with ARIA. Ticks and options have HTML's own attributes."""
    if element.role in (Role.BUTTON, Role.TAB) and element.state:
        return f' aria-{element.state}="{str(element.on).lower()}"'
    if element.on:
        return f" {element.state}"
    return ""
