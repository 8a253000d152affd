"""`afield serve` over loopback HTTP: its memory over many sessions, its speed, and stalls. Linux only."""

import argparse
import json
import re
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from itertools import zip_longest
from pathlib import Path
from statistics import median
from threading import Event, Thread

import gymnasium as gym
from timing import rate, table

import afield

WORLDS = ("household", "navigation", "web")
HELD, BATCH = 1000, 250
ENDLESS = {"max_steps": 10_000_000}
SLOWEST = {"world": "navigation", "split": "environment", "parameters": {"size": 9, "clutter": 50}}
"""The generator tries for about a second, and then refuses."""


def fresh(seed):
    return {"world": WORLDS[seed % len(WORLDS)], "seed": seed}


class Client:
    def __init__(self, port):
        self._connection = HTTPConnection("127.0.0.1", port)

    def __call__(self, call, body):
        self._connection.request(
            "POST", f"/v1/{call}", json.dumps(body), {"Content-Type": "application/json"}
        )
        return json.load(self._connection.getresponse())

    def batch(self, call, requests):
        parts = (requests[start : start + BATCH] for start in range(0, len(requests), BATCH))
        return [reply for part in parts for reply in self(f"batch/{call}", part)]

    def create(self, seeds):
        return self.batch("create", list(map(fresh, seeds)))


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def churn(client, process, cycles, fresh_every, first_seed):
    """Sessions are created and closed. Some generate a fresh scenario, and the others play the server's."""
    sizes = []
    for done in range(BATCH, cycles + 1, BATCH):
        seeds = range(first_seed + done, first_seed + done + BATCH)
        requests = [{"scenario": seed % 20} if seed % fresh_every else fresh(seed) for seed in seeds]
        turns = client("batch/create", requests)
        closed = client("batch/close", [{"session": turn["session"]} for turn in turns])
        assert not any("error" in reply for reply in closed)
        sizes.append(f"{megabytes(process):.0f}")
    tenths = ", ".join(sizes[len(sizes) * tenth // 10 - 1] for tenth in range(1, 11))
    print(f"{cycles:,} cycles, 1 in {fresh_every} fresh, after each tenth: {tenths} MB", flush=True)


def memory(client, process, fresh_every):
    client.create(range(HELD))
    print(f"{HELD:,} sessions: {megabytes(process):.0f} MB", flush=True)
    churn(client, process, 7500, 1, 10**6)  # The generators' caches fill.
    churn(client, process, 100_000, fresh_every, 10**7)


def apart(client):
    """The sessions take turns, a step each. A witness would fail in a state that another had touched."""
    turns = client.create(range(HELD))
    plans = [afield.generate(**fresh(seed))[0].witness for seed in range(HELD)]
    won = 0
    for commands in zip_longest(*plans):
        steps = [
            {"session": turn["session"], "action": one}
            for turn, one in zip(turns, commands, strict=True)
            if one
        ]
        won += sum(reply["reward"] for reply in client.batch("step", steps))
    print(f"{won:,.0f} of {HELD:,} sessions, played in turns, were won by their own scenario's witness")


def speed(client):
    turns = client.batch("create", [{"world": "household", "seed": seed} | ENDLESS for seed in range(BATCH)])
    steps = [{"session": turn["session"], "action": "look"} for turn in turns]
    (env := gym.make("afield/Household-v0", **ENDLESS).unwrapped).reset(seed=0)
    work = {
        "In process": lambda: bool(env.step("look")),
        "One a request": lambda: "info" in client("step", steps[0]),
        f"{BATCH} a request": lambda: sum("info" in reply for reply in client("batch/step", steps)),
    }
    rates = {name: rate(one, rounds=3, seconds=1) for name, one in work.items()}
    rows = [(name, f"{one:,.0f}", f"{one / rates['In process']:.3f}") for name, one in rates.items()]
    table(("household text steps", "a second", "against in process"), *rows)

    def cycle():
        turns = client.batch("create", [{"scenario": 0}] * BATCH)
        return len(client.batch("close", [{"session": turn["session"]} for turn in turns]))

    print(
        f"\n{rate(cycle, rounds=3, seconds=1):,.0f} sessions of a given scenario created and closed a second"
    )


def stalls(client, port):
    step, rows = {"session": client("create", fresh(0) | ENDLESS)["session"], "action": "look"}, []

    def hog(stop):
        own = Client(port)
        while not stop.is_set():
            own("create", SLOWEST | {"seed": 1})

    for count in (0, 1, 8):
        stop, waits = Event(), []
        for thread in (threads := [Thread(target=hog, args=(stop,)) for _ in range(count)]):
            thread.start()
        while sum(waits) < 3:
            start = time.perf_counter()
            client("step", step)
            waits.append(time.perf_counter() - start)
        stop.set()
        for thread in threads:
            thread.join()
        rows.append((str(count), f"{median(waits) * 1000:.1f}", f"{max(waits) * 1000:.0f}"))
    print()
    table(("clients sending slow requests", "another's step, median ms", "longest"), *rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["memory", "apart", "speed"])
    parser.add_argument("--fresh-every", type=int, default=25)
    arguments = parser.parse_args()
    command = [sys.executable, "-m", "afield", "serve", "--port", "0", "--no-pages"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(int(found[1]) for line in process.stderr if (found := re.search(r":(\d+)/", line)))
            (client := Client(port)).create(range(len(WORLDS)))
            print(f"Each world loaded: {megabytes(process):.0f} MB")
            if arguments.part == "memory":
                memory(client, process, arguments.fresh_every)
            elif arguments.part == "apart":
                apart(client)
            else:
                speed(client)
                stalls(client, port)
        finally:
            process.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
