"""A contact sheet: several scenarios in one picture."""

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
_WIDTH, _MAX_HEIGHT, _GAP, _LABEL = 600, 480, 14, 26


def contact_sheet(scenarios: Sequence[Scenario]) -> Image.Image:
    if len(scenarios) > MAX_SCENARIOS:
        raise InputError(f"a contact sheet holds up to {MAX_SCENARIOS} scenarios, not {len(scenarios):,}")
    starts = map(_likeness, scenarios)
    if len(scenarios) == 1:
        return next(starts)
    pictures = [ImageOps.contain(start, (_WIDTH, _MAX_HEIGHT), Image.Resampling.LANCZOS) for start in starts]
    height = max(picture.height for picture in pictures)
    columns = len(scenarios) if len(scenarios) < 4 else math.ceil(math.sqrt(len(scenarios)))
    across, down = _WIDTH + _GAP, height + _LABEL + _GAP
    sheet = Image.new(
        "RGB", (columns * across + _GAP, -(-len(scenarios) // columns) * down + _GAP), canvas.WHITE
    )
    for number, (scenario, picture) in enumerate(zip(scenarios, pictures, strict=True)):
        card = canvas.blank(_WIDTH, height + _LABEL)
        words = " · ".join([str(number), *category_of(scenario)])
        canvas.paragraph(card, words, 19, canvas.FAINT, canvas.Rect(12, height + 4, _WIDTH - 24, _LABEL - 4))
        left, top = _GAP + number % columns * across, _GAP + number // columns * down
        sheet.paste(Image.fromarray(canvas.pixels(card)), (left, top))
        sheet.paste(picture, (left + (_WIDTH - picture.width) // 2, top + (height - picture.height) // 2))
    return sheet


def _likeness(scenario: Scenario) -> Image.Image:
    """The start. But a site's first page says little of it, so a site is shown half-way to the goal."""
    episode, view = Episode(pack(scenario)), WordView("text")
    if episode.packed.world.markup(scenario, episode.arrays, "") is not None:
        for command in scenario.witness[: len(scenario.witness) // 2]:
            view.step(episode, command)
    return Image.fromarray(canvas.trimmed(episode.packed.world.draw(scenario, episode.arrays, "", "")))
