"""Draws the shape of a composed task: its steps, and how each thing in them is to be picked out.

    task      = then(step, ...) | scarce(then(step, ...))
    step      = action | if(test, action, action) | revise(action) | revise(action, action)
              | route | route(wait)
    action    = open(things) | put(things, place)
    things    = thing | every(filter) | every(filter, avoid(thing))
    place     = thing | rule(filter, filter)
    thing     = named | described | count | described(thing) | join(thing)
    filter    = described(thing) | join | count
    test      = count(filter) | sum(thing)

`descriptions.py`, `routes.py` and `steps.py` say what each form means.
"""

from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ...goals import Shape, shape


class _Level(NamedTuple):
    """How large a difficulty's tasks are."""

    features: tuple[str, ...]
    """The operators that steps may have."""
    feature_count: int
    route_share: float
    """How often the last step is to open all the boxes by the best route. The others then move balls."""
    depths: tuple[int, ...]
    """How many operators a description may nest. One of these is drawn for each."""


_LEVELS = {
    3: _Level(("if", "every", "plain"), feature_count=1, route_share=0, depths=(0, 1, 1)),
    4: _Level(("if", "every", "rule", "revise"), feature_count=2, route_share=0.5, depths=(1, 1, 1, 2)),
    5: _Level(("if", "every", "rule", "revise"), feature_count=3, route_share=1, depths=(1, 1, 2)),
}
_FIRST_WITH_EXCEPTIONS = 4
_FIRST_WITH_WAITS = 5


def draw_shape(rng: Random, difficulty: int, has_locks: bool) -> Shape:
    """Draw a task's shape. Exactly one of its steps acts on a thing that is simply named."""
    level = _LEVELS[difficulty]
    has_route = rng.random() < level.route_share
    drawer = _ShapeDrawer(rng, difficulty, has_route)
    features = shuffled(rng, level.features)[: level.feature_count]
    steps = [drawer.step(feature) for feature in features if feature not in ("rule", "revise")]
    place = shape("rule", drawer.filter(), drawer.filter()) if "rule" in features else drawer.place()
    steps = shuffled(rng, [*steps, shape("put", "named", place)])
    if "revise" in features:  # The user speaks up after the first step, so this is never that step.
        revision = drawer.step("revise")
        is_addition = len(revision.parts) == 1
        steps.insert(len(steps) if is_addition else pick(rng, range(1, len(steps) + 1)), revision)
    if has_route:
        steps.append(shape("route", "wait") if difficulty >= _FIRST_WITH_WAITS else shape("route"))
    task = shape("then", *steps)
    return shape("scarce", task) if has_locks else task


class _ShapeDrawer:
    """Has a method for each rule of the grammar."""

    def __init__(self, rng: Random, difficulty: int, has_route: bool) -> None:
        self._has_route = has_route
        self._rng = rng
        self._difficulty = difficulty

    def step(self, feature: str) -> Shape:
        if feature == "if":
            return shape("if", self.test(), self.action(self.thing()), self.action(self.thing()))
        if feature == "every":
            return self.action(self.every())
        if feature == "revise":
            action_count = 2 if self._has_route else pick(self._rng, (1, 2, 2))
            return shape("revise", *(self.action(self.thing()) for _ in range(action_count)))
        return self.action(self.thing())

    def action(self, things: Shape) -> Shape:
        put = shape("put", things, self.place())
        return put if self._has_route else pick(self._rng, (shape("open", things), put))

    def every(self) -> Shape:
        if self._difficulty >= _FIRST_WITH_EXCEPTIONS and pick(self._rng, (False, True)):
            return shape("every", self.filter(), shape("avoid", self._nested(1)))
        return shape("every", self.filter())

    def thing(self) -> Shape:
        return self._nested(max(1, self._depth()))

    def place(self) -> Shape:
        """A piece of furniture. It has no colour and often no room, so it is never joined."""
        return self._nested(max(0, self._depth() - 1), operators=("described",))

    def filter(self) -> Shape:
        relation = shape("described", self.place())
        return pick(self._rng, (relation, relation, shape("join"), shape("count")))

    def test(self) -> Shape:
        return pick(self._rng, (shape("count", self.filter()), shape("sum", self.place())))

    def _depth(self) -> int:
        return pick(self._rng, _LEVELS[self._difficulty].depths)

    def _nested(self, depth: int, operators: tuple[str, ...] = ("described", "described", "join")) -> Shape:
        if depth == 0:
            return shape("named")
        if depth == 1:
            return pick(self._rng, (shape("described", "named"), shape("described"), shape("count")))
        return shape(pick(self._rng, operators), self._nested(depth - 1))
