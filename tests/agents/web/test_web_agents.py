from functools import partial
from random import Random

import gymnasium as gym

import afield
from afield.agents.baselines import expert_advice
from afield.agents.web.planner import WebPlanner
from support import site


def made(count, **parameters):
    return afield.generate("web", "validation", count, layouts=40, **parameters)


def lessons(trace):
    return [turn.notes["lesson"] for turn in trace.steps if "lesson" in turn.notes]


def test_the_planner_wins_and_asks_nothing_of_a_clear_instruction():
    run = afield.run("planner", made(20))
    assert run.success_rate >= 0.9
    assert not any(turn.is_question for trace in run.traces for turn in trace.steps)
    assert afield.run("random", made(20)).success_rate < 0.1


def test_the_planner_asks_once_when_the_instruction_is_ambiguous():
    for trace in afield.run(
        "planner", made(8, surprises="ambiguity", tasks=("cart", "find", "follow"))
    ).traces:
        assert trace.success and sum(turn.is_question for turn in trace.steps) == 1


def test_reflection_tells_a_glitch_from_a_fault():
    glitches = made(5, surprises="glitch", tasks="cart")
    for trace in afield.run("planner", glitches).traces:
        assert trace.success and [text.endswith("fails the first time") for text in lessons(trace)] == [True]
    assert afield.run(partial(WebPlanner, reflection=False), glitches).success_rate < 1
    for trace in afield.run("planner", made(5, surprises="fault", tasks="post")).traces:
        assert trace.success and all(text.endswith("does not work") for text in lessons(trace))


def test_the_planner_tries_another_way_when_a_label_misleads():
    lines = [
        'status "{notice}" if notice != ""',
        'navigation "Main"',
        '  link "Settings" do go "dead end"',
        '  link "Your corner" do go "profile"',
        'page "Welcome" = "home"',
        'page "Display settings" = "dead end"',
        'page "Me" = "profile"',
        '  form "Me"',
        '    textbox "Town" as query',
        '    button "Keep" do me.town = query; notice = "Kept."',
    ]
    scenario = site(
        instruction='edit my profile to have the location "Oslo".',
        site=lines,
        tables={"me": {"town": ["Lima"]}},
        goal=[{"table": "me", "field": "town", "value": "Oslo"}],
    )
    (trace,) = afield.run("planner", [scenario]).traces
    assert trace.success and [turn.action for turn in trace.steps[:2]] == ["click('3')", "click('4')"]


def test_the_planner_plays_the_same_from_the_text_of_its_observations_alone():
    for trace in afield.run("planner", made(8, surprises=True)).traces:
        planner = WebPlanner()
        planner.reset(trace.observation, {}, seed=0)
        observations = [trace.observation, *(turn.observation for turn in trace.steps[:-1])]
        commands = [planner.act(observation, {}).action for observation in observations]
        assert commands == [turn.action for turn in trace.steps]


def test_the_planner_is_labelled_hand_built_and_fails_on_sentences_that_it_was_not_written_for():
    reworded = afield.generate("web", "instruction", 20, layouts=40)
    run = afield.run("planner", reworded)
    assert run.traces[0].agent.hand_built
    assert run.success_rate < 0.5


def advice_after(env, commands):
    for command in commands:
        env.step(command)
    return expert_advice(env)


def test_the_expert_wins_from_wherever_a_walk_leaves_it_unless_it_says_otherwise():
    random, env, found = Random(0), gym.make("afield/Web-v0").unwrapped, 0
    for scenario in made(20, surprises=True):
        _, info = env.reset(options={"scenario": scenario})
        for command in scenario.witness[: random.randrange(len(scenario.witness))]:
            info = env.step(command)[4]
        for _ in range(3):
            info = env.step(random.choice([c for c in info["admissible_commands"] if "send" not in c]))[4]
        if commands := expert_advice(env).commands:
            assert [env.step(command)[4]["success"] for command in commands][-1]
            found += 1
    assert found >= 17


def test_the_expert_proves_that_an_order_cannot_be_taken_back():
    order = ["click('6')", "select_option('10', 'Large')", "click('13')"]
    env = gym.make("afield/Web-v0", scenarios=[site(witness=[*order, "send_msg_to_user('done')"])]).unwrapped
    env.reset()
    assert [advice_after(env, [command]).distance for command in order] == [3, 2, 1]
    assert advice_after(env, order[-1:]).quality == "dead"


def test_the_expert_answers_at_once_where_the_witness_would_take_a_step_more():
    lines = ['page "Teas" = "home"', '  link "More" do go "more"', '  text "Only {tea.offer}"']
    scenario = site(
        instruction="what does it cost?",
        site=[*lines, 'page "More" = "more"', '  text "Price: {tea.price}"'],
        tables={"tea": {"offer": ["3 dollars"], "price": [3]}},
        goal=[],
        answer={"table": "tea", "field": "price"},
        witness=["click('2')", "send_msg_to_user('3')"],
    )
    env = gym.make("afield/Web-v0", scenarios=[scenario]).unwrapped
    env.reset()
    assert expert_advice(env) == afield.Advice("exact", ["send_msg_to_user('3 dollars')"])
    assert [env.step(command)[4]["success"] for command in scenario.witness] == [False, True]
