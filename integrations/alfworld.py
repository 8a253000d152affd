"""ALFWorld's `get_environment`, for code written against it. Its games run in the caller's process."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter

from ..agents.baselines import expert_advice
from ..core.checks import whole_number
from ..core.errors import InputError, PathLike, did_you_mean, input_errors, read_text
from ..core.json_files import MAX_JSON_BYTES, parse_json
from ..envs.env import Env
from ..envs.scenario import Scenario, StepLimit
from ..scenarios.files import load_scenarios
from ..scenarios.generate import MAX_SCENARIOS, generate

__all__ = ["AlfredTWEnv", "get_environment"]

# Importing ALFWorld gives ALFWORLD_DATA this default too. Its configurations and its users' code rely on
# that.
_CACHE = os.path.expanduser("~/.cache/alfworld")  # noqa: PTH111 - A Path raises where there is no home.
os.environ.setdefault("ALFWORLD_DATA", _CACHE)

# ALFWorld's configurations number the task types in this order, from 1.
_TASKS = (
    "pick_and_place_simple",
    "look_at_obj_in_light",
    "pick_clean_then_place_in_recep",
    "pick_heat_then_place_in_recep",
    "pick_cool_then_place_in_recep",
    "pick_two_obj_and_place",
)


class _Dataset(NamedTuple):
    """One of ALFWorld's three sets of games."""

    folder_setting: str
    """The configuration's key for the folder of these games."""
    count_setting: str
    """The configuration's key for how many of these games to use."""
    split: str
    """The afield split that stands in for this set when games are generated."""
    size: int
    """How many games this set has in ALFWorld."""


_DATASETS = {
    "train": _Dataset("data_path", "num_train_games", "train", 3553),
    "eval_in_distribution": _Dataset("eval_id_data_path", "num_eval_games", "validation", 140),
    "eval_out_of_distribution": _Dataset("eval_ood_data_path", "num_eval_games", "environment", 134),
}
_MAX_BATCH_SIZE = 100_000
_DEFAULT_SEED = 1234
"""TextWorld's default seed."""
_TaskNumbers = Annotated[list[Annotated[int, Field(ge=1, le=len(_TASKS))]], Field(min_length=1)]
_GameCount = Annotated[int, Field(ge=-1, le=MAX_SCENARIOS)]
_Expert = Literal["handcoded", "planner", "downward"] | None
_GENERATED = re.compile(r"generated/(\w+)/(\d+)(?:/\w+)?")
"""The name of a generated game: "generated/SPLIT/SEED", perhaps followed by "/TASK"."""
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
            seeds = range(max_games or dataset.size)
            self.game_files = [f"generated/{dataset.split}/{seed}" for seed in seeds]
        else:
            folder = self._setting(f"dataset.{dataset.folder_setting}", str | Path)
            self.game_files = list(islice(_find_games(folder, tasks), max_games))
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
        # A subclass that lists its own files need not configure any task types.
        has_generated = any(_GENERATED.fullmatch(str(name)) for name in self.game_files)
        tasks = self._tasks() if has_generated else _TASKS
        return BatchEnv(self.game_files, tasks, batch_size, max_steps, expert_type)

    def _tasks(self) -> tuple[str, ...]:
        """Return the names of the task types whose numbers are in the setting `env.task_types`."""
        numbers = self._setting("env.task_types", _TaskNumbers)
        return tuple(task for number, task in enumerate(_TASKS, 1) if number in numbers)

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
        tasks: tuple[str, ...],
        batch_size: int,
        max_steps: int,
        expert_type: str | None,
    ) -> None:
        self.gamefiles = list(games)
        self.batch_size = batch_size
        self._tasks = tasks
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
        games = [_load(str(self._next_game_file()), self._tasks) for _ in range(self.batch_size)]
        self._rollouts = [_Rollout(name, game, self._max_steps, self._expert_type) for name, game in games]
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
        self._plan: list[str] = []
        self._plan_state = b""
        """The key of the state that the plan starts from."""
        observation, info = self._env.reset()
        self.latest = self._turn(observation, False, info, name)

    def step(self, command: str) -> None:
        """Give a command and update `latest`, unless the game is done."""
        if self.latest.done:
            return
        observation, _, terminated, truncated, info = self._env.step(command)
        # The agent followed the plan, so the rest of the plan still holds and no new search is needed.
        if self._plan and self._plan[0] == command.strip():
            self._plan = self._plan[1:]
            self._plan_state = self._env.state_key()
        # As in ALFWorld, only the first turn names the game.
        self.latest = self._turn(observation, terminated or truncated, info, name=None)

    def _turn(self, observation: str, done: bool, info: dict[str, Any], name: str | None) -> _Turn:
        """Return a turn with ALFWorld's keys in its info. The "handcoded" expert gives only one command."""
        alfworld_info = {
            "won": info["success"],
            "admissible_commands": info["admissible_commands"],
            "extra.gamefile": name,
        }
        if self._expert_type == "handcoded":
            alfworld_info["extra.expert_plan"] = self._expert_plan()[:1] or ["look"]
        elif self._expert_type:
            alfworld_info["extra.expert_plan"] = list(self._expert_plan())
        return _Turn(observation, int(info["success"]), done, alfworld_info)

    def _expert_plan(self) -> list[str]:
        """Return the expert's commands from the present state. Search only if the plan is out of date."""
        state = self._env.state_key()
        if state != self._plan_state:
            self._plan = list(expert_advice(self._env).commands)
            self._plan_state = state
        return self._plan


def _find_games(top: PathLike, tasks: Sequence[str]) -> Iterator[str]:
    """Yield the solvable games of these task types, in the order of ALFWorld's own walk of the folder.

    The order matters, since a seed shuffles it.
    """
    for folder, _, names in os.walk(os.path.expandvars(top), topdown=False):
        if "game.tw-pddl" not in names or "movable" in folder or "Sliced" in folder:
            continue
        if "traj_data.json" in names:
            task = _json_field(Path(folder, "traj_data.json"), "task_type")
        else:
            task = Path(folder).parent.name.partition("-")[0]
        if task in tasks and _json_field(Path(folder, "game.tw-pddl"), "solvable"):
            yield os.path.join(folder, "game.tw-pddl")  # noqa: PTH118 - A Path would tidy the name.


def _json_field(path: Path, name: str) -> object:
    value = parse_json(read_text(path, MAX_JSON_BYTES), path)
    if not isinstance(value, dict):
        raise InputError(f"{path}: expected a JSON object")
    return value.get(name)


@lru_cache(maxsize=256)
def _load(name: str, tasks: tuple[str, ...]) -> tuple[str, Scenario]:
    """Read or generate a game. Return the name for its first turn's "extra.gamefile", and the game."""
    generated = _GENERATED.fullmatch(name)
    if not generated:
        return name, load_scenarios(name)[0]
    split, seed = generated.groups()
    (game,) = generate("household", split, seed=int(seed), preset="alfworld", tasks=tasks)
    return f"generated/{split}/{seed}/{game.tags['task']}", game  # Trainers read the task type from the name.
