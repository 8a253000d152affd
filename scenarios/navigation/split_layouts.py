"""Which layouts a split draws from, and which goals in them are its own."""

from collections.abc import Iterable
from random import Random

from ...core.errors import InputError
from ...core.rng import pick
from ..splits import is_unseen, is_validation
from .layouts import Layout, LayoutParameters, draw_layout, training_layout, training_seeds


class SplitLayouts:
    """The layouts of one split. `count` is how many training layouts there are, or None for no limit."""

    def __init__(self, split: str, parameters: LayoutParameters, count: int | None, first: int) -> None:
        self._split = split
        self.parameters = parameters
        self.seeds = training_seeds(parameters, count, first) if count and split != "domain" else []
        """The seeds of the training layouts. If there are none, each scenario draws a new layout."""

    def draw(self, rng: Random) -> Layout:
        """Draw a layout, before the `environment` split has changed it."""
        if self.seeds:
            return training_layout(self.parameters, pick(rng, self.seeds))
        return draw_layout(rng, self.parameters, unseen=False)

    def draw_unseen_like(self, rng: Random, layout: Layout) -> Layout:
        """Draw a layout that training never sees, of the same domain and size if there is one."""
        alike = LayoutParameters((layout.domain,), (layout.size, layout.size), self.parameters.rooms)
        try:
            return draw_layout(rng, alike, unseen=True)
        except InputError:
            return draw_layout(rng, self.parameters, unseen=True)

    def has_goal(self, layout_id: str, goal: Iterable[str]) -> bool:
        """Return whether a composed task's goal in this layout belongs to the split.

        Each goal of a training layout belongs to either train or validation. A paired test split starts from
        validation's goals.
        """
        if self._split == "domain" or is_unseen(layout_id):
            return True
        return is_validation(layout_id, goal) != (self._split == "train")
