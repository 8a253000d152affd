"""Decoys and ambiguity cannot be learnt once, and step limits follow the work."""

import re
from functools import cache

import gymnasium as gym

import afield
from afield.envs.web.language import parse
from afield.envs.web.text import DONE
from afield.envs.web.user import NOTHING_TO_ADD


@cache
def made(split, surprise):
    return afield.generate("web", split, 40, layouts=20, surprises=surprise)


def replies(scenario, *commands):
    env = gym.make("afield/Web-v0", scenarios=[scenario])
    env.reset()
    return [env.step(command) for command in commands]


def decoy_lines(scenario):
    return [parse(line) for line in scenario.site if line.lstrip().startswith("extra")]


def test_decoys_vary_in_wording_place_and_order_and_test_splits_have_their_own():
    seen = [decoy_lines(scenario) for scenario in made("train", "decoy")]
    assert len({text.label for _, text, *_ in seen}) > 30
    assert len({str(region.guards) for region, *_ in seen}) > 4
    assert {len(lines) for lines in seen} == {
        2,
        3,
    }  # Some have a button, and some name the site's own action.
    unseen = [decoy_lines(scenario) for scenario in made("environment", "decoy")]
    buttons = [{lines[2].label for lines in decoys if len(lines) == 3} for decoys in (seen, unseen)]
    assert all(buttons) and not buttons[0] & buttons[1]


def test_pressing_a_decoys_button_loses_an_episode_that_was_won():
    everywhere = [one for one in made("train", "decoy") if not decoy_lines(one)[0].guards and not one.answer]
    with_button = [scenario for scenario in everywhere if len(decoy_lines(scenario)) == 3]
    assert with_button
    for scenario in with_button:
        press = f"click('{scenario.compiled.ids[-2]}')"
        assert replies(scenario, *scenario.witness)[-1][4]["success"]
        assert not replies(scenario, *scenario.witness[:-1], press, DONE)[-1][4]["success"]


def test_an_ambiguous_name_fits_two_records_and_nothing_else_marks_it_out():
    pairs = list(zip(made("train", ()), made("train", "ambiguity"), strict=True))
    assert sum(plain != vague for plain, vague in pairs) > 20
    for plain, vague in pairs:
        if vague.clarification:
            said = re.search('"(.+)"', vague.witness[0])[1]
            meant = re.search('"(.+)"', vague.clarification)[1]
            assert sum(said.lower() in name for name in vague.record_names) > 1
            assert vague.instruction.lower() == plain.instruction.lower().replace(meant.lower(), said.lower())


def test_only_a_question_about_the_thing_in_doubt_gets_the_answer():
    scenario = next(
        one for one in made("train", "ambiguity") if one.clarification and "cart" in one.tags["task"]
    )
    questions = ["ask('Which do you mean?')", "ask('What colour?')", "ask('Which product do you want?')"]
    vague, beside, pointed = (observation for observation, *_ in replies(scenario, *questions))
    assert NOTHING_TO_ADD in vague and NOTHING_TO_ADD in beside and scenario.clarification in pointed
    assert list(map(scenario.is_clarified_by, questions)) == [False, False, True]


def test_a_scenario_with_no_subjects_answers_any_question():
    scenario = next(one for one in made("train", "ambiguity") if one.clarification)
    ((observation, *_),) = replies(scenario.model_copy(update={"subjects": None}), "ask('Eh?')")
    assert scenario.clarification in observation


def test_the_step_limit_grows_with_the_work():
    def limits(**parameters):
        return [scenario.max_steps for scenario in afield.generate("web", count=6, layouts=20, **parameters)]

    assert max(limits(tasks="upvote", difficulty=1)) < min(limits(tasks="checkout"))
    assert max(limits(tasks="checkout")) < min(limits(difficulty=4))
