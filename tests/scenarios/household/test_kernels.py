"""The generating kernels, against the Python that defines what they write."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import afield
from afield.core.interpreter import interpreted
from afield.envs.episode import PackedScenario
from afield.envs.filler_check import check_row_filler
from afield.envs.household.scenario import Door
from afield.envs.household.tensors import HouseholdTensors
from afield.scenarios.household import drawer
from afield.scenarios.household.generator import HomeGenerator
from afield.scenarios.splits import SPLITS
from support import ROOT, refused

LAUNDRY = ROOT / "examples" / "laundry.toml"
CASES = [
    *((split, {}) for split in SPLITS),
    ("train", {"difficulty": 1}),
    ("train", {"preset": "alfworld"}),
    ("environment", {"preset": "alfworld"}),
    ("train", {"rooms": 10, "layouts": None}),
    ("task", {"content": LAUNDRY}),
    ("validation", {"content": LAUNDRY, "tasks": ["dry_and_place", "three_chores"], "layouts": 7}),
]


@pytest.mark.parametrize(("split", "parameters"), CASES)
def test_a_filled_row_is_the_packed_scenario_of_its_seed_and_index(split, parameters):
    check_row_filler(HomeGenerator(split, parameters).for_view("tensor"), 40)


@pytest.mark.parametrize(("split", "parameters"), CASES)
def test_a_scenario_is_valid_and_its_first_state_is_what_packing_gives(split, parameters):
    generator = HomeGenerator(split, parameters)
    for index in range(25):
        scenario, (arrays, status) = generator.first_state(2**70, index)
        checked = scenario.model_copy()
        assert (checked, checked.id) == (scenario, scenario.id)
        packed = PackedScenario(checked)
        assert status == packed.status
        for ours, expected in zip(arrays, packed.arrays, strict=True):
            assert ours.dtype == expected.dtype and np.array_equal(ours, expected)


@pytest.mark.parametrize("parameters", [{"surprises": True}, {"surprises": "noise"}, {"difficulty": 3}])
def test_what_python_changes_afterwards_is_not_taken_from_the_kernels_row(parameters):
    generator = HomeGenerator("train", parameters).for_view("tensor")
    assert generator.row_filler() is None and generator.first_state(0, 0) == (generator(0, 0), None)


@pytest.mark.parametrize("split", ["train", "task", "environment"])
def test_the_interpreted_kernel_draws_what_the_compiled_one_does(split, monkeypatch):
    generator = HomeGenerator(split, {"rooms": (1, 2)})
    compiled = [generator(1, index) for index in range(200)]  # So many that the kernel is compiled.
    monkeypatch.setattr(drawer, "generate", interpreted(drawer.generate))
    assert [generator(1, index) for index in (198, 199)] == compiled[-2:]


def test_remembering_layouts_does_not_change_what_is_drawn():
    generator = HomeGenerator("train", {"layouts": 10_000})  # More than are remembered at once.
    in_order = [generator(0, index).id for index in range(400)]
    drawer.drawer_for.cache_clear()
    assert [generator(0, index).id for index in reversed(range(400))] == in_order[::-1]


def test_threads_and_copies_of_a_generator_give_the_same_scenarios():
    generator = HomeGenerator("validation", {"surprises": True})
    expected = [generator(0, index) for index in range(60)]
    copy = pickle.loads(pickle.dumps(generator))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(copy, [0] * 60, range(60))) == expected


def test_a_users_crowded_rooms_still_fit_the_tensor_view(tmp_path):
    shelves = [f"rack{letter}" for letter in "abcdefghi"]
    trinkets = [f"trinket{letter}" for letter in "abcdefg"]
    (path := tmp_path / "crowded.toml").write_text(
        "[receptacles]\n"
        + "".join(f"{kind} = {{}}\n" for kind in shelves)
        + "[items]\n"
        + "".join(f'{kind} = {{ places = "bed" }}\n' for kind in trinkets)
        + "[rooms.attic]\nweight = 1000\nmax_count = 3\n"
        + f"furniture = {{ bed = 1, {', '.join(f'{kind} = [4, 8]' for kind in shelves)} }}\n"
        + f"items = {{ book = 1, {', '.join(f'{kind} = [3, 8]' for kind in trinkets)} }}\n"
    )
    generator = HomeGenerator("train", {"content": path}).for_view("tensor")
    check_row_filler(generator, 20)
    homes = [generator(0, index) for index in range(40)]
    assert sum("attic 1" in home.rooms for home in homes) > 20
    for home in homes:
        HouseholdTensors([]).admit(PackedScenario(home).arrays)


def test_a_home_whose_doors_form_a_ring_is_not_handed_to_the_kernels():
    (home,) = afield.generate("household", rooms=3)
    joined = {frozenset(door.rooms) for door in home.doors}
    first, second, third = home.rooms
    pair = next(pair for pair in [(first, third), (second, third)] if frozenset(pair) not in joined)
    ring = home.model_copy(update={"doors": [*home.doors, Door("door 3", pair)]})
    adrift = home.model_copy(update={"items": [replace(item, places=()) for item in home.items]})
    for edited in ring, adrift:
        with refused("not one that this `train` generator made"):
            HomeGenerator("train", {}).mutate(edited, Random(0))
