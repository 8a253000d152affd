"""Finds, names and loads the games that the stand-in for ALFWorld plays."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple, cast

from pydantic import BaseModel, Field

from ..core.errors import InputError, PathLike, input_errors, read_text
from ..core.json_files import MAX_JSON_BYTES, parse_json
from ..envs.household.scenario import HouseholdScenario
from ..scenarios.files import load_scenarios
from ..scenarios.generate import generate

TASKS = (
    "pick_and_place_simple",
    "look_at_obj_in_light",
    "pick_clean_then_place_in_recep",
    "pick_heat_then_place_in_recep",
    "pick_cool_then_place_in_recep",
    "pick_two_obj_and_place",
)
"""ALFWorld's configurations number the task types in this order, from 1."""
Wording = Literal["alfworld", "alfworld-put"]
_GAME_FILE = "game.tw-pddl"
_TRAJECTORY_FILE = "traj_data.json"


class _GeneratedSet(NamedTuple):
    """What stands in for one of ALFWorld's sets of games."""

    split: str
    """The afield split that the games are generated in."""
    task_counts: tuple[int, ...]
    """How many games of each of `TASKS` the set has in ALFWorld (Shridhar et al., table 1)."""


_GENERATED_SETS = {
    "train": _GeneratedSet("train", (790, 308, 650, 459, 533, 813)),
    "valid_seen": _GeneratedSet("validation", (35, 13, 27, 16, 25, 24)),
    "valid_unseen": _GeneratedSet("environment", (24, 18, 31, 23, 21, 17)),
}
_GENERATED_NAME = re.compile(
    rf"generated/({'|'.join(_GENERATED_SETS)})/({'|'.join(TASKS)})-(\d+)/trial/{re.escape(_GAME_FILE)}"
)


class GameOptions(NamedTuple):
    """How a game is changed as it is loaded."""

    wording: Wording | None
    """The wording to play it in, or None for its own."""
    human_share: float
    """The probability that its task sentence is replaced by one that a person wrote."""


class _Annotation(BaseModel):
    task_desc: str


class _Annotations(BaseModel):
    anns: list[_Annotation] = Field(min_length=1)


class _Trajectory(BaseModel):
    """The part of a game's `traj_data.json` that has people's sentences."""

    turk_annotations: _Annotations


def generated_names(folder: str, tasks: Sequence[str], count: int | None) -> list[str]:
    """Name the games that stand in for one of ALFWorld's folders, with its mix of these task types.

    Code that is written for ALFWorld reads a game's task type from the third-last part of its name.
    """
    task_counts = _GENERATED_SETS[folder].task_counts
    mix = []
    for task, task_count in zip(TASKS, task_counts, strict=True):
        if task in tasks:
            mix += [task] * task_count
    Random(0).shuffle(mix)
    chosen = islice(cycle(mix), count or sum(task_counts))
    return [f"generated/{folder}/{task}-{seed}/trial/{_GAME_FILE}" for seed, task in enumerate(chosen)]


def find_games(top: PathLike, tasks: Sequence[str]) -> Iterator[str]:
    """Yield the solvable games of these task types, in the order of ALFWorld's own walk of the folder.

    The order matters, since a seed shuffles it.
    """
    for folder, _, names in os.walk(os.path.expandvars(top), topdown=False):
        if _GAME_FILE not in names or "movable" in folder or "Sliced" in folder:
            continue
        if _TRAJECTORY_FILE in names:
            task = _read_object(Path(folder, _TRAJECTORY_FILE)).get("task_type")
        else:
            task = Path(folder).parent.name.partition("-")[0]
        if task in tasks and _read_object(Path(folder, _GAME_FILE)).get("solvable"):
            yield os.path.join(folder, _GAME_FILE)  # noqa: PTH118 - A Path would tidy the name.


@lru_cache(maxsize=256)
def load_game(name: str, options: GameOptions) -> HouseholdScenario:
    """Read or generate the game with this name. Raises `InputError` if that cannot be done."""
    generated = _GENERATED_NAME.fullmatch(name)
    if generated:
        folder, task, seed = generated.groups()
        split = _GENERATED_SETS[folder].split
        games = generate("household", split, seed=int(seed), preset="alfworld", tasks=(task,))
    else:
        games = load_scenarios(name)
    game = cast(HouseholdScenario, games[0])
    if options.human_share:
        game = _with_human_sentence(game, Path(name), options.human_share)
    if options.wording not in (None, game.wording):
        # The witness is in the other wording, so it would no longer win.
        game = game.model_copy(update={"wording": options.wording, "witness": ()})
    if generated and options.wording == "alfworld-put":
        game = _with_numbered_spots(game)
    return game


def _with_human_sentence(game: HouseholdScenario, path: Path, share: float) -> HouseholdScenario:
    """Perhaps replace a game's task sentence, as `alfworld-generate` does, with its name as the seed."""
    trajectory_file = path.with_name(_TRAJECTORY_FILE)
    with input_errors("env.goal_desc_human_anns_prob needs people's sentences"):
        fields = _read_object(trajectory_file)
        with input_errors(trajectory_file):
            annotations = _Trajectory.model_validate(fields).turk_annotations.anns
    rng = Random("/".join(path.absolute().parent.parts[-2:]))
    if rng.random() >= share:
        return game
    # ALFWorld's grammar adds a full stop, even to a sentence that has one.
    return game.model_copy(update={"instruction": f"{rng.choice(annotations).task_desc}."})


def _with_numbered_spots(game: HouseholdScenario) -> HouseholdScenario:
    """Name a generated game's spots as the older games do. Their users cut "You arrive at loc 3." away."""
    names: dict[str, str] = {}
    receptacles = []
    for receptacle in game.receptacles:
        name = names.setdefault(receptacle.spot or receptacle.name, f"loc {len(names) + 1}")
        receptacles.append(replace(receptacle, spot=name))
    return game.model_copy(update={"receptacles": receptacles})


def _read_object(path: Path) -> dict[str, Any]:
    value = parse_json(read_text(path, MAX_JSON_BYTES), path)
    if not isinstance(value, dict):
        raise InputError(f"{path}: expected a JSON object")
    return value
