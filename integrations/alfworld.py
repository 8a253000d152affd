"""ALFWorld's `get_environment`, for code written against it. Its games run in the caller's process."""

import os
import sys
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter

from ..core.checks import whole_number
from ..core.errors import InputError, did_you_mean, input_errors
from ..envs.env import Env
from ..envs.scenario import Scenario, StepLimit
from ..scenarios.generate import MAX_SCENARIOS
from .alfworld_games import TASKS, GameOptions, Wording, find_games, generated_names, load_game
from .alfworld_plan import ExpertPlan, ExpertSearch

__all__ = ["AlfredTWEnv", "get_environment"]

# Importing ALFWorld gives ALFWORLD_DATA this default too. Its configurations and its users' code rely on
# that.
_CACHE = os.path.expanduser("~/.cache/alfworld")  # noqa: PTH111 - A Path raises where there is no home.
os.environ.setdefault("ALFWORLD_DATA", _CACHE)

agents = SimpleNamespace(environment=sys.modules[__name__])
"""So `alfworld.agents.environment` is this module, after `from afield.integrations import alfworld`."""


class _Dataset(NamedTuple):
    """One of ALFWorld's three sets of games."""

    folder_setting: str
    """The configuration's key for the folder of these games."""
    count_setting: str
    """The configuration's key for how many of these games to use."""
    usual_folder: str
    """The name that their folder has in ALFWorld's download."""


_DATASETS = {
    "train": _Dataset("data_path", "num_train_games", "train"),
    "eval_in_distribution": _Dataset("eval_id_data_path", "num_eval_games", "valid_seen"),
    "eval_out_of_distribution": _Dataset("eval_ood_data_path", "num_eval_games", "valid_unseen"),
}
_MAX_BATCH_SIZE = 100_000
_DEFAULT_SEED = 1234
"""TextWorld's default seed."""
_TaskNumbers = Annotated[list[Annotated[int, Field(ge=1, le=len(TASKS))]], Field(min_length=1)]
_GameCount = Annotated[int, Field(ge=-1, le=MAX_SCENARIOS)]
_Expert = Literal["handcoded", "planner", "downward"] | None
_Probability = Annotated[float, Field(ge=0, le=1)]
_REQUIRED = object()


class _Turn(NamedTuple):
    """What one game of a batch gives at a reset or a step."""

    observation: str
    score: int
    done: bool
    info: dict[str, Any]


def get_environment(env_type: str) -> type["AlfredTWEnv"]:
    """Look up an environment class by its name in ALFWorld.

    Args:
        env_type: Must be "AlfredTWEnv".

    Returns:
        That class.

    Raises:
        InputError: For any other name.
    """
    if env_type != "AlfredTWEnv":
        raise InputError(f"afield has only ALFWorld's text games, 'AlfredTWEnv', and no {env_type!r}")
    return AlfredTWEnv


class AlfredTWEnv:
    """The games that a configuration chooses. It holds only their names, so it is cheap to pickle.

    As in ALFWorld, a subclass need only set `config`, `train_eval` and `game_files` before `init_env`.

    Args:
        config: ALFWorld's YAML configuration, as a dict.
        train_eval: "train", "eval_in_distribution" or "eval_out_of_distribution".

    Attributes:
        game_files: The games' names. They may be changed before `init_env`.
        num_games: How many were found.

    Raises:
        InputError: If a setting is missing or invalid, or no game is found.
    """

    def __init__(self, config: Mapping[str, Any], train_eval: str = "train") -> None:
        if not isinstance(config, Mapping):
            raise InputError(f"expected the configuration as a dict, from yaml.safe_load, not {config!r:.60}")
        if train_eval not in _DATASETS:
            raise InputError(f"unknown train_eval {train_eval!r}{did_you_mean(str(train_eval), _DATASETS)}")
        self.config = config
        self.train_eval = train_eval
        self.collect_game_files()

    def collect_game_files(self, verbose: bool = False) -> None:
        """Set `game_files` and `num_games` from the configuration. It prints nothing, even if verbose."""
        dataset = _DATASETS[self.train_eval]
        tasks = self._tasks()
        count = self._setting(f"dataset.{dataset.count_setting}", _GameCount, 0)
        max_games = count if count > 0 else None
        if self._setting("dataset.generated", bool, False):
            self.game_files = generated_names(dataset.usual_folder, tasks, max_games)
        else:
            folder = self._setting(f"dataset.{dataset.folder_setting}", str | Path)
            self.game_files = list(islice(find_games(folder, tasks), max_games))
            if not self.game_files:
                raise InputError(
                    f"{os.path.expandvars(folder)}: found no games of those task types; "
                    "dataset.generated: true needs none"
                )
        self.num_games = len(self.game_files)

    def get_game_logic(self) -> None:
        """Do nothing, since a game's file holds its own rules. Subclasses of ALFWorld's class call it."""

    def init_env(self, batch_size: int) -> "BatchEnv":
        """Make an environment that plays `game_files`.

        Args:
            batch_size: How many games it plays at once.

        Returns:
            The environment, which must be reset before its first step.

        Raises:
            InputError: If a setting is missing or invalid, or there are no games.
        """
        training = self.train_eval == "train"
        if training and self._setting("env.domain_randomization", bool, False):
            raise InputError("env.domain_randomization must be false: afield does not shuffle a game's names")
        if not self.game_files:
            raise InputError("game_files is empty")
        is_dagger = self._setting("general.training_method", Literal["dagger", "dqn"]) == "dagger"
        section = "dagger" if is_dagger else "rl"
        max_steps = self._setting(f"{section}.training.max_nb_steps_per_episode", StepLimit)
        expert_type = None
        if training and is_dagger:
            expert_type = self._setting("env.expert_type", _Expert, None)
        batch_size = whole_number("batch_size", batch_size, 1, _MAX_BATCH_SIZE)
        options = GameOptions(
            wording=self._setting("env.wording", Wording | None, None),
            human_share=self._setting("env.goal_desc_human_anns_prob", _Probability, 0),
        )
        return BatchEnv(self.game_files, options, batch_size, max_steps, expert_type)

    def _tasks(self) -> tuple[str, ...]:
        """Return the names of the task types whose numbers are in the setting `env.task_types`."""
        numbers = self._setting("env.task_types", _TaskNumbers)
        return tuple(task for number, task in enumerate(TASKS, 1) if number in numbers)

    def _setting(self, name: str, value_type: Any, default: object = _REQUIRED) -> Any:
        """Return the setting with this dotted name, checked against a type."""
        value: Any = self.config
        for key in name.split("."):
            if not isinstance(value, Mapping) or key not in value:
                if default is _REQUIRED:
                    raise InputError(f"the configuration has no {name}")
                return default
            value = value[key]
        with input_errors(name):
            return TypeAdapter(value_type).validate_python(value)


class BatchEnv:
    """TextWorld's batched environment: the same games for the same seed, and results of the same shapes.

    `AlfredTWEnv.init_env` makes one.
    """

    def __init__(
        self,
        games: Sequence[str],
        options: GameOptions,
        batch_size: int,
        max_steps: int,
        expert_type: str | None,
    ) -> None:
        self.gamefiles = list(games)
        self.batch_size = batch_size
        self._options = options
        self._max_steps = max_steps
        self._expert_type = expert_type
        self._rollouts: list[_Rollout] = []
        self.seed(_DEFAULT_SEED)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Start the sequence of games afresh.

        Args:
            seed: Chooses their order.

        Returns:
            A list that holds the seed, as in TextWorld.
        """
        self._rng = np.random.RandomState(seed)
        self._order = list(self.gamefiles)
        self._games_drawn = 0
        return [seed]

    def skip(self, nb_games: int = 1) -> None:
        """Pass over some games.

        Args:
            nb_games: How many.
        """
        for _ in range(nb_games):
            self._next_game_file()

    def reset(self) -> tuple[tuple[str, ...], dict[str, list[Any]]]:
        """Start the next `batch_size` games.

        Returns:
            Their observations, and their infos as a list for each key.
        """
        names = [str(self._next_game_file()) for _ in range(self.batch_size)]
        self._rollouts = [
            _Rollout(name, load_game(name, self._options), self._max_steps, self._expert_type)
            for name in names
        ]
        observations, _, _, infos = self._latest_turns()
        return observations, infos

    def step(self, commands: Sequence[str]) -> tuple[Any, ...]:
        """Give each game a command. A game that is done repeats its last turn.

        Args:
            commands: A list or tuple with one command for each game.

        Returns:
            The observations, scores, dones and infos.

        Raises:
            InputError: Before the first reset, or for the wrong number of commands.
        """
        if not self._rollouts:
            raise InputError("call reset() first")
        if not isinstance(commands, list | tuple) or len(commands) != self.batch_size:
            raise InputError(f"expected a list of {self.batch_size} commands, not {commands!r:.60}")
        for rollout, command in zip(self._rollouts, commands, strict=True):
            rollout.step(command)
        return self._latest_turns()

    def close(self) -> None:
        """Drop the games that are being played."""
        self._rollouts = []

    def _next_game_file(self) -> str:
        """Return the next game's name. The games are shuffled before each pass through them."""
        index = self._games_drawn % len(self._order)
        if index == 0:
            self._rng.shuffle(self._order)
        self._games_drawn += 1
        return self._order[index]

    def _latest_turns(self) -> tuple[Any, ...]:
        """Return the latest observations, scores and dones as tuples, and the infos as a dict of lists."""
        turns = [rollout.latest for rollout in self._rollouts]
        observations, scores, dones, infos = zip(*turns, strict=True)
        return observations, scores, dones, {key: [info[key] for info in infos] for key in infos[0]}


class _Rollout:
    """One game of a batch as it is played, and the expert's plan for the rest of it."""

    def __init__(self, name: str, game: Scenario, max_steps: int, expert_type: str | None) -> None:
        self._env = Env(game.world, scenarios=[game], max_steps=max_steps)
        self._expert_type = expert_type
        observation, info = self._env.reset()
        self._search = ExpertSearch(self._env.snapshot()) if expert_type else None
        self.latest = self._turn(observation, False, info, name)

    def step(self, command: str) -> None:
        """Give a command and update `latest`, unless the game is done."""
        if self.latest.done:
            return
        observation, _, terminated, truncated, info = self._env.step(command)
        if self._search:
            self._search = self._search.after(command, self._env.snapshot())
        # As in ALFWorld, only the first turn names the game.
        self.latest = self._turn(observation, terminated or truncated, info, name=None)

    def _turn(self, observation: str, done: bool, info: dict[str, Any], name: str | None) -> _Turn:
        """Return a turn with ALFWorld's keys in its info. The "handcoded" expert gives only one command."""
        alfworld_info = {
            "won": info["success"],
            "admissible_commands": info["admissible_commands"],
            "extra.gamefile": name,
        }
        if self._search:
            alfworld_info["extra.expert_plan"] = ExpertPlan.of(self._search, self._expert_type == "handcoded")
        return _Turn(observation, int(info["success"]), done, alfworld_info)
