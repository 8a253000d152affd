"""Draws the two halves of the window, and says what is at a point in each. All lengths are in pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image

from ..envs import canvas
from ..envs.canvas import AGENT, FAINT, GOAL, INK, PAPER, WHITE, Rect, Surface
from ..envs.episode import Snapshot
from .interactive_episode import InteractiveEpisode, mentions

import pygame  # isort: skip  # After `canvas`, which silences its greeting.

PANEL_WIDTH = 420
_MARGIN = 14
_PADDING = 8
_ROW_HEIGHT = 24
_REMARK_TOP = 40
_REMARK_HEIGHT = 48
_INPUT_TOP = 92
_INPUT_HEIGHT = 32
_HELP_HEIGHT = 80
_FOOTER_HEIGHT = 110
"""The space below the list of commands, for the count of commands that do not fit and for the help."""
_INPUT_FONT_SIZE = 22
_MAX_INPUT_CHARACTERS_SHOWN = 80
_BORDER_COLOUR = "#d0d7de"
_SELECTED_COLOUR = "#dcedf8"
_MIN_LEGIBLE_SCALE = 0.7
_HELP = (
    "Type or click a command, or click the picture. Tab completes. "
    "F1 hint, Ctrl+Z undo, F2 next scenario, Esc clear or quit."
)


@dataclass
class CommandLine:
    """What the person has done towards the next command.

    Attributes:
        text: What was typed.
        clicked: The name of what was clicked in the picture, or "".
        selected_row: The index of the listed command that the arrow keys have selected, if any.
        first_row: The index of the listed command that is scrolled to the top.
    """

    text: str = ""
    clicked: str = ""
    selected_row: int | None = None
    first_row: int = 0

    @property
    def is_empty(self) -> bool:
        """Whether nothing is typed or clicked."""
        return not self.text and not self.clicked


class WorldPicture:
    """The picture of the true state, scaled to fit. It is cached, or typing would lag."""

    def __init__(self, episode: InteractiveEpisode) -> None:
        self._episode = episode
        self._made_for: tuple[Snapshot, Rect] | None = None
        """The state and the area that the cached picture was made for."""
        self._surface = Surface((0, 0))
        self._box = Rect()
        self._targets: list[tuple[str, Rect]] = []
        """The name and box of each thing that can be clicked. Later things lie on top of earlier ones."""

    def draw(self, screen: Surface, area: Rect, highlighted: str) -> None:
        """Draw the picture in an area, with a frame around each thing that `highlighted` mentions."""
        wanted = (self._episode.session.env.snapshot(), area)
        if self._made_for != wanted:
            self._made_for = wanted
            self._make(area)
        screen.fill(PAPER, area)
        screen.blit(self._surface, self._box)
        for name, box in self._targets:
            if highlighted and mentions(highlighted, name):
                pygame.draw.rect(screen, INK, box.inflate(_PADDING, _PADDING), width=3, border_radius=8)

    def name_at(self, position: tuple[int, int]) -> str:
        """Return the name of the topmost thing at a point of the window, or ""."""
        for name, box in reversed(self._targets):
            if box.collidepoint(position):
                return name
        return ""

    def _make(self, area: Rect) -> None:
        """Draw the state, shrink the picture to fit the area, and note where things can be clicked."""
        state = self._episode.state
        picture = Image.fromarray(state.draw())
        self._box = Rect((0, 0), picture.size).move_to(center=area.center)
        if not area.contains(self._box):
            self._box = self._box.fit(area)
        scale = self._box.width / picture.width
        picture = picture.resize(self._box.size, Image.Resampling.BICUBIC)
        self._surface = pygame.image.frombytes(picture.tobytes(), picture.size, "RGB")
        self._targets = [
            (name, Rect([length * scale for length in box]).move(self._box.topleft))
            for name, box in state.packed.world.targets(self._episode.scenario, state.arrays)
        ]
        if scale < _MIN_LEGIBLE_SCALE:
            self._add_legible_text(area)

    def _add_legible_text(self, area: Rect) -> None:
        """Write the task and the caption again, above and below a picture that is too small to read."""
        surface = Surface(area.size)
        surface.fill(PAPER)
        surface.blit(self._surface, self._box)
        task_box = Rect(_MARGIN, _MARGIN, area.width - 2 * _MARGIN, canvas.CAPTION_HEIGHT)
        if self._box.top >= task_box.bottom:
            state = self._episode.state
            canvas.paragraph(surface, f"Task: {self._episode.scenario.instruction}", 24, INK, task_box)
            caption_box = task_box.move_to(bottom=area.bottom)
            canvas.caption(surface, caption_box, state.command, state.reply or state.refusal)
        self._surface = surface
        self._box = area


class CommandPanel:
    """From the top down: the status, any remark, the line to type in, the list of commands, and the help."""

    def __init__(self, episode: InteractiveEpisode, shortcuts: Mapping[str, str]) -> None:
        self._episode = episode
        shortcut_help = "; ".join(f"{key.capitalize()}: {command}" for key, command in shortcuts.items())
        self._help = f"{_HELP} {shortcut_help}"
        self._rows: list[tuple[str, Rect]] = []

    @property
    def visible_rows(self) -> int:
        """How many commands were last drawn."""
        return len(self._rows)

    def command_at(self, position: tuple[int, int]) -> str:
        """Return the listed command at a point of the window, or ""."""
        for command, box in self._rows:
            if box.collidepoint(position):
                return command
        return ""

    def draw(self, screen: Surface, area: Rect, line: CommandLine, commands: Sequence[str]) -> None:
        """Draw the panel in an area, with as many of the commands as fit."""
        pygame.draw.rect(screen, WHITE, area)
        pygame.draw.line(screen, _BORDER_COLOUR, area.topleft, area.bottomleft)
        left = area.left + _MARGIN
        width = area.width - 2 * _MARGIN

        status_colour = GOAL if self._episode.session.over else INK
        canvas.label(screen, self._episode.status, 22, status_colour, width, topleft=(left, _MARGIN))
        canvas.paragraph(
            screen, self._episode.remark, 20, GOAL, Rect(left, _REMARK_TOP, width, _REMARK_HEIGHT)
        )

        input_box = Rect(left, _INPUT_TOP, width, _INPUT_HEIGHT)
        _draw_input(screen, input_box, line.text)

        list_top = input_box.bottom + _PADDING
        list_box = Rect(left, list_top, width, area.bottom - _FOOTER_HEIGHT - list_top)
        self._draw_list(screen, list_box, line, commands)

        help_box = Rect(left, area.bottom - _HELP_HEIGHT - _PADDING // 2, width, _HELP_HEIGHT)
        canvas.paragraph(screen, self._help, 17, FAINT, help_box)

    def _draw_list(self, screen: Surface, area: Rect, line: CommandLine, commands: Sequence[str]) -> None:
        max_rows = max(1, area.height // _ROW_HEIGHT)
        visible = commands[line.first_row : line.first_row + max_rows]
        text_left = area.left + _PADDING
        top = area.top
        self._rows = []
        for row, command in enumerate(visible, line.first_row):
            box = Rect(area.left, top, area.width, _ROW_HEIGHT)
            self._rows.append((command, box))
            if row == line.selected_row:
                pygame.draw.rect(screen, _SELECTED_COLOUR, box, border_radius=4)
            text_box = Rect(text_left, top + 5, area.width - _PADDING, _ROW_HEIGHT - 5)
            canvas.paragraph(screen, command, 20, AGENT, text_box)
            top += _ROW_HEIGHT
        hidden = len(commands) - len(visible)
        if hidden:
            text = f"{hidden} more: scroll, or type"
            canvas.label(screen, text, 18, FAINT, area.width, topleft=(text_left, top + _PADDING // 2))


def _draw_input(screen: Surface, box: Rect, text: str) -> None:
    """Draw the line to type in: as much of the text's end as fits, and a cursor."""
    pygame.draw.rect(screen, AGENT, box, width=2, border_radius=6)
    shown = canvas.printable(text[-_MAX_INPUT_CHARACTERS_SHOWN:])
    while canvas.text_width(shown, _INPUT_FONT_SIZE) > box.width - 3 * _PADDING:
        shown = shown[1:]
    start = (box.left + _PADDING, box.centery)
    text_box = canvas.label(screen, shown, _INPUT_FONT_SIZE, INK, box.width - 20, midleft=start)
    cursor_x = text_box.right + 1
    pygame.draw.line(screen, INK, (cursor_x, box.top + 7), (cursor_x, box.bottom - _PADDING))
