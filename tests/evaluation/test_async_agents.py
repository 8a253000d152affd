import asyncio
import os
import sys
import threading
from types import SimpleNamespace

import pytest

import afield
from afield.evaluation.running import stopwatch
from afield.evaluation.running.on_callers_loop import evaluate_async, run_async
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


def test_hundreds_of_episodes_are_under_way_at_once_by_default(cli, tmp_path, monkeypatch):
    together = asyncio.Barrier(200)

    async def waits(observation):
        await asyncio.wait_for(together.wait(), timeout=60)
        return "look"

    homes = [flat(max_steps=1)] * 200
    assert afield.run(waits, homes).summary()["errors"] == 0

    monkeypatch.setitem(sys.modules, "waiting", SimpleNamespace(waits=waits))
    afield.save_scenarios([flat(max_steps=1, instruction=f"task {n}.") for n in range(200)], "homes.jsonl")
    assert cli("evaluate --scenarios homes.jsonl --agent waiting:waits --judge 0 --out run")[0] == 0
    assert afield.load_run("run").summary()["errors"] == 0


@pytest.mark.parametrize(("is_async", "threads", "most"), [(True, 3, 3), (True, 1, 1), (False, None, 1)])
def test_threads_limits_an_async_agent_and_a_plain_one_plays_alone(is_async, threads, most):
    waiting, counts = set(), []

    def plain(observation):
        waiting.add(threading.get_ident())
        counts.append(len(waiting))
        return "look"

    async def waits(observation):
        waiting.add(asyncio.current_task())
        counts.append(len(waiting))
        await asyncio.sleep(0.01)
        waiting.remove(asyncio.current_task())
        return "look"

    afield.run(waits if is_async else plain, [flat(max_steps=2)] * 8, threads=threads)
    assert len(counts) == 16 and max(counts) <= most


def test_an_async_function_can_make_the_agent():
    async def make():
        return Patient()

    assert afield.run(make, [flat()]).success_rate == 1


def test_async_agents_play_in_worker_processes():
    async def look(observation):
        return afield.Step("look", process=os.getpid())

    run = afield.run(look, [flat(max_steps=1)] * 3, workers=2)
    assert [trace.steps[0].notes["process"] != os.getpid() for trace in run.traces] == [True] * 3


def test_a_call_that_queues_behind_earlier_ones_keeps_its_whole_time(monkeypatch):
    now = 0
    monkeypatch.setattr(stopwatch, "perf_counter", lambda: now)
    first, second, third, plain = (stopwatch.Stopwatch() for _ in range(4))
    for watch in (first, second, third, plain):
        watch.start(is_async=watch is not plain)
    now = 500
    second.stop()
    now = 700
    assert [watch.seconds for watch in (first, second, third, plain)] == [700, 0, 200, 700]
    for watch in (first, third, plain):
        watch.stop()


def test_a_call_that_times_out_is_cancelled():
    cancelled = threading.Event()

    async def hangs(observation):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    (trace,) = afield.run(hangs, [flat()], timeout=0.3).traces
    assert trace.error.startswith("Timeout") and cancelled.wait(60)


def test_an_outage_cancels_the_episodes_that_are_under_way():
    together, cancelled = asyncio.Barrier(4), threading.Semaphore(0)

    async def agent(observation):
        try:
            await together.wait()
            if "fail" in observation:
                raise afield.Outage("down")
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            cancelled.release()
            raise

    with pytest.raises(afield.Outage):
        afield.run(agent, [flat(instruction="fail")] + [flat()] * 3)
    assert all(cancelled.acquire(timeout=60) for _ in range(3))


def test_run_async_and_evaluate_async_await_the_agent_on_the_callers_loop():
    async def notebook():
        run = await run_async(Patient, [flat()] * 2, timeout=60)
        report = await evaluate_async(Patient, scenarios=[flat()], judge=0, out=None)
        return run, report, id(asyncio.get_running_loop())

    run, report, loop = asyncio.run(notebook())
    assert run.success_rate == 1 == report.summary()["success_rate"]
    assert {turn.notes["loop"] for trace in run.traces for turn in trace.steps} == {loop}


def test_a_cancelled_run_keeps_what_it_has_played_and_resumes(tmp_path):
    homes = [flat(instruction=word, max_steps=1) for word in ("first", "hang", "last")]
    seen = []

    async def notebook():
        reached = asyncio.Event()

        async def agent(observation):
            seen.append(observation.split()[-1])
            if "hang" in observation and not reached.is_set():
                reached.set()
                await asyncio.Event().wait()
            return "look"

        running = asyncio.create_task(run_async(agent, homes, out=tmp_path, threads=1))
        await reached.wait()
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        return await run_async(agent, homes, out=tmp_path, threads=1, same_agent=True)

    assert [trace.outcome for trace in asyncio.run(notebook()).traces] == ["truncated"] * 3
    assert seen == ["first", "hang", "hang", "last"]
