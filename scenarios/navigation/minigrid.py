"""Imports a live MiniGrid or BabyAI environment as a scenario. It never imports the `minigrid` package."""

from copy import copy
from typing import Any

from ...core.errors import InputError, input_errors
from ...envs.navigation.cells import DOOR_STATES
from ...envs.navigation.geometry import HEADINGS, Cell
from ...envs.navigation.missions import Clause, Description, Verb
from ...envs.navigation.scenario import NavigationScenario, Thing
from .minigrid_checks import (
    BABYAI_RULES,
    FETCHING_RULES,
    UNLOCK_RULES,
    check_wrappers,
    defining_class,
    rules_of,
)

_TERRAIN_LETTERS = {("wall", "grey"): "#", ("lava", "red"): "~", ("goal", "green"): "g"}
_VERB_BY_CLASS: dict[str, Verb] = {
    "GoToInstr": "go",
    "PickupInstr": "pick",
    "OpenInstr": "open",
    "PutNextInstr": "put",
}
_DOOR_STATE_BY_NUMBER = list(DOOR_STATES.values())


def from_minigrid(env: Any) -> NavigationScenario:
    """Import the episode that a MiniGrid or BabyAI environment is about to play.

    Args:
        env: The environment, right after its `reset()`. It may have wrappers that only record, seed or
            transform observations.

    Returns:
        A navigation scenario that gives the same images, directions, rewards and endings.

    Raises:
        InputError: If the environment has been stepped, or if the level or one of its wrappers has rules
            that a scenario cannot hold.
    """
    level = getattr(env, "unwrapped", env)
    name = getattr(getattr(env, "spec", None), "id", type(level).__name__)
    with input_errors(name):
        rules = rules_of(level)
        check_wrappers(env, level)
        objects = _ObjectIndex()
        stages = _mission_of(level, rules, objects)
        grid = [
            "".join(objects.add_cell(level.grid.get(x, y), (x, y)) for x in range(level.width))
            for y in range(level.height)
        ]
        held = objects.index_of(level.carrying) if level.carrying else None
        family, _, _ = name.partition("-")
        return NavigationScenario.model_validate(
            {
                "instruction": level.mission,
                "max_steps": level.max_steps,
                "tags": {"domain": family.lower(), "task": name, "source": "minigrid"},
                "grid": grid,
                "things": objects.as_things(),
                "start": tuple(map(int, level.agent_pos)),
                "heading": HEADINGS[level.agent_dir],
                "held": held,
                "stages": stages,
                "see_through": bool(level.see_through_walls),
                "minigrid": True,
            }
        )


class _ObjectIndex:
    """Numbers MiniGrid's objects in the order in which they are met, to become a scenario's things."""

    def __init__(self) -> None:
        self._objects: list[Any] = []
        self._index_by_id: dict[int, int] = {}
        self._cell_by_index: dict[int, Cell] = {}

    def index_of(self, obj: Any) -> int:
        """Return an object's index, and give it the next one if it is new."""
        if id(obj) not in self._index_by_id:
            self._index_by_id[id(obj)] = len(self._objects)
            self._objects.append(obj)
        return self._index_by_id[id(obj)]

    def add_cell(self, obj: Any, cell: Cell) -> str:
        """Note the object in a cell, unless it is None or plain terrain. Return the cell's letter."""
        if obj is None:
            return "."
        if not type(obj).__module__.startswith("minigrid."):
            raise InputError(
                f"its {type(obj).__name__} has rules of its own, which afield does not implement"
            )
        is_named_by_mission = id(obj) in self._index_by_id
        if (obj.type, obj.color) in _TERRAIN_LETTERS and not is_named_by_mission:
            return _TERRAIN_LETTERS[obj.type, obj.color]
        if self.index_of(obj) in self._cell_by_index:  # One wall or floor object may fill many cells.
            obj = copy(obj)
        self._cell_by_index[self.index_of(obj)] = cell
        return "."

    def as_things(self) -> list[Thing]:
        """Return all the objects as things, and with them whatever is in the boxes."""
        things = []
        for index, obj in enumerate(self._objects):  # The list grows as boxes give up their contents.
            state = _state_of(obj)
            contains = self.index_of(obj.contains) if obj.contains else None
            things.append(Thing(obj.type, obj.color, self._cell_by_index.get(index), state, contains))
        return things


def _state_of(obj: Any) -> Any:
    if obj.type != "door":
        return "closed"
    _, _, state_number = obj.encode()
    state = _DOOR_STATE_BY_NUMBER[state_number]
    if state == "open" and obj.is_locked:
        raise InputError("it has a door that is both open and locked")
    return state


def _mission_of(level: Any, rules: str, objects: _ObjectIndex) -> list[list[Clause]]:
    """Return a level's stages, given the name of its rules."""

    def exactly(obj: Any) -> Description:
        """Describe this one object, and no other that looks like it."""
        return Description(obj.type, obj.color, things=(objects.index_of(obj),))

    if rules == BABYAI_RULES:
        return _stages_of(level.instrs, objects)
    if rules == UNLOCK_RULES:
        return [[Clause("open", exactly(level.door))]]
    if rules in FETCHING_RULES:
        return [[Clause("pick", exactly(level.obj))]]
    return []


def _stages_of(instruction: Any, objects: _ObjectIndex) -> list[list[Clause]]:
    """Convert one of BabyAI's instructions, which may join two others."""
    class_name = defining_class(instruction, "reset_verifier")
    if class_name in ("BeforeInstr", "AfterInstr") and not instruction.strict:
        stages = _stages_of(instruction.instr_a, objects) + _stages_of(instruction.instr_b, objects)
        return stages if class_name == "BeforeInstr" else stages[::-1]
    if class_name == "AndInstr":  # BabyAI's "and" ignores a part's failure, so neither part is strict.
        return [
            [_clause_of(part, objects, strict=False) for part in (instruction.instr_a, instruction.instr_b)]
        ]
    return [[_clause_of(instruction, objects, getattr(instruction, "strict", False))]]


def _clause_of(instruction: Any, objects: _ObjectIndex, strict: bool) -> Clause:
    verb = _VERB_BY_CLASS.get(defining_class(instruction, "verify_action"))
    if verb is None:
        raise InputError(
            f"its mission ({type(instruction).__name__}) is of a sort that afield does not implement"
        )

    def converted(description: Any) -> Description:
        """Convert one of BabyAI's descriptions, with the very objects that it matched."""
        meant = description.obj_set
        if verb == "pick":  # "A grey object" matches the walls too.
            meant = [obj for obj in meant if obj.can_pickup()]
        indices = tuple(map(objects.index_of, meant))
        return Description(description.type, description.color, description.loc, indices)

    if verb == "put":
        return Clause(verb, converted(instruction.desc_move), converted(instruction.desc_fixed), strict)
    return Clause(verb, converted(instruction.desc), strict=strict)
