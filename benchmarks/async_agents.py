"""Times many episodes of an async agent that waits a second a step, against one episode.

python benchmarks/async_agents.py [EPISODES [STEPS]]
"""

import asyncio
import sys
import time

import afield


class Waiter:
    async def reset(self, observation, info, seed): ...

    async def act(self, observation, info):
        await asyncio.sleep(1)
        return "wait"


def seconds_for(scenarios, steps):
    """The seconds of a run by the clock, and those of processor time, which other programs do not add to."""
    began, busy_before = time.perf_counter(), time.process_time()
    run = afield.run(Waiter, scenarios, max_steps=steps)
    seconds = time.perf_counter() - began, time.process_time() - busy_before
    assert [len(trace.steps) for trace in run.traces] == [steps] * len(scenarios)
    return seconds


def main(episodes=256, steps=10):
    print(
        f"| world | one episode, s | {episodes} episodes, s | ratio | their CPU, s |\n|---|---|---|---|---|"
    )
    for world in ("household", "navigation", "web"):
        warm_up, *scenarios = afield.generate(world, count=episodes + 1)
        seconds_for([warm_up], 1)  # It loads the world's compiled code.
        one, _ = seconds_for(scenarios[:1], steps)
        many, busy = seconds_for(scenarios, steps)
        print(f"| {world} | {one:.2f} | {many:.2f} | {many / one:.2f} | {busy:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
