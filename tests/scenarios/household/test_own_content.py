"""A user's own verbs, kinds and chores, from a content file."""

import re
from random import Random

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.envs.episode import Episode
from afield.envs.household.pddl import true_problem
from afield.envs.scenario import as_scenario
from afield.scenarios.household.generator import HomeGenerator
from afield.scenarios.splits import SPLITS
from support import HOUSEHOLD, ROOT, flat, refused, started

LAUNDRY = ROOT / "examples" / "laundry.toml"
STUDIO = """
[verbs.glaze]
state = "glazed"
removes = ["clean", "dry"]
synonyms = "paint over"

[receptacles]
vat = { does = "glaze", lid = true, holds = "mug" }
easel = {}

[items]
urn = { allows = ["glaze", "clean", "dry", "slice"], count = [2, 3] }
jug = { allows = ["glaze", "clean", "dry", "use"], rooms = ["studio", "kitchen", "cellar"] }

[rooms.studio]
furniture = ["vat", "shelf", "easel", "sinkbasin"]
items = ["mug", "knife"]

[rooms.cellar]
furniture = { crate = [1, 2, 3], easel = 1, vat = [0, 1], trough = 1 }
held_out = true

[chores]
finish_two = { states = ["clean", "dry", "glazed"], count = 2, ends = "in_room" }
glaze_and_hold = { states = "glazed", ends = "held", say = "bring me {a} glazed {item}." }
start_and_place = { states = "on" }
slice_and_glaze = { states = ["sliced", "glazed"], held_out = true }
"""


@pytest.fixture
def content(tmp_path):
    def write(text):
        (path := tmp_path / "mine.toml").write_text(text)
        return path

    return write


def wins(scenario, commands):
    env = started(scenario)
    return [env.step(command)[2] for command in commands] == [False] * (len(commands) - 1) + [True]


def laundry(split="train", count=12, **parameters):
    return afield.generate("household", split, count, content=LAUNDRY, tasks="dry_and_place", **parameters)


def den(**changes):
    """One room, in which the airer dries and the tub soaks. Each undoes the other, and drying undoes cold."""
    fields = {
        "treatments": [
            {"verb": "dry", "state": "dry", "removes": ["wet", "cold"], "synonyms": ["air out"]},
            {"verb": "soak", "state": "wet", "removes": ["dry"]},
        ],
        "rooms": ["den 1"],
        "doors": [],
        "receptacles": [
            {"name": "airer 1", "room": "den 1", "function": "dries"},
            {"name": "tub 1", "room": "den 1", "function": "soaks"},
            {"name": "fridge 1", "room": "den 1", "function": "cools"},
        ],
        "items": [
            {
                "name": "sock 1",
                "places": ["tub 1"],
                "traits": ["portable", "dryable", "soakable", "coolable"],
                "states": ["wet", "cold"],
            }
        ],
        "accepts": {},
        "goal": [{"kind": "sock", "states": ["dry", "cold"], "place": "tub"}],
    }
    return flat(**fields | changes)


def test_the_docs_show_the_example_file():
    _, _, example = LAUNDRY.read_text().partition("\n")
    assert example in (ROOT / "docs" / "content-household.md").read_text()


def test_a_verb_gives_and_removes_states_in_the_text_view():
    env = started(den())
    assert "you can also dry ITEM with PLACE, which makes it dry and not cold and not wet." in env.reset()[0]
    for command, reply in [
        ("go to tub 1", "You go to tub 1. There you see sock 1 (cold, wet)."),
        ("take wet sock", "You take sock 1 from tub 1."),
        ("dry sock 1 (cold, wet)", "You cannot dry anything with tub 1."),
        ("go to airer 1", "You go to airer 1. There you see nothing."),
        ("air out the sock", "You dry sock 1 with airer 1."),
        ("inventory", "You are holding sock 1 (dry)."),
    ]:
        assert env.step(command)[0] == reply
    assert "heat, cool, clean, dry or soak ITEM" in env.step("help")[0]


def test_the_facts_view_has_the_verb_as_an_action():
    env = started(den(), "(go tub-1)", "(take sock-1 tub-1)", "(go airer-1)", view="facts")
    assert env.step("(soak sock-1 airer-1)")[4]["refusal"] == "You cannot soak anything with airer 1."
    facts = env.step("(dry sock-1 airer-1)")[0].splitlines()
    assert "(is-dry sock-1)" in facts and "(is-wet sock-1)" not in facts


@pytest.mark.parametrize("view", ["tensor", "pixels"])
def test_one_action_does_each_appliances_own_verb_in_the_usual_spaces(view):
    env, usual = started(den(), view=view), gym.make(HOUSEHOLD, view=view)
    assert (env.observation_space, env.action_space) == (usual.observation_space, usual.action_space)
    go_to_airer, go_to_tub, go_to_fridge, own_verb, take = 8, 9, 10, 8 + 2 * 56 + 7 * 8, 8 + 2 * 56 + 8 * 8
    env.step(go_to_tub)
    env.step(take)
    for go, states in (go_to_airer, 32), (go_to_tub, 64):
        before, *_, info = env.step(go)
        assert info["action_mask"][own_verb]
        after = env.step(own_verb)[0]
        assert after["agent"][2] == states if view == "tensor" else not np.array_equal(before, after)
    assert not env.step(go_to_fridge)[4]["action_mask"][own_verb]
    assert env.step(own_verb)[4]["refusal"]


def test_the_expert_and_the_domain_agree_on_treatments_that_undo_others():
    scenario = den()
    steps = afield.run("oracle", [scenario]).traces[0].steps
    assert [step.action.split()[0] for step in steps] == [
        "go",
        "take",
        "go",
        "dry",
        "go",
        "cool",
        "go",
        "move",
    ]
    env, rng = started(scenario, max_steps=999), Random(0)
    for _ in range(8):
        problem = true_problem(scenario, Episode.restored(env.snapshot()).arrays)
        best = afield.plan(afield.domain(scenario), problem, optimal=True)
        assert expert_advice(env).distance == best.cost
        legal = env.step("look")[4]["admissible_commands"]
        env.step(
            rng.choice([command for command in legal if command.startswith(("take", "go", "dry", "so"))])
        )


def test_saved_pddl_has_the_scenarios_own_domain(tmp_path):
    afield.save_pddl([den()], tmp_path)
    assert "(:action soak" in (tmp_path / "domain.pddl").read_text()
    assert "soak" not in afield.domain("household") == afield.domain(flat())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"treatments": []}, "no function 'dries'"),
        ({"goal": [{"kind": "sock", "states": ["dry", "wet"]}]}, "'dry' and 'soak' undo each other"),
        ({"goal": [{"kind": "sock", "states": ["dyr"]}]}, "no state 'dyr'; did you mean 'dry'"),
        ({"treatments": [{"verb": "open", "state": "ajar"}]}, "'open' has a meaning"),
        ({"wording": "alfworld"}, "no words for treatments"),
    ],
)
def test_a_typed_scenarios_treatments_are_checked(changes, message):
    with refused(message):
        den(**changes)


@pytest.mark.parametrize("split", SPLITS)
def test_every_split_has_the_chore_and_its_witness_wins_despite_surprises(split):
    for home in laundry(split, surprises=True):
        assert home.goal[0].states == ("dry",) and wins(home, home.witness)
    unasked = afield.generate("household", split, 80, content=LAUNDRY)
    assert any("dry_and_place" in home.tags["combination"] for home in unasked)


def test_the_splits_of_a_users_chore_stay_apart():
    homes = {split: laundry(split, 60) for split in SPLITS}
    kinds = {split: {home.goal[0].kind for home in homes[split]} for split in SPLITS}
    assert kinds["task"] == {"mitten", "sock"} and kinds["train"] == {"apron", "raincoat", "towel"}
    for split, label in [
        ("validation", lambda home: (home.layout_id, home.goal)),
        ("instruction", lambda home: home.instruction),
        ("environment", lambda home: home.layout_id),
        ("domain", lambda home: home.rooms[0]),
    ]:
        assert set(map(label, homes[split])).isdisjoint(map(label, homes["train"]))


@pytest.mark.parametrize("split", SPLITS)
def test_rooms_and_harder_chores_from_a_second_file_can_be_won_and_mutated(split, content):
    tasks = ["finish_two", "glaze_and_hold", "start_and_place", "slice_and_glaze", "two_chores"]
    generator = HomeGenerator(
        split, {"content": [LAUNDRY, content(STUDIO)], "tasks": tasks, "surprises": True}
    )
    homes, rng = [generator(0, index) for index in range(25)], Random(0)
    for home in homes:
        child = generator.mutate(home, rng)
        assert wins(home, home.witness) and wins(child, child.witness)
        assert home.max_steps <= generator.max_steps
    rooms = {room for home in homes for room in home.rooms}
    assert ("cellar 1" in rooms, "studio 1" in rooms) == (split == "domain", split != "domain")
    assert any(home.tags["task"] == "slice_and_glaze" for home in homes) == (split == "task")


def test_a_room_that_can_be_furnished_in_one_way_does_not_stall_generation(content):
    path = content("[rooms.cell]\nfurniture = { bed = 1, desk = 1 }\nitems = { book = 1 }\nweight = 30")
    layouts = [
        {home.layout_id for home in afield.generate("household", split, 10, content=path, rooms=1)}
        for split in ("train", "environment")
    ]
    assert layouts[0].isdisjoint(layouts[1])


def test_a_verb_alone_gets_a_chore_with_built_in_appliances_and_items(content):
    path = content('[verbs.air]\nstate = "aired"\nappliances = "dryer"\nitems = ["shirt", "towel"]')
    homes = afield.generate("household", count=12, content=path, tasks="air_and_place")
    assert any(home.instruction.startswith("put an aired shirt") for home in homes)
    assert all(any(re.fullmatch(r"air shirt \d with dryer 1", step) for step in h.witness) for h in homes)
    with refused(r"rooms of the `domain` split \(garage, workshop, greenhouse\) lack"):
        afield.generate("household", "domain", content=path, tasks="air_and_place")


def test_a_scenario_plays_and_is_drawn_without_its_file(content):
    path = content(LAUNDRY.read_text())
    (home,) = afield.generate("household", content=path, tasks="dry_and_place")
    path.unlink()
    copy = as_scenario(home.to_dict())
    assert copy.id == home.id and wins(copy, copy.witness)
    assert started(copy, render_mode="rgb_array").render().ndim == 3


def test_the_planner_learns_the_verb_from_the_first_observation():
    assert afield.run("planner", laundry(count=6, rooms=(1, 2))).success_rate == 1


def test_a_hold_out_can_name_the_chore_and_takes_it_out_of_longer_goals(tmp_path):
    (rules := tmp_path / "held.toml").write_text('[[hold_out]]\ntask = "dry_and_place"')
    parameters = {"content": LAUNDRY, "tasks": ["dry_and_place", "three_chores"], "hold_out": rules}
    trained = afield.generate("household", "train", 30, **parameters)
    assert not any("dry" in condition.states for home in trained for condition in home.goal)
    assert afield.generate("household", "custom", **parameters)[0].tags["task"] == "dry_and_place"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('does = "dry"', 'does = "dyr"', "no verb 'dyr'; did you mean 'dry'"),
        ('removes = ["wet"]', 'removes = ["damp"]', "no verb gives the state 'damp'"),
        ('state = "dry"', 'state = "cold"', "the verb 'cool' gives the state 'cold' already"),
        ('state = "dry"', 'state = "bone dry"', "one word"),
        ('items = ["towel", "sock"]', 'items = ["towl"]', "no item 'towl'; did you mean 'towel'"),
        ('items = ["towel", "sock"]', 'appliances = "fridge"', "'fridge' cools already"),
        ("[verbs.dry]", "[verbs.wash]", "'wash' is taken by the verb 'clean'"),
        ("[verbs.dry]", "[verbs.fit]", "'fits' has a meaning in the PDDL domain"),
        ("[receptacles.airer]", "[receptacles.dryer]", "a verb can name it in its `appliances`"),
        ("[items.mitten]", "[items.airer]", "one of this file's receptacles"),
        ("[items.mitten]", "[items.oven_mitt]", "one word"),
        ("on = true", 'rooms = ["kichen"]', "no room 'kichen'; did you mean 'kitchen'"),
        ("on = true", "colour = 3", "no such field"),
        ("on = true", "count = 0", "above 0"),
        ('allows = ["dry", "heat"]', 'places = ["sofaa"]', "no receptacle 'sofaa'"),
        ('allows = ["dry", "heat"]', 'states = ["torn"]', "no state that a verb gives or removes"),
        ('states = ["dry"]', 'states = ["hot", "cold"]', "undo each other"),
        ('states = ["dry"]', 'states = ["dry", "sliced"]', "no item that can be carried allows all"),
        ("[chores.dry_and_place]", "[chores.two_chores]", "a task type 'two_chores' already"),
        ("[chores.dry_and_place]", "[chores.many]\ncount = 3\n[chores.other]", "that of 'three_of_a_kind'"),
        ('states = ["dry"]', 'say = "dry {item.__class__}"\nstates = "dry"', "no field 'item.__class__'"),
        ('states = ["dry"]', 'say = "dry {a_item}"\nstates = "dry"', "must have {at_place}"),
        (
            'states = ["dry"]',
            'held_out_items = "mug"\nstates = "dry"',
            "no item that this chore can be about",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_cause(old, new, message, content):
    text = LAUNDRY.read_text()
    line = text[: text.index(old)].count("\n") + 1
    with refused(rf"mine\.toml:{line}: .*{re.escape(message)}"):
        afield.generate("household", content=content(text.replace(old, new)))


def test_more_states_than_the_tensor_view_has_bits_for_are_refused(content):
    verbs = "".join(f'[verbs.zap{letter}]\nstate = "zapped{letter}"\n' for letter in "abcdef")
    with refused(r"mine\.toml:12: .*at most 5 states"):
        afield.generate("household", content=content(verbs))


def test_composed_tasks_use_a_content_files_kinds_and_verbs():
    homes = afield.generate("household", count=200, difficulty=3, content=LAUNDRY)  # One in 25 dries.
    drying = [home for home in homes if any("dry" in d.states for d in home.request.deliveries)]
    assert drying and afield.run("oracle", drying).success_rate == 1
