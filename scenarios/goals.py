"""The goal language that the generated worlds share: how a task is put together from parts.

Each world gives the operators their meaning, and words them. Here a goal is only a shape, with no particular
things in it, such as `if(count(named), then(heat(named), place(described)), place(every))`. The shape gives a
scenario's tags "composition" and "hardness", and decides whether it is kept for the `task` split.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ..core.rng import stable_hash

HARDNESS_BY_OPERATOR = {
    "described": "description",  # A thing is picked out by a property or a relation, and is not named.
    "count": "gathering",  # These three need facts from several places.
    "sum": "gathering",
    "join": "gathering",
    "if": "condition",  # Its parts are the test, what to do if it holds, and what to do otherwise.
    "every": "every",  # All that fit a rule, and none of the near misses.
    "then": "order",
    "avoid": "restraint",  # Something must not be done or disturbed.
    "scarce": "scarcity",  # A resource runs out, or a step cannot be undone.
    "rule": "written_rule",  # A text in the world changes what is right.
    "revise": "revision",  # The user changes or adds to the request midway.
}
"""The operators that make a task hard. `and`, `named` and a world's own verbs, such as `heat`, do not."""
IMPOSSIBLE = "impossible"
"""The hardness of a task that cannot be done. It is no operator, since such a task looks like the rest."""
_COMPOSITIONS_PER_HELD_OUT = 4


@dataclass(frozen=True)
class Shape:
    """An operator and the shapes that it joins. `str` gives its composition. Make one with `shape`."""

    operator: str
    parts: tuple["Shape", ...] = ()

    def __str__(self) -> str:
        if not self.parts:
            return self.operator
        parts = [str(part) for part in self.parts]
        if self.operator == "and":
            parts.sort()  # The same clauses in another order are no new composition.
        return f"{self.operator}({', '.join(parts)})"

    def operators(self) -> Iterator[str]:
        """Yield this shape's operator, and then those of all its parts."""
        yield self.operator
        for part in self.parts:
            yield from part.operators()


def shape(operator: str, *parts: Shape | str) -> Shape:
    """Return an operator applied to parts. A part that is a string is an operator with no parts."""
    return Shape(operator, tuple(Shape(part) if isinstance(part, str) else part for part in parts))


def is_held_out(goal: Shape) -> bool:
    """Whether a composition belongs to the `task` split, and to no other. A quarter do, for any seed.

    A world whose easier levels have few compositions names the held-out ones of those levels itself.
    """
    return stable_hash(str(goal)) % _COMPOSITIONS_PER_HELD_OUT == 0


def goal_tags(goal: Shape, difficulty: int, is_impossible: bool = False) -> dict[str, str]:
    """Return the tags "difficulty" and "composition", and "hardness" if the task has any kind of it."""
    kinds = {HARDNESS_BY_OPERATOR[name] for name in goal.operators() if name in HARDNESS_BY_OPERATOR}
    if is_impossible:
        kinds.add(IMPOSSIBLE)
    tags = {"difficulty": str(difficulty), "composition": str(goal)}
    if kinds:
        tags["hardness"] = ",".join(sorted(kinds))
    return tags
