"""A world in plain Python, through everything that takes a world."""

import json
import runpy
import subprocess
import sys
from dataclasses import dataclass, field
from urllib.request import Request, urlopen

import gymnasium as gym
import pytest
from models import fake

import afield
from afield.envs.plain_state import state_digest
from servers import server
from support import ROOT

JUGS_FILE = ROOT / "examples" / "jugs.py"
# The well-known puzzle takes six moves, and has only one solution of that length.
SOLUTION = ["fill red", "pour red", "empty blue", "pour red", "fill red", "pour red"]


@pytest.fixture
def jugs(own_registry):
    """The example's names."""
    return runpy.run_path(str(JUGS_FILE))


def puzzle(jugs, **changes):
    fields = {"instruction": "get 4 litres.", "max_steps": 20, "red": 5, "blue": 3, "wanted": 4}
    return jugs["Jugs"](**fields | changes)


def started(scenario):
    env = gym.make("afield/Jugs-v0", scenarios=[scenario]).unwrapped
    env.reset()
    return env


def test_the_docs_show_the_whole_example_and_it_is_short():
    assert JUGS_FILE.read_text() in (ROOT / "docs" / "worlds.md").read_text()
    assert len(JUGS_FILE.read_text().splitlines()) < 60


def test_it_passes_the_conformance_suite_without_witnesses(jugs):
    afield.check_world(afield.generate("jugs", count=3))


def test_a_world_that_keeps_state_on_itself_fails_the_conformance_suite(jugs):
    class Careless(jugs["JugsWorld"]):
        calls = 0

        def describe(self, scenario, litres):
            self.calls += 1
            return str(self.calls)

    afield.register("jugs", world=Careless)
    with pytest.raises(AssertionError, match="fails in the text view"):
        afield.check_world([puzzle(jugs, wanted=wanted) for wanted in (1, 2, 4)])


def test_commands_forgive_case_and_spacing_and_other_text_is_refused(jugs):
    env = started(puzzle(jugs))
    assert env.reset()[0].endswith("Your task is to: get 4 litres.")
    start = env.state_key()
    assert env.step("drink red")[4]["refusal"] and env.state_key() == start
    assert env.step(" FILL  red ")[0].startswith("The red jug holds 5 of 5 litres.")
    env.step("empty red")
    assert env.state_key() == start


def test_a_step_that_changes_its_state_in_place_leaves_snapshots_alone(jugs):
    env = started(puzzle(jugs))
    env.step("fill red")
    saved = env.snapshot()
    for _ in range(2):
        results = [env.step(command) for command in SOLUTION[1:]]
        assert [reward for _, reward, *_ in results] == [0, 0, 0, 0, 1]
        env.restore(saved)


def test_an_outcome_sets_the_reply_reward_progress_and_a_loss(jugs):
    class Spills(jugs["JugsWorld"]):
        def parse(self, scenario, litres, text):
            return "fill red" if text == "top up" else None

        def step(self, scenario, litres, command):
            return afield.Outcome(litres, f"{command}: splash.", lost=True, progress=0.25, reward=-2)

    afield.register("jugs", world=Spills)
    observation, reward, terminated, _, info = started(puzzle(jugs)).step("top up")
    assert (observation, reward, terminated) == ("fill red: splash.", -2, True)
    assert (info["success"], info["progress"]) == (False, 0.25)


@pytest.mark.parametrize(
    ("method", "returned", "message"),
    [
        ("step", ({}, "Done."), "Wrong.step must return an afield.Outcome"),
        ("commands", "fill red", "Wrong.commands must return a list of strings"),
        ("describe", None, "Wrong.describe must return a string"),
        ("start", {"jug": object()}, "cannot hold a value of type object"),
    ],
)
def test_a_method_that_returns_the_wrong_thing_is_named(jugs, method, returned, message):
    afield.register("jugs", world=type("Wrong", (jugs["JugsWorld"],), {method: lambda *_: returned}))
    with pytest.raises(afield.InputError, match=message):
        started(puzzle(jugs)).step("fill red")


def test_equal_states_have_one_digest_and_others_do_not():
    @dataclass
    class Room:
        things: set = field(default_factory=set)

    assert state_digest({"a": Room({1, 9}), "b": None}) == state_digest({"b": None, "a": Room({9, 1})})
    states = [1, "1", [1], {1}, [[1]], {1: 2}, {2: 1}, ["a,b"], ["a", "b"], Room(), Room({1}), None]
    assert len(set(map(state_digest, states))) == len(states)


def test_the_oracle_finds_the_shortest_plan_and_steps_are_not_graded(jugs):
    (trace,) = afield.run("oracle", [puzzle(jugs)]).traces
    assert [turn.action for turn in trace.steps] == SOLUTION

    summary = afield.evaluate("oracle", "jugs", splits=["train"], episodes=12).summary()
    figures = summary["worlds"]["jugs"]["splits"]["train"]
    assert (figures["success_rate"], figures["step_success_rate"]) == (1, None)
    assert summary["warnings"] == []


def test_past_its_limit_the_search_gives_way_to_the_witness(jugs):
    jugs["JugsWorld"].max_search_steps = 5
    witness = ["empty red", "fill blue", "empty blue", *SOLUTION]
    assert afield.breadth_first(puzzle(jugs), {"red": 0, "blue": 0}).quality == "unknown"
    assert afield.run("oracle", [puzzle(jugs, witness=witness)]).success_rate == 1
    assert afield.run("oracle", [puzzle(jugs)]).success_rate == 0


def test_the_search_can_be_the_expert_that_grades_steps(jugs):
    afield.register("jugs", world=jugs["JugsWorld"], expert=afield.breadth_first)
    assert afield.breadth_first(puzzle(jugs, red=6), {"red": 0, "blue": 0}).quality == "dead"
    actions = iter(["empty red", *SOLUTION])
    (trace,) = afield.run(lambda observation: next(actions), [puzzle(jugs)]).traces
    assert afield.blame(trace).wasted == [0]


def test_a_generator_has_only_the_splits_that_it_lists(jugs):
    splits = afield.evaluate("random", "jugs", episodes=1).summary()["worlds"]["jugs"]["splits"]
    assert list(splits) == ["train", "validation", "environment"]
    with pytest.raises(afield.InputError, match="no split 'task'"):
        afield.generate("jugs", "task")


def test_the_default_agent_is_refused_with_those_that_can_play(jugs):
    with pytest.raises(afield.InputError, match=r"no agent 'planner'; expected one of: .*oracle, random"):
        afield.run("planner", [puzzle(jugs)])


@pytest.fixture
def loading_cli(cli, own_registry):
    yield lambda line, *typed: cli(f"{line} --load {JUGS_FILE}", *typed)
    sys.modules.pop("jugs", None)


def test_the_commands_take_a_loaded_world(loading_cli):
    for line in [
        "run jugs --agent mcts --episodes 1",
        "evaluate jugs --agent random --episodes 2 --max-steps 4 --out run",
        "replay run",
        "render run --out run.html",
        "render run --out run.gif",
        "curriculum jugs --agent random --rounds 2 --episodes 3",
        "audit jugs --count 20",
    ]:
        status, _, messages = loading_cli(line)
        assert status == 0, (line, messages)
    assert "fill red" in loading_cli("play jugs", "hint", "quit")[1]
    with fake("Action: fill red") as model:
        loading_cli(f"run jugs --episodes 1 --max-steps 2 --agent react --model m --base-url {model.url}")
    assert "The red jug holds" in json.dumps(model.requests)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("absent.py", None, "absent.py: there is no such file"),
        ("faulty.py", "\n1 / 0", "ZeroDivisionError: division by zero (faulty.py, line 2)"),
        ("random.py", "", "another module is already called 'random'"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_explained(cli, tmp_path, name, text, message):
    if text is not None:
        (tmp_path / name).write_text(text)
    status, _, messages = cli(f"generate jugs --load {name}")
    assert status == 2 and message in messages


def test_the_server_plays_it():
    with server("--load", str(JUGS_FILE)) as address:
        body = json.dumps({"world": "jugs"}).encode()
        with urlopen(Request(f"{address}v1/create", body, {"Content-Type": "application/json"})) as answer:
            assert json.load(answer)["observation"].startswith("The red jug holds 0")


def test_workers_find_a_world_that_is_in_the_users_script(tmp_path):
    use = """
FAVOURITES = afield.generate("jugs", count=2)
class Favourites(afield.Generator):
    def make(self, rng, tags):
        return rng.choice(FAVOURITES)
afield.register("jugs", world="__main__:JugsWorld", generator=Favourites)
print(afield.evaluate("oracle", scenarios=FAVOURITES, workers=2).success_rate)
"""
    (tmp_path / "script.py").write_text(JUGS_FILE.read_text() + use)
    assert float(subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path)) == 1
