"""Each expected value is worked out by hand, in the comment beside it."""

import json
from functools import partial

import numpy as np
import pytest
from pytest import approx

import afield
from afield.evaluation.analysis.intervals import (
    ClusteredSample,
    newcombe_interval,
    paired_t_interval,
    t_critical_value,
    wilson_interval,
)
from afield.evaluation.analysis.review import Review
from afield.evaluation.reports.compare import compare
from support import FLAT_PLAN, flat, refused


class Reciter:
    """Says the commands that it is given for the instruction, and then nonsense."""

    def __init__(self, scripts):
        self.scripts = scripts

    def reset(self, observation, info, seed):
        script = next(script for key, script in self.scripts.items() if key in observation)
        self.commands = iter(script)

    def act(self, observation, info):
        return next(self.commands, "dance")


def report_on(scripts, scenarios, **options):
    return afield.evaluate(partial(Reciter, scripts), scenarios=scenarios, **options).summary()


def chore(name, **tags):
    return flat(instruction=name, max_steps=20, witness=FLAT_PLAN, tags=tags)


def test_the_metrics_of_four_episodes():
    def sure(confidence, commands):
        return [afield.Step(command, confidence=confidence, tokens=3) for command in commands]

    scripts = {
        "direct": sure(np.float32(0.75), FLAT_PLAN),
        "slow": sure(0.75, ["dance"] * 4 + ["ask which apple", *FLAT_PLAN]),
        "lost": sure(0.25, ["dance"] * 20),
        "broken": [3],
    }
    tasks = {"direct": "a", "slow": "a", "lost": "b", "broken": "b"}
    found = report_on(scripts, [chore(name, task=task) for name, task in tasks.items()], judge=100)
    expected = {
        "errors": 1,
        "success_rate": 2 / 4,
        "success_without_errors": 2 / 3,
        "mean_steps": (10 + 15 + 20 + 0) / 4,
        "mean_progress": 2 / 3,
        "weighted_success": (10 / 10 + 10 / 15 + 0 + 0) / 4,
        "step_success_rate": (10 + 10 + 0) / 45,
        "mean_questions": 1 / 3,
        "mean_tokens": 3 * 45 / 4,
        "layouts": 1,
    }
    assert {name: found[name] for name in expected} == approx(expected)
    # Those who said 0.75 all won, and the one who said 0.25 lost.
    assert (found["calibration"]["error"], found["calibration"]["brier"]) == approx((0.25, 0.25**2))
    assert found["overall"]["worst"]["task"] == "b"
    assert (found["overall"]["score"], found["overall"]["deviation"]) == (0.5, 0.5)
    assert "fewer than 10 layouts" in found["warnings"][-1]
    json.dumps(found, allow_nan=False)


def test_an_agent_that_raises_in_a_split_has_a_gap_there():
    scripts = {"Xanadu": FLAT_PLAN, "Yonder": [3]}
    splits = {
        "validation": [chore(f"Xanadu {number}") for number in range(4)],
        "task": [chore("Xanadu 4"), *(chore(f"Yonder {number}") for number in range(3))],
    }
    found = report_on(scripts, splits, judge=0)["worlds"]["household"]["splits"]["task"]
    assert (found["gap"]["value"], found["overall"]["score"]) == (3 / 4, 1 / 4)
    assert found["success_without_errors"] == 1


def test_refusals_are_counted_and_are_neither_progress_nor_exploration():
    found = report_on({"Xanadu": ["dance", "take pig", *FLAT_PLAN]}, [chore("Xanadu")], judge=100)
    assert (found["refusal_rate"], found["step_success_rate"], found["exploration_rate"]) == approx(
        (2 / 12, 10 / 12, 0)
    )


def test_a_first_look_is_exploration_and_a_second_is_not():
    detour = ["go to countertop 1", "go to fridge 1", "go to countertop 1"]
    review = Review(
        afield.run(partial(Reciter, {"Xanadu": detour}), [chore("Xanadu")], max_steps=3).traces[0]
    )
    effects = [review.effect(step) for step in range(3)]
    assert [(one.nearer, one.revealed) for one in effects] == [(False, True), (True, True), (False, False)]
    assert [review.advice(moment).distance for moment in range(4)] == [10, 10, 9, 10]


def test_a_command_of_several_moves_is_one_step_of_a_longer_path():
    corridor = afield.from_ascii("######\n#>..G#\n######")
    found = report_on({"": ["turn left", "turn right", "go to the goal"]}, [corridor])
    assert (found["mean_steps"], found["mean_path_length"]) == (3, 5)
    assert (found["weighted_success"], found["shortest_is_exact"]) == (3 / 5, 1)
    assert found["step_success_rate"] == 2 / 3


def test_without_the_expert_the_witness_bounds_the_shortest_path():
    found = report_on({"Xanadu": ["dance"] * 10 + FLAT_PLAN}, [chore("Xanadu")], judge=0)
    assert (found["weighted_success"], found["shortest_is_exact"], found["step_success_rate"]) == (
        0.5,
        0,
        None,
    )


def test_a_gap_that_is_only_length_vanishes_at_matched_length():
    def some(split, short, long):
        return [
            chore(f"{kind} {split} {number}").model_copy(update={"witness": FLAT_PLAN * times})
            for kind, count, times in (("short", short, 1), ("long", long, 3))
            for number in range(count)
        ]

    sets = {"validation": some("v", 3, 1), "task": some("t", 1, 3)}
    found = report_on({"short": FLAT_PLAN, "long": []}, sets, judge=0)["worlds"]["household"]["splits"][
        "task"
    ]
    assert (found["gap"]["value"], found["gap"]["paired"]) == (3 / 4 - 1 / 4, False)
    assert found["matched_gap"]["value"] == approx(0) and found["mean_witness_length"] == 25


def test_partial_scores_and_unwinnable_scenarios_are_reported():
    trace = afield.run(
        partial(Reciter, {"Xanadu": []}), [chore("Xanadu", winnable="no")], max_steps=1
    ).traces[0]
    paid = trace.model_copy(update={"steps": (trace.steps[0].model_copy(update={"reward": 0.5}),)})
    summary = afield.Run([trace, paid]).summary()
    assert (summary["mean_score"], summary["success_rate"], summary["unwinnable"]) == (0.25, 0, 2)


def test_the_cost_of_being_general():
    scenarios = [chore(f"{task}{number}.", task=task) for task in "ab" for number in range(4)]

    def trained(on, wins):
        scripts = dict.fromkeys([f"{name}." for name in wins.split()], FLAT_PLAN) | {"": []}
        return afield.run(partial(Reciter, scripts), scenarios, trained_on=on)

    found = compare(trained("all", "a0 a1 b0 b1"), trained("a", "a0 a1 a2 a3"), trained("B", "a0 b0 b1 b2"))
    # The mean of 4/4 - 2/4 and 3/4 - 2/4.
    assert [(one["generalist"], one["cost"]) for one in found["generalisability_cost"]] == [("run 1", 0.375)]
    assert found["trained_against_tested"][2]["tested_on"] == {"household/a": 0.25, "household/b": 0.75}
    ahead = found["runs"][1]["difference"]
    assert (ahead["value"], ahead["paired"], ahead["count"]) == (0, True, 8)
    with refused("two runs or more"):
        compare("one")


def test_independent_episodes_get_wilsons_interval():
    # Newcombe (1998) gives 0.2553 to 0.3662 for 81 of 263.
    assert wilson_interval(ClusteredSample([(1, 1, 1, 81), (1, 1, 0, 182)]))["interval"] == approx(
        (0.2553, 0.3662), abs=0.003
    )
    assert [t_critical_value(freedom) for freedom in (4, 9, 30)] == approx([2.776, 2.262, 2.042], abs=0.001)


@pytest.mark.parametrize(
    ("layouts", "each", "truth", "likeness"),
    [(60, 1, 0.9, 0), (12, 20, 0.4, 0.3), (40, 8, 0.8, 0.5), (30, 30, 0.97, 0.3)],
)
@pytest.mark.slow
def test_intervals_cover_a_known_rate_and_a_known_gap(layouts, each, truth, likeness):
    random, covered = np.random.default_rng(1), []

    def wins(mean):
        scale = 1 / likeness - 1 if likeness else 1e9
        return random.binomial(each, random.beta(mean * scale, (1 - mean) * scale, layouts))

    def counted(sums):
        return ClusteredSample(
            (each, each, total, n) for total, n in zip(*np.unique(sums, return_counts=True), strict=True)
        )

    for _ in range(200):
        first, second = wins(truth), wins(truth - 0.2)
        found = (
            wilson_interval(counted(first)),
            paired_t_interval(counted(first - second)),
            newcombe_interval(counted(first), counted(second)),
        )
        covered.append(
            [
                one["interval"][0] <= true <= one["interval"][1]
                for one, true in zip(found, (truth, 0.2, 0.2), strict=True)
            ]
        )
    assert np.mean(covered, axis=0) == approx(0.95, abs=0.04)


def test_an_experts_failure_is_reported_and_the_episode_stands(monkeypatch):
    monkeypatch.setattr(Review, "advice", lambda *_: 1 / 0)
    found = report_on({"Xanadu": FLAT_PLAN}, [chore("Xanadu")])
    assert (found["success_rate"], found["step_success_rate"]) == (1, None)
    assert "expert failed in 1 episodes" in found["warnings"][0]


def test_an_interval_counts_layouts_and_within_a_single_one_scenarios():
    def interval(homes):
        rooms = [{"rooms": ["kitchen 1", "office 1", *["hall 1"] * (number % homes)]} for number in range(40)]
        scenarios = [chore(f"Xanadu {number}").model_copy(update=one) for number, one in enumerate(rooms)]
        return report_on({"Xanadu": FLAT_PLAN}, scenarios, judge=0, repeats=2)["interval"]

    # After n wins of n, Wilson's lower end is n / (n + t^2).
    assert interval(1) == approx((40 / (40 + 2.023**2), 1), abs=0.001)
    assert interval(2) == approx((2 / (2 + 12.706**2), 1), abs=0.001)


def test_pairs_that_all_agree_leave_room_for_a_small_gap():
    # If 5% of pairs truly differed, 50 pairs would all agree one time in 13.
    low, high = paired_t_interval(ClusteredSample([(1, 1, 0, 50)]))["interval"]
    assert low < -0.05 < 0.05 < high
