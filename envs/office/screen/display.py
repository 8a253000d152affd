"""Puts a screen together from its sections, and keeps those that may be needed again."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator

from ...web.page import Page, PageElement
from ..state import Office, Tables
from .context import ScreenContext
from .desktop import Control, Desktop
from .frame import Frame
from .sections import Commands, Section, SectionBuilder

_MAX_CACHED_SECTIONS = 4096
_cache: OrderedDict[Hashable, tuple[Section, Tables]] = OrderedDict()
"""Sections by all that they depend on. Each keeps its tables alive, since its key has their identities."""


class Display:
    """What the screen shows in one state, and what each of its controls does."""

    def __init__(self, context: ScreenContext, office: Office, desktop: Desktop) -> None:
        self._office = office
        self._desktop = desktop
        frame = Frame(context, office, desktop)
        self._sections = list(sections_of(context, office, frame))
        draft = desktop.place.draft
        elements: list[PageElement] = []
        roles = b""
        for section in self._sections:
            elements += section.with_texts(draft) if draft and section.boxes else section.elements
            roles += section.roles
        self.page = Page(frame.title, elements, roles)

    def is_of(self, office: Office, desktop: Desktop) -> bool:
        """Whether it was made for this very state."""
        return office is self._office and desktop is self._desktop

    def commands(self) -> Commands:
        """Return every click and choice, and the fills that type a phrase of the instruction."""
        commands: Commands = {}
        for section in self._sections:
            commands.update(section.commands)
        return commands

    def controls(self) -> dict[int, Control]:
        """Return what each control does, by its id."""
        controls: dict[int, Control] = {}
        for section in self._sections:
            controls.update(section.controls)
        return controls


def sections_of(context: ScreenContext, office: Office, frame: Frame) -> Iterator[Section]:
    """Yield a screen's sections, with nothing typed in them. Each is built only when it is reached."""
    first_id = 1
    for part in frame.parts():
        key = (context.key, first_id, part)
        cached = _cache.get(key)
        if cached is None:
            write, depth, _ = part
            builder = SectionBuilder(first_id, depth, context.phrases)
            write(frame, builder)
            cached = _cache[key] = builder.build(), office.tables
            if len(_cache) > _MAX_CACHED_SECTIONS:
                _cache.popitem(last=False)  # Emptying it all at once keeps the garbage collector busy.
        section, _ = cached
        yield section
        first_id = section.next_id
