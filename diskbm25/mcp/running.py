"""Speaks the protocol over standard input and output."""

from typing import Any

import anyio
import anyio.to_thread
from mcp import stdio_server, types
from mcp.server import Server

from .. import __version__
from .tools import Tools


def serve(tools: Tools) -> None:
    """Answers one client until it closes standard input. Meanwhile, anything else that is printed goes to stderr."""

    async def list_tools(_context: Any, _page: Any) -> types.ListToolsResult:
        return await anyio.to_thread.run_sync(tools.listed)

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(tools.call, call.name, call.arguments or {})

    async def run() -> None:
        server = Server("diskbm25", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
