"""Wins an episode with the official MCP client. A known solution stands in for a model."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

import afield

ARGUMENTS = ["-m", "afield", "mcp", "household", "--seed", "3"]


async def main():
    server = StdioServerParameters(command=sys.executable, args=ARGUMENTS, env=os.environ)
    async with Client(server) as client:
        print((await client.call_tool("start")).content[0].text)
        for command in afield.generate("household", "environment", seed=3)[0].witness:
            reply = await client.call_tool("act", {"command": command})
        print(reply.content[0].text)


asyncio.run(main())
