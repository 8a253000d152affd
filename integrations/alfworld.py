"""ALFWorld's `get_environment`, for code written against it. Its games run in the caller's process."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from ..core.checks import whole_number
from ..core.errors import InputError, PathLike, did_you_mean, input_errors, read_text
from ..core.json_files import MAX_JSON_BYTES, parse_json
from ..core.registry import lookup
from ..envs.env import Env
from ..envs.episode import Episode
from ..envs.scenario import Scenario, StepLimit
from ..scenarios.files import load_scenarios
from ..scenarios.generate import MAX_SCENARIOS, generate

__all__ = ["AlfredTWEnv", "get_environment"]

# Importing ALFWorld does the same, and its configurations and its users' code rely on that.
_CACHE = os.path.expanduser("~/.cache/alfworld")  # noqa: PTH111 - A Path raises where there is no home.
os.environ.setdefault("ALFWORLD_DATA", _CACHE)

# In the order of ALFWorld's numbers, from 1.
_TASKS = (
    "pick_and_place_simple",
    "look_at_obj_in_light",
    "pick_clean_then_place_in_recep",
    "pick_heat_then_place_in_recep",
    "pick_cool_then_place_in_recep",
    "pick_two_obj_and_place",
)
# The settings for its folder and its number of games; and the split and number that can be generated.
_DATASETS = {
    "train": ("data_path", "num_train_games", "train", 3553),
    "eval_in_distribution": ("eval_id_data_path", "num_eval_games", "validation", 140),
    "eval_out_of_distribution": ("eval_ood_data_path", "num_eval_games", "environment", 134),
}
_TaskNumbers = Annotated[list[Annotated[int, Field(ge=1, le=len(_TASKS))]], Field(min_length=1)]
_GameCount = Annotated[int, Field(ge=-1, le=MAX_SCENARIOS)]
_Expert = Literal["handcoded", "planner", "downward"] | None
_GENERATED = re.compile(r"generated/(\w+)/(\d+)(?:/\w+)?")
_REQUIRED = object()
_Turn = tuple[str, int, bool, dict[str, Any]]


def get_environment(env_type: str) -> type["AlfredTWEnv"]:
    if env_type != "AlfredTWEnv":
        raise InputError(f"afield has only ALFWorld's text games, 'AlfredTWEnv', and no {env_type!r}")
    return AlfredTWEnv


class AlfredTWEnv:
    """The games that a configuration chooses. It holds only their names, so it is cheap to pickle.

    As in ALFWorld, a subclass need only set `config`, `train_eval` and `game_files` before `init_env`.
    """

    def __init__(self, config: Mapping[str, Any], train_eval: str = "train") -> None:
        if not isinstance(config, Mapping):
            raise InputError(f"expected the configuration as a dict, from yaml.safe_load, not {config!r:.60}")
        if train_eval not in _DATASETS:
            raise InputError(f"unknown train_eval {train_eval!r}{did_you_mean(str(train_eval), _DATASETS)}")
        self.config, self.train_eval = config, train_eval
        self.collect_game_files()

    def collect_game_files(self, verbose: bool = False) -> None:
        """Set `game_files` and `num_games` from the configuration. It prints nothing, even if verbose."""
        folder, limit, split, usual = _DATASETS[self.train_eval]
        tasks = self._tasks()
        count = max(self._setting(f"dataset.{limit}", _GameCount, 0), 0)
        if self._setting("dataset.generated", bool, False):
            self.game_files = [f"generated/{split}/{seed}" for seed in range(count or usual)]
        else:
            top = self._setting(f"dataset.{folder}", str | Path)
            self.game_files = list(islice(_find_games(top, tasks), count or None))
            if not self.game_files:
                raise InputError(
                    f"{os.path.expandvars(top)}: found no games of those task types; "
                    "dataset.generated: true needs none"
                )
        self.num_games = len(self.game_files)

    def get_game_logic(self) -> None:
        """Do nothing, since a game's file holds its own rules. Subclasses of ALFWorld's class call it."""

    def init_env(self, batch_size: int) -> "Batch":
        """Return an environment that plays so many of `game_files` at once."""
        training = self.train_eval == "train"
        if training and self._setting("env.domain_randomization", bool, False):
            raise InputError("env.domain_randomization must be false: afield does not shuffle a game's names")
        if not self.game_files:
            raise InputError("game_files is empty")
        is_dagger = self._setting("general.training_method", Literal["dagger", "dqn"]) == "dagger"
        section = "dagger" if is_dagger else "rl"
        limit = self._setting(f"{section}.training.max_nb_steps_per_episode", StepLimit)
        expert = self._setting("env.expert_type", _Expert, None) if training and is_dagger else None
        size = whole_number("batch_size", batch_size, 1, 100_000)
        has_generated = any(_GENERATED.fullmatch(str(name)) for name in self.game_files)
        return Batch(self.game_files, self._tasks() if has_generated else _TASKS, size, limit, expert)

    def _tasks(self) -> tuple[str, ...]:
        numbers = self._setting("env.task_types", _TaskNumbers)
        return tuple(task for number, task in enumerate(_TASKS, 1) if number in numbers)

    def _setting(self, name: str, shape: Any, default: object = _REQUIRED) -> Any:
        value: Any = self.config
        for key in name.split("."):
            if not isinstance(value, Mapping) or key not in value:
                if default is _REQUIRED:
                    raise InputError(f"the configuration has no {name}")
                return default
            value = value[key]
        with input_errors(name):
            return TypeAdapter(shape).validate_python(value)


class Batch:
    """TextWorld's batched environment: the same games for the same seed, and the same shapes."""

    def __init__(
        self, games: Sequence[str], tasks: tuple[str, ...], size: int, limit: int, expert: str | None
    ) -> None:
        self.gamefiles, self.batch_size = list(games), size
        self._tasks, self._limit, self._expert = tasks, limit, expert
        self._rollouts: list[_Rollout] = []
        self.seed(1234)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Start dealing the games afresh, in this seed's order."""
        self._rng = np.random.RandomState(seed)
        self._deck = list(self.gamefiles)
        self._dealt = 0
        return [seed]

    def skip(self, nb_games: int = 1) -> None:
        for _ in range(nb_games):
            self._deal()

    def reset(self) -> tuple[tuple[str, ...], dict[str, list[Any]]]:
        games = [_load(str(self._deal()), self._tasks) for _ in range(self.batch_size)]
        self._rollouts = [_Rollout(*game, self._limit, self._expert) for game in games]
        observations, _, _, infos = self._gather()
        return observations, infos

    def step(self, commands: Sequence[str]) -> tuple[Any, ...]:
        """Observations, scores, dones and infos. A game that is done repeats its last."""
        if not self._rollouts:
            raise InputError("call reset() first")
        if not isinstance(commands, list | tuple) or len(commands) != self.batch_size:
            raise InputError(f"expected a list of {self.batch_size} commands, not {commands!r:.60}")
        for rollout, command in zip(self._rollouts, commands, strict=True):
            rollout.step(command)
        return self._gather()

    def close(self) -> None:
        self._rollouts = []

    def _deal(self) -> str:
        """The next game. The deck is shuffled before each pass."""
        place = self._dealt % len(self._deck)
        if place == 0:
            self._rng.shuffle(self._deck)
        self._dealt += 1
        return self._deck[place]

    def _gather(self) -> tuple[Any, ...]:
        observations, scores, dones, infos = zip(*(rollout.last for rollout in self._rollouts), strict=True)
        return observations, scores, dones, {key: [info[key] for info in infos] for key in infos[0]}


class _Rollout:
    def __init__(self, name: str, game: Scenario, limit: int, expert: str | None) -> None:
        self._env, self._expert = Env(game.world, scenarios=[game], max_steps=limit), expert
        self._plan: list[str] = []
        self._planned_at = b""
        observation, info = self._env.reset()
        self.last = self._turn(observation, False, info, name)

    def step(self, command: str) -> None:
        if not self.last[2]:
            observation, _, terminated, truncated, info = self._env.step(command)
            if self._plan[:1] == [command.strip()]:
                self._plan, self._planned_at = self._plan[1:], self._env.state_key()
            self.last = self._turn(observation, terminated or truncated, info, None)

    def _turn(self, observation: str, done: bool, info: dict[str, Any], name: str | None) -> _Turn:
        """As in ALFWorld, only the first turn names the game."""
        infos = {
            "won": info["success"],
            "admissible_commands": info["admissible_commands"],
            "extra.gamefile": name,
        }
        if self._expert:
            plan = self._expert_plan()
            infos["extra.expert_plan"] = (plan[:1] or ["look"]) if self._expert == "handcoded" else list(plan)
        return observation, int(info["success"]), done, infos

    def _expert_plan(self) -> list[str]:
        if (key := self._env.state_key()) != self._planned_at:
            game, arrays = self._env.scenario, Episode.restored(self._env.snapshot()).arrays
            self._plan, self._planned_at = list(lookup(game.world).load("expert")(game, arrays).commands), key
        return self._plan


def _find_games(top: PathLike, tasks: Sequence[str]) -> Iterator[str]:
    """In the order of ALFWorld's own walk, on which its shuffle depends."""
    for folder, _, names in os.walk(os.path.expandvars(top), topdown=False):
        if "game.tw-pddl" not in names or "movable" in folder or "Sliced" in folder:
            continue
        if "traj_data.json" in names:
            task = _field(Path(folder, "traj_data.json"), "task_type")
        else:
            task = Path(folder).parent.name.partition("-")[0]
        if task in tasks and _field(Path(folder, "game.tw-pddl"), "solvable"):
            yield os.path.join(folder, "game.tw-pddl")  # noqa: PTH118 - A Path would tidy the name.


def _field(path: Path, name: str) -> object:
    value = parse_json(read_text(path, MAX_JSON_BYTES), path)
    if not isinstance(value, dict):
        raise InputError(f"{path}: expected a JSON object")
    return value.get(name)


@lru_cache(maxsize=256)
def _load(name: str, tasks: tuple[str, ...]) -> tuple[str, Scenario]:
    if not (generated := _GENERATED.fullmatch(name)):
        return name, load_scenarios(name)[0]
    split, seed = generated.groups()
    (game,) = generate("household", split, seed=int(seed), preset="alfworld", tasks=tasks)
    return f"generated/{split}/{seed}/{game.tags['task']}", game  # Trainers read the task type from the name.
