import pytest

import afield
from afield.scenarios.generate import stream_around
from afield.scenarios.holdouts import load_hold_outs
from support import refused

HEAT = "pick_heat_then_place_in_recep"


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return tmp_path / "mine.toml"

    return write


def test_what_is_held_out_leaves_every_split_and_makes_its_own(written):
    path = written('\ufeff[[hold_out]]\r\nworld = "Household"\r\ntask = ["PICK_HEAT_*"]\r\n')

    def tasks(split):
        return {
            one.tags["task"] for one in stream_around(load_hold_outs(path), "household", split, 40, 0, {})
        }

    assert HEAT in {one.tags["task"] for one in afield.generate("household", count=40)}
    assert HEAT not in tasks("train") | tasks("environment") and tasks("custom") == {HEAT}
    found = afield.evaluate("random", "household", episodes=2, hold_out=path, max_steps=1, judge=0).summary()
    assert {cell["task"] for cell in found["worlds"]["household"]["splits"]["custom"]["cells"]} == {HEAT}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[hold_out]]\nworld = "household"\ntask = "pick_heat_then_place"',
            f"hold_out.0: .*did you mean '{HEAT}'",
        ),
        ('[[hold_out]]\ntasks = "a"', "hold_out.0.tasks: there is no such field"),
        ('[[hold_out]]\nworld = "household"', "name a domain, task"),
        ("[[hold_out]\n", "line 1"),
        ("", "hold_out: Field required"),
    ],
)
def test_a_wrong_file_is_named(written, text, message):
    with refused(f"mine.toml: .*{message}"):
        load_hold_outs(written(text))
