"""Parameters either allow scenarios without end, or are refused before the first."""

import gymnasium as gym
import pytest

import afield
from afield.core.registry import lookup
from afield.scenarios.generator import Address
from support import NAVIGATION, refused

CRAMPED = {"domains": "maze", "size": 9, "tasks": "reach", "clutter": (4, 8)}
IMPOSSIBLE = {"domains": "rooms", "size": 9, "tasks": "reach", "clutter": 100}


def test_a_seed_whose_draws_leave_no_room_still_has_its_scenario():
    generator = lookup("navigation").load("generator")
    with refused("has room"):
        generator("train", CRAMPED).make_at(Address(0, 1), {})
    scenario = generator("train", CRAMPED)(0, 1)
    assert scenario.witness and scenario == generator("train", CRAMPED)(0, 1)


def test_rare_room_is_found_each_time_and_only_like_attempts_are_paired():
    class Unlucky(lookup("household").load("generator")):
        def make_at(self, address, tags):
            scenario = super().make_at(address, tags)
            if int(scenario.id, 16) % 3:
                raise afield.InputError("no room")
            return scenario

    validation, reworded = Unlucky("validation", {}), Unlucky("instruction", {})
    pairs = [(validation(0, index), reworded(0, index)) for index in range(25)]
    tagged = [(one, other) for one, other in pairs if one.tags["pair"] == other.tags["pair"]]
    assert 0 < len(tagged) < len(pairs) and all(one.goal == other.goal for one, other in tagged)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make(NAVIGATION, **IMPOSSIBLE),
        lambda: afield.generate("navigation", **IMPOSSIBLE),
        lambda: afield.curriculum("navigation", "ladder", rungs=[{}, IMPOSSIBLE]),
    ],
    ids=["environment", "list", "rung"],
)
def test_parameters_with_no_room_are_refused_at_once(make):
    with refused("has room"):
        make()
