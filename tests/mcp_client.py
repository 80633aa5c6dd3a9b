#!/usr/bin/env python3
"""Checks `bookdesk mcp` with the official Python client: `mcp_client.py PATH/TO/bookdesk`."""
import asyncio
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def check(binary: str) -> None:
    server = StdioServerParameters(command=binary, args=["--demo", "mcp"])
    async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
        await session.initialize()
        tools = await session.list_tools()
        assert {"find_book", "books_about", "books_like", "availability"} < {tool.name for tool in tools.tools}
        book = (await session.call_tool("availability", {"isbn": "978-0141439518"})).model_dump(by_alias=True)
        assert book["structuredContent"]["next_due_back"] == "2026-10-19"
        unknown = (await session.call_tool("availability", {"isbn": "9780000000002"})).model_dump(by_alias=True)
        assert unknown["isError"]


asyncio.run(check(sys.argv[1]))
print("The official MCP client is served.")
