import re

import pytest
from models import design, fake, small_model

import afield
from afield.agents.agent import Outage
from afield.agents.language.language_agent import EXAMPLES
from afield.agents.language.pddl_problems import KnownFacts, find_section
from afield.core.data import packaged_text
from afield.core.errors import InputError
from afield.planners.planner import plan_repeatably
from support import FLAT_PLAN, FOOD, flat, site

WORLDS = ["household", "navigation", "web"]
HOT_APPLE = "(:goal (exists (?i - item) (and (item-kind ?i apple) (is-hot ?i) (inside ?i desk-1))))"
GUESSES = "(heats microwave-1) (part-of desk-1 office-1) (place-kind desk-1 desk)"


def play(agent, server, scenario, **options):
    return afield.run(agent, [scenario], model="m", base_url=server.url, **options).traces


@pytest.mark.parametrize("world", WORLDS)
def test_react_wins_by_the_models_commands_with_an_example(world):
    scenario = min(afield.generate(world, "validation", 4), key=lambda one: len(one.witness))
    with fake(*(f"Thought: next.\nAction: {command}" for command in scenario.witness)) as server:
        (trace,) = play("react", server, scenario)
    assert trace.success
    first = trace.steps[0].notes
    assert EXAMPLES[world][0].task in first["prompt"] and scenario.instruction in first["prompt"]
    assert (first["reply"], first["tokens"]) == (f"Thought: next.\nAction: {scenario.witness[0]}", 110)


@pytest.mark.parametrize("world", WORLDS)
def test_an_examples_goal_is_in_its_worlds_domain(world):
    knowledge = KnownFacts(world)
    for example in EXAMPLES[world]:
        problem = knowledge.problem(find_section(example.goal, ":goal"), [])
        result = plan_repeatably(knowledge.domain_text, problem, 1e6)  # It raises on an unknown predicate.
        assert not result.actions  # Nothing is known of the place.


def test_the_households_examples_name_no_kind_that_could_be_held_out():
    kinds = set(packaged_text("afield.envs.household", "kinds.txt").split())
    named = {word for example in EXAMPLES["household"] for word in re.findall(r"(\w+) \d", example.episode)}
    assert named and named & kinds <= {"door"}


@pytest.mark.parametrize("agent", ["react", "llm-pddl"])
def test_no_prompt_shows_a_generated_task_but_the_one_in_play(agent):
    scenario = flat()
    with fake("Action: look") as server:
        (trace,) = play(agent, server, scenario, max_steps=1)
    system = server.requests[0]["messages"][0]["content"]
    tasks = re.findall(r"(?:The task|Your task is to): (.*)", system)
    assert not trace.error and tasks == [EXAMPLES["household"][0].task, scenario.instruction]


@pytest.mark.parametrize("tools", ["true", "false"])
def test_reacts_prompt_hints_at_no_surprise(tmp_path, tools):
    with fake("Action: look") as server:
        play(design(tmp_path, 'reasoner = "react"', f"model.tools = {tools}"), server, flat(), max_steps=1)
    system = server.requests[0]["messages"][0]["content"]
    assert not re.search("ambig|vague|unclear|decoy|an order|ignore|trust|impossible", system, re.IGNORECASE)


@pytest.mark.parametrize(("wording", "is_offered"), [("afield", True), ("alfworld", False)])
def test_reacts_prompt_names_ask_and_report_only_where_they_are_commands(wording, is_offered):
    one_room = {"rooms": ["office 1"], "doors": [], "receptacles": [{"name": "desk 1", "room": "office 1"}]}
    things = {"items": [{"name": "apple 1", "places": ["desk 1"], "traits": FOOD}], "accepts": {}}
    with fake("Action: look") as server:
        play("react", server, flat(wording=wording, **one_room, **things), max_steps=1)
    system = server.requests[0]["messages"][0]["content"]
    assert ("`ask`" in system, "report_infeasible('why')" in system) == (is_offered, is_offered)


def test_react_wins_an_impossible_task_by_reporting_it():
    with fake(
        "Thought: I have looked.\nAction: report_infeasible('There's no pear, or any fruit.')"
    ) as server:
        (trace,) = play("react", server, flat(infeasible="There is no pear."))
    assert trace.success and len(server.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "Here are my (:goal ...) and (:init ...):\n(:goal (explored))",
        "(:goal (explored)) ; as the (:goal <condition>) above",
        "So (:goal (explored)) it is.\n```pddl\n(:goal\n  (explored))\n```",
    ],
)
def test_a_goal_is_found_among_mentions_of_it(answer):
    assert str(find_section(answer, ":goal")) == "(:goal (explored))"


def test_two_different_goals_are_asked_about():
    with pytest.raises(InputError, match="only one"):
        find_section("(:goal (explored)) and afterwards (:goal (arrived))", ":goal")


@pytest.mark.parametrize(("agent", "second"), [("reflexion", "success"), ("react", "truncated")])
def test_reflexion_carries_its_lesson_to_the_next_try(agent, second):
    plan = iter(FLAT_PLAN)

    def model(request):
        if "which assumption" in request["messages"][-1]["content"]:
            return "The apple is in fridge 1."
        knows = "earlier try: The apple is in fridge 1." in request["messages"][0]["content"]
        return f"Action: {next(plan) if knows else 'look'}"

    with fake(model) as server:
        traces = play(agent, server, flat(), trials=2, max_steps=10)
    assert [trace.outcome for trace in traces] == ["truncated", second]
    assert ("lesson" in traces[0].notes) == (agent == "reflexion")


def test_a_models_lesson_is_remembered_without_its_numbers(tmp_path):
    with fake("Action: fly", "Action: fly", "Action: fly", "Try fridge 1 first.", "Action: look") as server:
        options = {"memory": tmp_path / "m.db", "lifelong": True, "max_steps": 4}
        (first,), (second,) = (play("reflexion", server, flat(), seed=seed, **options) for seed in (0, 1))
    assert first.steps[3].notes["parts"] == ["reasoner", "reasoner/model", "reasoner/model", "reflection"]
    assert "Lesson: Try fridge first." in second.steps[0].notes["prompt"]


def test_the_model_can_ask_for_what_a_filter_dropped(tmp_path):
    agent = design(tmp_path, 'reasoner = "react"', 'perception = "relevant"', "model.examples = 0")
    scenario = site('text "Our teas are picked by hand in the hills, and packed on the same day."')
    with fake("Action: show all", "Action: go_back()") as server:
        (trace,) = play(agent, server, scenario, max_steps=1)
    short, whole = (request["messages"][-1]["content"] for request in server.requests[:2])
    assert "show all" in short and "by hand" not in short and "by hand" in whole
    assert [(step.action, step.tokens) for step in trace.steps] == [("go_back()", 220)]
    with fake("Action: show all", (404, {}, "gone")) as server, pytest.raises(Outage, match="gone"):
        play(agent, server, scenario)


def test_llm_pddl_repairs_its_problem_and_guesses_again():
    def guess(place):
        apple = place and f"(item-kind some apple) (inside some {place})"
        return f"Sure:\n```\n{HOT_APPLE}\n(:init {GUESSES} {apple})\n```"

    script = HOT_APPLE[:-1], HOT_APPLE.replace("is-hot", "is-hott"), guess("fridge-1"), guess("")
    with fake(*script) as server:
        (trace,) = play("llm-pddl", server, flat())
    asked = [request["messages"][-1]["content"] for request in server.requests]
    assert "never closed" in asked[1] and "did you mean 'is-hot'" in asked[2]
    assert trace.success and len(trace.steps) == len(FLAT_PLAN) and trace.steps[0].notes["plan"]
    assert "(item-kind ?i1 apple) (is-hot ?i1)" not in trace.steps[0].notes["prompt"]


def test_llm_pddl_plans_in_navigation():
    def model(request):
        return (
            "(:goal (done clause0))"
            if "(wants-" in request["messages"][-1]["content"]
            else "(:goal (explored))"
        )

    scenarios = [one for one in afield.generate("navigation", "train", 30) if one.tags["task"] == "go_to"]
    with fake(model) as server:
        assert play("llm-pddl", server, min(scenarios, key=lambda one: len(one.witness)))[0].success


def test_llm_pddl_plans_on_the_web():
    def model(request):
        facts = request["messages"][-1]["content"]
        if link := re.search(r"reads (e\d+) link t-green-tea\)", facts):
            return f"(:goal (ticked {link[1]}))"
        size, order = (
            re.search(rf"reads (e\d+) {name}\)", facts)[1] for name in ("combobox t-size", "button t-order")
        )
        if f"Did (click {order}" in facts:
            return "(:goal (said t-done))"
        return f"(:goal (ticked {order})) (:init (needs {order} {size} t-large))"

    with fake(model) as server:
        assert play("llm-pddl", server, site())[0].success


@pytest.mark.parametrize(
    "reply", ["No idea.", "(:goal)", "(:goal (empty-handed))", "(:goal (near (x)) (:init 3", "(:goal " * 500]
)
def test_llm_pddl_gives_up_on_a_model_that_writes_no_problem(reply):
    with fake(reply) as server:
        (trace,) = play("llm-pddl", server, flat())
    assert trace.outcome == "truncated" and trace.tokens == 110 * len(server.requests) < 2000


@pytest.fixture(scope="module")
def llama():
    with small_model(context=256) as address:
        yield address


@pytest.mark.parametrize(("reasoner", "reflects"), [("react", False), ("react", True), ("llm-pddl", False)])
@pytest.mark.slow
def test_each_agent_talks_to_a_real_server(llama, tmp_path, reasoner, reflects):
    """The server's context is smaller than the agent supposes, so it must shorten the PDDL prompt."""
    lines = f'reasoner = "{reasoner}"', f"reflection = {str(reflects).lower()}"
    request = """request = {grammar = 'root ::= "Action: " ("look" | "help")'}"""  # It would ramble.
    agent = design(tmp_path, *lines, "[model]", "examples = 0", request)
    (trace,) = afield.run(agent, [flat()], model="smol", base_url=llama, max_steps=1).traces
    assert (trace.outcome, trace.error) == ("truncated", "")
    assert trace.steps[0].notes["reply"].strip() and trace.tokens > 100
    assert ("lesson" in trace.notes) == reflects


def test_a_real_server_that_cuts_every_reply_stops_the_run(llama, tmp_path):
    request = "request = {max_tokens = 2, ignore_eos = true}"
    agent = design(tmp_path, 'reasoner = "react"', "[model]", "examples = 0", request)
    with pytest.raises(Outage, match="cut off"):
        afield.run(agent, [flat()], model="smol", base_url=llama)
