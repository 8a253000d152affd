import csv
import re

import pytest

from afield.envs.household.synonyms import synonyms_of
from afield.scenarios.household.catalogue import built_in_catalogue
from support import data, flat, started

AT_COUNTER = ["go to countertop 1"]
WITH_TOMATO = [*AT_COUNTER, "take tomato 1 from countertop 1"]
WITH_KNIFE = [*AT_COUNTER, "take knife 1 from countertop 1"]
AT_FRIDGE = ["go to fridge 1", "open fridge 1"]


@pytest.mark.parametrize(
    ("before", "typed", "meant"),
    [
        ([], "  Go To The FRIDGE 1. ", "go to fridge 1"),
        ([], "> go to fridge", "go to fridge 1"),
        ([], "Action: go to counter top", "go to countertop 1"),
        ([], "walk to cabinet_2", "go to cabinet 2"),
        ([], "go to sink", "go to sinkbasin 1"),
        ([], "go to the refrigerator", "go to fridge 1"),
        ([], "go to cupboard 2", "go to cabinet 2"),
        (["go to door 1", "open door"], "go to the study", "go to office 1"),
        (AT_COUNTER, "turn on the lamp", "use desklamp 1"),
        ([], "i", "inventory"),
        (["go to cabinet 2"], "open the cabinet", "open cabinet 2"),
        (["go to door 1", "open door"], "enter the office", "go to office 1"),
        (["go to door 1", "open door"], "go through door 1", "go to office 1"),
        (AT_COUNTER, "take tomato from countertop 1", "take tomato 1 from countertop 1"),
        (AT_COUNTER, "pick up a knife", "take knife 1 from countertop 1"),
        (AT_COUNTER, "pick mug 2 up", "take mug 2 from countertop 1"),
        (AT_COUNTER, "check countertop 1", "examine countertop 1"),
        (AT_COUNTER, "turn the desk lamp on", "use desklamp 1"),
        (AT_COUNTER, "use desklamp 1 from countertop 1", "use desklamp 1"),
        (AT_FRIDGE, "take cool apple from fridge 1", "take apple 1 from fridge 1"),
        (WITH_TOMATO, "put tomato 1 in countertop 1", "move tomato 1 to countertop 1"),
        (WITH_TOMATO, "put the tomato on the countertop", "move tomato 1 to countertop 1"),
        (WITH_TOMATO, "put tomato in/on countertop 1", "move tomato 1 to countertop 1"),
        (WITH_TOMATO, "put down tomato", "move tomato 1 to countertop 1"),
        (WITH_TOMATO, "look at tomato", "examine tomato 1"),
        ([*WITH_TOMATO, "go to microwave 1"], "heat tomato", "heat tomato 1 with microwave 1"),
        (
            [*WITH_TOMATO, "go to sinkbasin 1"],
            "wash the tomato in the sink basin",
            "clean tomato 1 with sinkbasin 1",
        ),
        (
            [*AT_COUNTER, "take mug 2 from countertop 1"],
            "put mug on countertop",
            "move mug 2 to countertop 1",
        ),
        (AT_FRIDGE, "take apple 1 (cold) from fridge 1", "take apple 1 from fridge 1"),
        (["go to door 1"], "open door 1 to office 1 (closed)", "open door 1"),
        (WITH_KNIFE, "slice tomato 1 on countertop 1 with the knife", "slice tomato 1 with knife 1"),
        (WITH_KNIFE, "cut the tomato", "slice tomato 1 with knife 1"),
    ],
)
def test_what_has_one_clear_meaning_is_forgiven(before, typed, meant):
    loose, exact = started(flat(), *before), started(flat(), *before)
    result = loose.step(typed)
    assert result == exact.step(meant) and result[4]["refusal"] == ""
    assert loose.state_key() == exact.state_key()


@pytest.mark.parametrize(
    ("before", "typed", "reason"),
    [
        ([], "go to cabinet", "Say which you mean: cabinet 1 or cabinet 2."),
        (AT_COUNTER, "take mug from countertop 1", "Say which you mean: mug 1 or mug 2."),
        ([], "go to desk 1", "You see no desk 1 in this room."),
        ([], "go to desk 7", "You see no desk 7 in this room."),
        ([], "go to office 1", "You must open door 1 first."),
        ([], "go to kitchen", "You are already at kitchen 1."),
        ([], "open fridge 1", "You are not at fridge 1. Go to it first."),
        ([], "take apple 1 from fridge 1", "You are not at fridge 1. Go to it first."),
        (["go to fridge 1"], "take apple 1 from fridge 1", "You must open fridge 1 first."),
        (["go to fridge 1"], "take apple 1", "You see no apple 1 within reach."),
        (AT_FRIDGE, "take apple 2 from fridge 1", "You see no apple 2 at fridge 1."),
        (AT_FRIDGE, "take hot apple from fridge 1", "You see no hot apple at fridge 1."),
        (AT_FRIDGE, "open fridge 1", "You cannot open fridge 1: it is open already."),
        (AT_COUNTER, "open countertop 1", "You cannot open countertop 1: it has no door or lid."),
        (AT_COUNTER, "take desklamp 1", "You cannot carry desklamp 1."),
        (AT_COUNTER, "slice tomato 1", "You must be holding a knife to slice anything."),
        (AT_COUNTER, "put mug 1 in cabinet 1", "You are not holding mug 1."),
        (AT_COUNTER, "use mug 1", "You cannot use mug 1."),
        (WITH_TOMATO, "take mug 1", "Put down what you are holding first."),
        (WITH_TOMATO, "heat tomato with countertop", "You cannot heat anything with countertop 1."),
        ([*WITH_KNIFE, "go to microwave 1"], "heat knife", "You cannot heat knife 1."),
        (
            [*WITH_KNIFE, "go to microwave 1", "open microwave 1"],
            "put knife in microwave",
            "You cannot put knife 1 there: microwave 1 does not take it.",
        ),
        (WITH_TOMATO, "use desklamp 1 on tomato 1", "Say one action at a time"),
        (WITH_TOMATO, "look at tomato under the desklamp", "Say one action at a time"),
        ([], "go to fridge 1 and open it", "Say one action at a time"),
        (["go to microwave 1"], "use microwave 1", "Say what to do with microwave 1"),
        ([], "do not go to fridge 1", "That is not a command here."),
    ],
)
def test_a_refusal_says_which_precondition_failed(before, typed, reason):
    env = started(flat(), *before)
    key = env.state_key()
    observation, *_, info = env.step(typed)
    assert observation == info["refusal"] and observation.startswith(reason)
    assert env.state_key() == key


@pytest.mark.parametrize("typed", ["1.0", "1, 0", "(1-0)", "1 0"])
def test_separate_numbers_are_never_joined(typed):
    home = flat(receptacles=[*flat().receptacles, {"name": "cabinet 10", "room": "kitchen 1"}])
    assert started(home).step(f"go to cabinet {typed}")[0] == "You see no cabinet 1 0 in this room."


def test_alfworlds_wording_forgives_nothing_but_tells_the_onlooker_why():
    receptacles = [one for one in flat().to_dict()["receptacles"] if one["room"] == "kitchen 1"]
    strict = flat(
        rooms=["kitchen 1"],
        doors=[],
        receptacles=receptacles,
        wording="alfworld",
        goal=[{"kind": "apple", "held": True}],
    )
    observation, *_, info = started(strict, *WITH_TOMATO).step("put tomato 1 in countertop 1")
    assert observation == "Nothing happens."
    assert "move tomato 1 to countertop 1" in info["refusal"]


def test_language_models_malformed_commands_work_wherever_the_state_allows():
    """Each is tried in a home built around its own nouns, in which its plain meaning is possible."""
    with data("alfworld/model_commands.tsv").open() as file:
        commands = [row["command"] for row in csv.DictReader(file, delimiter="\t")]
    plain = re.compile(r"(put|take|heat|cool) (\w+) ?(\d*) (?:in|in/on|from|with) (\w+) (\d+)")
    tried = 0
    for match in filter(None, map(plain.fullmatch, commands)):
        verb, item, place = match[1], f"{match[2]} {match[3] or 1}", f"{match[4]} {match[5]}"
        scenario = flat(
            rooms=["den 1"],
            doors=[],
            accepts={},
            receptacles=[
                {"name": place, "room": "den 1", "function": "heats" if verb == "heat" else "cools"}
            ],
            items=[{"name": item, "places": [place], "traits": ["portable", "heatable", "coolable"]}],
            goal=[{"kind": match[2], "states": ["on"]}],
        )
        env = started(scenario, f"go to {place}", *[f"take {item} from {place}"] * (verb != "take"))
        observation = env.step(match[0])[0]
        assert observation.startswith(f"You {'move' if verb == 'put' else verb} {item}"), match[0]
        tried += 1
    assert tried > 90


def test_a_synonym_works_only_where_one_thing_fits():
    assert started(flat()).step("go to cupboard")[0] == "Say which you mean: cabinet 1 or cabinet 2."
    assert started(flat()).step("go to cupboard 12")[0] == "You see no cupboard 12 in this room."
    catalogue = built_in_catalogue(None)
    kinds = {*catalogue.items, *catalogue.receptacles, *catalogue.rooms}
    assert kinds.isdisjoint(name for kind in kinds for name in synonyms_of(kind))
