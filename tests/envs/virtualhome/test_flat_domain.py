"""The PDDL domain and the admissible commands, each held to the rules on random walks."""

from itertools import product
from random import Random

import pytest
from flats import milk_task, playing, real_tasks, task

import afield
from afield.envs.virtualhome.commands import ALWAYS_OFFERED
from afield.envs.virtualhome.facts import FactsView
from afield.envs.virtualhome.home import Home, first_state
from afield.envs.virtualhome.pddl import DOMAIN, VERBS, facts_of, goal_facts, line_of, problem_of
from afield.envs.virtualhome.rules import step
from afield.envs.virtualhome.script import ARITIES, Line
from afield.envs.virtualhome.sight import sight_of
from afield.planners.parser import read_task
from afield.planners.semantics import Inapplicable, State

# The domain may know less than is true of these, and more of `taken`. It knows all the others exactly.
PARTLY_KNOWN = {"close", "facing", "in-room", "space-to-sit", "space-to-lie"}


def lines_on(verb, nodes):
    return [Line(verb, ids) for ids in product(nodes, repeat=ARITIES[verb])]


def action_of(home, line):
    return line.verb.lower(), *[home.nodes[node].pddl_name for node in line.ids]


def applied(state, action):
    try:
        return state.after(action)[0]
    except Inapplicable:
        return None


def exactly_known(facts):
    return {fact for fact in facts if fact[0] not in {*PARTLY_KNOWN, "taken"}}


def applicable_action(state, home, rng, verbs_taken):
    """A random one, more likely of a verb that has not been taken."""
    at_hand = sorted(home.close.union(home.held, home.faced, home.sources(home.me, "ON")) - {home.me})
    anywhere = sorted(home.nodes.keys() - {home.me})
    for verb in sorted(VERBS, key=lambda verb: (verb in verbs_taken and rng.random() < 0.8, rng.random())):
        lines = lines_on(verb, anywhere if verb in ("WALK", "RUN", "TURNTO") else at_hand)
        for line in rng.sample(lines, min(len(lines), 3)):
            if applied(state, action_of(home, line)):
                return action_of(home, line)
    raise AssertionError("no action applies")


# Beginnings that lead to what a random walk seldom meets.
OPENINGS = [
    "walk clothes_hat-1005, grab clothes_hat-1005, puton clothes_hat-1005, walk bed-20, lie bed-20",
    "walk novel-1006, grab novel-1006, walk woman-23, greet woman-23, walk chair-21, grab chair-21",
    "walk television-22, plugin television-22, turnto television-22, watch television-22",
    "walk kitchen-1, walk water-1002, grab water-1002, walk cup-1001, pour water-1002 cup-1001",
    "walk kitchen-1, walk freezer-12, open freezer-12, walk milk-1000, grab milk-1000, walk cup-1001, "
    "pour milk-1000 cup-1001",
    "walk kitchen-1, walk knife-1003, grab knife-1003, walk food_bread-1004, cut food_bread-1004",
]


@pytest.mark.slow
def test_whatever_the_domain_does_the_rules_do_with_the_same_result():
    scenario = task((1000, "ON", 11), actions=["GRAB", "TOUCH|PUSH"])
    things = scenario.nodes.keys() - scenario.rooms - {scenario.me}
    pddl = read_task(DOMAIN, problem_of(facts_of(first_state(scenario), things), goal_facts(scenario)))
    rng, verbs_taken = Random(0), set()
    for opening in OPENINGS:
        home, state = first_state(scenario), State(pddl, set(pddl.init))
        scripted = [tuple(action.split()) for action in opening.split(",")]
        for _ in range(60):
            action = scripted.pop(0) if scripted else applicable_action(state, home, rng, verbs_taken)
            verbs_taken.add(action[0].upper())
            state, home = state.after(action)[0], step(home, line_of(action))
            assert isinstance(home, Home), (action, home)
            true = set(facts_of(home, things))
            assert exactly_known(state.basic) == exactly_known(true), action
            assert {fact for fact in state.basic if fact[0] in PARTLY_KNOWN} <= true, action
            assert {fact for fact in true if fact[0] == "taken"} <= state.basic, action
    assert verbs_taken == set(ARITIES) - {"PUTOBJBACK"}


def test_a_plan_for_the_whole_problem_wins_in_the_facts_view():
    scenario = task((1000, "INSIDE", 1001), (22, "ON"), actions=["CUT"])
    plan = afield.plan(afield.domain("virtualhome"), scenario.to_pddl()).actions
    assert playing(scenario, *plan, "(done)", view="facts")[2]["success"]


def offered_by_the_rules(home):
    """The slow twin of the menu: each line that the rules accept, of those that the docs say are listed."""
    shown = sight_of(home.scenario).shown(home)
    lines = lines_on("TURNTO", shown | home.scenario.rooms)
    lines += lines_on("WALK", (shown | home.scenario.rooms).difference(home.held))
    lines += lines_on("PUTOFF", shown)
    for verb in ALWAYS_OFFERED - {"WALK", "TURNTO", "PUTOFF"}:
        lines += [line for line in lines_on(verb, home.close & shown) if len(set(line.ids)) == len(line.ids)]
    for verb in home.scenario.goal.verbs - ALWAYS_OFFERED:
        lines += lines_on(verb, (home.close | home.faced) & shown)
    return {line.spelled(home.nodes) for line in lines if isinstance(step(home, line), Home)} | {"done"}


def assert_menus_are_right(scenario, seed, steps):
    rng = Random(seed)
    env, _, info = playing(scenario, max_steps=steps)
    for _ in range(steps):
        (home,) = env.snapshot().objects
        assert set(info["admissible_commands"]) == offered_by_the_rules(home)
        by_verb = {}
        for command in info["admissible_commands"][:-1]:  # The last is `done`.
            by_verb.setdefault(command.split()[0], []).append(command)
        *_, info = env.step(rng.choice(by_verb[rng.choice(sorted(by_verb))]))


@pytest.mark.parametrize("seed", range(4))
def test_the_admissible_commands_are_those_that_the_rules_accept(seed):
    assert_menus_are_right(task(actions=["WATCH|READ", "SLEEP|WIPE|CUT"]), seed, 200)


@pytest.mark.slow
def test_the_admissible_commands_are_right_in_the_real_flat():
    for seed, scenario in enumerate(list(real_tasks().values())[::60]):
        assert_menus_are_right(scenario, seed, 40)


def test_the_facts_view_offers_the_text_views_commands():
    text = playing(milk_task(), "[WALK] <cup> (1001)", "[GRAB] <cup> (1001)")[2]["admissible_commands"]
    facts = playing(milk_task(), "(walk cup-1001)", "(GRAB cup-1001)", view="facts")[2]["admissible_commands"]
    view = FactsView(milk_task())
    assert {view.read(action).spelled(view.scenario.nodes) for action in facts if action != "(done)"} == set(
        text
    ) - {"done"}
