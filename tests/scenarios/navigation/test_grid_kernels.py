"""The generator's kernels, against the Python that packs, hashes and plays their scenarios."""

from random import Random

import numpy as np
import pytest

from afield.core.errors import InputError
from afield.core.interpreter import interpreted
from afield.core.jit import hot_kernel
from afield.envs.filler_check import check_row_filler
from afield.envs.navigation.cells import EMPTY, LAVA, WALL
from afield.envs.navigation.moves import COMMANDS, Move
from afield.envs.navigation.packing import pack
from afield.envs.navigation.scenario import layout_id_of
from afield.scenarios.goals import is_held_out
from afield.scenarios.navigation import filler, kernel_inputs
from afield.scenarios.navigation.generator import GridGenerator
from afield.scenarios.navigation.kernels.new_layouts import LayoutScratch, hash_layout
from afield.scenarios.navigation.rollout import Rollout, RolloutOver
from afield.scenarios.navigation.solvability import solvable_scenario
from afield.scenarios.navigation.step_limits import exploring_steps
from afield.scenarios.navigation.tasks import shape_of
from afield.scenarios.navigation.terrain import DOORWAY
from afield.scenarios.splits import SPLITS


def tensor_generator(split, **parameters):
    return GridGenerator(split, parameters).for_view("tensor")


def wins_at_its_last_move(scenario):
    rollout = Rollout(pack(scenario))
    with pytest.raises(RolloutOver):
        rollout.play([Move(COMMANDS.index(command)) for command in scenario.witness])
    return rollout.won and len(rollout.moves) == len(scenario.witness) <= scenario.max_steps


def random_parameters(rng):
    size = rng.choice([5, 6, 7, 8, 9, 11, 14, 18, 30])
    parameters = {"size": (size, size + rng.randrange(4)), "layouts": rng.choice([1, 5, None])}
    options = {
        "domains": rng.choice(["rooms", "maze", "flat", ("cave", "rooms")]),
        "rooms": rng.randint(1, max(1, size * size // 30)),
        "locks": (rng.randrange(2), rng.randint(1, 6)),
        "clutter": (rng.randrange(2), rng.randint(1, 3 * size)),
        "tasks": rng.choice(["reach", "find", "open", "put_next", "then"]),
    }
    return parameters | {name: value for name, value in options.items() if rng.random() < 0.5}


def check_random_parameters(seeds, scenarios_each):
    feasible = 0
    for seed in seeds:
        rng = Random(seed)
        try:
            generator = tensor_generator(rng.choice(SPLITS), **random_parameters(rng))
            generator.check_feasible()
        except InputError:
            continue
        feasible += 1
        check_row_filler(generator, scenarios_each)
        assert all(wins_at_its_last_move(generator(seed, index)) for index in range(scenarios_each)), seed
    assert feasible > len(seeds) / 2


@pytest.mark.parametrize("split", SPLITS)
def test_a_filled_row_is_the_packed_scenario(split):
    check_row_filler(tensor_generator(split), count=40)


@pytest.mark.slow
def test_any_parameters_give_rows_like_their_scenarios_and_witnesses_that_win():
    check_random_parameters(range(60), scenarios_each=15)


@pytest.mark.parametrize("split", ["train", "task"])
@pytest.mark.parametrize("difficulty", [3, 5])
def test_long_missions_are_filled_too_and_keep_to_their_splits_shapes(difficulty, split):
    generator = tensor_generator(split, difficulty=difficulty, layouts=20)
    check_row_filler(generator, count=10)
    for scenario in (generator(0, index) for index in range(40)):
        assert is_held_out(shape_of(scenario.stages)) == (split == "task")
        assert wins_at_its_last_move(scenario)


@pytest.mark.parametrize("split", ["train", "task", "environment"])
def test_python_and_compiled_code_make_the_same_scenarios(split, monkeypatch):
    """A cold start interprets the kernels. Python also checks each index, which compiled code does not."""
    generator = GridGenerator(split, {"size": (9, 13), "layouts": 30, "locks": (1, 2)})
    kernels = {name: getattr(filler, name) for name in ("make_attempts", "draw_new_layouts")}
    samples = []
    for convert in (interpreted, lambda kernel: hot_kernel(kernel.py_func)):
        for name, kernel in kernels.items():
            monkeypatch.setattr(filler, name, convert(kernel))
        samples.append([generator(0, index) for index in range(12)])
    assert samples[0] == samples[1]


def test_the_kernels_layout_hash_is_the_layout_id():
    rng = np.random.default_rng(0)
    for size in (5, 9, 10, 21, 100):
        scratch = LayoutScratch.blank(size, max_rooms=1)
        grid = rng.choice(np.array([WALL, EMPTY, LAVA, DOORWAY], np.uint8), (size, size))
        assert f"{interpreted(hash_layout)(grid, scratch.message, scratch.words):016x}" == layout_id_of(grid)


@pytest.mark.parametrize("split", ["train", "validation"])
def test_mutation_puts_each_goal_in_the_split_that_the_kernels_put_it_in(split):
    own, other = (GridGenerator(name, {}) for name in sorted(SPLITS[:2], key=lambda name: name != split))
    for scenario in (own(0, index) for index in range(100)):
        goal = scenario.layout_id, scenario.stages, scenario.grid
        assert own._kernel_inputs.has_goal(*goal) and not other._kernel_inputs.has_goal(*goal)


def test_witnesses_and_step_limits_are_near_those_of_the_shortest_walks():
    generator = GridGenerator("train", {"tasks": ("reach", "go_to", "find"), "locks": 0})
    for scenario in (generator(0, index) for index in range(60)):
        shortest = solvable_scenario({name: getattr(scenario, name) for name in type(scenario).model_fields})
        extra_moves = len(scenario.witness) - len(shortest.witness)
        assert 0 <= extra_moves <= len(shortest.witness) / 3
        assert scenario.max_steps == shortest.max_steps + 2 * extra_moves


def test_exploring_allows_for_open_ground_corners_and_doors():
    grid = np.zeros((5, 9), np.uint8)
    grid[1:4, 1:4] = grid[1:4, 5:8] = EMPTY
    grid[2, 4] = DOORWAY
    assert exploring_steps(grid) == 19 // 3 + 2 * (8 + 1) + 4  # Eight corners, and the doorway is narrow too.


def test_training_layouts_that_are_too_large_for_a_table_are_used_all_the_same(monkeypatch):
    usual = GridGenerator("train", {"layouts": 4})
    layout_ids = {usual(0, index).layout_id for index in range(60)}
    monkeypatch.setattr(kernel_inputs, "_MAX_TABLE_CELLS", 0)
    generator = tensor_generator("train", layouts=4)
    assert {generator(0, index).layout_id for index in range(60)} == layout_ids
    check_row_filler(generator, count=10)


def test_only_composed_tasks_and_surprises_in_the_grid_need_python():
    assert tensor_generator("train", surprises="decoy").row_filler()
    assert tensor_generator("train", surprises="glitch").row_filler() is None
    assert GridGenerator("train", {"difficulty": 3}).row_filler() is None
    check_row_filler(tensor_generator("train", surprises="decoy"), count=5)


def test_a_filler_tries_again_wherever_the_generator_does():
    generator = tensor_generator("task", domains="maze", size=9, clutter=1)
    is_retry = [generator(0, index).tags["pair"] != f"0/{index}" for index in range(1, 30, 2)]
    assert any(is_retry) and not all(is_retry)
    check_row_filler(generator, count=30)
