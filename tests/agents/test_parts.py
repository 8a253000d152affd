import re

import gymnasium as gym
import pytest
from models import design

import afield
from afield.agents.perception import filter_page
from support import FLAT_PLAN, LAMPS, flat, lamps, refused, site

PAGE = """A remark.

RootWebArea 'Teas'
\t[1] main ''
\t\t[2] group 'Overview'
\t\t\tStaticText 'Price: $4'
\t\t\tStaticText 'Origin: Assam'
\t\t[3] list ''
\t\t\t[4] listitem ''
\t\t\t\t[5] link 'Black tea'
\t\t\t[6] listitem ''
\t\t\t\t[7] heading "Earl's green tea"
\t\t\t\t[8] link 'Details'
\t[9] contentinfo ''
\t\t[10] link 'Careers and other things that nobody reads'"""


def test_one_changed_line_takes_reflection_away(tmp_path):
    vague = afield.generate("household", "validation", 3, surprises="ambiguity")
    for line, asks in [("reflection = true", True), ("reflection = false", False)]:
        traces = afield.run(design(tmp_path, 'reasoner = "planner"', line), vague).traces
        assert any(step.is_question for trace in traces for step in trace.steps) == asks


def test_a_file_as_people_save_it_means_the_same(tmp_path):
    (path := tmp_path / "Mine.TOML").write_bytes(
        b'\xef\xbb\xbfReasoner = "Planner"\r\n\r\nperception = "WHOLE"\r\n'
    )
    assert afield.run(str(path), [flat()]).traces[0].steps == afield.run("planner", [flat()]).traces[0].steps


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("reflexion = true", "agent.toml: reflexion: there is no such field"),
        ('reasoner = "planer"', "did you mean 'planner'"),
        ('priors = "learned"', "need a memory"),
        ("version = 2\nnovelty = 1", "its format version is 2; this afield reads 1"),
        ('model = "small"', r"under \[model\]"),
        ('model.name = "small"', "name a reasoner"),
        ("model.temperature = 1", "temperature belongs in request"),
        ('memory = ""', "memory: expected a path"),
        ("model.request.stream = true", "'stream' is set by afield"),
        ('reasoner = "mine.py:Mine"', "MODULE:NAME"),
        ("perception = ", "agent.toml: Invalid value"),
        ('model.api_key = "secret"', "model.api_key: there is no such field$"),
        ('reasoner = "mcts"\nsearch.value = "progres"', "did you mean 'progress'"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, line, message):
    with refused(message):
        afield.run(design(tmp_path, line), [flat()])


def test_a_changed_file_is_a_changed_evaluation(tmp_path):
    options = {"scenarios": [flat()], "out": tmp_path / "out", "judge": 0}
    afield.evaluate(design(tmp_path, "reflection = true"), **options)
    with refused("configuration has changed"):
        afield.evaluate(design(tmp_path, "reflection = false"), **options)


def test_advice_is_checked_where_a_worlds_author_makes_it():
    assert afield.Advice("bound", ["a", "b"]) == afield.Advice("bound", ("a", "b"))
    with refused("did you mean 'exact'"):
        afield.Advice("exakt")
    with refused("not one string"):
        afield.Advice("exact", "look")


def test_the_pddl_planner_takes_over_from_the_state_that_it_is_handed():
    env = gym.make("afield/Pddl-v0", domain=LAMPS, problem=lamps(2), max_steps=8).unwrapped
    env.reset()
    actions = iter(["(flip l0)", "", "(fly)", "(walk l0 l1)"])
    (trace,) = afield.run(lambda _: next(actions, ""), [env.scenario], max_steps=8).traces
    rescued = trace.hand_over("planner", step=4)
    assert rescued.success and {step.action for step in rescued.steps[4:]} == {"(power)", "(flip l1)"}


def test_the_relevant_filter_keeps_ancestors_and_siblings_and_tells_what_it_dropped():
    found = filter_page("relevant", PAGE, 'tell me the price of "Earl\'s green tea".')
    assert found.dropped_ids == {"4", "5", "9", "10"}
    assert found.text.split("\n") == [
        *(line for line in PAGE.split("\n") if line not in found.dropped_lines),
        "(2 main, 2 contentinfo lines hidden: show all)",
    ]


@pytest.mark.parametrize("how", ["relevant", "similar"])
def test_a_filter_halves_pages_and_keeps_the_next_element(how):
    before, after, kept = 0, 0, []
    for scenario in afield.generate("web", "validation", 60, seed=1):
        env = gym.make("afield/Web-v0", scenarios=[scenario])
        observation = env.reset()[0]
        for command in scenario.witness:
            page = observation[observation.index("RootWebArea") :]
            text = filter_page(how, page, scenario.instruction).text
            before, after = before + len(page), after + len(text)
            kept += [
                f"[{one}]" in text for one in re.findall(r"^(?:click|fill|select_option)\('(\d+)'", command)
            ]
            observation = env.step(command)[0]
    assert after <= before / 2 and sum(kept) >= 0.98 * len(kept)


@pytest.mark.parametrize("world", ["household", "navigation"])
def test_a_filter_passes_what_is_no_page(tmp_path, world):
    scenarios = afield.generate(world, "validation", 1)
    plain, seeing = (
        afield.run(one, scenarios).traces[0]
        for one in ("planner", design(tmp_path, 'perception = "similar"'))
    )
    assert [step.action for step in plain.steps] == [step.action for step in seeing.steps]
    assert seeing.steps[0].notes["parts"] == ["perception", "reasoner", "reasoner/planning"]


def test_tree_search_wins_small_scenarios_in_every_world_and_is_labelled_privileged():
    grid = afield.generate("navigation", "train", size=6, rooms=1, tasks="pick_up")[0]
    run = afield.run("mcts", [flat(), grid, site()])
    assert run.success_rate == 1 and run.summary()["privileged"]
    assert run.traces == afield.run("mcts", [flat(), grid, site()]).traces


def test_tree_search_does_no_more_than_its_counted_work(tmp_path):
    agent = design(
        tmp_path, 'reasoner = "mcts"', "search = {simulations = 7, searches = 2, value = 'rollout'}"
    )
    (trace,) = afield.run(agent, [flat()]).traces
    assert [step.notes["simulations"] for step in trace.steps if "plan" in step.notes] == [7, 7]
    assert trace.outcome == "truncated"


def test_tree_search_follows_a_users_prior_and_value(tmp_path, monkeypatch):
    (tmp_path / "hunches.py").write_text(f"""
def prior(observation, info):
    info["env"].step("go to cabinet 2")
    return [command in {FLAT_PLAN} for command in info["admissible_commands"]]

def value(observation, info):
    return 0
""")
    monkeypatch.syspath_prepend(tmp_path)
    lines = 'reasoner = "mcts"', "[search]", 'prior = "hunches:prior"', 'value = "hunches:value"'
    (trace,) = afield.run(design(tmp_path, *lines), [flat()]).traces
    assert trace.success and {step.action for step in trace.steps} == set(FLAT_PLAN)
