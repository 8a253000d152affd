"""How soon a learner wins on unseen layouts, with the default curriculum and without one."""

from functools import cache
from statistics import fmean

import afield
from examples import ppo

from .curriculum_text import from_a_teacher, from_own_wins, play
from .plots import curve, panels, save
from .study import SEEDS, over_seeds, print_table

TARGET = 0.8
STRATEGIES = ["uniform", "ladder"]

PPO_STEPS = {"uniform": 2_500_000, "ladder": 1_250_000, "plr": 1_250_000, "failures": 1_250_000}
VALIDATION_SEED = 100
PPO_ROLLOUTS_A_TEST = 30
PPO_TESTS = 200

TEXT_TESTS = 40
TEXT_PARTS = {
    "own_wins": (from_own_wins, "navigation", ppo.TASK, ppo.MAX_STEPS, (10_000, 20_000, 40_000)),
    "teacher": (from_a_teacher, "household", {}, None, (4_000, 8_000)),
}
"""How the text learner is trained, its world, parameters and step limit, and the steps at which to test."""
TITLES = {
    "ppo": "navigation, PPO",
    "own_wins": "navigation in text,\nfrom its own wins",
    "teacher": "household in text,\nfrom a teacher",
}


@cache
def navigation_tests(split):
    return afield.generate("navigation", split, count=PPO_TESTS, seed=1, **ppo.TASK)


def ppo_curve(strategy, seed, split):
    """Train PPO on its hard task. Return the steps so far and the success on a split, now and then."""
    policy = ppo.new_policy(seed)
    curriculum = afield.curriculum("navigation", strategy, seed=seed, **ppo.TASK)
    points = []
    for rollouts, steps in enumerate(ppo.train_on(policy, curriculum, PPO_STEPS[strategy], seed), start=1):
        if rollouts % PPO_ROLLOUTS_A_TEST == 0:
            points.append((steps, ppo.wins(policy, navigation_tests(split), max_steps=ppo.MAX_STEPS).mean()))
    return points


def text_curve(part, strategy, seed, split):
    """The same for the text learner. Each test follows the round in which its count of steps is passed."""
    train, world, parameters, max_steps, marks = TEXT_PARTS[part]
    tests = afield.generate(world, split, count=TEXT_TESTS, seed=1 + seed, **parameters)
    rounds = train(afield.curriculum(world, strategy, seed=seed, **parameters), seed, max_steps)
    points = []
    for mark in marks:
        learner, steps = next((learner, steps) for learner, steps in rounds if steps >= mark)
        points.append((steps, fmean(play(learner, scenario, seed, max_steps).won for scenario in tests)))
    return points


def curves_of(study, part, strategy):
    """Return a curve for each seed."""
    arguments = {"strategy": strategy, "split": "environment"}
    if part == "ppo":
        return [study.measure(ppo_curve, seed=seed, **arguments) for seed in SEEDS]
    return [study.measure(text_curve, part=part, seed=seed, **arguments) for seed in SEEDS]


def steps_to_target(curves):
    """Describe when the seeds first reached the target."""
    firsts = [next((steps for steps, success in points if success >= TARGET), None) for points in curves]
    reached = [steps for steps in firsts if steps]
    if len(reached) < len(curves):
        return f"{len(reached)} of {len(curves)} seeds got there"
    mean, _, high = over_seeds(reached)
    return f"{mean:,.0f} ± {high - mean:,.0f}"


def run(study):
    parts = study.chosen(TITLES)
    figure, all_axes = panels(
        [TITLES[part] for part in parts], "thousands of steps", "success on unseen layouts"
    )
    rows = []
    for part, axes in zip(parts, all_axes, strict=True):
        for strategy in STRATEGIES:
            curves = curves_of(study, part, strategy)
            tests = list(zip(*curves, strict=True))  # For each test, every seed's steps and success.
            steps = [fmean(steps for steps, _ in test) for test in tests]
            successes = [over_seeds(success for _, success in test) for test in tests]
            curve(axes, [count / 1000 for count in steps], successes, strategy)
            middle = len(tests) // 2 - 1
            cells = [f"{successes[index].percent()} at {steps[index]:,.0f}" for index in (middle, -1)]
            rows.append([part, strategy, steps_to_target(curves), *cells])
        axes.set_xlim(left=0)
    print_table(["learner", "strategy", f"steps to {TARGET:.0%}", "earlier", "at the end"], rows)
    save(figure, "curricula")

    if "ppo" in parts:
        for strategy in ("plr", "failures"):
            points = study.measure(ppo_curve, strategy=strategy, seed=VALIDATION_SEED, split="validation")
            steps, success = points[-1]
            print(f"{strategy}, one seed: {success:.0%} on validation at {steps:,} steps")
