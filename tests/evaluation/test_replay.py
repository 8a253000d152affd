import json

import gymnasium as gym
import pytest
from episodes import WORLDS, recorded, solved

import afield
from afield.evaluation.running.replay import first_difference
from support import FLAT_PLAN, HOUSEHOLD, NAVIGATION, flat, refused


@pytest.mark.parametrize("world", WORLDS)
def test_what_was_recorded_replays(world):
    scenario, plan = solved(world)
    assert first_difference(recorded(scenario, ["dance", *plan])) is None


@pytest.mark.parametrize(
    ("edit", "step", "field"),
    [
        (lambda trace: trace.update(observation="Hello"), None, "observation"),
        (lambda trace: trace["steps"][3].update(observation="Hello"), 3, "observation"),
        (lambda trace: trace["steps"][2].update(action="look"), 2, "observation"),
        (lambda trace: trace["steps"][2].update(action=4), 2, "action"),
        (lambda trace: trace["steps"][9].update(reward=0.5), 9, "reward"),
        (lambda trace: trace["steps"][0].update(refusal="No."), 0, "refusal"),
        (lambda trace: trace.update(outcome="failure"), 9, "outcome"),
        (lambda trace: trace["steps"].pop(), 8, "outcome"),
        (lambda trace: trace["steps"].append({"action": "look"}), 9, "episode"),
    ],
)
def test_the_first_step_that_differs_is_named(edit, step, field):
    edit(trace := json.loads(recorded(flat(), FLAT_PLAN).to_json()))
    assert first_difference(afield.Trace.model_validate(trace))[:2] == (step, field)


@pytest.mark.parametrize("view", ["text", "tensor"])
def test_a_user_s_own_loop_is_recorded(view, tmp_path):
    env = afield.RecordTraces(gym.make(NAVIGATION, view=view, max_steps=3), out=tmp_path, agent="mine")
    action, met = "turn left" if view == "text" else 0, []
    for seed, steps in enumerate([3, 0, 2]):
        env.reset(seed=seed)
        met += [(env.unwrapped.scenario.id, steps)] * bool(steps)
        for _ in range(steps):
            env.step(afield.Step(action, thought="round"))
    env.close()
    traces = afield.load_run(tmp_path).traces
    assert [(trace.scenario.id, len(trace.steps)) for trace in traces] == met
    assert (traces[0].agent.name, traces[1].steps[1].notes) == ("mine", {"thought": "round"})
    assert not any(map(first_difference, traces))


def test_an_episode_ends_as_truncated_where_a_snapshot_is_restored():
    env = afield.RecordTraces(gym.make(HOUSEHOLD, scenarios=[flat()]))
    env.reset()
    saved = env.unwrapped.snapshot()
    env.step(FLAT_PLAN[0])
    env.unwrapped.restore(saved)
    with pytest.warns(UserWarning, match="not recorded"):
        for command in FLAT_PLAN:
            env.step(command)
    env.close()
    assert [(trace.outcome, len(trace.steps)) for trace in env.traces] == [("truncated", 1)]
    with refused("afield's environments"):
        afield.RecordTraces(gym.make("CartPole-v1"))


@pytest.mark.parametrize("world", WORLDS)
def test_another_agent_takes_over_from_any_step(world):
    scenario, plan = solved(world)
    trace = recorded(scenario, [afield.Step(plan[0], thought="first"), plan[1], "dance", "dance"])
    after = trace.hand_over("oracle", step=2)
    assert after.steps[:2] == trace.steps[:2] and after.agent.privileged
    assert (after.success, len(after.steps), first_difference(after)) == (True, len(plan), None)


def test_a_win_that_a_privileged_agent_began_stays_privileged():
    (trace,) = afield.run("oracle", [flat()]).traces
    assert trace.hand_over("planner", step=9).agent.privileged
    assert not trace.hand_over("planner", step=0).agent.privileged


def test_the_agent_that_takes_over_is_told_the_task_and_where_it_is():
    trace, shown = recorded(flat(), FLAT_PLAN), []
    trace.hand_over(lambda observation, info: shown.append((observation, info)) or "look", step=8)
    (opening, info), (later, _) = shown[:2]
    assert "You are in office 1" in opening and flat().instruction in opening and "task" not in later
    assert [action for action, _ in info["past"]] == FLAT_PLAN[:8]
    assert trace.hand_over("planner", step=2).success
    with refused("played in the tensor view"):
        recorded(flat(), [0], view="tensor").hand_over("planner", step=1)


def test_a_recording_holds_the_actions_that_an_inner_wrapper_sent_to_the_world():
    class Twice(gym.Wrapper):
        def step(self, action):
            self.env.step(action.lower())
            return self.env.step(action.lower())

    env = afield.RecordTraces(Twice(gym.make("afield/Household-v0", scenarios=[flat()], max_steps=4)))
    env.reset()
    env.step(afield.Step("LOOK", thought="Where am I?"))
    env.step("INVENTORY")
    (trace,) = env.traces
    assert [turn.action for turn in trace.steps] == ["look", "look", "inventory", "inventory"]
    assert trace.steps[0].notes == {"thought": "Where am I?"} and trace.outcome == "truncated"


def test_an_environment_that_is_recorded_can_still_be_made_from_its_spec():
    env = gym.make("afield/Household-v0", max_steps=3)
    afield.RecordTraces(env)
    assert gym.make(env.spec).reset(seed=1)[0] == env.reset(seed=1)[0]
