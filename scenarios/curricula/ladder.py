"""The strategy `ladder`: easy scenarios first, and harder ones once the learner wins enough."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...core.errors import InputError
from ...core.jit import Array
from ..generator import Generator
from .buffer import Buffer
from .source import ScenarioSource
from .strategy import Settings, Share, Strategy
from .traits import TraitTable

_PASSED_RUNG_WEIGHT = 0.05
"""How often a bank draws a scenario of an earlier rung, relative to a scenario of the present rung."""
_MIN_WINDOW = 32
_OUTCOMES_PER_AWAITED = 2
"""Wins end sooner than losses, so the first outcomes of a batch flatter it. Twice its size is a fair test."""


class LadderSettings(Settings, frozen=True):
    """The settings of `ladder`."""

    threshold: Share = 0.7
    """The success rate at which a rung is passed."""
    window: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    """How many of the latest outcomes that rate is measured on. By default it follows the batch's size."""
    patience: Annotated[int, Field(ge=1, le=1000)] | None = 20
    """After this many windows, a rung is left even if it was not passed. With None, it never is."""
    rungs: Annotated[tuple[dict[str, Any], ...], Field(min_length=1, max_length=100)] | None = None
    """The generator's parameters for each rung. By default, they lead up to the user's own."""


class Ladder(Strategy):
    """Draws new scenarios from one rung at a time, and never goes down."""

    settings_type = LadderSettings

    def __init__(
        self, settings: LadderSettings, source: ScenarioSource, buffer: Buffer, traits: TraitTable
    ) -> None:
        super().__init__(settings, source, buffer, traits)
        if settings.rungs:
            self.rungs = [source.generator_with(changes) for changes in settings.rungs]
        else:
            self.rungs = _default_rungs(source)

    def weights(self) -> Array:
        """Favour the scenarios of the present rung."""
        return np.where(self.buffer["rung"] == self.rung, 1, _PASSED_RUNG_WEIGHT)

    def observe(self, rows: Array, successes: Array) -> None:
        """Go up a rung if the latest outcomes on this one reach the threshold, or patience has run out."""
        if self.rung + 1 == len(self.rungs):
            return
        reported = successes[self.buffer["rung"][rows] == self.rung].tolist()
        outcomes = self.recent_outcomes
        outcomes.extend(reported)
        window = self._window()
        # Judge all of these outcomes, even if they are more than the window. They may be sorted by success,
        # as when wins finish first, and then the last few would mislead.
        judged = outcomes[-max(window, len(reported)) :]
        is_passed = len(judged) >= window and sum(judged) / len(judged) >= self.settings.threshold
        patience = self.settings.patience
        if is_passed or (patience is not None and len(outcomes) >= patience * window):
            self.rung += 1
            self.recent_outcomes = []
        elif patience is None:
            self.recent_outcomes = judged

    def _window(self) -> int:
        """Return how many outcomes to judge. By default, more when many episodes are under way at once."""
        awaited = int(np.count_nonzero(self.buffer["tries"] == 0))
        return self.settings.window or max(_MIN_WINDOW, _OUTCOMES_PER_AWAITED * awaited)


def _default_rungs(source: ScenarioSource) -> list[Generator[Any]]:
    """Return a generator for each of the world's rungs, less repeats and those that allow no scenario."""
    rungs: list[Generator[Any]] = []
    for changes in _changes_by_rung(source.generator):
        rung = source.variant(changes)
        if rung is not None and all(rung.parameters != lower.parameters for lower in rungs):
            rungs.append(rung)
    if not rungs:
        raise InputError("no rung of the ladder allows these parameters: give rungs of your own")
    return rungs


def _changes_by_rung(generator: Generator[Any]) -> list[dict[str, Any]]:
    """Return how each rung of the world's ladder changes the user's parameters.

    A range or a difficulty that the user gave caps that parameter on every rung, and a last rung is added
    with the user's value in full. The user's other parameters are the same on every rung.
    """
    given = generator.parameters.model_dump(exclude_unset=True)
    rungs = []
    for rung in generator.ladder:
        changes = {name: value for name, value in rung.items() if name not in given}
        for name in sorted(rung.keys() & given.keys()):
            if _is_range(given[name]):
                changes[name] = tuple(np.minimum(rung[name], given[name]).tolist())
            elif name == "difficulty":
                changes[name] = min(rung[name], given[name])
        rungs.append(changes)
    last_rung = {name: value for name, value in rungs[-1].items() if name not in given}
    return [*rungs, last_rung]


def _is_range(value: object) -> bool:
    return isinstance(value, tuple) and set(map(type, value)) == {int}
