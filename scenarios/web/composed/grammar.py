"""Draws the shape of a goal, which says how its parts nest and has no particular records in it.

    goal      = clause | and(clause, ...) | then(clause, ...) | revise(goal, also(clause) | instead(clause))
    clause    = change(record) | every(test, ...) | scarce(test, ...) | if(condition, clause, clause)
    condition = count(test) | sum(test)
    record    = named | described | described(test)
    test      = value | bound | join(record) | rule | rule(amended) | avoid(test)

`value` tests a field for one value, `bound` compares it with a number, and `join` compares it with another
record's. `instead` takes the place of the last clause of a `then`.
"""

from random import Random

from ....core.rng import pick, shuffled
from ...goals import Shape, shape

_NAMED_CHANGE = shape("change", "named")


def draw_goal(rng: Random, difficulty: int, has_rules: bool, has_budget: bool) -> Shape:
    """Draw a goal of difficulty 3, 4 or 5. The flags say if the site has room for `rule` and `scarce`."""
    if difficulty == 3:
        main = _clause(rng, depth=1)
        others = pick(rng, [[], [_NAMED_CHANGE]])
    elif not has_rules:
        # A small table allows few descriptions, so the work goes into conditions, which any table can serve.
        main = shape("if", _condition(rng, depth=difficulty - 3), _NAMED_CHANGE, _NAMED_CHANGE)
        others = [_clause(rng, depth=pick(rng, range(difficulty - 2)))]
    elif difficulty == 4:
        main = _clause_over_many(rng, shape("rule"), has_budget and rng.random() < 0.5)
        others = [_clause(rng, depth=2)]
    else:
        main = _clause_over_many(rng, shape("rule", "amended"), has_budget)
        others = [_clause(rng, depth=3)]
    return _joined(rng, shuffled(rng, [main, *others]))


def draw_short_goal(rng: Random, difficulty: int) -> Shape:
    """Draw a goal of one clause with no written rule or budget, for a view with numbered actions."""
    return _clause(rng, depth=difficulty - 2)


def _joined(rng: Random, clauses: list[Shape]) -> Shape:
    """Ask for the clauses in any order or in turn, or let the last one come as a revision."""
    *earlier, last = clauses
    if not earlier:
        return last
    ways = [
        shape("and", *clauses),
        shape("then", *clauses),
        shape("revise", *earlier, shape("also", last)),
        shape("revise", shape("then", *earlier, _NAMED_CHANGE), shape("instead", last)),
    ]
    return pick(rng, ways)


def _clause_over_many(rng: Random, rule: Shape, is_scarce: bool) -> Shape:
    """A clause about the records that a written rule picks out, perhaps with an exception."""
    exceptions = pick(rng, [[], [shape("avoid", _test(rng, depth=pick(rng, (0, 1))))]])
    if is_scarce:
        return shape("scarce", rule, *exceptions)
    return shape("every", rule, _test(rng, depth=pick(rng, (0, 1))), *exceptions)


def _clause(rng: Random, depth: int) -> Shape:
    """A clause whose descriptions are nested at most `depth` deep."""
    operator = pick(rng, ("change", "every", "if"))
    if operator == "change":
        return shape("change", _record(rng, depth + 1))
    if operator == "every":
        further = pick(rng, [[], [shape("avoid", _test(rng, depth=0))]])
        return shape("every", _test(rng, depth=0), _test(rng, depth), *further)
    branches = [shape("change", _record(rng, depth - 1)) for _ in ("if so", "if not")]
    return shape("if", _condition(rng, depth - 1), *branches)


def _condition(rng: Random, depth: int) -> Shape:
    return shape(pick(rng, ("count", "sum")), _test(rng, depth))


def _record(rng: Random, depth: int) -> Shape:
    if depth <= 0:
        return shape("named")
    if depth == 1:
        return pick(rng, [shape("described"), shape("described", _test(rng, depth=0))])
    return shape("described", _test(rng, depth - 1))


def _test(rng: Random, depth: int) -> Shape:
    if depth <= 0:
        return shape(pick(rng, ("value", "bound")))
    return shape("join", _record(rng, depth - 1))
