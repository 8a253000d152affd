import ast
import random

import pytest

import afield
from support import LAMPS, ROOT, lamps, refused, val_accepts

PLAN = ["(power)", "(flip l0)", "(walk l0 l1)", "(flip l1)"]


def test_a_plan_file_is_read_as_planners_write_it():
    text = "\ufeff; found by hand\n0: (POWER) [1]\n\n1.000: ( flip  l0 )\r\n"
    text += "walk l0 l1\n(flip l1) ; last\n; cost = 4\n"
    assert afield.validate(LAMPS, lamps(2), text) == afield.validate(LAMPS, lamps(2), PLAN)
    assert afield.validate(LAMPS, lamps(2), PLAN).cost == 4


def test_a_plan_may_be_a_path_and_its_verdict_is_true_only_if_it_is_valid(tmp_path):
    (path := tmp_path / "sas_plan").write_text("\n".join(PLAN))
    assert afield.validate(LAMPS, lamps(2), path) and afield.validate(LAMPS, lamps(2), str(path))
    assert not afield.validate(LAMPS, lamps(3), path)


def test_an_argument_of_the_wrong_type_is_named():
    for call, message in [
        (lambda: afield.validate(LAMPS, lamps(2), afield.plan(LAMPS, lamps(2))), "actions must be strings"),
        (lambda: afield.Planner(LAMPS, lamps(2)).plan([("at", "l0")]), "state must be strings"),
        (lambda: afield.plan(LAMPS, None), "problem must be a path or PDDL text"),
        (lambda: afield.plan(LAMPS, lamps(2), time_limit="30"), "time limit must be a number"),
    ]:
        with refused(message):
            call()


@pytest.mark.parametrize(
    ("plan", "step", "reason"),
    [
        (
            [*PLAN[:2], "(flip l1)", "(walk l5)"],
            3,
            "step 3, (flip l1): its precondition (at l1) does not hold",
        ),
        (["(power)", "(power)"], 2, "precondition (not (powered)) does"),
        (["(walk l0 l0)"], 1, "precondition (or (next l0 l0) (next l0 l0)) does"),
        (["(flips l0)"], 1, "unknown action 'flips'; did you mean 'flip'?"),
        (["(flip)"], 1, "takes 1 arguments, not 0"),
        (["(flip l00)"], 1, "did you mean 'l0'?"),
        (["(flip rock)"], 1, "'rock' is not of type lamp"),
        (["(power) (power)"], 2, "precondition (not (powered)) does"),
        (["7: (power)", "2: (flip l1)"], 1, "step 1, (flip l1) at time 2: its precondition (at l1)"),
        (["0: (flip l0)", "0: (walk l0 l1)"], 2, "it deletes (at l0), which (flip l0) tests at the same"),
        (PLAN[:3], None, "the goal (lit l1) does not hold at the end"),
    ],
)
def test_the_first_failing_step_and_condition_are_named(plan, step, reason):
    verdict = afield.validate(
        LAMPS, lamps(2, "(forall (?l - lamp) (lit ?l))").replace("- lamp)\n", "- lamp rock)\n"), plan
    )
    assert (verdict.valid, verdict.step) == (False, step) and reason in verdict.reason


@pytest.mark.parametrize(
    "text",
    [
        "(power) (flip l0)(walk l0 l1), (flip l1)",
        "0: (power) 1: (flip l0) 2: (walk l0 l1) 3: (flip l1)",
        "```pddl\r\n(power)\r\n(flip l0)\r\n(walk l0\r\n  l1)\r\n(flip l1)\r\n```",
        "step    0: POWER\n        1: FLIP L0\n        2: WALK L0 L1\n        3: FLIP L1\n     ",
        "1. (power)\n2. (flip l0)\n3. (walk l0, l1)\n4. flip l1\n",
        "1) (power)\n2) (flip l0)\n3) (walk l0 l1)\n4) (flip l1)\n",
        "- (power)\n- (flip l0)\n* (walk l0 l1)\n- flip l1\n",
        "Step 1: (power)\nStep 2: (flip l0)\nStep 3: (walk l0 l1)\nStep 4: (flip l1)\n",
        "10: (flip l1) [1.000]\n9.5: (walk l0 l1) [1.000]\n0: (power) 0: (flip l0)\n",
    ],
)
def test_every_layout_of_a_right_plan_is_valid(text):
    verdict = afield.validate(LAMPS, lamps(2), text)
    assert (verdict.valid, verdict.cost) == (True, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Here is the plan:\n(power)\n", "1:1: expected a step"),
        ("(power)\nFlip the lamp\n", "2:1: expected a step"),
        ("(power)\nflips l0\n", "2:1: .*did you mean 'flip'"),
        ("(power)\n(flip l0\n", "2:1: expected a step"),
        ("(power)\nflip(l0)\n", "2:1: expected a step"),
        ("(power)\n(flip 'l0')\n", "2:1: expected a step"),
        ("(power)\n(flip l0\u200b)\n", "2:1: expected a step"),
        ("((power) (flip l0))\n", "1:1: expected a step"),
        ("(power) ()\n", "1:9: expected a step"),
        ("2. (flip l0)\n1. (power)\n", "2:1: the steps are not numbered in order"),
        ("5: (power)\n(flip l0)\n", "2:1: the order is unclear"),
    ],
)
def test_a_plan_that_cannot_be_read_gets_no_verdict(text, message):
    with refused(f"^<plan>:{message}"):
        afield.validate(LAMPS, lamps(2), text)


SWITCHES = """(define (domain switches) (:requirements :adl :derived-predicates)
  (:types switch) (:predicates (on ?s - switch) (seen ?s - switch) (live))
  (:derived (live) (exists (?s - switch) (on ?s)))
  (:action set :parameters (?s - switch) :precondition (and) :effect (on ?s))
  (:action clear :parameters (?s - switch) :precondition (and) :effect (not (on ?s)))
  (:action use :parameters (?s - switch) :precondition (on ?s) :effect (seen ?s))
  (:action either-way :parameters (?s - switch) :precondition (or (not (seen ?s)) (on ?s)) :effect (seen ?s))
  (:action glance :parameters (?s - switch) :precondition (and) :effect (when (on ?s) (seen ?s)))
  (:action touch :parameters (?s - switch) :precondition (live) :effect (not (seen ?s))))"""
TWO_SWITCHES = "(define (problem p) (:domain switches) (:objects a b - switch) (:init (on a)) (:goal (live)))"


def test_it_agrees_with_val_on_plans_with_shuffled_equal_and_close_times(tmp_path):
    (domain := tmp_path / "domain.pddl").write_text(SWITCHES)
    (problem := tmp_path / "problem.pddl").write_text(TWO_SWITCHES)
    rng, verdicts = random.Random(0), []
    for _ in range(150):
        plan = []
        for _ in range(rng.randint(2, 4)):
            time = rng.choice(["0", "1", "1.0005", "1.001", "1.002", "2", "10"])
            name = rng.choice(["set", "clear", "use", "either-way", "glance", "touch"])
            plan.append(f"{time}: ({name} {rng.choice('ab')})")
        verdicts.append(val_accepts(domain, problem, plan, tmp_path))
        assert afield.validate(domain, problem, plan).valid == verdicts[-1], plan
    assert 30 < sum(verdicts) < 120


def test_it_shares_nothing_with_the_grounder():
    checker = {"validate", "plan_parser", "semantics"}
    imported = set()
    for name in checker:
        tree = ast.parse((ROOT / f"planners/{name}.py").read_text())
        imported |= {one.module for one in tree.body if isinstance(one, ast.ImportFrom) and one.level == 1}
    assert imported - checker == {"inputs", "task", "parser", "s_expressions"}
