from functools import cache

import pytest
from flats import small_tasks
from offices import small_tasks as office_tasks
from shops import small_shop

import afield
from afield.core.registry import WORLDS
from afield.envs.conformance import CHECKS, Subject
from afield.envs.pddl.scenario import from_files
from afield.envs.view_names import VIEWS
from afield.envs.world import world_named
from support import LAMPS, lamps, refused

SAMPLES = {
    "household": lambda: [
        *afield.generate("household", count=2, rooms=(2, 4)),
        *afield.generate("household", count=2, preset="alfworld"),
    ],
    "navigation": lambda: [
        *afield.generate("navigation", count=2, domains="rooms", locks=1, tasks="then"),
        *afield.generate("navigation", count=1, domains="flat", size=25),
        *afield.generate("navigation", "domain", 1, domains="cave", size=9, clutter=1, tasks="reach"),
    ],
    "web": lambda: [*afield.generate("web", count=2), *afield.generate("web", "domain", 2, surprises=True)],
    "office": lambda: office_tasks("screen"),
    "pddl": lambda: [with_witness(from_files(LAMPS, lamps(count))) for count in (3, 70, 5)],
    "virtualhome": small_tasks,
    "webshop": lambda: [with_oracles_plan(one) for one in small_shop() if one.tags["winnable"] == "yes"],
}


def with_witness(scenario):
    return scenario.model_copy(update={"witness": afield.plan(LAMPS, scenario.to_pddl()).actions})


def with_oracles_plan(scenario):
    steps = afield.run("oracle", [scenario]).traces[0].steps
    return scenario.model_copy(update={"witness": [step.action for step in steps]})


@cache
def samples(world):
    return SAMPLES[world]()


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("view", [*VIEWS, pytest.param("multimodal", marks=pytest.mark.slow)])
@pytest.mark.parametrize("world", WORLDS)
def test_every_world_conforms(world, view, check):
    if view in world_named(world).views:
        check(Subject(samples(world), view))
    else:
        with refused(f"no {view} view"):
            check(Subject(samples(world), view))
