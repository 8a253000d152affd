import pytest

import afield
from support import refused

NAMES = [
    ("household", "tasks", "task", "two_chores", "four_chores"),
    ("navigation", "tasks", "task", "go_to", "and"),
    ("navigation", "domains", "domain", "maze", "cave"),
    ("web", "tasks", "task", "cart", "swap"),
    ("web", "domains", "domain", "forum", "travel"),
    ("office", "tasks", "task", "forward", "copy_file"),
    ("office", "domains", "domain", "agency", "museum"),
]


@pytest.mark.parametrize(("world", "parameter", "level", "trained", "held"), NAMES)
def test_what_is_held_out_comes_only_in_its_own_split(world, parameter, level, trained, held):
    def made(split, names):
        return {one.tags[level] for one in afield.generate(world, split, 4, layouts=8, **{parameter: names})}

    for split in ("train", "validation", "instruction", "environment"):
        with refused(f"'{held}' is held out for the `{level}` split"):
            made(split, held)
    assert made("train", [trained, held]) == {trained}
    assert made(level, held) == {held}


def test_the_domain_split_has_its_own_kinds_when_only_trained_ones_are_named():
    (scenario,) = afield.generate("web", "domain", domains="shopping")
    assert scenario.tags["domain"] not in ("shopping", "forum")


@pytest.mark.parametrize("typed", ["Noise, Decoy", ["decoy", "NOISE"], {"noise", "decoy"}])
def test_surprises_may_be_named_as_people_type_them(typed):
    assert afield.generate("household", surprises=typed)[0].tags["surprises"] == "noise,decoy"


def test_an_unknown_surprise_is_named_with_the_nearest():
    with refused("surprises: unknown surprise 'glich'; did you mean 'glitch'"):
        afield.generate("household", surprises="glich")
