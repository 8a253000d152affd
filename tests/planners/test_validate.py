import ast

import pytest

import afield
from support import LAMPS, ROOT, lamps, refused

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
        (["(power) (flip l0)"], 1, "unknown action"),
        (PLAN[:3], None, "the goal (lit l1) does not hold at the end"),
    ],
)
def test_the_first_failing_step_and_condition_are_named(plan, step, reason):
    verdict = afield.validate(
        LAMPS, lamps(2, "(forall (?l - lamp) (lit ?l))").replace("- lamp)\n", "- lamp rock)\n"), plan
    )
    assert (verdict.valid, verdict.step) == (False, step) and reason in verdict.reason


def test_it_shares_nothing_with_the_grounder():
    tree = ast.parse((ROOT / "planners/validate.py").read_text())
    assert {node.module for node in tree.body if isinstance(node, ast.ImportFrom) and node.level == 1} == {
        "lifted",
        "reader",
    }
