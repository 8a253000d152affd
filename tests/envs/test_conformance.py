from functools import cache

import pytest

import afield
from afield.core.registry import WORLDS
from afield.envs.conformance import CHECKS, Subject
from afield.envs.pddl.scenario import from_files
from afield.envs.views import VIEWS
from support import LAMPS, lamps

SAMPLES = {
    "household": lambda: [
        *afield.generate("household", count=2, rooms=(2, 4)),
        *afield.generate("household", count=2, preset="alfworld"),
    ],
    "navigation": lambda: [
        *afield.generate("navigation", count=2, places="rooms", locks=1, tasks="then"),
        *afield.generate("navigation", count=1, places="flat", size=25),
        *afield.generate("navigation", count=1, places="cave", size=9, clutter=1, tasks="reach"),
    ],
    "web": lambda: [*afield.generate("web", count=2), *afield.generate("web", "domain", 2, surprises=True)],
    "pddl": lambda: [with_witness(from_files(LAMPS, lamps(count))) for count in (3, 70, 5)],
}


def with_witness(scenario):
    return scenario.model_copy(update={"witness": afield.plan(LAMPS, scenario.to_pddl()).actions})


@cache
def samples(world):
    return SAMPLES[world]()


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("world", WORLDS)
def test_every_world_conforms(world, view, check):
    check(Subject(samples(world), view))
