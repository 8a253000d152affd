"""afield: does your agent still work somewhere it has never been?"""

import lazy_loader

from .core.registry import announce_installed_worlds, register

# The public names are in __init__.pyi. Loading them lazily keeps numba and pygame out of `import afield`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Each part is named by a string, so that it is imported only when it is used.
register(
    "household",
    env_id="afield/Household-v0",
    world="afield.envs.household.world:HOUSEHOLD",
    expert="afield.agents.household.expert:advise",
    generator="afield.scenarios.household.generator:HomeGenerator",
    agents={"planner": "afield.agents.household.planner:HouseholdPlanner"},
    importers={".tw-pddl": "afield.scenarios.household.alfworld:load_game"},
    companions=("traj_data.json", "initial_state.pddl"),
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
    builder="afield.scenarios.webshop.importer:for_environment",
    agents={"planner": "afield.agents.webshop.planner:ShopPlanner"},
    importers={
        "items_shuffle*.json": "afield.scenarios.webshop.importer:from_webshop",
        ".webshop": "afield.scenarios.webshop.importer:load_settings",
    },
    companions=("items_ins_v2*.json", "items_human_ins.json"),
)
_LOAD_VIRTUALHOME = "afield.scenarios.virtualhome.importer:load_tasks"
register(
    "virtualhome",
    env_id="afield/VirtualHome-v0",
    world="afield.envs.virtualhome.world:VIRTUALHOME",
    expert="afield.agents.virtualhome.expert:advise",
    builder="afield.scenarios.virtualhome.importer:from_virtualhome",
    data_generator="afield.scenarios.virtualhome.generator:UnseenGenerator",
    agents={"planner": "afield.agents.virtualhome.planner:VirtualHomePlanner"},
    json_importers=dict.fromkeys(
        ["init_graph", "goals.goal", "nodes.0.class_name", "edges.0.relation_type"], _LOAD_VIRTUALHOME
    ),
    folder_importers={"resources/virtualhome/task_state_LTL_formula_accurate.json": _LOAD_VIRTUALHOME},
)
_LOAD_WORKBENCH = "afield.scenarios.office.workbench.importer:load_folder"
register(
    "office",
    env_id="afield/Office-v0",
    world="afield.envs.office.world:OFFICE",
    expert="afield.agents.office.expert:advise",
    generator="afield.scenarios.office.generator:OfficeGenerator",
    agents={"planner": "afield.agents.office.planner:OfficePlanner"},
    folder_importers={"data/processed/project_tasks.csv": _LOAD_WORKBENCH},
)
announce_installed_worlds()
