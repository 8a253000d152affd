from random import Random

import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.envs.episode import Episode
from afield.envs.household.pddl import true_problem
from afield.scenarios.splits import SPLITS
from support import FLAT_PLAN, FOOD, data, flat, started


def wander(env, random, steps):
    """Random moves, of each verb alike. Returns the admissible commands, or nothing after a win."""
    commands = env.step("look")[4]["admissible_commands"]
    for _ in range(steps):
        verb = random.choice(sorted({command[:4] for command in commands} - {"look", "inve", "help", "ask"}))
        _, _, won, _, info = env.step(random.choice([one for one in commands if one.startswith(verb)]))
        commands = info["admissible_commands"]
        if won:
            return []
    return commands


def small_home(random):
    """Three rooms in a ring, with shared spots, choosy receptacles and any shape of goal."""
    rooms = ["den 1", "hall 1", "loft 1"]
    names = ["box 1", "box 2", "bin 1", "bin 2", "tub 1", "hob 1"]
    functions = {"tub 1": "cleans", "hob 1": "heats"}
    receptacles = [
        {"name": name, "room": random.choice(rooms), "function": functions.get(name)}
        | {"lid": random.choice(["none", "closed"]), "spot": random.choice([None, "nook 1"])}
        for name in names
    ]
    traits = {"pear 1": FOOD, "pear 2": FOOD, "saw 1": ["portable", "sharp"], "lamp 1": ["switchable"]}
    pears = {"kind": "pear", "states": random.sample(["hot", "clean", "sliced"], random.randint(0, 2))}
    goal = [
        pears
        | random.choice([{"place": "box"}, {"place": "bin", "count": 2}, {"held": True}, {"room": "den"}]),
        random.choice(
            [{"kind": "lamp", "states": ["on"], "nearby": True}, {"kind": "saw", "place": "tub"}, pears]
        ),
    ]
    return flat(
        rooms=rooms,
        doors=[
            {"name": f"door {n}", "rooms": [rooms[n], rooms[n - 1]], "closed": random.random() < 0.6}
            for n in range(3)
        ],
        receptacles=receptacles,
        items=[
            {"name": name, "traits": own, "places": [random.choice(names)]} for name, own in traits.items()
        ],
        accepts={"hob": [], "bin": ["pear"]},
        goal=goal[: random.randint(1, 2)],
        broken=[one["name"] for one in receptacles if one["lid"] == "closed" and random.random() < 0.1],
        max_steps=999,
    )


@pytest.mark.parametrize("seed", range(20))
def test_its_distance_is_that_of_an_optimal_search_of_the_domain(seed):
    env = started(small_home(random := Random(seed)))
    wander(env, random, seed % 8)
    problem = true_problem(env.scenario, Episode.restored(env.snapshot()).arrays)
    best, ours = afield.plan(afield.domain("household"), problem, optimal=True), expert_advice(env)
    assert (ours.quality, ours.distance) == (
        ("exact", best.cost) if best.status == "solved" else ("dead", None)
    )


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.slow
def test_with_surprises_its_plan_wins_from_any_state_and_no_move_gains_more_than_a_step(split):
    for seed, home in enumerate(afield.generate("household", split, 8, surprises=True, rooms=(1, 3))):
        env, random = started(home, max_steps=999), Random(seed)
        assert expert_advice(env).distance <= len(home.witness)
        commands = wander(env, random, 3 * seed)
        ours, saved = expert_advice(env), env.snapshot()
        assert [env.step(command)[2] for command in ours.commands] == [False] * (ours.distance - 1) + [True]
        if ours.quality == "bound" and home.tags["task"] == "four_chores":
            continue  # So long a goal may pass the search's limit.
        assert ours.quality == "exact"
        for command in random.sample(commands, 5):
            env.restore(saved)
            env.step(command)
            assert expert_advice(env).distance >= ours.distance - 1


def test_it_counts_down_along_a_shortest_plan_worked_out_by_hand():
    for done in range(len(FLAT_PLAN) + 1):
        ours = expert_advice(started(flat(), *FLAT_PLAN[:done]))
        assert (ours.quality, ours.distance) == ("exact", len(FLAT_PLAN) - done)


@pytest.mark.parametrize(
    ("surprise", "more"), [({"sticky": ["door 1", "desk 1"]}, 2), ({"overlooked": ["apple 1", "mug 1"]}, 1)]
)
def test_a_second_try_and_a_closer_look_each_cost_a_step(surprise, more):
    assert expert_advice(started(flat(**surprise))).distance == len(FLAT_PLAN) + more


@pytest.mark.parametrize("broken", ["door 1", "microwave 1"])
def test_a_fault_with_no_way_round_is_a_dead_end(broken):
    assert expert_advice(started(flat(broken=[broken]))).quality == "dead"


def test_it_proves_alfworlds_silent_dead_end():
    found = 0
    for path in sorted(data("alfworld/valid_train").rglob("*.tw-pddl"))[::8]:
        (game,) = afield.load_scenarios(path)
        taken = {kind for kinds in game.accepts.values() for kind in kinds}
        bare = {one.name for one in game.receptacles if one.lid == "none"}
        for item in game.items:
            if "portable" in item.traits and item.kind not in taken and bare.intersection(item.places[:1]):
                env = started(game, f"go to {item.places[0]}")
                assert expert_advice(env).quality == "exact"
                env.step(f"take {item.name} from {item.places[0]}")
                assert expert_advice(env).quality == "dead"
                found += 1
    assert found


def test_it_slices_as_alfworld_does():
    goal = [{"kind": "apple", "states": ["sliced"]}]
    assert expert_advice(started(flat(goal=goal, reach_through=True))).distance == 4


def test_the_expert_turns_a_lamp_on_while_it_holds_a_knife():
    clutter = [{"name": f"cup {number}", "places": ["desk 1"]} for number in range(20)]
    home = flat(items=[*clutter, *flat().items], goal=[{"kind": "desklamp", "states": ["on"]}])
    env = started(home, "go to countertop 1", "take knife 1 from countertop 1")
    assert expert_advice(env).commands == ("use desklamp 1",)
