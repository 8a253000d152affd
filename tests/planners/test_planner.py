import csv
import json
import os
import signal
import subprocess
import sys

import pytest

import afield
from afield.planners import planner, solver
from support import LAMPS, competition_tasks, data, lamps, refused, val_accepts


def test_tasks_that_planners_are_known_to_misread():
    with data("pddl-cases/expected.csv").open() as file:
        for row in csv.DictReader(file):
            files = [data("pddl-cases") / row["name"] / f"{part}.pddl" for part in ("domain", "problem")]
            for optimal in (False, True):
                result = afield.plan(*files, optimal=optimal)
                assert result.status == ("solved" if row["solvable"] == "true" else "unsolvable"), row["name"]
                assert afield.validate(*files, result.actions).cost == result.cost
            assert str(result.cost or "") == row["optimal_cost"], row["name"]


@pytest.mark.slow
def test_every_competition_task_is_solved_and_val_accepts_the_plan(tmp_path):
    tasks = list(competition_tasks())
    for _, domain, problem in tasks:
        result = afield.plan(domain, problem, time_limit=None)
        assert val_accepts(domain, problem, result.actions, tmp_path), problem
        assert afield.validate(domain, problem, result.actions).cost == result.cost, problem
    assert len(tasks) == 105


@pytest.mark.slow
def test_optimal_plans_have_the_reference_cost():
    """Within a small share of work. benchmarks/planner.py runs them all to the end."""
    solved = 0
    for row, domain, problem in competition_tasks():
        if row["optimal_cost"]:
            result = planner.plan_repeatably(domain, problem, 1e8, optimal=True)
            assert result.status == "timeout" or result.cost == int(row["optimal_cost"]), problem
            solved += result.status == "solved"
    assert solved >= 65


def test_alfworlds_own_pddl_is_solved_with_warnings():
    path = next(data("alfworld/valid_train").glob("pick_heat*/*/game.tw-pddl"))
    game = json.loads(path.read_text())
    result = afield.plan(game["pddl_domain"], game["pddl_problem"], time_limit=None)
    assert afield.validate(game["pddl_domain"], game["pddl_problem"], result.actions).cost == len(
        result.actions
    )
    for cause in ("comma", "'()'", "should be of type", "problem must declare"):
        assert any(cause in warning for warning in result.warnings), cause


@pytest.mark.slow
def test_exported_scenarios_are_accepted_by_val(tmp_path):
    homes = afield.generate("household", count=12) + afield.generate("household", count=3, preset="alfworld")
    afield.save_pddl(homes, tmp_path)
    for home in homes:
        files = tmp_path / "domain.pddl", tmp_path / f"{home.id}.pddl"
        actions = afield.plan(*files, time_limit=None).actions
        assert val_accepts(*files, actions, tmp_path) and not val_accepts(*files, actions[:-1], tmp_path)


def test_goal_facts_that_cannot_be_reached_are_named():
    problem = lamps(3, "(and (lit l1) (lit l2) (next l0 l2) (not (next l0 l1)))").replace("(next l1 l2)", "")
    result = afield.plan(LAMPS, problem)
    assert result.status == "unsolvable"
    assert result.reason.endswith("reaches (lit l2), (next l0 l2), (not (next l0 l1))")
    assert (
        "(not (powered))"
        in afield.plan(LAMPS, lamps(2, "(not (powered))").replace("(at l0)", "(powered)")).reason
    )


@pytest.mark.parametrize("optimal", [False, True])
def test_unsolvable_is_said_only_after_a_proof(optimal):
    two_places = "(and (at l0) (at l1) (bright))"
    assert afield.plan(LAMPS, lamps(4, two_places), optimal=optimal).status == "unsolvable"
    for limits, cause in [({"time_limit": 0.2}, "time"), ({"time_limit": None, "memory_limit": 2}, "memory")]:
        result = afield.plan(LAMPS, lamps(40, two_places), optimal=optimal, **limits)
        assert result.status == "timeout" and f"{cause} limit" in result.reason


def wide(objects, effect, precondition="(and)"):
    domain = f"""(define (domain wide) (:predicates (p ?a ?b ?c ?d ?e) (link ?a ?b) (never ?a) (done))
      (:action a :parameters (?a ?b ?c ?d ?e) :precondition {precondition} :effect {effect})
      (:action finish :parameters () :effect (done)))"""
    links = " ".join(f"(link o{n} o{n + 1})" for n in range(objects - 1))
    names = " ".join(f"o{n}" for n in range(objects))
    return domain, f"(define (problem p) (:objects {names}) (:init {links}) (:goal (done)))"


def test_grounding_follows_reachability_and_relevance_not_the_product_of_the_parameters():
    chain = "(and (link ?a ?b) (link ?c ?d) (or (link ?b ?c) (link ?c ?b)) (link ?d ?e))"
    assert afield.plan(*wide(500, "(done)", chain), time_limit=None).cost == 1
    assert afield.plan(*wide(500, "(p ?a ?b ?c ?d ?e)"), time_limit=None).actions == ["(finish)"]


def test_thousands_of_schemas_in_a_chain_are_solved():
    predicates = " ".join(f"(p{n})" for n in range(3001))
    actions = " ".join(f"(:action a{n} :precondition (p{n}) :effect (p{n + 1}))" for n in range(3000))
    domain = f"(define (domain d) (:predicates {predicates}) {actions})"
    assert (
        afield.plan(domain, "(define (problem p) (:init (p0)) (:goal (p3000)))", time_limit=None).cost == 3000
    )


def test_limits_hold_in_grounding():
    with refused("more ground actions than the limit of 1,000,000, passed at 'a'"):
        afield.plan(*wide(500, "(done)"), time_limit=None)
    assert "memory limit" in afield.plan(*wide(15, "(done)"), time_limit=None, memory_limit=5).reason
    endless = "(and (link ?a ?b) (link ?b ?c) (link ?c ?d) (link ?d ?e) "
    endless += "(forall (?v ?w ?x ?y ?z) (or (= ?v ?v) (never ?w))))"
    assert "time limit" in afield.plan(*wide(500, "(done)", endless), time_limit=0.2).reason


def test_replanning_grounds_again_only_if_the_state_is_out_of_reach(monkeypatch):
    afield.plan(LAMPS, lamps(1), optimal=True)
    calls, ground = [], solver.ground
    monkeypatch.setattr(solver, "ground", lambda *given, **named: calls.append(1) or ground(*given, **named))
    row, links = afield.Planner(LAMPS, lamps(3)), ["(next l0 l1)", "(next l1 l2)"]
    assert row.plan(optimal=True).cost == 6
    assert row.plan([*links, "(AT l2)", "(lit l0)", "(lit l1)", "(powered)"], optimal=True).actions == [
        "(flip l2)"
    ]
    assert row.plan([*links, "(lit l0)"], optimal=True).status == "unsolvable"
    assert len(calls) == 1
    assert row.plan(["(at l1)", "(next l0 l1)", "(next l0 l2)"], optimal=True).cost == 6
    assert len(calls) == 2
    with refused("did you mean 'lit'"):
        row.plan(["(lite l0)"])


def test_costs_may_be_fractions_and_count_only_under_a_metric():
    domain = """(define (domain d) (:predicates (a) (b)) (:functions (total-cost) (toll))
      (:action dear :effect (and (b) (increase (total-cost) 0.35)))
      (:action first :effect (and (a) (increase (total-cost) 0.1)))
      (:action second :precondition (a) :effect (and (b) (increase (total-cost) (toll)))))"""
    problem = "(define (problem p) (:init {}) (:goal (b)) {})"
    metric = "(:metric minimize (total-cost))"
    assert afield.plan(domain, problem.format("(= (toll) 0.2)", metric), optimal=True).cost == 0.3
    assert afield.plan(domain, problem.format("", metric), optimal=True).actions == ["(dear)"]
    assert afield.plan(domain, problem.format("(= (toll) 0.2)", ""), optimal=True).cost == 1
    with refused("is negative"):
        afield.plan(domain, problem.format("(= (toll) -1)", metric))


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_stops_a_search():
    code = f"""import afield, threading
afield.plan({LAMPS!r}, {lamps(2)!r}, optimal=True)
threading.Timer(0.5, lambda: print("searching", flush=True)).start()
afield.plan({LAMPS!r}, {lamps(60, "(and (at l0) (at l1) (bright))")!r}, optimal=True, time_limit=None)"""
    heed = {
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    }  # A background job ignores it.
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **heed
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()
