"""The window in which a person plays: the picture, the admissible commands and a line to type in."""

import re

from PIL import Image

from ..envs.canvas import (
    AGENT,
    CAPTION_HEIGHT,
    FAINT,
    GOAL,
    INK,
    PAPER,
    WHITE,
    Rect,
    Surface,
    caption,
    draw,
    label,
    paragraph,
    printable,
    text_width,
)
from ..envs.episode import Snapshot
from .interactive_episode import InteractiveEpisode, names

import pygame  # isort: skip  # After `canvas`, which silences its greeting.

_SIZE, _PANEL, _ROW, _MARGIN, _RULE, _CHOSEN = (1280, 760), 420, 24, 14, "#d0d7de", "#dcedf8"
_LEGIBLE = 0.7
_NO_SCREEN = ("offscreen", "dummy")
_UNHEEDED = pygame.NOEVENT, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP, pygame.KEYUP
_BLANK = re.compile(r"<[a-z ]+>")
_HELP = (
    "Type or click a command, or click the picture. Tab completes. "
    "F1 hint, Ctrl+Z undo, F2 next scenario, Esc clear or quit."
)


def has_display() -> bool:
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _NO_SCREEN


class Window:
    def __init__(self, game: InteractiveEpisode) -> None:
        self.game, self.typed = game, ""
        self._world = game.episode.packed.world
        self._naming, self._chosen, self._first = "", -1, 0
        """What was clicked in the picture; and of the list, the row chosen by keys and the first in view."""
        self._picture = Rect()
        self._rows: list[tuple[Rect, str]] = []
        self._drawn: tuple[Snapshot, Rect] | None = None
        """The moment and the room for which the picture and its targets were last made."""
        self._surface, self._targets = Surface((0, 0)), list[tuple[str, Rect]]()
        pygame.display.init()
        if not pygame.display.get_surface():
            pygame.display.set_mode(_SIZE, pygame.RESIZABLE)
        pygame.display.set_caption(f"afield: {game.scenario.world}")
        pygame.key.set_repeat(350, 60)

    def run(self) -> bool:
        """Until the person leaves. Return whether they want the next scenario."""
        while True:
            self._draw()
            while (event := pygame.event.wait(200)).type in _UNHEEDED:
                pass  # The time-out lets Ctrl+C through.
            key, said = event.key if event.type == pygame.KEYDOWN else None, self.typed.strip().lower()
            entered = key in (pygame.K_RETURN, pygame.K_KP_ENTER)
            if key == pygame.K_F2 or (entered and said == "next"):
                return True
            escaped = key == pygame.K_ESCAPE and not (self.typed or self._naming)
            if event.type == pygame.QUIT or escaped or (entered and said == "quit"):
                return False
            self._handle(event)

    def _listed(self) -> list[str]:
        words = self.typed.lower().split()
        return [one for one in self.game.commands(self._naming) if all(word in one.lower() for word in words)]

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self._press(event.key, event.mod)
        elif event.type == pygame.TEXTINPUT:
            self._type((self.typed + event.text).lstrip())
        elif event.type == pygame.MOUSEWHEEL:
            self._first = max(0, min(self._first - 3 * event.y, len(self._listed()) - len(self._rows)))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event.pos)

    def _press(self, key: int, modifiers: int) -> None:
        listed, idle = self._listed(), not (self.typed or self._naming)
        if key == pygame.K_z and modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META):
            self._say("undo")
        elif key == pygame.K_F1:
            self._say("hint")
        elif idle and (command := self._world.keys.get(pygame.key.name(key))):
            self._say(command)
        elif key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            if self._chosen >= 0:
                self._choose(listed[self._chosen])
            elif self.typed:
                self._say(self.typed)
        elif key == pygame.K_ESCAPE:
            self._naming = ""
            self._type("")
        elif key == pygame.K_BACKSPACE:
            self._type(self.typed[:-1])
        elif key == pygame.K_TAB and listed:
            self._type(listed[max(self._chosen, 0)])
        elif key in (pygame.K_DOWN, pygame.K_UP) and listed:
            self._chosen = max(0, min(self._chosen + (1 if key == pygame.K_DOWN else -1), len(listed) - 1))
            self._first = min(self._chosen, max(self._first, self._chosen - len(self._rows) + 1))

    def _click(self, position: tuple[int, int]) -> None:
        if row := next((command for box, command in self._rows if box.collidepoint(position)), None):
            self._choose(row)
            return
        self._naming = next((words for words, box in self._targets[::-1] if box.collidepoint(position)), "")
        self._type("")
        if self._naming and len(listed := self._listed()) == 1:
            self._choose(listed[0])
        elif self._naming and not listed:
            self._naming, self.game.remark = "", "Nothing can be done with that from here."

    def _choose(self, command: str) -> None:
        """A command with a <blank> is left to be filled in."""
        if blank := _BLANK.search(command):
            self._naming = ""
            self._type(command[: blank.start()])
        else:
            self._say(command)

    def _type(self, text: str) -> None:
        self.typed, self._chosen, self._first = text, -1, 0

    def _say(self, line: str) -> None:
        self.game.say(line)
        self._naming = ""
        self._type(self.game.suggestion)

    def _draw(self) -> None:
        screen = pygame.display.get_surface()
        assert screen
        screen.fill(PAPER)
        width, height = screen.get_size()
        room = Rect(0, 0, max(width - _PANEL, 50), max(height, 50))
        wanted = (self.game.session.env.snapshot(), room)
        if self._drawn != wanted:  # Or typing would lag.
            self._drawn = wanted
            self._make_picture(room)
        screen.blit(self._surface, self._picture)
        meant = self._listed()[self._chosen] if self._chosen >= 0 else self.typed or self._naming
        for words, box in self._targets if meant else ():
            if names(meant, words):
                draw.rect(screen, INK, box.inflate(8, 8), 3, border_radius=8)
        self._draw_panel(screen, Rect(room.right, 0, _PANEL, height))
        pygame.display.flip()

    def _make_picture(self, room: Rect) -> None:
        picture = Image.fromarray(self.game.episode.draw())
        self._picture = Rect((0, 0), picture.size).move_to(center=room.center)
        if not room.contains(self._picture):
            self._picture = self._picture.fit(room)
        scale = self._picture.width / picture.width
        picture = picture.resize(self._picture.size, Image.Resampling.BICUBIC)
        self._surface = pygame.image.frombytes(picture.tobytes(), picture.size, "RGB")
        self._targets = [
            (words, Rect([side * scale for side in box]).move(self._picture.topleft))
            for words, box in self._world.targets(self.game.scenario, self.game.episode.arrays)
        ]
        if scale < _LEGIBLE:
            self._add_words(room)

    def _add_words(self, room: Rect) -> None:
        """A large home is shrunk until its task and caption cannot be read, so they are written again."""
        surface, episode = Surface(room.size), self.game.episode
        surface.fill(PAPER)
        surface.blit(self._surface, self._picture)
        box = Rect(_MARGIN, _MARGIN, room.width - 2 * _MARGIN, CAPTION_HEIGHT)
        if self._picture.top >= box.bottom:
            paragraph(surface, f"Task: {self.game.scenario.instruction}", 24, INK, box)
            caption(
                surface, box.move_to(bottom=room.bottom), episode.command, episode.reply or episode.refusal
            )
        self._surface, self._picture = surface, room

    def _draw_panel(self, screen: Surface, panel: Rect) -> None:
        draw.rect(screen, WHITE, panel)
        draw.line(screen, _RULE, panel.topleft, panel.bottomleft)
        left, width = panel.left + _MARGIN, panel.width - 2 * _MARGIN
        colour = GOAL if self.game.session.over else INK
        label(screen, self.game.status, 22, colour, width, topleft=(left, _MARGIN))
        paragraph(screen, self.game.remark, 20, GOAL, Rect(left, 40, width, 48))

        line = Rect(left, 92, width, 32)
        draw.rect(screen, AGENT, line, 2, border_radius=6)
        tail = printable(self.typed[-80:])
        while text_width(tail, 22) > width - 24:
            tail = tail[1:]
        end = label(screen, tail, 22, INK, width - 20, midleft=(left + 8, line.centery)).right
        draw.line(screen, INK, (end + 1, line.top + 7), (end + 1, line.bottom - 8))

        listed, top = self._listed(), line.bottom + 8
        count = max(1, (panel.bottom - 110 - top) // _ROW)
        self._rows = [
            (Rect(left, top + row * _ROW, width, _ROW), command)
            for row, command in enumerate(listed[self._first :][:count])
        ]
        for row, (box, command) in enumerate(self._rows, self._first):
            draw.rect(screen, _CHOSEN if row == self._chosen else WHITE, box, border_radius=4)
            paragraph(screen, command, 20, AGENT, Rect(box.left + 8, box.top + 5, width - 8, _ROW - 5))
        if more := len(listed) - len(self._rows):
            label(
                screen, f"{more} more: scroll, or type", 18, FAINT, width, topleft=(left + 8, box.bottom + 4)
            )
        keys = "; ".join(f"{key.capitalize()}: {command}" for key, command in self._world.keys.items())
        paragraph(screen, f"{_HELP} {keys}", 17, FAINT, Rect(left, panel.bottom - 84, width, 80))
