"""`afield serve` over loopback HTTP: its memory over many sessions, its speed, and stalls. Linux only."""

import argparse
import json
import re
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from threading import Event, Thread

import gymnasium as gym
from timing import rate, table

import afield

WORLDS = ("household", "navigation", "web")
HELD, BATCH = 1000, 250
SLOWEST = {"world": "navigation", "split": "environment", "parameters": {"size": 9, "clutter": 50}}
"""The generator tries for about a second, and then refuses."""


class Client:
    def __init__(self, port):
        self._connection = HTTPConnection("127.0.0.1", port)

    def __call__(self, call, body):
        self._connection.request(
            "POST", f"/v1/{call}", json.dumps(body), {"Content-Type": "application/json"}
        )
        return json.load(self._connection.getresponse())

    def create(self, seeds, worlds=WORLDS):
        return self("batch/create", [{"world": worlds[seed % len(worlds)], "seed": seed} for seed in seeds])


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def memory(client, process, cycles):
    """Every cycle is a fresh scenario. Afterwards, each session that was held must still be at its own start."""
    held = [turn for start in range(0, HELD, BATCH) for turn in client.create(range(start, start + BATCH))]
    print(f"{HELD:,} sessions: {megabytes(process):.0f} MB", flush=True)
    for done in range(BATCH, cycles + 1, BATCH):
        turns = client.create(range(HELD + done, HELD + done + BATCH))
        closed = client("batch/close", [{"session": turn["session"]} for turn in turns])
        assert not any("error" in reply for reply in closed)
        if done % max(BATCH, cycles // 10) == 0:
            print(f"and {done:,} cycles: {megabytes(process):.0f} MB", flush=True)
    won = 0
    for seed, turn in enumerate(held):
        witness = afield.generate(WORLDS[seed % len(WORLDS)], seed=seed)[0].witness
        steps = [{"session": turn["session"], "action": command} for command in witness]
        for start in range(0, len(steps), BATCH):
            last = client("batch/step", steps[start : start + BATCH])[-1]
        won += last["info"]["success"]
    print(f"{won:,} of the held sessions were then won by their own scenario's witness\n")


def speed(client):
    steps = [
        {"session": turn["session"], "action": "look"} for turn in client.create(range(BATCH), WORLDS[:1])
    ]
    (env := gym.make("afield/Household-v0").unwrapped).reset(seed=0)
    work = {
        "in process": lambda: bool(env.step("look")),
        "one a request": lambda: "info" in client("step", steps[0]),
        f"{BATCH} a request": lambda: sum("info" in reply for reply in client("batch/step", steps)),
    }
    rates = {name: rate(one, rounds=3, seconds=1) for name, one in work.items()}
    rows = [(name, f"{one:,.0f}", f"{one / rates['in process']:.3f}") for name, one in rates.items()]
    table(("household text steps", "a second", "against in process"), *rows)


def stalls(client, port):
    step, rows = {"session": client.create([0])[0]["session"], "action": "look"}, []

    def hog(stop):
        own = Client(port)
        while not stop.is_set():
            own("create", SLOWEST | {"seed": 1})

    for count in (0, 1, 8):
        stop, waits = Event(), []
        for thread in (threads := [Thread(target=hog, args=(stop,)) for _ in range(count)]):
            thread.start()
        while sum(waits) < 4:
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
    parser.add_argument("part", choices=["memory", "speed"])
    parser.add_argument("--cycles", type=int, default=100_000)
    arguments = parser.parse_args()
    command = [sys.executable, "-m", "afield", "serve", "--port", "0", "--no-pages"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(int(found[1]) for line in process.stderr if (found := re.search(r":(\d+)/", line)))
            (client := Client(port)).create(range(len(WORLDS)))
            print(f"Each world loaded: {megabytes(process):.0f} MB")
            if arguments.part == "memory":
                memory(client, process, arguments.cycles)
            else:
                speed(client)
                stalls(client, port)
        finally:
            process.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
