import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE

import pytest

import afield
from servers import AFIELD, needs, run
from support import FLAT_PLAN, ROOT, flat


@pytest.mark.slow
def test_the_example_wins_an_episode_with_the_official_client():
    needs("mcp", "mcp")
    assert run(sys.executable, ROOT / "examples/mcp_client.py").endswith("The episode is over: you won.\n")


@pytest.mark.slow
def test_every_episode_that_is_started_is_written_however_it_ends(tmp_path):
    needs("mcp", "mcp")
    from mcp import Client, StdioServerParameters

    afield.save_scenarios(
        [flat(max_steps=steps) for steps in (10, 1, 20, 30)], file := tmp_path / "flats.jsonl"
    )
    arguments = [*AFIELD[1:], "mcp", "--no-commands", f"--scenarios={file}", f"--out={tmp_path / 'run'}"]

    async def main():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            assert [tool.name for tool in (await client.list_tools()).tools] == ["start", "act"]
            assert "call `start`" in await call("act", command="look")
            assert (await call("start")).endswith("put a hot apple on a desk.")
            assert [await call("act", command=command) for command in FLAT_PLAN][-1].endswith("you won.")
            await call("start")
            assert (await call("act", command="[1, 2]")).endswith("you ran out of steps.")
            await call("start")
            await call("start")
            await call("act", command="look")

    asyncio.run(main())
    traces = afield.load_run(tmp_path / "run").traces
    assert [(trace.outcome, len(trace.steps)) for trace in traces] == [
        ("success", 10), ("truncated", 1), ("truncated", 0), ("truncated", 1),
    ]  # fmt: skip
    assert not traces[0].agent.sees_legal_actions


@contextmanager
def connected(*arguments):
    """The process of `afield mcp`, and a function that calls one of its tools."""
    needs("mcp", "mcp")

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())["result"] if "id" in message else None

    def call(tool, **given):
        return send(id=2, method="tools/call", params={"name": tool, "arguments": given})["content"][0][
            "text"
        ]

    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "", "version": ""}}
    command = [*AFIELD, "mcp", *arguments]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as process:
        send(id=1, method="initialize", params=client)
        send(method="notifications/initialized")
        yield process, call


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_server_that_is_stopped_writes_its_open_episode(tmp_path, stop):
    afield.save_scenarios([flat()], file := tmp_path / "flat.jsonl")
    with connected("--scenarios", file, "--out", tmp_path / "run") as (process, call):
        call("start")
        process.send_signal(stop)
        assert process.wait(10) == 130 and "Traceback" not in process.stderr.read()
    assert [trace.outcome for trace in afield.load_run(tmp_path / "run").traces] == ["truncated"]


@pytest.mark.slow
def test_a_server_that_was_killed_goes_on_with_the_next_task_and_counts_each_once(tmp_path):
    scenarios = afield.generate("household", "environment", count=3, rooms=1)
    arguments = "--episodes", "3", "--set", "rooms=1", "--out", tmp_path
    with connected(*arguments) as (process, call):
        call("start")
        for command in scenarios[0].witness:
            call("act", command=command)
        call("start")
        call("act", command="look")
        process.kill()
    with connected(*arguments) as (process, call):
        assert scenarios[2].instruction in call("start")
        assert call("start") == "There are no more tasks."
    traces = afield.load_run(tmp_path).traces
    assert [trace.scenario for trace in traces] == scenarios
    assert [trace.success for trace in traces] == [True, False, False]
