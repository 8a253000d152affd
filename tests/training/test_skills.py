"""The skill library: carrying skills out, learning them, and their file."""

import json
import re
from pathlib import Path

import pytest

import afield
from afield.agents import mcts
from afield.agents.baselines import expert_advice
from afield.agents.skills.calls import skill_named_in
from afield.agents.skills.library import EMPTY, Skill, read_library
from afield.agents.skills.patterns import filled_in, pattern_list
from afield.envs.pddl.scenario import from_files
from afield.scenarios.ontology import in_split
from afield.training.skills.learning import teach
from servers import needs
from support import FLAT_PLAN, FOOD, LAMPS, data, flat, lamps, refused, site

FETCH = {
    "name": "fetch_it",
    "world": "household",
    "description": "finds a thing and takes it",
    "parameters": {"item": ["apple", "mug"]},
    "steps": [{"do": ["take {item} from *"], "search": ["open *", "go to cabinet", "go to fridge"]}],
}
HEAT_AND_SERVE = {
    "name": "heat_and_serve",
    "world": "household",
    "parameters": {"item": ["apple"], "place": ["desk"]},
    "steps": [
        {"do": ["heat {item} with *"], "search": ["go to microwave"]},
        {
            "do": ["move {item} to {place}"],
            "search": ["go to {place}", "go to office", "open door", "go to door"],
        },
    ],
}
FOODS = ["apple", "potato", "egg", "bread", "pie", "onion", "carrot", "lemon"]
HOLDERS = ["cabinet 1", "cabinet 2", "fridge 1"]


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_library(*skills, **fields):
    Path("skills.json").write_text(json.dumps({"version": 1, "skills": skills} | fields))


def agent_file(reasoner, *lines):
    Path("agent.toml").write_text("\n".join([f'reasoner = "{reasoner}"', 'skills = "skills.json"', *lines]))
    return "agent.toml"


def play(scenario, *commands):
    """The trace of a model that gives these commands with skills.json, and the prompts that it got."""
    prompts = []

    def model(messages):
        prompts.append(messages)
        return f"Action: {commands[len(prompts) - 1] if len(prompts) <= len(commands) else 'look'}"

    [trace] = afield.run(agent_file("react"), [scenario], model=model, max_steps=30).traces
    assert not trace.error
    return trace, prompts


def home(number, split="train", **changes):
    """One of a family of homes, in each of which another food is to be heated, and lies elsewhere."""
    food = FOODS[number % len(FOODS)]
    fields = {
        "instruction": f"put a hot {food} on a desk.",
        "items": [{"name": f"{food} 1", "places": [HOLDERS[number % 3]], "traits": FOOD}],
        "accepts": {},
        "goal": [{"kind": food, "states": ["hot"], "place": "desk"}],
        "tags": {"split": split},
    }
    return flat(**fields | changes)


class Searcher:
    """Wins any `home`, by looking in each holder in turn."""

    def reset(self, observation, info, seed):
        self.food = observation.split("put a hot ")[1].split()[0]
        self.plan = [f"{verb} {holder}" for holder in HOLDERS for verb in ("go to", "open")]

    def act(self, observation, info):
        takes = [command for command in info["admissible_commands"] if command.startswith("take")]
        if takes:
            self.plan = [takes[0], *(command.replace("apple", self.food) for command in FLAT_PLAN[3:])]
        return self.plan.pop(0)


def won(numbers, split="train", out=None):
    return afield.run(Searcher, [home(number, split) for number in numbers], out=out).traces


@pytest.mark.parametrize(
    ("pattern", "command", "fits"),
    [
        ("take {x} from *", "take mug 2 from shelf 1", True),
        ("take {x} from *", "take cup 2 from shelf 1", False),
        ("go to shelf", "go to shelf 12", True),
        ("go to shelf 1", "go to shelf 12", False),
        ("[GRAB] <{x}>", "[GRAB] <mug> (1002)", True),
        ("(stack {x} *)", "(stack mug b)", True),
        ("click[{x}]", "click[Mug]", True),
        ("fill(textbox \"Who's there\", '{x}')", "fill(textbox \"Who's there\", 'mug')", True),
        ("click(link 'Page')", "click(link 'Page 2')", False),
    ],
)
def test_a_pattern_fits_the_commands_of_any_world(pattern, command, fits):
    matches = pattern_list((pattern,)).matches(command)
    assert any(match.agrees_with({"x": "mug"}) for match in matches) == fits


def test_an_argument_stays_text_in_a_command():
    assert filled_in("say('{x}')", {"x": "'); quit('"}) == "say(\"'); quit('\")"
    assert filled_in('mail.send(to="{x}")', {"x": 'a"b'}) == 'mail.send(to="a\\"b")'


def test_a_skill_is_one_decision_and_each_of_its_commands_is_a_step():
    write_library(FETCH, HEAT_AND_SERVE)
    trace, prompts = play(flat(), "fetch_it('apple')", 'heat_and_serve(place="desk", item="apple")')
    cabinets = ["go to cabinet 1", "open cabinet 1", "go to cabinet 2", "open cabinet 2"]
    assert [turn.action for turn in trace.steps] == [*cabinets, *FLAT_PLAN]
    assert (trace.success, trace.decisions, len(prompts)) == (True, 2, 2)
    assert trace.steps[1].notes == {
        "skill": "fetch_it('apple')",
        "parts": ["fetch_it/step"],
        "continues": "skill",
    }
    assert "fetch_it(item): finds a thing and takes it" in prompts[0][0]["content"]
    assert "Commands: fetch_it('apple') | heat_and_serve('apple', 'desk') | " in prompts[0][-1]["content"]


def test_an_agent_is_told_where_a_skill_failed_and_goes_on_from_there():
    write_library(FETCH)
    trace, prompts = play(flat(), "fetch_it('banana')", *FLAT_PLAN[2:])
    failure = "fetch_it stopped at its step 1 of 1: it found no way to take banana from *"
    assert "go to fridge 1; open fridge 1\n" + failure in prompts[1][-1]["content"]
    assert trace.steps[6].notes["previous_skill_failure"] == failure
    assert trace.success


@pytest.mark.parametrize(
    "call", ["fetch_it()", "fetch_it(apple)", "fetch_it('a', 'b')", "fetch_it(thing='a')"]
)
def test_a_wrong_call_costs_a_step_and_is_explained(call):
    write_library(FETCH)
    trace, prompts = play(flat(), call, *FLAT_PLAN)
    assert (trace.steps[0].action, trace.success) == ("", True)
    assert "Call this skill as fetch_it(item)" in prompts[1][-1]["content"]


def test_a_skill_finds_a_pages_elements_by_name_and_types_any_text():
    step = {"do": ["fill(searchbox 'Find', '{text}')", "fill(searchbox 'Search', '{text}')"], "typed": True}
    write_library({"name": "look_up", "world": "web", "parameters": {"text": []}, "steps": [step]})
    trace, _prompts = play(site(), 'look_up("it\'s oolong")')
    assert "searchbox 'Search' value=\"it's oolong\"" in trace.steps[0].observation


class Own:
    """A user's reasoner that declines the admissible commands, and takes the first skill that it has."""

    sees_legal_actions = False

    def reset(self, observation, info, seed):
        self.plan = [info["skills"][0].call("apple"), *FLAT_PLAN[3:]]

    def act(self, observation, info):
        keys = {"success", "refusal", "skills", "skill_steps", "skill_failure"}
        assert info.keys() == keys
        return self.plan.pop(0)


def test_a_users_own_reasoner_gets_skills_and_nothing_hidden_and_results_say_what_taught_them():
    write_library(FETCH, learned_from={"household/train": 3})
    [trace] = afield.run(agent_file(f"{__name__}:Own"), [flat()]).traces
    assert (trace.error, trace.success) == ("", True)
    assert (trace.agent.name, trace.agent.learned_from) == ("agent.toml", ("household/train",))
    assert (trace.agent.privileged, trace.agent.sees_legal_actions) == (False, True)

    write_library(FETCH, learned_from={"household/domain": 3})
    [trace] = afield.run("agent.toml", [flat()]).traces
    assert trace.agent.name == "agent.toml (skills taught on test scenarios)"


def test_a_program_calls_skills_as_functions():
    needs("code", "pydantic_monty")
    write_library(FETCH, HEAT_AND_SERVE)
    program = "fetch_it('pear')\nif refusal():\n    fetch_it('apple')\nheat_and_serve('apple', 'desk')"
    [trace] = afield.run(agent_file("code"), [flat()], model=lambda messages: program).traces
    assert (trace.success, trace.decisions) == (True, 1)
    assert trace.steps[0].notes["parts"][-3:] == ["program", "program/fetch_it", "program/fetch_it/step"]


def test_tree_search_counts_every_step_inside_a_skill_and_wins_sooner_with_skills(monkeypatch):
    stepped = []
    step = mcts._TEXT.step
    monkeypatch.setattr(
        mcts._TEXT, "step", lambda *arguments: (stepped.append(1), step(*arguments)), raising=False
    )
    for skills, simulations, wins in [
        ((FETCH, HEAT_AND_SERVE), 40, True),
        ((FETCH,), 5, False),
        ((), 40, False),
    ]:
        write_library(*skills)
        stepped.clear()
        agent = agent_file("mcts", "[search]", f"simulations = {simulations}", "searches = 1")
        [trace] = afield.run(agent, [flat()]).traces
        assert trace.success == wins
        assert trace.steps[0].notes["simulations"] == len(stepped) <= simulations


def test_a_run_does_not_resume_with_other_skills():
    write_library(FETCH)
    agent = agent_file("random")
    scenarios = [home(0), home(1)]
    afield.run(agent, scenarios, out="run", max_steps=2)
    episodes = Path("run/episodes.jsonl")
    episodes.write_text(episodes.read_text().splitlines(keepends=True)[0])
    write_library(FETCH, HEAT_AND_SERVE)
    with refused("its skills"):
        afield.run(agent, scenarios, out="run", max_steps=2)
    write_library(FETCH)
    assert len(afield.run(agent, scenarios, out="run", max_steps=2).traces) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "tricks": []}', "its format version is 2; this afield reads 1"),
        ("[]", 'a JSON object with a "version"'),
        ('{"version": 1,', "not JSON"),
        (json.dumps({"version": 1, "skills": [FETCH, FETCH]}), "two skills of the household world"),
        (json.dumps({"version": 1, "skills": [FETCH | {"parameters": {}}]}), "has no parameter 'item'"),
        (json.dumps({"version": 1, "skills": [FETCH | {"name": "import"}]}), "keyword"),
        (json.dumps({"version": 1, "skills": [FETCH | {"steps": []}]}), "steps"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_never_overwritten(text, message):
    Path("skills.json").write_text(text)
    with refused(message):
        afield.run(agent_file("random"), [flat()])
    with refused(message):
        afield.learn_skills("no-run", "skills.json")
    assert Path("skills.json").read_text() == text


def test_learned_skills_do_a_task_with_a_new_thing_in_two_decisions():
    won(range(6), out="run")
    assert "find_and_take_heat(thing)" in afield.learn_skills("run", "skills.json")
    trace, _prompts = play(home(7), "find_and_take_heat('lemon')", "find_and_go_move('desk', 'lemon')")
    assert (trace.success, trace.decisions) == (True, 2)
    assert read_library("skills.json").learned_from == {"household/train": 6}


def test_only_won_training_episodes_teach_and_each_does_so_once():
    training = won(range(3))
    lost = afield.run("random", [home(3)], max_steps=2).traces
    forged = lost[0].model_copy(update={"outcome": "success"})
    learned = teach(
        EMPTY, [*training, training[0], *won([4], "validation"), *won([5], "task"), *lost, forged]
    )
    assert learned.library == teach(EMPTY, training).library
    reasons = {"learned from before": 1, "of test splits": 2, "lost": 1, "not won when replayed": 1}
    assert learned.left_out == reasons

    won([6, 7, 8], "environment", out="tests")
    with refused("there are none. Left out: 3 of test splits"):
        afield.learn_skills("tests", "skills.json")
    assert not Path("skills.json").exists()


def test_a_frozen_suite_teaches_nothing_whatever_its_split_is_called():
    traces = afield.run(Searcher, [home(0, tags={"split": "train", "suite": "afield-1"})]).traces
    for lifelong in (False, True):
        learned = teach(EMPTY, traces, lifelong=lifelong)
        assert (learned.library, learned.left_out) == (EMPTY, {"of a frozen suite": 1})


def test_a_skills_world_is_read_in_any_letter_case():
    write_library(FETCH | {"world": " Household "})
    assert [skill.name for skill in read_library("skills.json").of_world("household")] == ["fetch_it"]


def test_a_library_can_be_read_again_after_two_skills_with_the_longest_name_were_proposed():
    proven = {"name": "a" * 80, "evidence": {"saved": 9, "replays": 3, "worked": 3}}
    proposed = [Skill.model_validate(fields | proven) for fields in (FETCH, HEAT_AND_SERVE)]
    teach(EMPTY, won([0]), lambda demonstrations, world: proposed).library.save(Path("skills.json"))
    assert len(read_library("skills.json").skills) == 2


def test_more_episodes_are_merged_into_a_skill():
    def search_of_taking(library):
        [skill] = [skill for skill in library.skills if skill.name == "find_and_take"]
        return skill.steps[0].search, skill.evidence.uses

    in_cabinets = teach(EMPTY, won([0, 1, 3, 4])).library
    assert search_of_taking(in_cabinets) == (("open *", "go to cabinet"), 4)
    merged = teach(in_cabinets, won([2, 5, 8])).library
    search, uses = search_of_taking(merged)
    assert (set(search), uses) == ({"open *", "go to cabinet", "go to fridge"}, 7)


def test_a_skill_that_stops_working_is_retired():
    only_the_first = {"do": ["take {item} from *"], "search": ["open *", "go to cabinet"], "limit": 1}
    write_library(FETCH | {"steps": [only_the_first, {"do": ["go to microwave"]}]})
    library = teach(read_library("skills.json"), won(range(4))).library
    assert [(one.name, one.reason) for one in library.retired] == [
        ("fetch_it", "it worked in only 0 of 4 replays")
    ]
    assert "fetch_it" not in [skill.name for skill in library.skills]


def test_a_persons_own_skill_survives_learning():
    steps = [{"do": ["take {item} from *"], "search": ["go to {place}", "open *"]}]
    write_library(FETCH | {"parameters": {"item": ["apple"], "place": ["fridge"]}, "steps": steps})
    own = read_library("skills.json")
    assert own.skills[0] in teach(own, won(range(4))).library.skills


def test_a_models_skills_are_kept_only_if_they_work_in_episodes_that_it_was_not_shown():
    shown = []
    gives_up = HEAT_AND_SERVE | {"name": "too_hasty"}
    gives_up["steps"] = [HEAT_AND_SERVE["steps"][0], HEAT_AND_SERVE["steps"][1] | {"limit": 1}]
    made_up = FETCH | {"name": "made_up", "steps": [{"do": ["conjure {item}"]}], "evidence": {"worked": 9}}

    def model(messages):
        shown.append(messages[-1]["content"])
        skills = [gives_up, made_up, {"name": "no_steps"}, FETCH | {"parameters": ["item"]}]
        return f"Here they are:\n```json\n{json.dumps(skills)}\n```"

    won(range(8), out="run")
    afield.learn_skills("run", "skills.json", model=model)
    skills = {skill.name: skill for skill in read_library("skills.json").skills}
    assert skills.keys() & {"fetch_it", "too_hasty", "made_up", "no_steps"} == {"fetch_it"}
    assert (skills["fetch_it"].evidence.worked, skills["fetch_it"].evidence.replays) == (4, 4)
    assert skills["fetch_it"].parameters == {"item": tuple(FOODS[4:])}
    assert not any(food in "".join(shown) for food in FOODS[4:])


def test_the_command_prints_the_skills_and_a_second_time_learns_nothing_new(cli):
    won(range(4), out="run")
    _status, printed, _messages = cli("skills run --out skills.json")
    assert re.search(r"find_and_take\(thing\) +household +4 +\d+ +\d of 4", printed)
    first = Path("skills.json").read_text()
    assert "Left out: 4 learned from before" in cli("skills run --out skills.json")[2]
    assert Path("skills.json").read_text() == first


def row_of_lamps(count):
    return from_files(LAMPS, lamps(count))


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenarios",
    [
        lambda: afield.generate("web", count=12, domains="forum"),
        lambda: afield.generate("navigation", count=6, difficulty=1),
        lambda: afield.generate("office", count=8),
        lambda: [row_of_lamps(count) for count in range(2, 7)],
        lambda: afield.from_webshop(data("webshop"), split="train")[::200][:12],
    ],
    ids=["web", "navigation", "office", "pddl", "webshop"],
)
def test_skills_are_learned_and_used_in_any_world(scenarios):
    scenarios = [in_split(scenario, "train") for scenario in scenarios()]
    afield.run("oracle", scenarios, out="run")
    assert afield.learn_skills("run", "skills.json")
    traces = afield.run(agent_file(f"{__name__}:first_skill_or_expert"), scenarios, max_steps=20).traces
    assert not any(trace.error for trace in traces)
    assert any(trace.decisions < len(trace.steps) for trace in traces)


def test_a_lifelong_run_drops_no_options_skills_and_replaces_no_users_file(cli):
    write_library(FETCH)
    Path("agent.toml").write_text('coordinator.options.only = { reasoner = "mcts", skills = "skills.json" }')
    command = "lifelong household --skills --episodes 1 --set rooms=1"
    assert "in place of the skills of 'only'" in cli(f"{command} --agent agent.toml")[2]
    Path("skills.json").rename("1-skills.json")
    assert "could replace that file" in cli(f"{command} --out .")[2]


def first_skill_or_expert(observation, info):
    first = info["admissible_commands"][0]
    return first if skill_named_in(first, info["skills"]) else (*expert_advice(info["env"]).commands, "")[0]


first_skill_or_expert.privileged = True


@pytest.mark.slow
def test_a_lifelong_run_learns_skills_after_each_domain_and_never_from_its_tests(cli):
    Path("oracle.toml").write_text('reasoner = "oracle"')
    command = "lifelong household --skills --episodes 5 --agent oracle.toml --set rooms=1 --out life --json"
    found = json.loads(cli(command)[1])
    first, second = read_library("life/1-skills.json"), read_library("life/2-skills.json")
    assert found["skills"] == [0, len(first.skills), len(second.skills)]
    assert first.skills
    assert second.learned_from == {"household/train": 5, "household/domain": 5}
    tests = afield.load_run("life/2-test-household-workshop").traces
    assert not {trace.scenario.id for trace in tests} & set(second.scenarios)
    assert "skills" in tests[0].agent.template

    last = Path("life/2-test-household-workshop/episodes.jsonl")
    last.write_text(last.read_text().splitlines(keepends=True)[0])
    assert json.loads(cli(command)[1]) == found
    assert read_library("life/2-skills.json") == second
