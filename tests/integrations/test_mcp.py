import asyncio
import os
import sys

import afield
from servers import needs, run
from support import FLAT_PLAN, ROOT, flat


def test_the_example_wins_an_episode_with_the_official_client():
    needs("mcp", "mcp")
    assert run(sys.executable, ROOT / "examples/mcp_client.py").endswith("The episode is over: you won.\n")


def test_every_episode_that_is_started_is_written_however_it_ends(tmp_path):
    needs("mcp", "mcp")
    from mcp import Client, StdioServerParameters

    afield.save_scenarios(
        [flat(max_steps=steps) for steps in (10, 1, 20, 30)], file := tmp_path / "flats.jsonl"
    )
    arguments = [
        "-m",
        "afield",
        "mcp",
        "--scenarios",
        str(file),
        "--out",
        str(tmp_path / "run"),
        "--no-commands",
    ]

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
