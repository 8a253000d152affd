from functools import partial

import pytest
from shops import shopping, small_shop, socks

import afield
from afield.agents.baselines import expert_advice
from afield.agents.webshop.planner import ShopPlanner
from support import data


def test_the_planner_wins_four_fifths_of_the_test_goals_from_the_pages_alone():
    run = afield.run("planner", afield.from_webshop(data("webshop"), split="test"))
    assert run.success_rate >= 0.8 and not run.traces[0].agent.sees_legal_actions
    assert all(trace.outcome in ("success", "failure") and len(trace.steps) <= 50 for trace in run.traces)


def test_the_planner_does_the_same_in_both_modes():
    goals = afield.load_scenarios(data("webshop"))[500:560]
    plain, rich = (
        afield.run("planner", [goal.model_copy(update={"mode": mode}) for goal in goals]).traces
        for mode in ("text", "text_rich")
    )
    assert [[step.action for step in one.steps] for one in plain] == [
        [s.action for s in one.steps] for one in rich
    ]


def test_the_planner_learns_what_a_result_lacks_and_a_second_try_passes_it_by():
    scenario = socks().model_copy(
        update={"instruction": "Find me thin, thin, thin, thin socks with size: large"}
    )
    first = ShopPlanner()
    tries = [
        afield.run(lambda: first, [scenario]),
        afield.run(partial(ShopPlanner, lessons=first.lessons), [scenario]),
    ]
    opened = [[step.action for step in run.traces[0].steps].count("click[b02]") for run in tries]
    assert first.lessons[0].text == "B02 does not come in size: large"
    assert opened[0] and not opened[1]


def test_a_planner_that_does_not_reflect_buys_the_first_result():
    (trace,) = afield.run(partial(ShopPlanner, reflection=False), [socks()]).traces
    assert [step.action for step in trace.steps[1:]] == [
        "click[b01]",
        "click[red]",
        "click[large]",
        "click[buy now]",
    ]


@pytest.mark.parametrize("scenario", small_shop(), ids=lambda scenario: scenario.tags["goal"])
def test_the_expert_s_distance_is_that_of_a_search_through_every_state(scenario):
    env, _ = shopping(scenario)
    searches = ["search[socks]", "search[oak]"]
    waiting, edges, claimed = [(env.snapshot(), searches)], {}, {}
    while waiting:
        saved, commands = waiting.pop()
        env.restore(saved)
        if (key := env.state_key()) in edges:
            continue
        edges[key], claimed[key] = [], expert_advice(env)
        for command in commands:
            env.restore(saved)
            page, _, terminated, _, info = env.step(command)
            edges[key].append("won" if info["success"] else env.state_key())
            if not terminated and "Page 3" not in page:
                clicks = [one for one in info["admissible_commands"] if one.startswith("click")]
                waiting.append((env.snapshot(), clicks + searches))
    distances = {"won": 0}
    for distance in range(1, 8):
        distances = {key: distance for key in edges if distances.keys() & edges[key]} | distances
    for key, advice in claimed.items():
        assert (advice.quality, advice.distance) == (
            ("exact", distances[key]) if key in distances else ("dead", None)
        )


def test_the_oracle_wins_exactly_the_goals_marked_winnable():
    for trace in afield.run("oracle", afield.load_scenarios(data("webshop"))[500:650], max_steps=8).traces:
        assert trace.success == (trace.scenario.tags["winnable"] == "yes")
