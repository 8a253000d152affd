"""The rules and the judge, against recordings of the real simulator as EAI runs it."""

import pickle
from collections import Counter, defaultdict

import pytest
from flats import playing, real_tasks, recordings

import afield
from afield.envs.virtualhome.home import Home, first_state
from afield.envs.virtualhome.judge import is_won, judge
from afield.envs.virtualhome.rules import step
from afield.envs.virtualhome.script import read_line

pytestmark = pytest.mark.slow


def changes(before, after):
    """As a recording has them. Only the nodes whose edges may differ are compared, for speed."""
    added, removed = [], []
    for name, relation in after.relations.items():
        nodes = {after.me, *(before.close | after.close if name == "CLOSE" else ())}
        old = before.relations[name]
        if relation is not old:
            nodes.update(node for node, ends in relation.targets.items() if ends != old.targets.get(node))
        for node in nodes:
            was, now = set(before.all_targets(node, name)), set(after.all_targets(node, name))
            added += [[node, name, end] for end in now - was]
            removed += [[node, name, end] for end in was - now]
    changed = [
        node
        for state, nodes in after.states.items()
        if nodes is not before.states[state]
        for node in nodes ^ before.states[state]
    ]
    return {str(node): sorted(after.states_of(node)) for node in changed}, sorted(added), sorted(removed)


def counts(verdict):
    return dict(zip(["node", "edge", "action"], map(list, verdict), strict=True))


@pytest.mark.parametrize(("prefix", "steps"), [("", 45_301), ("extra-", 5696)])
def test_every_recorded_step_and_verdict_is_the_same(prefix, steps):
    for episode in recordings(prefix):
        scenario = real_tasks(prefix)[episode["task"]]
        home = first_state(scenario)
        for recorded in episode["steps"]:
            steps -= 1
            after = step(home, read_line(recorded["action"]))
            assert isinstance(after, Home) == recorded["ok"], (episode["task"], recorded)
            if not recorded["ok"]:
                assert after.kind == recorded["error"], (episode["task"], recorded)
                continue
            assert changes(home, after) == (recorded["states"], recorded["added"], recorded["removed"])
            home = after
        if episode["source"] == "gold" and not prefix:
            assert (scenario.tags["scored"] == "yes") == episode["scored"]
        if scenario.tags["scored"] == "yes":
            assert (is_won(home), counts(judge(home))) == (episode["goals_met"], episode["counts"])
    assert steps == 0


def test_whole_plans_stop_and_score_as_in_eai():
    scored = [scenario for scenario in real_tasks().values() if scenario.tags["scored"] == "yes"]
    plans = defaultdict(dict)
    for episode in recordings():
        scenario = real_tasks()[episode["task"]]
        lines = [recorded["action"] for recorded in episode["steps"]]
        for model in episode.get("models", ()):
            plans[model][episode["task"]] = lines
        score = afield.score_plan(scenario, lines)
        assert score.executable == (episode["stop"] is None)
        if episode["stop"]:
            assert score.errors[-1].step == episode["stop"]["step"]
        if scenario.tags["scored"] == "yes":
            verdict = episode["stop"] or episode
            assert (score.success, counts(score.goals)) == (verdict["goals_met"], verdict["counts"])

    totals = afield.score_plans(scored, plans["gpt-4o-2024-05-13"])
    assert (totals.successes, totals.tasks) == (199, 305)
    assert afield.score_plans(scored, plans["mistral-large-2402"]).successes == 237


def test_counting_every_edge_goal_lets_all_but_one_of_the_peoples_programs_win():
    tasks = real_tasks().values()
    assert Counter(bool(scenario.witness) for scenario in tasks) == {True: 341, False: 1}
    assert len({scenario.flat for scenario in tasks}) == 1


def test_a_snapshot_of_the_longest_program_is_under_50_kb():
    scenario = max(real_tasks().values(), key=lambda scenario: len(scenario.witness))
    snapshot = playing(scenario, *scenario.witness[:-1])[0].snapshot()
    assert max(len(pickle.dumps(snapshot)), len(snapshot.to_json())) < 50_000
