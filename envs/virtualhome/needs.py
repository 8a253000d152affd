"""What an action can need of the agent and of its objects, and how EAI names each kind of lack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from .graph import Node, StateName
from .home import Home
from .script import Refusal

Test = Callable[[Home, int], bool]
"""A question about a state and one node. For an action with no object, the node is the agent."""

_SEATS = {"couch": 4, "sofa": 4, "bed": 4, "loveseat": 2, "bench": 2, "pianobench": 2}
_BERTHS = {"bed": 3, "couch": 2, "sofa": 2, "loveseat": 2, "bathtub": 2}


@dataclass(frozen=True, eq=False)
class Condition:
    """Something that must be true of the state."""

    holds: Test
    reason: str
    """What to say if it is not. `{}` stands for the node."""
    kind: str = "missing_step"
    held_before: Test | None = None
    """If this is true, EAI calls the error a wrong order."""

    def refusal(self, home: Home, node: int) -> Refusal:
        """Return the refusal for a state in which it is not true."""
        is_late = self.held_before and self.held_before(home, node)
        return Refusal("wrong_order" if is_late else self.kind, self.reason.format(home.nodes[node].label))


@dataclass(frozen=True, eq=False)
class Affordance:
    """Something that a node's class and properties must allow. No action changes whether they do."""

    predicate: str
    """Its name in the PDDL domain."""
    reason: str
    allows: Callable[[Node], bool]

    def holds(self, home: Home, node: int) -> bool:
        """Return whether a node has it."""
        return self.allows(home.nodes[node])

    def refusal(self, home: Home, node: int) -> Refusal:
        """Return the refusal for a node that lacks it."""
        return Refusal("affordance", self.reason.format(home.nodes[node].label))


Need = Condition | Affordance


def _any_of(names: str) -> Callable[[Node], bool]:
    """A test for a node that has one of these properties (in capitals) or classes (in small letters)."""
    wanted = frozenset(names.split())
    return lambda node: node.class_name in wanted or not wanted.isdisjoint(node.properties)


GRABBABLE = Affordance("grabbable", "{} cannot be picked up.", lambda node: node.is_grabbable)
OPENABLE = Affordance("openable", "{} does not open or close.", _any_of("CAN_OPEN desk window"))
HAS_SWITCH = Affordance("has-switch", "{} has no switch.", _any_of("HAS_SWITCH"))
HAS_PLUG = Affordance("has-plug", "{} has no plug.", _any_of("HAS_PLUG"))
CLOTHES = Affordance("clothes", "{} cannot be worn.", _any_of("CLOTHES"))
POURABLE = Affordance("pourable", "{} cannot be poured.", _any_of("POURABLE DRINKABLE"))
RECIPIENT = Affordance(
    "recipient", "Nothing can be poured into {}.", _any_of("RECIPIENT hands_both sponge face")
)
SITTABLE = Affordance("sittable", "{} cannot be sat on.", _any_of("SITTABLE"))
LIEABLE = Affordance("lieable", "{} cannot be lain on.", _any_of("LIEABLE"))
LOOKABLE = Affordance("lookable", "{} cannot be watched.", _any_of("LOOKABLE"))
MOVABLE = Affordance("movable", "{} cannot be moved.", _any_of("MOVABLE button chair curtain"))
TYPEABLE = Affordance("typeable", "{} cannot be typed on.", _any_of("HAS_SWITCH keyboard"))
DRINKABLE = Affordance("drinkable", "{} is not for drinking from.", _any_of("DRINKABLE RECIPIENT"))
READABLE = Affordance("readable", "{} cannot be read.", _any_of("READABLE"))
EATABLE = Affordance("eatable", "{} is not food.", _any_of("EATABLE"))
CUTTABLE = Affordance("cuttable", "{} cannot be cut.", _any_of("CUTTABLE"))
PERSON = Affordance("person", "{} is not a person.", _any_of("PERSON"))
SQUEEZABLE = Affordance(
    "squeezable",
    "{} cannot be squeezed.",
    _any_of(
        "CLOTHES check cleaning_solution dish_soap food_lemon food_peanut_butter paper rag shampoo soap "
        "sponge tooth_paste towel"
    ),
)


AFFORDANCES = (
    GRABBABLE,
    OPENABLE,
    HAS_SWITCH,
    HAS_PLUG,
    CLOTHES,
    POURABLE,
    RECIPIENT,
    SITTABLE,
    LIEABLE,
    LOOKABLE,
    MOVABLE,
    TYPEABLE,
    DRINKABLE,
    READABLE,
    EATABLE,
    CUTTABLE,
    PERSON,
    SQUEEZABLE,
)


@lru_cache(maxsize=4096)
def affordances(node: Node) -> frozenset[Affordance]:
    """Return all that a node's class and properties allow."""
    return frozenset(need for need in AFFORDANCES if need.allows(node))


def is_in(state: StateName, reason: str) -> Condition:
    """The node must be in a state. If it is not, EAI takes the step to be an additional one."""
    return Condition(lambda home, node: node in home.states[state], reason, "additional_step")


def is_not(state: StateName, reason: str) -> Condition:
    """The node must not be in a state. If it is, EAI takes the step to be an additional one."""
    return Condition(lambda home, node: node not in home.states[state], reason, "additional_step")


def is_knife(node: Node) -> bool:
    """Whether the simulator takes a node for a knife."""
    return "knife" in node.class_name


def _has_space(capacities: dict[str, int]) -> Test:
    def has_space(home: Home, node: int) -> bool:
        return len(home.sources(node, "ON")) < capacities.get(home.nodes[node].class_name, 1)

    return has_space


def _is_or_has_food(home: Home, node: int) -> bool:
    return any(EATABLE.holds(home, thing) for thing in (node, *home.sources(node, "ON")))


def _lets_things_in(home: Home, node: int) -> bool:
    return node in home.states["OPEN"] or "CAN_OPEN" not in home.nodes[node].properties


def _is_in_view_from_seat(home: Home, node: int) -> bool:
    return node in home.faced or not home.is_down or home.nodes[node].class_name == "computer"


def _was_faced(home: Home, node: int) -> bool:
    return node in home.was_faced


NEAR = Condition(Home.is_near, "You are not near {}.", held_before=lambda home, node: node in home.was_close)
FACED = Condition(Home.faces, "You are not facing {}.", held_before=_was_faced)
FACED_IF_DOWN = Condition(_is_in_view_from_seat, "You are not facing {} directly.", held_before=_was_faced)
HELD = Condition(
    lambda home, node: node in home.held,
    "You are not holding {}.",
    held_before=lambda home, node: node in home.was_held,
)
WORN = Condition(
    lambda home, node: home.me in home.targets(node, "ON"),
    "You are not wearing {}.",
    held_before=lambda home, node: node in home.was_worn,
)
NOT_SHUT_IN = Condition(
    lambda home, node: not home.is_shut_in(node),
    "{} is inside something that is closed.",
    held_before=lambda home, node: node in home.was_open,  # EAI asks this of the node, not of its container.
)
FREE_HAND = Condition(
    lambda home, _: len(home.held) < 2,
    "Both your hands are full.",
    held_before=lambda home, _: home.was_empty_handed,
)
SOMETHING_HELD = Condition(
    lambda home, _: bool(home.held),
    "You hold nothing to wipe {} with.",
    held_before=lambda home, _: bool(home.was_held),
)
KNIFE_HELD = Condition(
    lambda home, _: any(is_knife(home.nodes[thing]) for thing in home.held), "You are not holding a knife."
)
STANDING = Condition(
    lambda home, _: not home.is_down,
    "You must stand up first.",
    held_before=lambda home, _: home.was_not_sitting and home.was_not_lying,
)
RESTING = Condition(
    lambda home, _: home.is_down,
    "You are neither sitting nor lying.",
    held_before=lambda home, _: home.was_lying,
)
NOT_STANDING = Condition(lambda home, _: home.is_down, "You are standing already.", "additional_step")
NOT_SITTING = Condition(
    lambda home, _: home.me not in home.states["SITTING"], "You are sitting already.", "additional_step"
)
NOT_LYING = Condition(
    lambda home, _: home.me not in home.states["LYING"], "You are lying already.", "additional_step"
)
SPACE_TO_SIT = Condition(_has_space(_SEATS), "There is no space left on {}.")
SPACE_TO_LIE = Condition(_has_space(_BERTHS), "There is no space left on {}.")
NOT_TAKEN = Condition(
    lambda home, node: node not in home.origins, "You have picked up {} already.", "additional_step"
)
TAKEN = Condition(lambda home, node: node in home.origins, "You have not picked up {}.", "unlabelled")
LETS_THINGS_IN = Condition(_lets_things_in, "{} is not open.", "affordance")
IS_OR_HAS_FOOD = Condition(_is_or_has_food, "{} is not food, and has none on it.", "affordance")
IN_MY_ROOM = Condition(
    lambda home, node: home.room_of(node) == home.room, "{} is in another room.", "affordance"
)
IN_A_ROOM = Condition(lambda home, node: home.room_of(node) is not None, "{} is in no room.", "unlabelled")
