"""Random tasks that use every feature, solved by the planner and by Dijkstra's search over the validator."""

import heapq
import itertools
import random

import pytest

import afield
from afield.planners.parser import read_task
from afield.planners.semantics import Inapplicable, State

TYPES = ["object", "big", "small", "tiny", "(either big tiny)"]
BASIC = {"flag": 0, "mark": 1, "spot": 1}


class Writer(random.Random):
    def atom(self, arities, terms):
        name = self.choice(list(arities))
        return f"({' '.join([name, *self.choices(terms, k=arities[name])])})"

    def condition(self, positive, negative, terms, depth=2):
        """The derived predicates that it may use depend on whether it stands under a negation."""
        shape = self.choice(
            ["atom", "atom", "not", "and", "or", "imply", "forall", "exists"] if depth > 0 else ["atom"]
        )
        if shape == "atom":
            return self.atom(BASIC | {"link": 2, "=": 2} | positive, terms)
        if shape in ("forall", "exists"):
            name = self.choice(["?x", "?q"])  # ?x may shadow a parameter.
            body = self.condition(positive, negative, [*terms, name], depth - 1)
            return f"({shape} ({name} - {self.choice(TYPES)}) {body})"
        signs = {"not": [False], "imply": [False, True]}.get(shape, [True, True])
        parts = [
            self.condition(*((positive, negative) if sign else (negative, positive)), terms, depth - 1)
            for sign in signs
        ]
        return f"({shape} {' '.join(parts)})"

    def effect(self, terms, depth=2):
        shape = self.choice(["add", "add", "delete", "when", "forall"] if depth else ["add", "delete"])
        if shape == "when":
            return f"(when {self.condition(DERIVED, DERIVED, terms, 1)} {self.effect(terms, depth - 1)})"
        if shape == "forall":
            name = self.choice(["?x", "?e"])
            return f"(forall ({name} - {self.choice(TYPES)}) {self.effect([*terms, name], depth - 1)})"
        return self.atom(BASIC, terms) if shape == "add" else f"(not {self.atom(BASIC, terms)})"

    def task(self):
        actions = [
            f"""(:action a{number} :parameters (?x - {self.choice(TYPES)} ?y - {self.choice(TYPES)})
                :precondition {self.condition(DERIVED, DERIVED, ["?x", "?y", "k"])}
                :effect (and {self.effect(["?x", "?y", "k"])} {self.effect(["?x", "?y"])}
                             (increase (total-cost) {self.choice([0, 1, 1, 2, 7])})))"""
            for number in range(4)
        ]
        domain = f"""(define (domain random) (:types tiny - small big small) (:constants k - big)
            (:predicates (flag) (mark ?a) (spot ?a) (link ?a ?b) (low ?a) (high ?a))
            (:derived (low ?x - {self.choice(TYPES)}) {self.condition({"low": 1}, {}, ["?x", "k"])})
            (:derived (low ?x) (exists (?y) (and (link ?y ?x) (low ?y) (spot ?x))))
            (:derived (high ?x) {self.condition(DERIVED, {"low": 1}, ["?x", "k"])})
            {" ".join(actions)})"""
        objects = ["k", "s", "t"]
        init = {self.atom(BASIC | {"link": 2}, objects): None for _ in range(5)}
        goal = [
            self.condition(DERIVED, DERIVED, objects, 2),
            self.atom(BASIC, objects),
            self.atom(BASIC, objects),
        ]
        return (
            domain,
            f"""(define (problem p) (:objects s - small t - tiny) (:init {" ".join(init)})
            (:goal (and {" ".join(goal)})) (:metric minimize (total-cost)))""",
        )


DERIVED = {"low": 1, "high": 1}


def cheapest(task):
    steps = [
        (name, *pair) for name in task.domain.actions for pair in itertools.product(task.objects, repeat=2)
    ]
    queue, done, serial = [(0, 0, State(task, frozenset(task.init)))], set(), itertools.count(1)
    while queue:
        cost, _, state = heapq.heappop(queue)
        if state.holds(task.goal, {}):
            return cost
        if state.basic not in done:
            done.add(state.basic)
            for step in steps:
                try:
                    after, more = state.after(step)
                except Inapplicable:
                    continue
                heapq.heappush(queue, (cost + more, next(serial), after))
    return None


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.slow
def test_the_planner_agrees_with_the_definitions(batch):
    costs = set()
    for seed in range(100 * batch, 100 * batch + 100):
        domain, problem = Writer(seed).task()
        costs.add(least := cheapest(read_task(domain, problem)))
        best, quick = (afield.plan(domain, problem, optimal=optimal) for optimal in (True, False))
        assert best.cost == least and best.status == quick.status != "timeout", seed
        for result in (best, quick):
            assert afield.validate(domain, problem, result.actions).cost == result.cost, seed
    assert {0, 1, 2, None} < costs
