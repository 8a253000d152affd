"""Asks a world's expert about a state, and stands in for the expert of a world that has none."""

from copy import deepcopy
from typing import Any

from ..core.errors import InputError
from ..core.registry import lookup
from ..envs.episode import Episode
from ..envs.scenario import MAX_STEPS, Scenario
from ..envs.text_world import TextWorld
from ..envs.views import WordView
from ..envs.world import Ending, world_named
from .agent import Advice


def has_expert(world: str) -> bool:
    """Return whether the world of this name was registered with an expert."""
    return lookup(world).expert is not None


def expert_advice(episode: Episode) -> Advice:
    """Return what the world's expert says of an episode's state, which is "unknown" if it has none."""
    scenario = episode.packed.scenario
    if not has_expert(scenario.world):
        return Advice("unknown")
    state = episode.arrays
    if isinstance(episode.packed.world, TextWorld):
        state = deepcopy(episode.arrays.get())
    advice: Advice = lookup(scenario.world).load("expert")(scenario, state)
    return advice


def best_advice(episode: Episode) -> Advice:
    """Return the expert's advice. Without an expert, search a text world, and then try the witness."""
    scenario = episode.packed.scenario
    if has_expert(scenario.world):
        return expert_advice(episode)
    if isinstance(episode.packed.world, TextWorld):
        advice = breadth_first(scenario, episode.arrays.get())
        if advice.quality != "unknown":
            return advice
    return _rest_of_witness(episode)


def breadth_first(scenario: Scenario, state: Any) -> Advice:
    """An expert for any `TextWorld` with few enough states: `register(..., expert=afield.breadth_first)`.

    Args:
        scenario: The scenario being played.
        state: The state to win from.

    Returns:
        A shortest plan as "exact" advice; "dead" if there is no plan; or "unknown" if the world's
        `max_search_steps` ran out first.

    Raises:
        InputError: If the scenario's world is not a `TextWorld`.
    """
    world = world_named(scenario.world)
    if not isinstance(world, TextWorld):
        raise InputError(f"breadth_first is an expert for a TextWorld, and {scenario.world} is not one")
    result = world.search(scenario, state)
    if result.plan is not None:
        return Advice("exact", result.plan)
    return Advice("dead" if result.is_complete else "unknown")


def _rest_of_witness(episode: Episode) -> Advice:
    """Return the rest of the witness (the scenario's stored solution) from the episode's state onwards.

    The advice is "unknown" unless the witness passes through that state and wins.
    """
    witness = episode.packed.scenario.witness
    wanted_key = episode.key()
    replay = Episode(episode.packed, MAX_STEPS)
    view = WordView("text")
    rest: tuple[str, ...] = ()
    for position, command in enumerate(witness):
        if replay.key() == wanted_key:
            rest = witness[position:]
        view.step(replay, command)
    if rest and replay.status["ending"].item() == Ending.WON:
        return Advice("bound", rest)
    return Advice("unknown")
