"""VirtualHome's rules: what each action needs, in the order in which it is checked, and what it changes."""

from collections.abc import Callable
from typing import NamedTuple

from . import needs
from .graph import Pair, RelationName, StateName
from .home import NOTHING, Home, Origin
from .needs import FREE_HAND, HELD, NEAR, NOT_SHUT_IN, Need, is_in, is_not
from .script import UNIMPLEMENTED, Line, Refusal

Effect = Callable[..., None]
"""It changes a state, given the ids of the action's objects."""

_HANDS: tuple[RelationName, ...] = ("HOLDS_RH", "HOLDS_LH")
_NO_LINKS: frozenset[Pair] = frozenset()
_KIND_FOR_UNKNOWN_ID = dict.fromkeys(["WALK", "RUN", "FIND", "OPEN", "CLOSE"], "crash") | {
    "PUTOBJBACK": "unlabelled"
}
"""For these actions, EAI does not get as far as calling a missing node "unseen"."""


class Rule(NamedTuple):
    """One action."""

    checks: tuple[tuple[Need, int], ...]
    """Each need, and which of the action's objects it is asked of: 0 or 1."""
    effect: Effect | None


def step(home: Home, line: Line) -> Home | Refusal:
    """Return the state after a line, or why the line is refused. `home` is left as it is."""
    verb, ids = line
    if verb in UNIMPLEMENTED:
        return Refusal("crash", f"VirtualHome cannot carry out [{verb}]. Use [LOOKAT].")
    for node in ids:
        if node not in home.nodes:
            return Refusal(_KIND_FOR_UNKNOWN_ID.get(verb, "unseen"), f"There is no node with the id {node}.")

    rule = RULES[verb]
    if verb == "FIND" and not _is_found_without_walking(home, ids[0]):
        rule = RULES["WALK"]
    objects = ids or (home.me,)
    for need, position in rule.checks:
        if not need.holds(home, objects[position]):
            return need.refusal(home, objects[position])

    is_counted = verb in home.goal.verbs
    if not rule.effect and not is_counted:
        return home
    after = home.copy()
    if rule.effect:
        rule.effect(after, *ids)
        after.sum_up(home)
    if is_counted:
        after.verbs += (verb,)
    return after


def allows(home: Home, rule: Rule, ids: tuple[int, ...]) -> bool:
    """Return whether a rule's checks pass. For an action with no object, `ids` holds the agent's."""
    for need, position in rule.checks:  # noqa: SIM110  # `all` takes twice as long.
        if not need.holds(home, ids[position]):
            return False
    return True


def _is_found_without_walking(home: Home, node: int) -> bool:
    return home.is_near(node) or needs.WORN.holds(home, node) or node in home.scenario.body_parts


def _walk(home: Home, node: int) -> None:
    room_left = home.room
    room = home.room_of(node)
    assert room is not None  # The rule has checked it.
    home.room = room
    home.faced = NOTHING
    home.new_links = _NO_LINKS
    inside = home.relations["INSIDE"]
    if inside.sources.get(home.me) or inside.targets.get(home.me):
        _spill(home, home.me)
        home.strip(home.me, "INSIDE")
    if home.relations["FACING"].sources.get(home.me):
        home.strip(home.me, "FACING")

    close = NOTHING
    if node not in home.rooms:
        close = home.scenario.body_parts.union((node, *home.targets(node, "INSIDE"))) - home.rooms
    for thing in home.held:
        _spill(home, thing)
        home.strip(thing, "CLOSE", "FACING")
        # The simulator notes the agent's room before it walks, so what it carries is always one room behind.
        home.replace("INSIDE", home.relations["INSIDE"].resetting(thing, room_left))
    contents = home.sources(node, "INSIDE") if "CAN_OPEN" in home.nodes[node].properties else ()
    home.close = close.union(home.held, home.targets(node, "ON"), contents)


def _spill(home: Home, holder: int) -> None:
    """Note that what is on or in something may be about to lose that edge."""
    carried = home.sources(holder, "ON") + home.sources(holder, "INSIDE")
    if carried:
        home.touched = home.touched.union(carried)


def _find(home: Home, node: int) -> None:
    home.faced = NOTHING
    if node not in home.close:
        home.close |= {node}


def _turn_to(home: Home, node: int) -> None:
    home.faced = frozenset([node])


def _grab(home: Home, node: int) -> None:
    origin = _origin_of(home, node)
    hand = _HANDS[1] if home.targets(home.me, _HANDS[0]) else _HANDS[0]
    _spill(home, node)
    home.strip(node, "ON", "CLOSE", *_HANDS)
    home.replace("INSIDE", home.relations["INSIDE"].resetting(node, home.room))
    home.add(home.me, hand, node)
    home.held = home.in_hands()
    home.loose |= {node}
    home.touched |= {node}
    home.close |= {node}
    if origin:
        home.close |= {origin.place}
        home.origins = home.origins | {node: origin}


def _origin_of(home: Home, node: int) -> Origin | None:
    """The first thing that a node is on, or else inside, or else close to."""
    for relation in ("ON", "INSIDE", "CLOSE"):
        for place in home.in_simulators_order(node, relation):
            if place not in home.rooms:
                return Origin(relation, place)
    return None


def _let_go(home: Home, node: int) -> None:
    for hand in _HANDS:
        if node in home.targets(home.me, hand):
            home.remove(home.me, hand, node)
    home.held = home.in_hands()


def _forget_origin(home: Home, node: int) -> None:
    home.origins = {thing: origin for thing, origin in home.origins.items() if thing != node}


def _put(home: Home, node: int, relation: RelationName, place: int) -> None:
    _let_go(home, node)
    _forget_origin(home, node)
    home.close |= {place}
    if place == home.me:
        home.close |= {node}
    else:
        links = [(node, place), (place, node)]
        home.new_links |= {link for link in links if not home.relations["CLOSE"].has(*link)}
        home.replace("CLOSE", home.relations["CLOSE"].adding(*links))
    if relation != "CLOSE":
        home.add(node, relation, place)


def _put_on_top(home: Home, node: int, place: int) -> None:
    _put(home, node, "ON", place)


def _put_inside(home: Home, node: int, place: int) -> None:
    _put(home, node, "INSIDE", place)


def _put_back(home: Home, node: int) -> None:
    """If the thing cannot go back, the simulator accepts the step all the same, and changes nothing."""
    relation, place = home.origins[node]
    rule = RULES["PUTIN" if relation == "INSIDE" else "PUTBACK"]
    if allows(home, rule, (node, place)):
        _put(home, node, relation, place)


def _drop(home: Home, node: int) -> None:
    _let_go(home, node)
    _forget_origin(home, node)
    home.add(node, "INSIDE", home.room)


def _wear(home: Home, node: int) -> None:
    _let_go(home, node)
    home.add(node, "ON", home.me)


def _take_off(home: Home, node: int) -> None:
    home.touched |= {node}
    home.remove(node, "ON", home.me)


def _pour(home: Home, node: int, recipient: int) -> None:
    home.add(node, "INSIDE", recipient)
    if home.nodes[node].class_name == "water":
        _let_go(home, node)


def _sit(home: Home, seat: int) -> None:
    home.add(home.me, "ON", seat)
    home.set_state(home.me, "LYING", "SITTING")
    home.faced = home.faced.union(home.targets(seat, "FACING"))


def _lie(home: Home, bed: int) -> None:
    home.add(home.me, "ON", bed)
    home.set_state(home.me, "SITTING", "LYING")


def _stand_up(home: Home) -> None:
    """The simulator never removes the edge from the agent to its seat."""
    sitting, lying = home.states["SITTING"] - {home.me}, home.states["LYING"] - {home.me}
    home.states = home.states | {"SITTING": sitting, "LYING": lying}


def _turns(old: StateName, new: StateName) -> Effect:
    return lambda home, node: home.set_state(node, old, new)


def _rule(*checks: Need | tuple[Need, int], effect: Effect | None = None) -> Rule:
    """A need is asked of the first object, unless it is marked by `_second`."""
    return Rule(tuple(check if isinstance(check, tuple) else (check, 0) for check in checks), effect)


def _second(need: Need) -> tuple[Need, int]:
    return need, 1


SYNONYMS = {
    "RUN": "WALK",
    "RELEASE": "DROP",
    "WAKEUP": "SLEEP",
    "RINSE": "WASH",
    "SCRUB": "WASH",
    "POINTAT": "LOOKAT",
    "MOVE": "PULL",
}
"""Actions that have the rule of another."""

RULES: dict[str, Rule] = {
    "WALK": _rule(needs.STANDING, needs.IN_A_ROOM, effect=_walk),
    "FIND": _rule(NEAR, effect=_find),
    "TURNTO": _rule(effect=_turn_to),
    "GRAB": _rule(needs.GRABBABLE, needs.NOT_TAKEN, NEAR, NOT_SHUT_IN, FREE_HAND, effect=_grab),
    "PUTBACK": _rule(HELD, _second(NEAR), effect=_put_on_top),
    "PUTIN": _rule(HELD, _second(NEAR), _second(needs.LETS_THINGS_IN), effect=_put_inside),
    "PUTOBJBACK": _rule(needs.TAKEN, effect=_put_back),
    "DROP": _rule(HELD, effect=_drop),
    "PUTON": _rule(HELD, needs.CLOTHES, effect=_wear),
    "PUTOFF": _rule(needs.WORN, needs.CLOTHES, effect=_take_off),
    "POUR": _rule(needs.POURABLE, _second(needs.RECIPIENT), HELD, _second(NEAR), effect=_pour),
    "OPEN": _rule(
        needs.OPENABLE,
        NEAR,
        FREE_HAND,
        is_in("CLOSED", "{} is not closed."),
        is_not("ON", "{} is still on."),
        effect=_turns("CLOSED", "OPEN"),
    ),
    "CLOSE": _rule(needs.OPENABLE, NEAR, is_in("OPEN", "{} is not open."), effect=_turns("OPEN", "CLOSED")),
    "SWITCHON": _rule(
        needs.HAS_SWITCH,
        NEAR,
        is_in("OFF", "{} is not off."),
        is_not("PLUGGED_OUT", "{} is unplugged."),
        effect=_turns("OFF", "ON"),
    ),
    "SWITCHOFF": _rule(needs.HAS_SWITCH, NEAR, is_in("ON", "{} is not on."), effect=_turns("ON", "OFF")),
    "PLUGIN": _rule(
        needs.HAS_PLUG,
        NEAR,
        FREE_HAND,
        is_in("PLUGGED_OUT", "{} is not unplugged."),
        effect=_turns("PLUGGED_OUT", "PLUGGED_IN"),
    ),
    "PLUGOUT": _rule(
        needs.HAS_PLUG,
        NEAR,
        FREE_HAND,
        is_in("PLUGGED_IN", "{} is not plugged in."),
        effect=_turns("PLUGGED_IN", "PLUGGED_OUT"),
    ),
    "SIT": _rule(NEAR, needs.NOT_SITTING, needs.SITTABLE, needs.SPACE_TO_SIT, effect=_sit),
    "LIE": _rule(NEAR, needs.NOT_LYING, needs.LIEABLE, needs.SPACE_TO_LIE, effect=_lie),
    "STANDUP": _rule(needs.NOT_STANDING, effect=_stand_up),
    "SLEEP": _rule(needs.RESTING),
    "WASH": _rule(NEAR, effect=_turns("DIRTY", "CLEAN")),
    "WIPE": _rule(NEAR, needs.SOMETHING_HELD, effect=_turns("DIRTY", "CLEAN")),
    "LOOKAT": _rule(needs.FACED),
    "WATCH": _rule(needs.LOOKABLE, needs.IN_MY_ROOM, needs.FACED, needs.FACED_IF_DOWN, NOT_SHUT_IN),
    "TOUCH": _rule(NEAR, NOT_SHUT_IN),
    "PUSH": _rule(NEAR, NOT_SHUT_IN, FREE_HAND),
    "PULL": _rule(needs.MOVABLE, NEAR, NOT_SHUT_IN, FREE_HAND),
    "TYPE": _rule(NEAR, needs.TYPEABLE),
    "DRINK": _rule(needs.DRINKABLE, HELD),
    "READ": _rule(needs.READABLE, HELD),
    "EAT": _rule(NEAR, needs.IS_OR_HAS_FOOD),
    "CUT": _rule(FREE_HAND, NEAR, needs.EATABLE, needs.CUTTABLE, needs.KNIFE_HELD),
    "SQUEEZE": _rule(FREE_HAND, NEAR, needs.SQUEEZABLE),
    "GREET": _rule(needs.PERSON),
}
RULES |= {verb: RULES[same_as] for verb, same_as in SYNONYMS.items()}
