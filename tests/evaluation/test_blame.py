import gymnasium as gym
import pytest
from episodes import DONE, WORLDS, recorded, solved

import afield
from support import FLAT_PLAN, HOUSEHOLD, data, flat, refused


def blamed(world, actions, **arguments):
    return afield.blame(recorded(solved(world)[0], actions, **arguments))


def verdicts(blame):
    return [step.verdict for step in blame.steps]


@pytest.mark.parametrize("world", WORLDS)
def test_nothing_is_blamed_in_a_shortest_episode(world):
    plan = solved(world)[1]
    blame = blamed(world, plan)
    assert verdicts(blame) == ["nearer"] * len(plan)
    assert [step.distance for step in blame.steps] == list(range(len(plan), 0, -1))
    assert (blame.cause, blame.fatal, blame.first_refusal, blame.loops) == ("won", None, None, [])


@pytest.mark.parametrize("world", ["household", "navigation", "web", "office"])
def test_nothing_is_blamed_on_the_oracle_in_generated_scenarios(world):
    for trace in afield.run("oracle", afield.generate(world, "validation", count=4, surprises=True)).traces:
        assert set(verdicts(afield.blame(trace))) <= {"nearer", "exploring"}


@pytest.mark.parametrize(
    ("world", "place", "planted", "wasted"),
    [
        ("household", 3, ["close fridge 1"], [3]),
        ("navigation", 1, ["wait"], [1]),
        ("web", 0, ["click('5')", "go_back()", "click('5')", "go_back()"], [1, 2]),
        ("webshop", 3, ["click[small]"], [3]),
        ("pddl", 0, ["(flip l0)", "(flip l0)"], [0, 1]),
    ],
)
def test_planted_waste_is_found(world, place, planted, wasted):
    plan = solved(world)[1]
    blame = blamed(world, plan[:place] + planted + plan[place:])
    assert (blame.cause, blame.wasted) == ("won", wasted)


@pytest.mark.parametrize(
    ("world", "actions", "fatal", "cause"),
    [
        ("navigation", ["go forward", "turn right", "go forward"], 2, "did harm"),
        (
            "web",
            ["click('5')", "select_option('11', 'Large')", "click('14')", "go_back()", DONE],
            2,
            "did harm",
        ),
        ("web", ["click('6')", DONE], 1, "stopped early"),
        ("webshop", ["search[socks]", "click[b02]", "click[buy now]"], 2, "wrong value submitted"),
        ("pddl", ["(flip l0)", "(smash)", "(walk l0 l1)", "(flip l1)"], 1, "did harm"),
    ],
)
def test_a_planted_fatal_step_is_found(world, actions, fatal, cause):
    blame = blamed(world, actions)
    assert (blame.fatal, blame.cause) == (fatal, cause)
    assert verdicts(blame)[fatal:] == ["fatal"] + ["doomed"] * (len(actions) - fatal - 1)
    assert actions[fatal] in blame.explanation


def test_alfworld_s_silent_dead_end_is_found():
    """The thing to take is one that, by the admissible commands at every receptacle, cannot be put down."""
    for game in sorted(data("alfworld/valid_train").rglob("*.tw-pddl")):
        (scenario,) = afield.load_scenarios(game)
        if way := way_to_be_stuck(scenario):
            blame = afield.blame(recorded(scenario, [*way, "look", "inventory"]))
            assert (blame.cause, blame.fatal, blame.first_refusal) == ("did harm", len(way) - 1, None)
            return
    pytest.fail("no game has such a thing")


def way_to_be_stuck(scenario):
    env = gym.make(HOUSEHOLD, scenarios=[scenario], max_steps=1000).unwrapped

    def offered(verb, *commands):
        infos = [env.reset()[1], *(env.step(command)[4] for command in commands)]
        return [one for info in infos for one in info["admissible_commands"] if one.startswith(verb)]

    walks = offered("go to")
    tour = [command for walk in walks for command in (walk, walk.replace("go to", "open"))]
    ways = ([walk, take] for walk in walks for take in offered("take", walk))
    return next((way for way in ways if not offered("move", *way, *tour)), None)


def test_taking_the_wrong_thing_is_waste_and_looking_in_the_wrong_place_is_not():
    actions = ["go to countertop 1", "take mug 1 from countertop 1", "go to cabinet 1", "open cabinet 1"]
    assert verdicts(blamed("household", actions)) == ["exploring", "wasted", "exploring", "exploring"]


def test_the_way_to_something_new_is_not_waste():
    actions = ["go to door 1", "open door 1", "go to office 1"]
    home = flat(goal=[{"kind": "mug", "place": "cabinet"}])
    assert verdicts(afield.blame(recorded(home, actions))) == ["exploring"] * 3
    assert verdicts(afield.blame(recorded(home, actions[:2]))) == ["exploring", "wasted"]


def test_asking_and_a_first_retry_are_exploration_but_not_for_ever():
    spare = {"name": "microwave 2", "room": "kitchen 1", "function": "heats"}
    home = flat(receptacles=[*flat().receptacles, spare], broken=["microwave 1"])
    actions = [*FLAT_PLAN[:4], *[FLAT_PLAN[4]] * 3, "ask what now?", "dance"]
    blame = afield.blame(recorded(home, actions))
    assert verdicts(blame)[4:] == ["exploring", "exploring", "wasted", "exploring", "refused"]
    assert blame.first_refusal == 8


def test_a_loop_on_a_site_is_found_though_the_history_grows():
    lines = ['link "Help" do go "help"', 'page "Help" = "help"', '  link "Home" do go "home"']
    site = solved("web")[0]
    site = site.model_copy(update={"site": [*site.site, "  " + lines[0], *lines[1:], f"  {lines[0]}"]})
    trace = recorded(site, ["click('6')", "click('15')", *["click('17')", "click('6')", "click('15')"] * 3])
    assert not any(turn.refusal for turn in trace.steps)
    assert afield.blame(trace).loops == [range(2, 5), range(5, 8), range(8, 11)]


def test_a_step_is_not_called_waste_on_a_mere_bound():
    blame = blamed("web", ["fill('3', 'tea')"])
    assert (blame.steps[0].quality, verdicts(blame)) == ("bound", ["unknown"])


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["dance"] * 9, "looped"),
        (["go to cabinet 1", "go to cabinet 2"] * 9, "looped"),
        (["go to cabinet 1", "open cabinet 1", "go to cabinet 2"], "never found it"),
    ],
)
def test_an_episode_that_runs_out_of_steps_has_the_cause_of_its_last_ones(actions, cause):
    assert blamed("household", actions, max_steps=len(actions)).cause == cause


def test_an_error_and_an_impossible_task_are_no_step_s_fault():
    assert afield.blame(afield.run(lambda _: 1 / 0, [flat()]).traces[0]).cause == "crashed"
    blame = afield.blame(recorded(flat(broken=["microwave 1"]), FLAT_PLAN[:2]))
    assert (blame.cause, blame.fatal) == ("unwinnable", None)
    with refused("expected a trace"):
        afield.blame("runs/mine")


def test_an_episode_of_numbers_is_judged_too():
    assert verdicts(blamed("navigation", [2, 6, 1, 2], view="tensor")) == [
        "nearer",
        "wasted",
        "exploring",
        "fatal",
    ]
