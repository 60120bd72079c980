"""Speaks the protocol over standard input and output."""

import threading
from concurrent.futures import Future
from typing import Any

import anyio
import anyio.to_thread
from mcp import stdio_server, types
from mcp.server import Server

from .. import __version__
from .tools import Tools


def start(tools: Tools) -> Future[None]:
    """Answers one client. The result is done once that has gone. Meanwhile, the SDK sends stray output to stderr."""
    conversation: Future[None] = Future()

    def converse() -> None:
        try:
            anyio.run(_answer, tools)
        except Exception as error:
            if not all(isinstance(each, ConnectionError) for each in getattr(error, "exceptions", [error])):
                return conversation.set_exception(error)
        conversation.set_result(None)

    # A read of standard input cannot be cancelled, so on the main thread it would hold up Ctrl-C and SIGTERM.
    threading.Thread(target=converse, name="diskbm25-mcp", daemon=True).start()
    return conversation


async def _answer(tools: Tools) -> None:
    async def list_tools(_context: Any, _page: Any) -> types.ListToolsResult:
        return await anyio.to_thread.run_sync(tools.listed)

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(tools.call, call.name, call.arguments or {})

    server = Server("diskbm25", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
