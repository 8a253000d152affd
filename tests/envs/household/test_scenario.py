import json
import re

import pytest

from afield.envs.scenario import as_scenario
from support import FOOD, flat, refused


def with_one(field, **changes):
    first, *rest = flat().to_dict()[field]
    return {field: [first | changes, *rest]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (with_one("items", places=["frige 1"]), "no receptacle 'frige 1'; did you mean 'fridge 1'"),
        (with_one("items", places=["fridge 1", "fridge 1"]), "listed twice"),
        (with_one("items", name="mug 1"), "'mug 1' is used twice"),
        (with_one("items", name="apple"), "items.0.name: expected a word and a number, such as 'mug 1'"),
        (with_one("items", colour="red"), "items.0.colour: there is no such field"),
        (with_one("items", lies_at=["loc 3"]), "no spot 'loc 3'"),
        (with_one("receptacles", room="attic 1"), "no room 'attic 1'"),
        (with_one("doors", rooms=["office 1", "office 1"]), "two different rooms"),
        (with_one("goal", kind="aple"), "did you mean 'apple'"),
        (with_one("goal", place="sofa"), "no kind of receptacle 'sofa'"),
        (with_one("goal", held=True), "what is held"),
        (with_one("goal", count=300), "less than or equal to 4"),
        (with_one("goal", count=2), "there are fewer"),
        (with_one("receptacles", spot="door 1"), "is a door"),
        ({"accepts": {"frige": ["apple"]}}, "did you mean 'fridge'"),
        ({"start": "mug 1"}, "no room or receptacle"),
        ({"wording": "alfworld"}, "several rooms"),
        ({"version": 2}, "format version is 2"),
        ({"world": "houshold"}, "did you mean 'household'"),
        ({"items": [{"name": f"pin {n}", "places": []} for n in range(2001)]}, "at most 2000"),
    ],
)
def test_a_faulty_scenario_is_refused_with_the_place_and_the_cause(changes, message):
    with refused(message):
        flat(**changes)


def test_letter_case_and_stray_spaces_make_no_difference():
    def shout(match):
        return f'" {match[1].upper()} "'

    typed = re.sub(r'"([a-z]+ \d|apple|desk|closed|cools|hot|portable)"', shout, json.dumps(flat().to_dict()))
    assert as_scenario(json.loads(typed) | {"world": "Household"}) == flat()


def test_a_changed_copy_is_checked_and_has_its_own_id():
    scenario = flat()
    assert scenario.id != scenario.model_copy(update={"max_steps": 9}).id
    assert scenario.id == scenario.model_copy(update={"tags": {"mine": "yes"}}).id
    assert scenario.id == flat(**with_one("items", traits=FOOD[::-1])).id
    with refused("no room"):
        scenario.model_copy(update={"rooms": ("kitchen 1",)})


def test_a_layout_id_ignores_names_order_and_items():
    renamed = json.loads(json.dumps(flat().to_dict()).replace(' 1"', ' 7"'))
    for field in ("rooms", "receptacles"):
        renamed[field].reverse()
    renamed["doors"][0]["rooms"].reverse()
    del renamed["items"][1:]
    assert as_scenario(renamed).layout_id == flat().layout_id


def test_a_layout_id_sees_furniture_and_which_rooms_adjoin():
    def with_pantry_off(room):
        doors = [*flat().to_dict()["doors"], {"name": "door 2", "rooms": [room, "pantry 1"]}]
        return flat(rooms=[*flat().rooms, "pantry 1"], doors=doors)

    homes = [flat(), flat(**with_one("receptacles", room="office 1")), *map(with_pantry_off, flat().rooms)]
    assert len({home.layout_id for home in homes}) == 4
