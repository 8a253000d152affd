"""Quantifiers with 200 ** 5 bindings, wherever they stand, are refused rather than tried for ever."""

import gymnasium as gym
import pytest

import afield
from afield.planners import grounding, joins, semantics
from support import refused

OBJECTS = [f"o{number}" for number in range(200)]
FIVE = "?a ?b ?c ?d ?e"
NOWHERE = f"(or (not (r {FIVE})) (not (done)))"
NESTED = f"(forall (?a ?b) (or (done) (forall (?c ?d) (or (done) (forall (?e) {NOWHERE})))))"


def task(precondition="(and)", effect="", goal="(done)", axiom="", init=""):
    domain = f"""(define (domain d) (:predicates (r {FIVE}) (big {FIVE}) (near ?a ?b) (done)) {axiom}
      (:action mark :parameters (?a) :precondition (done) :effect (r ?a ?a ?a ?a ?a))
      (:action go :precondition {precondition} :effect (and (done) {effect})))"""
    return domain, f"(define (problem p) (:objects {' '.join(OBJECTS)}) (:init {init}) (:goal {goal}))"


HUGE = {
    "precondition": task(precondition=f"(forall ({FIVE}) {NOWHERE})".replace("(or", "(and")),
    "nested": task(precondition=NESTED.replace("(or (not", "(and (not")),
    "goal": task(goal=f"(forall ({FIVE}) (or (done) (r {FIVE})))"),
    "effect": task(effect=f"(forall ({FIVE}) (not (r {FIVE})))", goal="(and (done) (r o1 o1 o1 o1 o1))"),
}


@pytest.fixture
def low_limits(monkeypatch):
    """The real ones take seconds to reach."""
    monkeypatch.setattr(semantics, "MAX_BINDINGS", 50_000)
    monkeypatch.setattr(grounding, "MAX_BINDINGS", 50_000)
    monkeypatch.setattr(semantics, "MAX_BINDINGS_PER_STATE", 100_000)
    monkeypatch.setattr(joins, "MAX_JOINED_ROWS", 500_000)


def test_one_huge_quantifier_is_refused_untried():
    with refused(r"more bindings than the limit of 1,000,000, passed at \(\?a \?b \?c \?d \?e\)"):
        afield.validate(*HUGE["precondition"], ["(go)"])
    with refused("more bindings than the limit"):
        afield.validate(*task(axiom=f"(:derived (big {FIVE}) (r {FIVE}))"), ["(go)"])


@pytest.mark.parametrize("place", HUGE)
def test_validating_planning_and_playing_all_refuse(low_limits, place):
    domain, problem = HUGE[place]
    with refused("more bindings"):
        afield.validate(domain, problem, ["(go)"])
    with refused("more bindings"):
        afield.plan(domain, problem, time_limit=None)
    with refused("more bindings"):
        gym.make("afield/Pddl-v0", domain=domain, problem=problem).reset()


def test_many_smaller_quantifiers_are_refused_together(low_limits):
    axiom = "(:derived (near ?a ?b) (forall (?c ?d) (or (= ?c ?d) (not (= ?c ?d)))))"
    domain, problem = task(axiom=axiom, goal="(near o1 o2)")
    with refused("more bindings of its variables in one state"):
        afield.validate(domain, problem, [])
    with refused("more bindings of its variables to ground"):
        afield.plan(domain, problem, time_limit=None)


def test_a_huge_quantifier_over_few_facts_is_planned_and_played():
    domain, problem = task(precondition=f"(forall ({FIVE}) (not (r {FIVE})))")
    assert afield.plan(domain, problem).actions == ["(go)"]
    domain, problem = task(precondition=f"(forall ({FIVE}) (not (r {FIVE})))", goal="(r o1 o1 o1 o1 o1)")
    env = gym.make("afield/Pddl-v0", domain=domain, problem=problem)
    env.reset()
    env.step("(go)")
    env.step("(mark o2)")
    assert env.step("(go)")[4]["refusal"] == "Cannot take (go): its precondition does not hold."
