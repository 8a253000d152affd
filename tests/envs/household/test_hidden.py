"""Two homes that differ only in what is hidden must look the same to an agent, in every view."""

import dataclasses
import random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import afield
from afield.envs.episode import Episode
from afield.envs.household.packing import places_of
from afield.envs.household.scenario import Item
from afield.envs.view_names import VIEWS
from support import HOUSEHOLD


def choose(view, info, scenario, chance):
    """Legal actions mostly, and guesses at every item and place, seen or not."""
    if view in ("tensor", "pixels"):
        mask = info["action_mask"]
        return chance.choice(np.flatnonzero(mask)) if chance.random() < 0.6 else chance.randrange(len(mask))
    if chance.random() < 0.5:
        return chance.choice(info["admissible_commands"])
    item, place = chance.choice(scenario.items), chance.choice(scenario.receptacles)
    verb = chance.choice(["take", "put", "use", "examine", "slice", "heat", "open", "close", "go"])
    if view == "facts":
        names = {"use": [item], "examine": [item], "open": [place], "close": [place], "go": [place]}
        return (
            f"({verb} {' '.join(thing.name.replace(' ', '-') for thing in names.get(verb, [item, place]))})"
        )
    what, where = (
        chance.choice([item.name, item.kind]),
        chance.choice([place.name, place.kind, item.places[0]]),
    )
    return chance.choice([f"{verb} {what}", f"{verb} {what} in {where}", f"{verb} {where}"])


def stirred(scenario, shown, chance):
    """Move, remove, add and alter what is in the receptacles not shown."""
    hidden = [receptacle.name for receptacle in scenario.receptacles if receptacle.name not in shown]
    wanted = {part.kind for part in scenario.goal}
    items = [Item("pear 1", (hidden[0],), ("portable", "sliceable", "switchable"))]
    for item in scenario.items:
        if item.places[0] in shown:
            items.append(item)
        elif item.kind in wanted or chance.random() < 0.7:
            items.append(dataclasses.replace(item, places=(chance.choice(hidden),), states=("clean",)))
    return scenario.model_copy(update={"items": items, "witness": ()})


def received(result):
    *rest, info = result
    return rest, {key: value for key, value in info.items() if key not in ("progress", "scenario_id")}


@pytest.mark.parametrize("preset", [None, "alfworld"])
@pytest.mark.parametrize("view", VIEWS)
def test_what_is_hidden_makes_no_difference(view, preset):
    env, compared = gym.make(HOUSEHOLD, view=view, max_steps=99).unwrapped, 0
    for seed, scenario in enumerate(
        afield.generate("household", count=8 if view == "pixels" else 40, preset=preset)
    ):
        chance, results, actions = random.Random(seed), [env.reset(options={"scenario": scenario})], []
        for _ in range(30):
            actions.append(choose(view, results[-1][-1], scenario, chance))
            results.append(env.step(actions[-1]))
        seen = Episode.restored(env.snapshot()).arrays.seen[0]
        shown = {place.name for place, was_seen in zip(places_of(scenario), seen, strict=True) if was_seen}
        if shown.issuperset(receptacle.name for receptacle in scenario.receptacles):
            continue
        twin = stirred(scenario, shown, chance)
        again = [env.reset(options={"scenario": twin}), *map(env.step, actions)]
        for first, second in zip(results, again, strict=True):
            if second[-1]["success"]:  # Stirring happened to do the chore.
                break
            assert data_equivalence(received(first), received(second), exact=True)
            compared += 1
    assert compared > 150


@pytest.mark.parametrize("preset", [None, "alfworld"])
def test_admissible_commands_name_only_items_that_a_reply_has_shown(preset):
    env, chance = gym.make(HOUSEHOLD, preset=preset), random.Random(0)
    for seed in range(40):
        shown, info = env.reset(seed=seed)
        for _ in range(50):
            observation, *_, info = env.step(chance.choice(info["admissible_commands"]))
            shown += observation
            commands = " ".join(info["admissible_commands"]) + " "
            assert all(
                item.name in shown for item in env.unwrapped.scenario.items if f" {item.name} " in commands
            )
