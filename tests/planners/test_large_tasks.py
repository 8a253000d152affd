from random import Random

import pytest

import afield
from afield.planners.goal_orders import find_goal_orders
from afield.planners.limits import Limits
from afield.planners.parser import read_task
from afield.planners.solver import Solver
from support import data, val_accepts

FACTS = [f"f{number}" for number in range(6)]


def random_strips_task(rng):
    """Actions as (needs, adds, deletes), a state and a goal. Nothing deletes the first two goals."""
    actions = []
    for _ in range(rng.randint(4, 9)):
        needs = set(rng.sample(FACTS, rng.randint(1, 2)))
        deletes = set(rng.sample(FACTS[2:], rng.randint(0, 3)))
        actions.append((needs, set(rng.sample(FACTS, rng.randint(1, 2))), deletes))
    return actions, frozenset(rng.sample(FACTS[2:], 2)), set(FACTS[: rng.randint(2, 3)])


def as_pddl(actions, state, goal):
    def atoms(facts, form="({})"):
        return " ".join(form.format(fact) for fact in sorted(facts))

    schemas = [
        f"(:action a{number} :precondition (and {atoms(needs)}) "
        f":effect (and {atoms(adds)} {atoms(deletes, '(not ({}))')}))"
        for number, (needs, adds, deletes) in enumerate(actions)
    ]
    domain = f"(define (domain d) (:predicates {atoms(FACTS)}) {' '.join(schemas)})"
    return domain, f"(define (problem p) (:init {atoms(state)}) (:goal (and {atoms(goal)})))"


def reachable(actions, start):
    seen, pending = {start}, [start]
    while pending:
        state = pending.pop()
        successors = {state - deletes | adds for needs, adds, deletes in actions if needs <= state}
        pending += successors - seen
        seen |= successors
    return seen


def test_no_state_on_the_way_to_the_goal_breaks_a_goal_order():
    pruned = 0
    for seed in range(300):
        actions, start, goal = random_strips_task(Random(seed))
        task = read_task(*as_pddl(actions, start, goal))
        encoded = Solver(task, task.init, Limits()).encoded
        names = {number: fact[0] for fact, number in encoded.fact_numbers.items()}
        orders = find_goal_orders(encoded.arrays, encoded.state(task.init), Limits())
        for state in reachable(actions, start):
            if any(
                names[later] in state and names[earlier] not in state for earlier, later in orders.tolist()
            ):
                pruned += 1
                assert not any(goal <= later for later in reachable(actions, state)), seed
    assert pruned > 50


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "floortile/seq-p09-018",  # It needs the goals' orders.
        "woodworking/p14",  # It needs every achiever of a goal to be preferred.
        "visitall/problem46",  # It lasts long enough for lookahead, and its plan is very long.
    ],
)
def test_a_large_task_is_solved_and_val_accepts_the_plan(name, tmp_path):
    problem = data("ipc-large") / f"{name}.pddl"
    domain = problem.with_name("domain.pddl")
    result = afield.plan(domain, problem, time_limit=120)
    assert val_accepts(domain, problem, result.actions, tmp_path)


def test_the_time_limit_holds_while_a_large_file_is_read():
    """The limit runs out before the reader comes to the mistake at the file's end."""
    facts = " ".join(f"(p o{number})" for number in range(20_000))
    domain = "(define (domain d) (:predicates (p ?x)))"
    result = afield.plan(domain, f"(define (problem p) (:init {facts} oops", time_limit=1e-6)
    assert result.status == "timeout"
