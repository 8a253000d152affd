"""Makes and mutates whole scenarios of difficulty 3 to 5."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ....core.rng import pick
from ....envs.household.scenario import HouseholdScenario, word_of
from ...goals import Shape, goal_tags, is_held_out
from ...splits import is_validation
from ...surprises import Surprise
from ..catalogue import HOME
from ..draft import HomeDraft
from ..step_limits import step_limit
from .compose import ComposedTask
from .impossible import made_impossible
from .levels import LEVELS
from .surprises import with_surprises
from .things import Unsuitable
from .witness import winning_commands

TASK = "composed"
"""The task type of every composed scenario. Its tag "composition" says more."""
_STEPS_AN_EXTRA_ROOM = 15
_USUAL_ROOMS = 3
_SEARCHES = 2
"""A composed task needs the whole home searched, and its step limit allows for a second look."""


def composed_scenario(
    rng: Random,
    home: HomeDraft,
    tags: dict[str, str],
    difficulty: int,
    surprises: Sequence[Surprise],
    is_impossible: bool,
) -> HouseholdScenario:
    """Return a composed task in a home.

    Args:
        rng: The source of all randomness.
        home: The home, and the phrasing to use.
        tags: The tags "split" and "domain", and any others that the scenario is to have.
        difficulty: From 3 to 5.
        surprises: Those to add, as far as the task allows. The tag "surprises" lists those that were added.
        is_impossible: Whether to make the task impossible.

    Raises:
        Unsuitable: If these draws give no task, or one that belongs to another split.
    """
    task = ComposedTask(rng, home, difficulty)
    _check_split(task.shape, home, tags)
    scenario, added = with_surprises(rng, task.scenario(), surprises, tags["split"])
    witness = _witness(scenario)
    if len(witness) > longest_witness(len(scenario.rooms), difficulty):
        raise Unsuitable("the task takes too long")

    pairs = sorted(f"{word_of(d.item)} {word_of(d.place)}" for job in task.jobs for d in job.deliveries)
    tags = tags | goal_tags(task.shape, difficulty, is_impossible)
    tags |= {"task": TASK, "combination": f"{task.shape}: {' + '.join(pairs)}", "phrasing": home.phrasing}
    if added:
        tags["surprises"] = ",".join(added)
    max_steps = step_limit(scenario.receptacles, scenario.doors, len(witness), _SEARCHES + bool(added))
    scenario = scenario.model_copy(update={"tags": tags, "witness": witness, "max_steps": max_steps})
    return made_impossible(rng, scenario, task.jobs) if is_impossible else scenario


def longest_witness(rooms: int, difficulty: int) -> int:
    """Return the most commands that a composed task may take in a home of this many rooms."""
    return LEVELS[difficulty].longest_witness + _STEPS_AN_EXTRA_ROOM * max(0, rooms - _USUAL_ROOMS)


def mutated(rng: Random, scenario: HouseholdScenario) -> HouseholdScenario:
    """Return a composed scenario with a door swung, or with the agent starting somewhere else."""
    if scenario.doors and rng.random() < 0.5:
        swung = pick(rng, scenario.doors)
        doors = [replace(door, closed=not door.closed) if door == swung else door for door in scenario.doors]
        child = scenario.model_copy(update={"doors": doors})
    else:
        starts = [*scenario.rooms, *(receptacle.name for receptacle in scenario.receptacles)]
        child = scenario.model_copy(update={"start": pick(rng, [s for s in starts if s != scenario.start])})
    return child if child.infeasible else child.model_copy(update={"witness": _witness(child)})


def _check_split(goal: Shape, home: HomeDraft, tags: dict[str, str]) -> None:
    """Raise `Unsuitable` unless the split may have this composition, and may have it in this layout."""
    split = tags["split"]
    if is_held_out(goal) != (split == "task"):
        raise Unsuitable("the composition belongs to another split")
    if tags["domain"] == HOME and is_validation(home.layout.id, [str(goal)]) == (split == "train"):
        raise Unsuitable("in this layout, the composition belongs to another split")


def _witness(scenario: HouseholdScenario) -> tuple[str, ...]:
    commands = winning_commands(scenario)
    if commands is None:
        raise Unsuitable("something that a job needs is out of reach")
    if scenario.clarification and scenario.clarification.meant:
        commands.insert(0, f"ask which {word_of(scenario.clarification.meant)} do you mean?")
    return tuple(commands)
