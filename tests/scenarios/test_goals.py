from random import Random

import pytest

from afield.core.questions import is_about
from afield.envs.infeasible import is_report, report_command
from afield.scenarios.decoys import decoy_text
from afield.scenarios.difficulty import draw_impossible
from afield.scenarios.goals import goal_tags, is_held_out, shape


def test_tags_name_the_composition_and_each_kind_of_hardness_once():
    goal = shape("if", "count", shape("heat", "described"), shape("and", "sum", shape("place", "named")))
    assert goal_tags(goal, 4, is_impossible=True) == {
        "difficulty": "4",
        "composition": "if(count, heat(described), and(place(named), sum))",
        "hardness": "condition,description,gathering,impossible",
    }
    assert "hardness" not in goal_tags(shape("place", "named"), 1)


def test_the_order_of_clauses_matters_to_then_and_not_to_and():
    assert str(shape("and", "heat", "cool")) == str(shape("and", "cool", "heat"))
    assert str(shape("then", "heat", "cool")) != str(shape("then", "cool", "heat"))


def test_about_a_quarter_of_compositions_are_held_out():
    held = [is_held_out(shape("then", "heat", f"verb{number}")) for number in range(1000)]
    assert 200 < sum(held) < 300


@pytest.mark.parametrize(("level", "fewest", "most"), [(1, 0, 0), (2, 0, 0), (3, 70, 130), (5, 70, 130)])
def test_one_task_in_ten_is_impossible_from_level_three(level, fewest, most):
    rng = Random(0)
    assert fewest <= sum(draw_impossible(rng, level) for _ in range(1000)) <= most


def test_test_splits_word_their_decoys_as_training_never_does():
    def wordings(split):
        return {decoy_text(Random(seed), split, "open the box") for seed in range(200)}

    assert len(wordings("train")) > 10 and len(wordings("task")) > 5
    assert wordings("validation") == wordings("train")
    assert not wordings("train") & wordings("task")


@pytest.mark.parametrize(
    ("question", "is_relevant"),
    [
        ("ask Which coffee tables?", True),
        ("ask: the CoffeeTable's place?", True),
        ("ask which coffee?", False),
        ("ask about the decaffeinated coffeetablet", False),
        ("ask", False),
    ],
)
def test_a_question_is_about_a_subject_however_that_is_spelled(question, is_relevant):
    assert is_about(question, ["coffeetable", ""]) == is_relevant


def test_a_report_is_known_as_models_write_it():
    assert is_report(report_command('it\'s "gone"'))
    assert is_report("Action: `Report infeasible: no mug`")
    assert not is_report("fill('3', 'report_infeasible')")
