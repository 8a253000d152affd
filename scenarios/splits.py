"""The names of the splits, and which layouts, goals, domains and task types each may have."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from ..core.errors import InputError
from ..core.rng import stable_hash

LEVELS = ("instruction", "task", "environment", "domain")
"""The test splits. Each holds out the thing that it names."""
SPLITS = ("train", "validation", *LEVELS)
PAIRED = ("validation", "instruction", "task", "environment")
"""The splits that make the same random draws, so that each changes one thing in a `validation` scenario."""
CUSTOM = "custom"
"""The split of the `validation` scenarios that a user holds out."""
TRAINING_SPLITS = ("train", "valid_train")
"""The splits that may be learned from. `valid_train` is ALFWorld's: more games in its training rooms."""
_ALFWORLD_SPLITS = ("train", "valid_train", "valid_seen", "valid_unseen", "tests_seen", "tests_unseen")
_ALFWORLD_UNSEEN_ROOMS = ("10", "219", "308", "424")
_ALFWORLD_TASK_FOLDER_WORDS = 5
GOALS_PER_VALIDATION_GOAL = 4
MAX_FIRST_LAYOUT = 10**9
Name = TypeVar("Name", bound=str)


def is_unseen(layout_id: str) -> bool:
    """Whether a layout belongs to the `environment` split, and to no other. Half of all layouts do."""
    return int(layout_id, 16) % 2 == 1


def is_validation(layout_id: str, goal: Iterable[str]) -> bool:
    """Whether a goal in a training layout is kept for `validation`. A quarter of goals are, for any seed."""
    return stable_hash(layout_id, *sorted(goal)) % GOALS_PER_VALIDATION_GOAL == 0


def not_held_out(named: Sequence[Name], held: Collection[str], level: str) -> tuple[Name, ...]:
    """Return the named domains or tasks, less those that are `held` out for the split `level`.

    The held-out names are dropped silently, so that one set of parameters can serve every split. Raises
    `InputError` if no name is left.
    """
    kept = tuple(name for name in named if name not in held)
    if not kept:
        raise InputError(f"the {level} {named[0]!r} is held out for the `{level}` split")
    return kept


def domains_for(split: str, named: Sequence[Name], held: Sequence[Name]) -> tuple[Name, ...]:
    """Return the domains that a split draws from, given those that the user `named` and those `held` out.

    The `domain` split has the held-out domains that the user named or, if the user named none of them, all
    the held-out domains. Every other split has the named domains that are not held out.
    """
    if split != "domain":
        return not_held_out(named, held, "domain")
    return tuple(name for name in named if name in held) or tuple(held)


def alfworld_split(folders: Sequence[str]) -> str | None:
    """Return the split of the ALFWorld game under these folders (outermost first), or None if unknown.

    ALFWorld keeps a game in `SPLIT/TASK-ITEM-...-ROOM/TRIAL`. Four rooms occur only in `valid_unseen`, so a
    game in one of those rooms is recognised even outside its split's folder.
    """
    for folder in reversed(folders):
        words = folder.split("-")
        if len(words) == _ALFWORLD_TASK_FOLDER_WORDS and words[-1] in _ALFWORLD_UNSEEN_ROOMS:
            return "valid_unseen"
        if folder.lower() in _ALFWORLD_SPLITS:
            return folder.lower()
    return None
