import gymnasium as gym
import pytest
from episodes import solved

import afield
from afield.agents.factory import AgentLabel
from afield.core.registry import lookup
from afield.evaluation.running.replay import first_difference
from afield.evaluation.running.session import Session
from afield.integrations.api_messages import Act, Create
from afield.integrations.api_sessions import ApiSessions
from support import FLAT_PLAN, flat, refused

AGENT = AgentLabel(name="any", privileged=False, sees_legal_actions=True)
BENCHMARKS = {
    "alfworld": (
        lambda: afield.generate("household", preset="alfworld")[0],
        "go to moon 1",
        "Nothing happens.",
    ),
    "webshop": (lambda: solved("webshop")[0], "click[moon]", ""),
    "minigrid": (lambda: solved("navigation")[0].model_copy(update={"minigrid": True}), "drop", ""),
}


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_a_refusal_tells_an_agent_no_more_than_the_real_benchmark_does(benchmark):
    make, command, told = BENCHMARKS[benchmark]
    scenario, infos = make(), []
    run = afield.run(lambda _, info: infos.append(info) or command, [scenario], max_steps=2)
    assert infos[1].keys() == {"success", "refusal", "admissible_commands"} and infos[1]["refusal"] == told

    api = ApiSessions([scenario], lambda _: False, 60)
    turn = api.step(Act(session=api.create(Create(scenario=0))["session"], action=command))
    assert turn["info"]["refusal"] == told and "progress" not in turn["info"]

    env = gym.make(lookup(scenario.world).env_id, scenarios=[scenario])
    env.reset()
    assert env.step(command)[4]["refusal"] == run.traces[0].steps[0].refusal != told


def test_a_generated_world_says_why_it_refuses():
    session = Session(flat(), AGENT)
    session.step("go to fridge 9")
    assert "fridge 9" in session.shown()[1]["refusal"]


@pytest.mark.parametrize("meddle", ["step", "reset", "restore"])
def test_what_a_privileged_agent_does_to_its_environment_is_not_scored(meddle):
    class Meddler:
        privileged = True

        def reset(self, observation, info, seed):
            self.env, self.plan, self.start = info["env"], list(FLAT_PLAN), info["env"].snapshot()

        def act(self, observation, info):
            moments.append(self.env.snapshot())
            if meddle == "step":
                for command in self.plan[:-1]:
                    self.env.step(command)
            elif meddle == "reset":
                self.env.reset(options={"scenario": flat(max_steps=3)})
            else:
                self.env.restore(self.start)
            return self.plan.pop(0)

    moments = []
    (trace,) = afield.run(Meddler, [flat()]).traces
    assert trace.success and len(trace.steps) == len(FLAT_PLAN) and first_difference(trace) is None
    assert moments == [trace.fork(step).unwrapped.snapshot() for step in range(len(FLAT_PLAN))]


def test_an_undone_step_leaves_no_mark_and_a_restored_episode_has_no_trace():
    session = Session(flat(), AGENT)
    session.step(FLAT_PLAN[0], {"thought": "first"})
    before, snapshot = session.trace(), session.env.snapshot()
    session.step(FLAT_PLAN[1])
    session.undo()
    assert session.trace() == before
    session.restore(snapshot)
    with refused("cannot be recorded"):
        session.trace()
