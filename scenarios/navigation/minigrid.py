"""Imports a live MiniGrid or BabyAI environment, or refuses it if we lack its rules."""

import sys
from copy import copy
from typing import Any

from ...core.errors import InputError, input_errors
from ...envs.navigation.cells import HEADINGS
from ...envs.navigation.missions import Clause, Description
from ...envs.navigation.scenario import NavigationScenario, Thing

# The classes whose `step` we implement, each with the attribute that holds what must be picked up or opened.
_STEPS = {"MiniGridEnv": None, "RoomGridLevel": None, "UnlockEnv": "door"} | dict.fromkeys(
    ["UnlockPickupEnv", "BlockedUnlockPickupEnv", "KeyCorridorEnv", "ObstructedMazeEnv"], "obj"
)
_TERRAIN = {("wall", "grey"): "#", ("lava", "red"): "~", ("goal", "green"): "g"}
_VERBS = {"GoToInstr": "go", "PickupInstr": "pick", "OpenInstr": "open", "PutNextInstr": "put"}
# The classes of Gymnasium's whose `step` passes on actions, rewards and endings as they are.
_PASSIVE_STEPS = (
    "Wrapper",
    "ObservationWrapper",
    "PassiveEnvChecker",
    "OrderEnforcing",
    "Autoreset",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
    "FrameStackObservation",
    "TimeAwareObservation",
)


def from_minigrid(env: Any) -> NavigationScenario:
    """The episode that `env` is about to play. Call it right after `env.reset()`.

    Raises `InputError` if the level or one of its wrappers has rules that a scenario cannot hold.
    """
    level = getattr(env, "unwrapped", env)
    name = getattr(getattr(env, "spec", None), "id", type(level).__name__)
    with input_errors(name):
        rules = _rules_of(level)
        _check_wrappers(env, level)
        things = _Things()
        stages: list[list[Clause]] = []
        if rules == "RoomGridLevel":
            stages = _stages(level.instrs, things)
        elif attribute := _STEPS[rules]:
            target = getattr(level, attribute)
            what = Description(target.type, target.color, things=(things.number(target),))
            stages = [[Clause("open" if attribute == "door" else "pick", what)]]
        grid = [
            "".join(things.letter(level.grid.get(x, y), (x, y)) for x in range(level.width))
            for y in range(level.height)
        ]
        held = things.number(level.carrying) if level.carrying else None
        return NavigationScenario.model_validate(
            {
                "instruction": level.mission,
                "max_steps": level.max_steps,
                "tags": {"domain": name.partition("-")[0].lower(), "task": name, "source": "minigrid"},
                "grid": grid,
                "things": things.all(),
                "start": tuple(map(int, level.agent_pos)),
                "heading": HEADINGS[level.agent_dir],
                "held": held,
                "stages": stages,
                "see_through": bool(level.see_through_walls),
                "minigrid": True,
            }
        )


def _owner(value: Any, method: str, package: str = "minigrid") -> str:
    """The name of the class that gives a value its method, if that class is one of the package's own."""
    owner = next((kind for kind in type(value).__mro__ if method in vars(kind)), object)
    return owner.__name__ if owner.__module__.startswith(f"{package}.") else ""


def _check_wrappers(env: Any, level: Any) -> None:
    """Refuse a wrapper that changes actions, rewards, endings or how far the agent sees."""
    while env is not level:
        if not _keeps_the_rules(env, level):
            raise InputError(
                f"its wrapper {type(env).__name__} changes the rules, which afield does not implement; "
                "to import the level without it, pass env.unwrapped"
            )
        env = env.env


def _keeps_the_rules(wrapper: Any, level: Any) -> bool:
    step = _owner(wrapper, "step", "gymnasium")
    if step == "TimeLimit":
        return bool(wrapper._max_episode_steps >= level.max_steps)
    if _owner(wrapper, "observation") == "ViewSizeWrapper":
        return bool(wrapper.agent_view_size == level.agent_view_size)
    return step in _PASSIVE_STEPS


def _rules_of(level: Any) -> str:
    if not hasattr(level, "gen_obs_grid"):
        raise InputError("this is not a MiniGrid environment")
    rules = _owner(level, "step")
    if rules not in _STEPS or any(
        _owner(level, part) != "MiniGridEnv" for part in ("gen_obs", "gen_obs_grid", "_reward")
    ):
        raise InputError(f"{type(level).__name__} has rules of its own, which afield does not implement")
    if level.agent_view_size != 7:
        raise InputError(f"its view is {level.agent_view_size} cells wide, and afield implements 7")
    if rules == "RoomGridLevel" and sys.modules["minigrid.envs.babyai.core.verifier"].use_done_actions:
        raise InputError("BABYAI_DONE_ACTIONS is set, which afield does not implement")
    if level.agent_pos is None or getattr(level, "step_count", None) != 0:
        raise InputError("import it right after its reset()")
    return rules


def _stages(instruction: Any, things: "_Things") -> list[list[Clause]]:
    sort = _owner(instruction, "reset_verifier")
    if sort in ("BeforeInstr", "AfterInstr") and not instruction.strict:
        stages = _stages(instruction.instr_a, things) + _stages(instruction.instr_b, things)
        return stages if sort == "BeforeInstr" else stages[::-1]
    if sort == "AndInstr":  # It takes no notice of a part's failure.
        return [[_clause(part, things, strict=False) for part in (instruction.instr_a, instruction.instr_b)]]
    return [[_clause(instruction, things, getattr(instruction, "strict", False))]]


def _clause(instruction: Any, things: "_Things", strict: bool) -> Clause:
    verb: Any = _VERBS.get(_owner(instruction, "verify_action"))
    if verb is None:
        raise InputError(
            f"its mission ({type(instruction).__name__}) is of a sort that afield does not implement"
        )

    def described(one: Any) -> Description:
        # "A grey object" matches the walls too, which only matters to what can be picked up.
        meant = [thing for thing in one.obj_set if verb != "pick" or thing.can_pickup()]
        return Description(one.type, one.color, one.loc, tuple(map(things.number, meant)))

    if verb == "put":
        return Clause(verb, described(instruction.desc_move), described(instruction.desc_fixed), strict)
    return Clause(verb, described(instruction.desc), strict=strict)


class _Things:
    """MiniGrid's objects, numbered as they are met."""

    def __init__(self) -> None:
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._cells: dict[int, tuple[int, int]] = {}

    def number(self, thing: Any) -> int:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self._objects)
            self._objects.append(thing)
        return self._numbers[id(thing)]

    def letter(self, thing: Any, cell: tuple[int, int]) -> str:
        if thing is None:
            return "."
        if not type(thing).__module__.startswith("minigrid."):
            raise InputError(
                f"its {type(thing).__name__} has rules of its own, which afield does not implement"
            )
        if (thing.type, thing.color) in _TERRAIN and id(thing) not in self._numbers:
            return _TERRAIN[thing.type, thing.color]
        if self.number(thing) in self._cells:  # One wall or floor object may fill many cells.
            thing = copy(thing)
        self._cells[self.number(thing)] = cell
        return "."

    def all(self) -> list[Thing]:
        found = []
        for number, thing in enumerate(self._objects):  # It grows as boxes give up their contents.
            state: Any = ("open", "closed", "locked")[thing.encode()[2]] if thing.type == "door" else "closed"
            if state == "open" and thing.is_locked:
                raise InputError("it has a door that is both open and locked")
            inside = self.number(thing.contains) if thing.contains else None
            found.append(Thing(thing.type, thing.color, self._cells.get(number), state, inside))
        return found
