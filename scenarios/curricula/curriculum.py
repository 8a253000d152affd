"""One interface for every world and strategy: `sample` gives scenarios, and `update` takes outcomes."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.checks import MAX_SEED, whole_number
from ...core.errors import InputError, PathLike, did_you_mean, input_errors
from ...core.jit import Array
from ...core.registry import lookup
from ...core.rng import seeded_rng, stable_hash
from ...envs.episode import Episode, pack
from ...envs.lazy_scenario import LazyScenario, digests_of
from ...envs.scenario import Scenario, as_scenario
from ...envs.views import WordView
from ..holdouts import load_hold_outs
from .buffer import MAX_BUFFER, NO_ROW, Buffer
from .failures import Failures
from .ladder import Ladder
from .replay import Accel, Learnability, Plr
from .saving import SavedHeader, SavedRow, read_state, write_state
from .source import ScenarioSource, with_tags
from .strategy import Strategy
from .traits import Trait, TraitTable, verb_of
from .weaknesses import Weakness, find_weaknesses

STRATEGIES: dict[str, type[Strategy]] = {
    "uniform": Strategy,
    "ladder": Ladder,
    "plr": Plr,
    "accel": Accel,
    "learnability": Learnability,
    "failures": Failures,
}
_MAX_REPEATS_IN_A_ROW = 1000
_SCENARIO_ID = re.compile("[0-9a-f]{16}")


class Curriculum:
    """Chooses the next training scenarios from how the last ones went. Make one with `afield.curriculum`.

    Attributes:
        world: The world's name.
        strategy: The strategy's name.
        seed: The seed that decides its scenarios.
        arguments: The arguments that the curriculum was made with, as a saved state records them. Defaults
            are left out, since a later release may add to them or change them.
    """

    def __init__(
        self,
        world: str,
        strategy: str | None,
        seed: int,
        hold_out: PathLike | None,
        arguments: dict[str, Any],
    ) -> None:
        self.world = lookup(world).name
        self._is_strategy_named = strategy is not None
        self.strategy = _default_strategy(arguments) if strategy is None else str(strategy).lower()
        if self.strategy not in STRATEGIES:
            raise InputError(f"unknown strategy {strategy!r}{did_you_mean(self.strategy, STRATEGIES)}")
        self.seed = whole_number("seed", seed, 0, MAX_SEED)

        settings_type = STRATEGIES[self.strategy].settings_type
        setting_names = settings_type.model_fields
        parameter_names = lookup(world).load("generator").parameters_type.model_fields
        self._check_names(arguments, [*setting_names, *parameter_names])
        with input_errors("settings"):
            self._settings = settings_type.model_validate(_only(setting_names, arguments))
        hold_outs = load_hold_outs(hold_out, [self.world], arguments)
        self._source = ScenarioSource(self.world, self.seed, _only(parameter_names, arguments), hold_outs)

        self._use_buffer(Buffer(self._settings.buffer))
        self._made = 0
        """How many scenarios have been offered to the buffer."""
        self._original_identity = (os.getpid(), id(self))
        """The process and the object that were first made. `is_copy` compares with these."""
        self.arguments: dict[str, Any] = {
            "world": self.world,
            "strategy": self.strategy,
            "seed": self.seed,
            "settings": self._settings.model_dump(mode="json", exclude_unset=True),
            "parameters": self._source.generator.parameters.model_dump(mode="json", exclude_unset=True),
            "hold_out": hold_outs.model_dump(mode="json", exclude_defaults=True) if hold_outs else None,
        }

    def sample(self, count: int = 1) -> list[Scenario]:
        """Choose the next scenarios to play.

        Args:
            count: How many, up to a million.

        Returns:
            Scenarios of the `train` split. Each one's tag "origin" is "fresh", "mutant" or "replay".

        Raises:
            InputError: If `count` is out of range.
        """
        count = whole_number("count", count, 1, MAX_BUFFER)
        replays = self._choose_replays(count)
        scenarios = [_with_origin(lazy.scenario, is_replay=True) for lazy in replays]
        for _ in range(count - len(replays)):
            scenario = self._new_scenario()
            is_new = self.admit(scenario)
            scenarios.append(_with_origin(scenario, is_replay=not is_new))
        self._buffer.clock += count
        return scenarios

    def rows(self, count: int = 1) -> list[dict[str, Any]]:
        """Choose the next scenarios as `sample` does, and give them as JSON for another trainer.

        Args:
            count: How many, up to a million.

        Returns:
            For each scenario, a dict with its `id`, a `prompt` with the first observation, whether it is
            `replayed`, and the `scenario`. Show the learner only the `prompt`.
        """
        view = WordView("text")
        rows = []
        for scenario in self.sample(count):
            observation, _ = view.observe(Episode(pack(scenario)))
            row = {
                "id": scenario.id,
                "prompt": [{"role": "user", "content": observation}],
                "replayed": scenario.tags["origin"] == "replay",
                "scenario": scenario.to_dict(),
            }
            rows.append(row)
        return rows

    def update(
        self,
        ids: Sequence[str] | Array,
        successes: ArrayLike | None = None,
        scores: ArrayLike | None = None,
        *,
        missed: Sequence[str | None] | None = None,
    ) -> None:
        """Report episodes' outcomes, the learner's own scores, or both.

        Args:
            ids: The id of each episode's scenario. Ids may repeat and come late. An id whose scenario has
                left the buffer is ignored.
            successes: For each episode, a boolean or a number from 0 to 1.
            scores: For each episode, the learner's own score. A scenario with a higher score is replayed
                more.
            missed: For each episode, None or the command that should have been given at its first wrong step.

        Raises:
            InputError: If there are neither successes nor scores, or a list has a wrong length or entry.
        """
        rows = self._rows_of(ids)
        if successes is None and scores is None:
            raise InputError("update takes successes, scores or both")
        won = None if successes is None else _finite_numbers("successes", successes, len(rows))
        scored = None if scores is None else _finite_numbers("scores", scores, len(rows))
        if won is not None and ((won < 0) | (won > 1)).any():
            raise InputError("each of the successes must be true, false or a number from 0 to 1")

        if missed is not None:
            self._note_missed(rows, missed)
        in_buffer = rows != NO_ROW
        rows = rows[in_buffer]
        if scored is not None:
            self._buffer.set_scores(rows, scored[in_buffer])
        if won is not None:
            won = won[in_buffer]
            self._buffer.add_outcomes(rows, won)
            self._strategy.observe(rows, won)

    def weaknesses(self) -> list[Weakness]:
        """Find what the recent failures have in common.

        Returns:
            Up to three weaknesses, the clearest first. Each prints as a sentence.
        """
        return find_weaknesses(self._buffer, self._traits)

    def traits(self, scenario: Scenario) -> list[Trait]:
        """List a scenario's traits: the things that a weakness could name, such as its task type.

        Args:
            scenario: A scenario of this world, or its dict.

        Returns:
            Its traits, each with a `kind` and a `value`.
        """
        return self._traits.traits_of(as_scenario(scenario))

    @property
    def rung(self) -> int:
        """How many rungs a `ladder` has passed. It is 0 for the other strategies."""
        return self._strategy.rung

    @property
    def top_rung(self) -> int:
        """The value of `rung` at which a `ladder` ends. It is 0 for the other strategies."""
        return len(self._strategy.rungs) - 1

    @property
    def buffer_size(self) -> int:
        """The most scenarios that the curriculum remembers."""
        return self._buffer.size

    def save(self, path: PathLike) -> None:
        """Write the whole state as JSON Lines.

        Args:
            path: The file. It may be an earlier saved state, which is replaced.

        Raises:
            InputError: If the file cannot be written, or is some other file.
        """
        buffer = self._buffer
        header = SavedHeader(
            curriculum=self.arguments,
            buffer=buffer.size,
            rows=len(buffer),
            clock=buffer.clock,
            made=self._made,
            drawn=self._source.drawn,
            rung=self.rung,
            recent=self._strategy.recent_outcomes,
        )
        rows = [(SavedRow(**buffer.record(row)), lazy.scenario) for row, lazy in enumerate(buffer.scenarios)]
        write_state(path, header, rows)

    def load(self, path: PathLike) -> None:
        """Resume from where a curriculum of the same arguments was saved.

        If you named no strategy, the curriculum goes on with the one that was saved.

        Args:
            path: A file that `save` wrote.

        Raises:
            InputError: If the file is damaged, or was saved by a curriculum with other arguments.
        """
        expected = dict(self.arguments)
        if not self._is_strategy_named:
            del expected["strategy"]
        header, rows = read_state(path, expected)
        strategy = str(header.curriculum.get("strategy"))
        if strategy not in STRATEGIES:
            raise InputError(f"{path}: it was saved with an unknown strategy, {strategy!r:.60}")
        with input_errors(path):
            self._settings = STRATEGIES[strategy].settings_type.model_validate(self.arguments["settings"])
        self.strategy = self.arguments["strategy"] = strategy

        buffer = Buffer(header.buffer)
        self._use_buffer(buffer)
        for row, scenario in rows:
            if not self._source.is_held_out(scenario):  # An earlier release's hold-outs may have been laxer.
                buffer.append(scenario, row.model_dump())
        buffer.clock = header.clock
        self._made = header.made
        self._source.drawn = header.drawn
        # A world's ladder may have been longer when this was saved.
        self._strategy.rung = min(header.rung, self.top_rung)
        self._strategy.recent_outcomes = header.recent

    def __repr__(self) -> str:
        return f"<{self.strategy} curriculum of {self.world}, holding {len(self._buffer)} scenarios>"

    # The next seven members are for environments and the training loop.

    @property
    def is_copy(self) -> bool:
        """Whether this is a copy of the user's curriculum, as in each slot of an async vector environment."""
        return self._original_identity != (os.getpid(), id(self))

    def for_view(self, view: str) -> None:
        """From now on, make only tasks that this view can express."""
        self._source.for_view(view)

    def sample_for(self, seed: int) -> Scenario:
        """Return the next scenario for an environment with this seed.

        The environment's seed is mixed into the curriculum's for this one call, so that copies of a
        curriculum give different scenarios. With the seed 0, the result is what `sample` gives.
        """
        own_seed = self.seed
        if seed:
            self.seed = self._source.seed = stable_hash(own_seed, seed)
        try:
            return self.sample(1)[0]
        finally:
            self.seed = self._source.seed = own_seed

    def deal(self, count: int) -> tuple[list[LazyScenario], list[bool]]:
        """Choose as `sample` does, for the tensor view. Return the scenarios, and whether each is a replay.

        No scenario is made unless the strategy or a hold-out must read it. So a repeat is known by its
        arrays, and not by its id. `update` takes these scenarios in place of their ids.
        """
        buffer = self._buffer
        dealt = self._choose_replays(count)
        are_replays = [True] * len(dealt)
        new = [self._strategy.new_scenario(self._made + number) for number in range(count - len(dealt))]
        for lazy, digest in zip(new, digests_of(new, self.world), strict=True):
            row = buffer.row_with_digest(digest, self.world)
            dealt.append(lazy if row == NO_ROW else buffer.scenarios[row])
            are_replays.append(row != NO_ROW)
            self._admit(lazy, row, digest)
        buffer.clock += count
        return dealt, are_replays

    def resize(self, size: int) -> None:
        """Let the buffer hold `size` scenarios. Raises `InputError` if it already holds more."""
        if size < len(self._buffer):
            raise InputError(f"bank_size is {size}, but the curriculum already holds {len(self._buffer)}")
        if size != self._buffer.size:
            self._buffer.resize(size)

    def stock(self, fresh: int, size: int | None = None) -> tuple[list[Scenario], Array, Array, Array]:
        """Fill the buffer for a vector environment's bank, and then put `fresh` more new scenarios into it.

        If `size` is given, the buffer is first resized. Returns the buffer's scenarios and three arrays with
        an entry for each row: a serial number that changes when the row's scenario is replaced (int64), the
        row's weight in a draw (float64), and whether the scenario has been played (bool).
        """
        buffer = self._buffer
        self.resize(size or buffer.size)
        self._strategy.prepare()
        repeats = 0
        while len(buffer) < buffer.size:
            is_new = self.admit(self._new_scenario())
            repeats = 0 if is_new else repeats + 1
            if repeats == _MAX_REPEATS_IN_A_ROW:
                raise InputError(
                    f"these parameters are too narrow for a bank of {buffer.size}: "
                    f"after {len(buffer)}, only repeats come"
                )
        for _ in range(fresh):
            self.admit(self._new_scenario())
        scenarios = [lazy.scenario for lazy in buffer.scenarios]
        return scenarios, buffer["serial"], self._strategy.weights(), buffer["tries"] > 0

    def admit(self, scenario: Scenario) -> bool:
        """Put a scenario in the buffer, evicting another if need be. Return False if it was already there."""
        row = self._buffer.row_with_id(scenario.id)
        self._admit(LazyScenario.of(scenario), row)
        return row == NO_ROW

    def _admit(self, scenario: LazyScenario, known_row: int, digest: int | None = None) -> None:
        """Put a scenario in the buffer, unless it is there already in `known_row`."""
        buffer = self._buffer
        self._made += 1
        if known_row != NO_ROW:
            buffer["rung"][known_row] = self.rung
            return
        row = len(buffer) if len(buffer) < buffer.size else self._strategy.row_to_evict()
        buffer.put(row, scenario, self._made, self.rung, digest)

    def _choose_replays(self, count: int) -> list[LazyScenario]:
        """Begin a sample of `count` scenarios, and return those of them that are replays."""
        buffer = self._buffer
        self._strategy.prepare()
        rows = self._strategy.rows_to_replay(seeded_rng("sample", self.seed, buffer.clock), count)
        # Marking these rows as seen in the future keeps the sample's new scenarios from evicting them.
        buffer["seen"][rows] = buffer.clock + count
        return [buffer.scenarios[row] for row in rows]

    def _check_names(self, arguments: Mapping[str, Any], known: list[str]) -> None:
        for name in arguments:
            if name not in known:
                raise InputError(
                    f"{name!r} is no setting of {self.strategy} and no parameter of {self.world}"
                    + did_you_mean(name, known)
                )

    def _use_buffer(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._traits = TraitTable(self._source, buffer)
        self._strategy = STRATEGIES[self.strategy](self._settings, self._source, buffer, self._traits)

    def _new_scenario(self) -> Scenario:
        return self._strategy.new_scenario(self._made).scenario

    def _note_missed(self, rows: Array, missed: Sequence[str | None]) -> None:
        """Store in each row the verb of the command that its episode missed, where one is given."""
        if len(missed) != len(rows) or not set(map(type, missed)) <= {str, type(None)}:
            raise InputError(f"missed must list {len(rows)}: a command or None for each id")
        for row, command in zip(rows.tolist(), missed, strict=True):
            if row != NO_ROW and command:
                self._buffer.missed[row] = verb_of(command)

    def _rows_of(self, ids: Any) -> Array:
        """Return each id's row, or `NO_ROW`. For speed, only the ids that are not found are validated."""
        try:
            rows = self._buffer.find(ids)
        except TypeError:
            rows = None
        if rows is None or isinstance(ids, str):
            raise InputError(f"expected a list of scenarios' ids, not {ids!r:.60}")
        is_unknown = rows == NO_ROW
        if is_unknown.any():
            for unknown in set(np.fromiter(ids, object)[is_unknown]):
                is_id = isinstance(unknown, str) and _SCENARIO_ID.fullmatch(unknown)
                if not (is_id or isinstance(unknown, LazyScenario)):
                    raise InputError(f"expected a scenario's id, not {unknown!r:.60}")
        return rows


def curriculum(
    world: str,
    strategy: str | None = None,
    *,
    seed: int = 0,
    hold_out: PathLike | None = None,
    **arguments: Any,
) -> Curriculum:
    """Make a curriculum, which chooses the next training scenarios from how the last ones went.

    Call its `sample` and `update` in turn, or give it to an environment as `curriculum=`.

    Settings of `uniform`, which gives new scenarios as `afield.generate` does:

    - `buffer=4000`: How many scenarios are remembered, with their outcomes.

    Settings of `ladder`, which gives easy scenarios first, and harder ones once enough are won:

    - `buffer=4000`: As for `uniform`.
    - `threshold=0.7`: The success rate at which a rung is passed.
    - `window=None`: How many of the latest outcomes that rate is measured on. By default twice as many as
      are awaited, and at least 32.
    - `patience=20`: After this many windows, a rung is left even if it was not passed. With None, never.
    - `rungs=None`: A dict of the generator's parameters for each rung. By default, they lead up to your own.

    Settings of `plr`, which replays the scenarios with the highest scores:

    - `buffer=4000`: As for `uniform`.
    - `replay=0.8`: The probability that a sampled scenario is a replay.
    - `staleness=0.3`: The share of a scenario's weight that comes from how long it has waited.
    - `temperature=0.3`: The lower it is, the more the highest scores are favoured.

    Settings of `accel`, which also makes new scenarios by mutating those that it would replay:

    - `buffer=4000`, `replay=0.8`, `staleness=0.3`, `temperature=0.3`: As for `plr`.
    - `mutation=0.75`: The share of new scenarios that are mutants.
    - `edits=3`: How many mutations make a mutant.

    Settings of `learnability`, which replays the scenarios that are won about half the time:

    - `buffer=4000`, `replay=0.8`, `staleness=0.1`, `temperature=0.3`: As for `plr`.

    Settings of `failures`, which aims new scenarios at the traits that go with failure:

    - `buffer=4000`: As for `uniform`.
    - `focus=None`: The share of new scenarios that are aimed. By default 0.8 to 0.95, by failure rates.

    Args:
        world: A world that has a generator, such as "household".
        strategy: One of the six above. By default `ladder`, or `plr` if you give a setting of `plr`.
        seed: The same seed, arguments and calls give the same scenarios.
        hold_out: A TOML file of your own hold-outs, which it then never gives.
        **arguments: The strategy's settings, and the generator's parameters (see `afield.generate`).

    Returns:
        A curriculum that has seen no outcomes yet.

    Raises:
        InputError: If a name is unknown, a value is out of range, or the parameters allow no scenario.
    """
    return Curriculum(world, strategy, seed, hold_out, arguments)


def _default_strategy(arguments: Mapping[str, Any]) -> str:
    replay_settings = Plr.settings_type.model_fields.keys() - Ladder.settings_type.model_fields.keys()
    return "plr" if replay_settings & arguments.keys() else "ladder"


def _only(names: Collection[str], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name in names}


def _with_origin(scenario: Scenario, is_replay: bool) -> Scenario:
    """Return a copy of the scenario whose tag "origin" is "replay", "mutant" or "fresh"."""
    if is_replay:
        origin = "replay"
    elif "parent" in scenario.tags:
        origin = "mutant"
    else:
        origin = "fresh"
    return with_tags(scenario, origin=origin)


def _finite_numbers(name: str, values: ArrayLike, count: int) -> Array:
    """Return the argument called `name` as float64 of shape `(count,)`, or raise `InputError`."""
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        numbers = None
    if numbers is None or numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be {count} finite numbers, one for each id, not {values!r:.60}")
    return numbers
