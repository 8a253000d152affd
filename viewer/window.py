"""The window in which a person plays: it turns keys and clicks into commands. window_drawing.py draws it."""

import re

from .interactive_episode import InteractiveEpisode
from .window_drawing import PANEL_WIDTH, CommandLine, CommandPanel, WorldPicture

import pygame  # isort: skip  # After `window_drawing`, whose import of `canvas` silences pygame's greeting.

_SIZE = (1280, 760)
_MIN_PICTURE_SIDE = 50
_KEY_REPEAT_DELAY_MS = 350
_KEY_REPEAT_INTERVAL_MS = 60
_WAIT_MS = 200
"""Waiting for an event must time out, or Ctrl+C would not get through."""
_ROWS_PER_SCROLL = 3
_DRIVERS_WITHOUT_SCREEN = ("offscreen", "dummy")
_IGNORED_EVENTS = (pygame.NOEVENT, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP, pygame.KEYUP)
_ENTER_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER)
_PLACEHOLDER = re.compile(r"<[a-z ]+>")
"""A part of a listed command that the person must fill in, as in "search[<your query>]"."""


def has_display() -> bool:
    """Return whether a window could be seen."""
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _DRIVERS_WITHOUT_SCREEN


class Window:
    """The episode's picture on the left, and on the right a line to type in and the admissible commands."""

    def __init__(self, episode: InteractiveEpisode) -> None:
        self._episode = episode
        self._shortcuts = episode.state.packed.world.keys
        self._line = CommandLine()
        self._picture = WorldPicture(episode)
        self._panel = CommandPanel(episode, self._shortcuts)
        pygame.display.init()
        if not pygame.display.get_surface():
            pygame.display.set_mode(_SIZE, pygame.RESIZABLE)
        pygame.display.set_caption(f"afield: {episode.scenario.world}")
        pygame.key.set_repeat(_KEY_REPEAT_DELAY_MS, _KEY_REPEAT_INTERVAL_MS)

    def run(self) -> bool:
        """Play until the person leaves. Return whether they want the next scenario."""
        while True:
            self._draw()
            event = _next_event()
            if event.type == pygame.QUIT:
                return False
            if event.type == pygame.KEYDOWN:
                entered = self._line.text.strip().lower() if event.key in _ENTER_KEYS else None
                if event.key == pygame.K_F2 or entered == "next":
                    return True
                if (event.key == pygame.K_ESCAPE and self._line.is_empty) or entered == "quit":
                    return False
            self._handle(event)

    def _listed_commands(self) -> list[str]:
        """Return the admissible commands that mention what was clicked, and hold every typed word."""
        words = self._line.text.lower().split()
        commands = self._episode.commands(mentioning=self._line.clicked)
        return [command for command in commands if all(word in command.lower() for word in words)]

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self._press(event.key, event.mod)
        elif event.type == pygame.TEXTINPUT:
            self._set_text((self._line.text + event.text).lstrip())
        elif event.type == pygame.MOUSEWHEEL:
            self._scroll(-_ROWS_PER_SCROLL * event.y)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event.pos)

    def _press(self, key: int, modifiers: int) -> None:
        line = self._line
        listed = self._listed_commands()
        shortcut = self._shortcuts.get(pygame.key.name(key))
        if key == pygame.K_z and modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META):
            self._enter("undo")
        elif key == pygame.K_F1:
            self._enter("hint")
        elif shortcut and line.is_empty:
            self._enter(shortcut)
        elif key in _ENTER_KEYS and line.selected_row is not None:
            self._choose(listed[line.selected_row])
        elif key in _ENTER_KEYS and line.text:
            self._enter(line.text)
        elif key == pygame.K_ESCAPE:
            self._line = CommandLine()
        elif key == pygame.K_BACKSPACE:
            self._set_text(line.text[:-1])
        elif key == pygame.K_TAB and listed:
            self._set_text(listed[line.selected_row or 0])
        elif key == pygame.K_DOWN and listed:
            self._move_selection(+1, len(listed))
        elif key == pygame.K_UP and listed:
            self._move_selection(-1, len(listed))

    def _move_selection(self, rows: int, row_count: int) -> None:
        """Move the selection by `rows`, or select the top row if none is selected. Keep it in view."""
        line = self._line
        if line.selected_row is None:
            line.selected_row = 0
        else:
            line.selected_row = _clamp(line.selected_row + rows, 0, row_count - 1)
        min_first_row = line.selected_row - self._panel.visible_rows + 1
        line.first_row = min(line.selected_row, max(line.first_row, min_first_row))

    def _scroll(self, rows: int) -> None:
        max_first_row = len(self._listed_commands()) - self._panel.visible_rows
        self._line.first_row = _clamp(self._line.first_row + rows, 0, max_first_row)

    def _click(self, position: tuple[int, int]) -> None:
        """Give the command that was clicked, or list the commands for what was clicked in the picture."""
        command = self._panel.command_at(position)
        if command:
            self._choose(command)
            return
        self._line = CommandLine(clicked=self._picture.name_at(position))
        if not self._line.clicked:
            return
        listed = self._listed_commands()
        if len(listed) == 1:
            self._choose(listed[0])
        elif not listed:
            self._line = CommandLine()
            self._episode.remark = "Nothing can be done with that from here."

    def _choose(self, command: str) -> None:
        """Carry out a listed command or, if it has a <placeholder>, start typing it for the person."""
        placeholder = _PLACEHOLDER.search(command)
        if placeholder:
            self._line = CommandLine(command[: placeholder.start()])
        else:
            self._enter(command)

    def _set_text(self, text: str) -> None:
        self._line = CommandLine(text, self._line.clicked)

    def _enter(self, text: str) -> None:
        """Carry out a command, and clear the line. After a hint, the line holds the suggested command."""
        self._episode.enter(text)
        self._line = CommandLine(self._episode.suggestion)

    def _draw(self) -> None:
        screen = pygame.display.get_surface()
        assert screen
        width, height = screen.get_size()
        picture_width = max(width - PANEL_WIDTH, _MIN_PICTURE_SIDE)
        picture_area = pygame.Rect(0, 0, picture_width, max(height, _MIN_PICTURE_SIDE))
        panel_area = pygame.Rect(picture_area.right, 0, PANEL_WIDTH, height)

        line = self._line
        listed = self._listed_commands()
        highlighted = line.text or line.clicked
        if line.selected_row is not None:
            highlighted = listed[line.selected_row]
        self._picture.draw(screen, picture_area, highlighted)
        self._panel.draw(screen, panel_area, line, listed)
        pygame.display.flip()


def _next_event() -> pygame.event.Event:
    while True:
        event = pygame.event.wait(_WAIT_MS)
        if event.type not in _IGNORED_EVENTS:
            return event


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))
