"""One interface for every world and strategy: `sample` gives scenarios, and `update` takes outcomes."""

import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from ...core.checks import MAX_SEED, whole_number
from ...core.errors import InputError, PathLike, did_you_mean, input_errors
from ...core.jit import Array
from ...core.registry import lookup
from ...core.rng import seeded_rng, stable_hash
from ...envs.episode import Episode, pack
from ...envs.scenario import Scenario, as_scenario
from ...envs.views import WordView
from ..holdouts import load_hold_outs
from .buffer import Buffer
from .replay import Accel, Learnability, Plr
from .saving import Header, Row, read_state, write_state
from .source import Source
from .strategies import MAX_BUFFER, Failures, Ladder, Uniform
from .traits import Trait, Traits, Weakness, verb_of

STRATEGIES: dict[str, type[Uniform]] = {
    "uniform": Uniform,
    "ladder": Ladder,
    "plr": Plr,
    "accel": Accel,
    "learnability": Learnability,
    "failures": Failures,
}


class Curriculum:
    """What `afield.curriculum` returns."""

    def __init__(
        self, world: str, strategy: str, seed: int, hold_out: PathLike | None, arguments: dict[str, Any]
    ) -> None:
        self.world, self.strategy = lookup(world).name, str(strategy).lower()
        if (chosen := STRATEGIES.get(self.strategy)) is None:
            raise InputError(f"unknown strategy {strategy!r}{did_you_mean(self.strategy, STRATEGIES)}")
        self._seed = whole_number("seed", seed, 0, MAX_SEED)
        settings = chosen.settings_type.model_fields
        parameters = lookup(world).load("generator").parameters_type.model_fields
        for name in arguments:
            if name not in (known := [*settings, *parameters]):
                raise InputError(
                    f"{name!r} is no setting of {self.strategy} and no parameter of {self.world}"
                    + did_you_mean(name, known)
                )
        with input_errors("settings"):
            self._settings = chosen.settings_type.model_validate(
                {name: value for name, value in arguments.items() if name in settings}
            )
        given = {name: value for name, value in arguments.items() if name in parameters}
        self._source = Source(self.world, self._seed, given, held := load_hold_outs(hold_out))
        self._begin(Buffer(self._settings.buffer))
        self._made = 0
        self._address = os.getpid(), id(self)
        self._arguments: dict[str, Any] = {
            "world": self.world,
            "strategy": self.strategy,
            "seed": self._seed,
            "settings": self._settings.model_dump(mode="json", exclude_unset=True),
            "parameters": self._source.generator.parameters.model_dump(mode="json", exclude_unset=True),
            "hold_out": held and held.model_dump(mode="json", exclude_defaults=True),
        }
        """As they are stored: without the defaults, which a later release may add to or change."""

    def sample(self, count: int = 1) -> list[Scenario]:
        """The next scenarios. Each one's tag "origin" is "fresh", "mutant" or "replay"."""
        buffer, count = self._buffer, whole_number("count", count, 1, MAX_BUFFER)
        random = seeded_rng("sample", self._seed, buffer.clock)
        self._strategy.prepare()
        rows = self._strategy.replays(random, count)
        buffer["seen"][rows] = buffer.clock + count
        drawn = [(buffer.scenarios[row], True) for row in rows]
        drawn += [self._add() for _ in range(count - len(rows))]
        buffer.clock += count
        return [_marked(scenario, replayed) for scenario, replayed in drawn]

    def rows(self, count: int = 1) -> list[dict[str, Any]]:
        """`sample`, as JSON for a trainer. Only the `prompt` is for the learner's eyes."""
        view = WordView("text")
        return [
            {
                "id": scenario.id,
                "prompt": [{"role": "user", "content": view.observe(Episode(pack(scenario)))[0]}],
                "replayed": scenario.tags["origin"] == "replay",
                "scenario": scenario.to_dict(),
            }
            for scenario in self.sample(count)
        ]

    def update(
        self,
        ids: Sequence[str] | Array,
        successes: ArrayLike | None = None,
        scores: ArrayLike | None = None,
        *,
        missed: Sequence[str | None] | None = None,
    ) -> None:
        """Take episodes' outcomes, the learner's own scores, or both. Ids may repeat, and come late.

        `missed` has, for each failure, the command that was due at its first wrong step.
        """
        rows = self._rows_of(ids)
        known = rows >= 0
        won = None if successes is None else _numbers("successes", successes, len(rows))
        scored = None if scores is None else _numbers("scores", scores, len(rows))
        if won is None and scored is None:
            raise InputError("update takes successes, scores or both")
        if won is not None and ((won < 0) | (won > 1)).any():
            raise InputError("each of the successes must be true, false or a number from 0 to 1")
        if missed is not None and (len(missed) != len(rows) or set(map(type, missed)) - {str, type(None)}):
            raise InputError(f"missed must list {len(rows)}: a command or None for each id")
        for row, command in zip(rows.tolist(), missed, strict=True) if missed else ():
            if row >= 0 and command:
                self._buffer.missed[row] = verb_of(command)
        if scored is not None:
            self._buffer.score(rows[known], scored[known])
        if won is not None:
            self._buffer.count(rows[known], won[known])
            self._strategy.observe(rows[known], won[known])

    def weaknesses(self) -> list[Weakness]:
        """What recent failures have in common, the clearest first. Each prints as a sentence."""
        return self._traits.weaknesses()

    def traits(self, scenario: Scenario) -> list[Trait]:
        """All that a weakness could name in this scenario."""
        return self._traits.of(as_scenario(scenario))

    @property
    def rung(self) -> int:
        """How many rungs a `ladder` has passed."""
        return self._strategy.rung

    def save(self, path: PathLike) -> None:
        """The whole state, as JSON Lines."""
        buffer = self._buffer
        header = Header(
            curriculum=self._arguments,
            buffer=buffer.size,
            rows=len(buffer),
            clock=buffer.clock,
            made=self._made,
            drawn=self._source.drawn,
            rung=self.rung,
            recent=self._strategy.recent,
        )
        write_state(path, header, [(Row(**buffer.record(n)), one) for n, one in enumerate(buffer.scenarios)])

    def load(self, path: PathLike) -> None:
        """Go on from where a curriculum of the same arguments was saved."""
        header, rows = read_state(path, self._arguments)
        self._begin(buffer := Buffer(header.buffer))
        held = self._source.held
        for row, scenario in rows:
            if not (held and held.holds(scenario)):  # A stored buffer may have been filled by a laxer rule.
                buffer.append(scenario, row.model_dump())
        buffer.clock, self._made, self._source.drawn = header.clock, header.made, header.drawn
        # A world's ladder may have been longer when this was saved.
        self._strategy.rung = min(header.rung, len(self._strategy.rungs) - 1)
        self._strategy.recent = header.recent

    def _begin(self, buffer: Buffer) -> None:
        self._buffer, self._traits = buffer, Traits(self._source, buffer)
        self._strategy = STRATEGIES[self.strategy](self._settings, self._source, buffer, self._traits)

    # Environments use the next four. `Teacher`, in envs/config.py, says what each does.

    @property
    def is_copy(self) -> bool:
        return self._address != (os.getpid(), id(self))

    def sample_for(self, seed: int) -> Scenario:
        own_seed = self._seed
        self._seed = self._source.seed = stable_hash(own_seed, seed) if seed else own_seed
        try:
            return self.sample(1)[0]
        finally:
            self._seed = self._source.seed = own_seed

    def resize(self, size: int) -> None:
        if size < len(self._buffer):
            raise InputError(f"bank_size is {size}, but the curriculum already holds {len(self._buffer)}")
        if size != self._buffer.size:
            self._buffer.resize(size)

    def stock(self, fresh: int, size: int | None = None) -> tuple[list[Scenario], Array, Array, Array]:
        buffer = self._buffer
        self.resize(size or buffer.size)
        self._strategy.prepare()
        repeats = 0
        while len(buffer) < buffer.size:
            if (repeats := repeats + 1 if self._add()[1] else 0) == 1000:
                raise InputError(
                    f"these parameters are too narrow for a bank of {buffer.size}: "
                    f"after {len(buffer)}, only repeats come"
                )
        for _ in range(fresh):
            self._add()
        return buffer.scenarios, buffer["serial"], self._strategy.weights(), buffer["tries"] > 0

    def _add(self) -> tuple[Scenario, bool]:
        """A new scenario, and whether it turns out to be in the buffer already."""
        scenario = self._strategy.new(seeded_rng("new", self._seed, self._made), self._made)
        return scenario, self._admit(scenario)

    def _admit(self, scenario: Scenario) -> bool:
        """Put it in the buffer, and say whether it was there already."""
        buffer = self._buffer
        self._made += 1
        if (row := buffer.row_of.get(scenario.id)) is not None:
            buffer["rung"][row] = self.rung
            return True
        row = len(buffer) if len(buffer) < buffer.size else self._strategy.least_useful()
        buffer.put(row, scenario, self._made, self.rung)
        return False

    def _rows_of(self, ids: Any) -> Array:
        try:
            rows = self._buffer.find(ids)
        except TypeError:
            rows = None
        if rows is None or isinstance(ids, str):
            raise InputError(f"expected a list of scenarios' ids, not {ids!r:.60}")
        for one in set(np.fromiter(ids, object)[rows < 0]) if (rows < 0).any() else ():
            if not (isinstance(one, str) and re.fullmatch("[0-9a-f]{16}", one)):
                raise InputError(f"expected a scenario's id, not {one!r:.60}")
        return rows

    def __repr__(self) -> str:
        return f"<{self.strategy} curriculum of {self.world}, holding {len(self._buffer)} scenarios>"


def curriculum(
    world: str, strategy: str = "plr", *, seed: int = 0, hold_out: PathLike | None = None, **arguments: Any
) -> Curriculum:
    """The other arguments are the strategy's settings and the generator's parameters."""
    return Curriculum(world, strategy, seed, hold_out, arguments)


def _marked(scenario: Scenario, replayed: bool) -> Scenario:
    origin = "replay" if replayed else "mutant" if "parent" in scenario.tags else "fresh"
    # Pydantic's own copy checks nothing again, and no rule reads a tag.
    return BaseModel.model_copy(scenario, update={"tags": scenario.tags | {"origin": origin}})


def _numbers(name: str, values: ArrayLike, count: int) -> Array:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be {count} finite numbers, one for each id, not {values!r:.60}")
    return numbers
