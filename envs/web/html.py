"""A page as HTML whose accessibility tree has the text view's controls. page.css gives it its looks."""

import re

from markupsafe import Markup

from ...core.data import packaged_text
from .actions import read_call
from .language import Role
from .page import Branch, Page, branches

STYLE = Markup(packaged_text(__package__, "page.css"))
_CONTROLS = {
    Role.LINK: '<a href="#" {id}>{name}</a>',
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
_ANY_OTHER = Markup('<div role="{role}" aria-label="{name}">{inside}</div>')


def markup(page: Page, marked: str = "") -> Markup:
    """`Markup` escapes all that is put into it, so names and typed text stay text."""
    return _joined(branches(page), marked)


def alone(body: Markup, accent: str) -> Markup:
    """A page with its style, to be shown inside another."""
    return Markup('<style>{}</style><div class="site" style="--accent: {}">{}</div>').format(
        STYLE, accent, body
    )


def aim_of(page: Page, command: str) -> str:
    """The id of the control that a command of any view aims at, or ""."""
    if (call := read_call(command)) and call.name in ("click", "fill", "select_option"):
        return call.arguments[0].strip("[] ")
    if fact := re.match(r"\s*\(\w+\s+e(\d+)", command):
        return fact[1]
    return next((str(one.id) for place, one in enumerate(page.elements) if command == f"action {place}"), "")


def _joined(children: list[Branch], marked: str) -> Markup:
    return Markup("").join(_element(child, marked) for child in children)


def _element(branch: Branch, marked: str) -> Markup:
    element, state = branch.element, ""
    if element.role in (Role.BUTTON, Role.TAB) and element.state:
        state = f' aria-{element.state}="{str(element.on).lower()}"'
    elif element.on:
        state = f" {element.state}"
    return _TEMPLATES.get(element.role, _ANY_OTHER).format(
        id=Markup(f'data-id="{element.id}"' + " data-marked" * (str(element.id) == marked)),
        role=element.role.name.lower(),
        name=element.name,
        value=element.value,
        state=Markup(state),
        inside=_joined(branch.children, marked),
    )
