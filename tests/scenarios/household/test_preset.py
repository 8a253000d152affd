from collections import Counter
from functools import cache
from statistics import fmean

import pytest

import afield
from afield.envs.household.scenario import word_of
from support import data

APPLIANCES = {"hot": "microwave", "cold": "fridge", "clean": "sinkbasin"}


@cache
def homes(split="train", count=1000):
    return afield.generate("household", split, count, preset="alfworld")


@cache
def games(split="valid_train"):
    return afield.load_scenarios(data(f"alfworld/{split}"))


def starts(scenario):
    """The kinds of receptacle in which the goal's items start."""
    items = [item for item in scenario.items if item.kind == scenario.goal[0].kind]
    return {word_of(place) for item in items for place in item.places}


def starts_in_target(scenario):
    return scenario.goal[0].place in starts(scenario)


def asks_for_a_treatment(scenario):
    return bool(scenario.goal[0].states)


@pytest.mark.parametrize("split", ["train", "environment"])
def test_only_an_item_that_needs_a_treatment_may_start_where_it_must_end(split):
    occupied = list(filter(starts_in_target, homes(split, 300)))
    assert occupied and all(map(asks_for_a_treatment, occupied))


def test_in_a_home_without_the_preset_no_item_starts_where_it_must_end():
    assert not any(map(starts_in_target, afield.generate("household", count=300, difficulty=1)))


@pytest.mark.slow
def test_items_start_in_their_target_about_as_often_as_in_alfworld():
    def share(scenarios):
        return fmean(map(starts_in_target, filter(asks_for_a_treatment, scenarios)))

    assert share(homes()) == pytest.approx(share(games()), abs=0.15)
    assert share(games()) > 0.4


@pytest.mark.slow
@pytest.mark.parametrize("source", [games, homes])
def test_no_item_starts_or_ends_in_the_appliance_that_treats_it(source):
    for scenario in filter(asks_for_a_treatment, source()):
        (goal,) = scenario.goal
        assert APPLIANCES[goal.states[0]] not in {goal.place, *starts(scenario)}


@pytest.mark.slow
def test_each_task_type_is_set_in_a_kitchen_about_as_often_as_in_alfworld():
    def kitchen_shares(scenarios):
        totals, in_kitchens = Counter(), Counter()
        for scenario in scenarios:
            totals[scenario.tags["task"]] += 1
            in_kitchens[scenario.tags["task"]] += any(one.kind == "fridge" for one in scenario.receptacles)
        return {task: in_kitchens[task] / total for task, total in totals.items()}

    assert kitchen_shares(homes()) == pytest.approx(kitchen_shares(games()), abs=0.1)


@pytest.mark.slow
def test_train_has_the_goals_that_validation_takes_and_nearly_all_of_alfworlds():
    def goals(scenarios):
        return Counter(scenario.tags["combination"] for scenario in scenarios)

    trained = goals(homes(count=4000))
    assert all(goal in trained for goal, _ in goals(homes("validation")).most_common(100))
    assert fmean(goal in trained for goal in goals(games("valid_seen"))) >= 0.9  # The rest are only rare.
