"""The built-in kinds of site that only the `domain` split has."""

import re
from functools import cache

import gymnasium as gym
import pytest

import afield
from afield.scenarios.web.playtest import flaw_of
from afield.scenarios.web.reader.kinds import built_in_kinds
from support import ROOT

HELD_OUT = [name for name, kind in built_in_kinds().items() if kind.held_out]


@cache
def samples(name, count):
    scenarios = []
    for task in built_in_kinds()[name].tasks:
        scenarios += afield.generate("web", "domain", count, domains=name, tasks=task, layouts=count * 2)
    return scenarios


def wins(scenario, commands):
    env = gym.make("afield/Web-v0", scenarios=[scenario])
    env.reset()
    return [env.step(command)[4]["success"] for command in commands][-1]


def test_the_domain_split_draws_from_eight_kinds():
    scenarios = afield.generate("web", "domain", 80, layouts=4)
    assert len({scenario.tags["domain"] for scenario in scenarios}) == 8


@pytest.mark.parametrize("name", HELD_OUT)
def test_every_task_type_fits_every_view_and_is_won_by_its_witness(name):
    assert {flaw_of(scenario) for scenario in samples(name, 2)} == {""}


@pytest.mark.slow
@pytest.mark.parametrize("name", HELD_OUT)
def test_a_wrong_text_in_any_box_of_a_form_loses(name):
    tried = 0
    for scenario in samples(name, 4):
        if scenario.answer:
            continue
        env = gym.make("afield/Web-v0", scenarios=[scenario])
        page = env.reset()[0]
        for step, command in enumerate(scenario.witness):
            typed = re.match(r"fill\('(\d+)'", command)
            if typed and f"[{typed[1]}] textbox" in page:
                commands = list(scenario.witness)
                commands[step] = f"fill('{typed[1]}', '77777')"
                assert not wins(scenario, commands), (scenario.instruction, command)
                tried += 1
            page = env.step(command)[0]
    assert tried


def test_a_users_names_do_not_clash_with_the_hyphenated_built_in_ones(tmp_path):
    text = (ROOT / "examples" / "bank.toml").read_text().replace('"bank"', '"smart_home"')
    (tmp_path / "home.toml").write_text(text.replace("[tasks.block]", "[tasks.freeze_card]\nheld_out = true"))
    (scenario,) = afield.generate("web", "task", content=tmp_path / "home.toml", domains="smart_home")
    assert (scenario.tags["domain"], scenario.tags["task"]) == ("smart_home", "freeze_card")
