import asyncio
import json
import os
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

import afield
from afield.integrations.keeper import Keeper
from servers import AFIELD, needs, run
from support import FLAT_PLAN, ROOT, flat, refused


def test_the_example_wins_an_episode_with_the_official_client():
    needs("mcp", "mcp")
    assert run(sys.executable, ROOT / "examples/mcp_client.py").endswith("The episode is over: you won.\n")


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


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_server_that_is_stopped_writes_its_open_episode(tmp_path, stop):
    needs("mcp", "mcp")
    afield.save_scenarios([flat()], file := tmp_path / "flat.jsonl")
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "", "version": ""}}
    command = [*AFIELD, "mcp", "--scenarios", file, "--out", tmp_path / "run"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as process:
        for message in (
            {"id": 1, "method": "initialize", "params": client},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "start"}},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=process.stdin, flush=True)
            assert "id" not in message or "result" in json.loads(process.stdout.readline())
        process.send_signal(stop)
        assert process.wait(10) == 130 and "Traceback" not in process.stderr.read()
    assert [trace.outcome for trace in afield.load_run(tmp_path / "run").traces] == ["truncated"]


def test_another_agents_run_is_not_added_to(tmp_path):
    afield.run("oracle", [flat()], out=tmp_path)
    with refused("holds a run of 'oracle'"):
        Keeper(tmp_path, "mcp")
