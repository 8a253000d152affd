"""afield: does your agent still work somewhere it has never been?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.errors import InputError
from .core.registry import register

if TYPE_CHECKING:
    from .agents.agent import Advice, Step
    from .agents.memory.store import Memory
    from .envs.conformance import check_world
    from .envs.scenario import Scenario
    from .envs.world import World, domain
    from .evaluation.blame import blame
    from .evaluation.compare import compare
    from .evaluation.evaluate import evaluate
    from .evaluation.runs import Run, load_run, run
    from .evaluation.trace import Trace
    from .evaluation.wrapper import RecordTraces
    from .planners.planner import Planner, PlanResult, plan
    from .planners.validate import validate
    from .scenarios.audit import audit
    from .scenarios.curricula.curriculum import curriculum
    from .scenarios.files import load_scenarios, save_scenarios
    from .scenarios.generate import generate
    from .scenarios.generator import Generator
    from .scenarios.navigation.ascii import from_ascii
    from .scenarios.navigation.minigrid import from_minigrid
    from .scenarios.pddl import save_pddl
    from .scenarios.webshop.importer import from_webshop
    from .viewer.pictures import render

# Imported on first use, so that `import afield` loads neither numba nor pygame.
_MODULES = {
    "Advice": "agents.agent",
    "Generator": "scenarios.generator",
    "Memory": "agents.memory.store",
    "PlanResult": "planners.planner",
    "Planner": "planners.planner",
    "RecordTraces": "evaluation.wrapper",
    "Run": "evaluation.runs",
    "Scenario": "envs.scenario",
    "Step": "agents.agent",
    "Trace": "evaluation.trace",
    "World": "envs.world",
    "audit": "scenarios.audit",
    "blame": "evaluation.blame",
    "check_world": "envs.conformance",
    "compare": "evaluation.compare",
    "curriculum": "scenarios.curricula.curriculum",
    "domain": "envs.world",
    "evaluate": "evaluation.evaluate",
    "from_ascii": "scenarios.navigation.ascii",
    "from_minigrid": "scenarios.navigation.minigrid",
    "from_webshop": "scenarios.webshop.importer",
    "generate": "scenarios.generate",
    "load_run": "evaluation.runs",
    "load_scenarios": "scenarios.files",
    "plan": "planners.planner",
    "render": "viewer.pictures",
    "run": "evaluation.runs",
    "save_pddl": "scenarios.pddl",
    "save_scenarios": "scenarios.files",
    "validate": "planners.validate",
}
__all__ = [
    "Advice",
    "Generator",
    "InputError",
    "Memory",
    "PlanResult",
    "Planner",
    "RecordTraces",
    "Run",
    "Scenario",
    "Step",
    "Trace",
    "World",
    "audit",
    "blame",
    "check_world",
    "compare",
    "curriculum",
    "domain",
    "evaluate",
    "from_ascii",
    "from_minigrid",
    "from_webshop",
    "generate",
    "load_run",
    "load_scenarios",
    "plan",
    "register",
    "render",
    "run",
    "save_pddl",
    "save_scenarios",
    "validate",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'afield' has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return list(__all__)


register(
    "household",
    env_id="afield/Household-v0",
    world="afield.envs.household.world:HOUSEHOLD",
    expert="afield.agents.household.expert:advise",
    generator="afield.scenarios.household.generator:HomeGenerator",
    agents={"planner": "afield.agents.household.planner:HouseholdPlanner"},
    importers={".tw-pddl": "afield.scenarios.household.alfworld:load_game"},
)
register(
    "pddl",
    env_id="afield/Pddl-v0",
    world="afield.envs.pddl.world:PDDL",
    expert="afield.agents.pddl:advise",
    builder="afield.envs.pddl.scenario:from_files",
    agents={"planner": "afield.agents.pddl:PddlPlanner"},
    importers={".pddl": "afield.scenarios.pddl:load_problem"},
)
register(
    "navigation",
    env_id="afield/Navigation-v0",
    world="afield.envs.navigation.world:NAVIGATION",
    expert="afield.agents.navigation.expert:advise",
    generator="afield.scenarios.navigation.generator:GridGenerator",
    agents={"planner": "afield.agents.navigation.planner:NavigationPlanner"},
    importers=dict.fromkeys([".grid", ".txt"], "afield.scenarios.navigation.ascii:load_grid"),
)
register(
    "web",
    env_id="afield/Web-v0",
    world="afield.envs.web.world:WEB",
    expert="afield.agents.web.expert:advise",
    generator="afield.scenarios.web.generator:SiteGenerator",
    agents={"planner": "afield.agents.web.planner:WebPlanner"},
)
register(
    "webshop",
    env_id="afield/WebShop-v0",
    world="afield.envs.webshop.world:WEBSHOP",
    expert="afield.agents.webshop.expert:advise",
    builder="afield.scenarios.webshop.importer:from_webshop",
    agents={"planner": "afield.agents.webshop.planner:ShopPlanner"},
    importers={
        "items_shuffle*.json": "afield.scenarios.webshop.importer:from_webshop",
        ".webshop": "afield.scenarios.webshop.importer:load_settings",
    },
)
