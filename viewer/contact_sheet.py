"""A contact sheet: several scenarios in one picture, as a grid of labelled cards."""

import math
from collections.abc import Sequence

from PIL import Image, ImageOps

from ..core.errors import InputError
from ..envs import canvas
from ..envs.episode import Episode, pack
from ..envs.scenario import Scenario
from ..envs.views import WordView
from ..scenarios.ontology import category_of

MAX_SCENARIOS = 100
_MAX_IN_SINGLE_ROW = 3
# These lengths are in pixels.
_CARD_WIDTH = 600
_MAX_PICTURE_HEIGHT = 480
_GAP = 14
_LABEL_HEIGHT = 26
_LABEL_FONT_SIZE = 19
_LABEL_LEFT = 12
_LABEL_TOP = 4


def contact_sheet(scenarios: Sequence[Scenario]) -> Image.Image:
    """Return a picture of the scenarios. A single one is drawn at full size, with no label."""
    if len(scenarios) > MAX_SCENARIOS:
        raise InputError(f"a contact sheet holds up to {MAX_SCENARIOS} scenarios, not {len(scenarios):,}")
    if len(scenarios) == 1:
        return _picture_of(scenarios[0])
    pictures = [
        ImageOps.contain(_picture_of(scenario), (_CARD_WIDTH, _MAX_PICTURE_HEIGHT), Image.Resampling.LANCZOS)
        for scenario in scenarios
    ]
    picture_height = max(picture.height for picture in pictures)

    columns = len(scenarios)
    if columns > _MAX_IN_SINGLE_ROW:
        columns = math.ceil(math.sqrt(len(scenarios)))
    rows = math.ceil(len(scenarios) / columns)
    cell_width = _CARD_WIDTH + _GAP
    cell_height = picture_height + _LABEL_HEIGHT + _GAP
    sheet = Image.new("RGB", (columns * cell_width + _GAP, rows * cell_height + _GAP), canvas.WHITE)
    for number, (scenario, picture) in enumerate(zip(scenarios, pictures, strict=True)):
        label = " · ".join([str(number), *category_of(scenario)])
        row, column = divmod(number, columns)
        corner = (_GAP + column * cell_width, _GAP + row * cell_height)
        sheet.paste(_card(picture, picture_height, label), corner)
    return sheet


def _card(picture: Image.Image, picture_height: int, label: str) -> Image.Image:
    """Return the picture, centred in a space of this height, with the label below it."""
    surface = canvas.blank(_CARD_WIDTH, picture_height + _LABEL_HEIGHT)
    label_box = canvas.Rect(
        _LABEL_LEFT, picture_height + _LABEL_TOP, _CARD_WIDTH - 2 * _LABEL_LEFT, _LABEL_HEIGHT - _LABEL_TOP
    )
    canvas.paragraph(surface, label, _LABEL_FONT_SIZE, canvas.FAINT, label_box)
    card = Image.fromarray(canvas.pixels(surface))
    card.paste(picture, ((_CARD_WIDTH - picture.width) // 2, (picture_height - picture.height) // 2))
    return card


def _picture_of(scenario: Scenario) -> Image.Image:
    """Draw a scenario's start. A site's first page shows little, so a site is drawn half-way through."""
    episode = Episode(pack(scenario))
    world = episode.packed.world
    is_site = world.markup(scenario, episode.arrays, "") is not None
    if is_site:
        view = WordView("text")
        for command in scenario.witness[: len(scenario.witness) // 2]:
            view.step(episode, command)
    return Image.fromarray(canvas.trimmed(world.draw(scenario, episode.arrays, "", "")))
