import asyncio
import sys

import afield
from support import FLAT_PLAN, flat


class Patient:
    async def reset(self, observation, info, seed):
        self.commands = iter(FLAT_PLAN)

    async def act(self, observation, info):
        await asyncio.sleep(0)
        return afield.Step(next(self.commands), loop=id(asyncio.get_running_loop()))

    async def finish(self, observation, info):
        return {"tokens": 3}


def test_an_async_agent_plays_as_a_plain_one_does_even_inside_a_running_loop():
    async def notebook():
        return afield.run(Patient, [flat()] * 2)

    run = asyncio.run(notebook())
    assert run.success_rate == 1 and run.summary()["mean_tokens"] == 3
    assert len({turn.notes["loop"] for trace in run.traces for turn in trace.steps}) == 1


def test_many_episodes_wait_on_the_loop_at_once():
    together = asyncio.Barrier(50)

    async def waits(observation):
        await asyncio.wait_for(together.wait(), timeout=60)
        return "look"

    assert afield.run(waits, [flat(max_steps=1)] * 50, threads=50).summary()["errors"] == 0


def test_whatever_an_async_agent_raises_costs_one_episode():
    async def unreliable(observation):
        if "exit" in observation:
            sys.exit()
        if "cancel" in observation:
            asyncio.current_task().cancel()
        await asyncio.sleep(0)
        return "look"

    run = afield.run(unreliable, [flat(instruction=word, max_steps=1) for word in ("exit", "cancel", "stay")])
    assert [trace.error.partition(":")[0] for trace in run.traces] == ["SystemExit", "CancelledError", ""]


def test_an_async_agent_can_be_a_files_reasoner_and_can_take_over(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "patient", sys.modules[__name__])
    (file := tmp_path / "agent.toml").write_text('reasoner = "patient:Patient"')
    (trace,) = afield.run(file, [flat()]).traces
    assert trace.success and trace.tokens == 3
    assert trace.hand_over(Patient, 0).success
