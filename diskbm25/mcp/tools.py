"""The tools, as the protocol lists and calls them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from mcp import types

from .. import Error, InvalidArgument
from . import arguments, descriptions, limits
from .reading import get
from .replies import Reply, as_json, cut
from .searching import Searchable, facets, search

Opener = Callable[[], AbstractContextManager[Searchable]]

_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


class _Tool(NamedTuple):
    title: str
    signature: arguments.Signature
    describe: Callable[[Searchable], str]
    run: Callable[[Searchable, Mapping[str, Any], list[str]], Reply]  # It may add notes for the model to the list.


_TOOLS = {
    "search": _Tool("Search the documents", arguments.SEARCH, descriptions.of_search, search),
    "get": _Tool("Read a document", arguments.GET, descriptions.of_get, get),
    "facets": _Tool("Count documents by value", arguments.FACETS, descriptions.of_facets, facets),
}


class Tools(NamedTuple):
    """`opened` gives the index for one call, and `notice` what every reply should say for now, if anything."""

    opened: Opener
    notice: Callable[[], str | None]

    def listed(self) -> types.ListToolsResult:
        with self.opened() as reader:
            tools = [
                types.Tool(
                    name=name,
                    title=tool.title,
                    description=_sendable(tool.describe(reader)),
                    input_schema=tool.signature.schema(reader.settings.positions),
                    annotations=_READ_ONLY,
                )
                for name, tool in _TOOLS.items()
            ]
        return types.ListToolsResult(tools=tools)

    def call(self, name: str, sent: Mapping[str, Any]) -> types.CallToolResult:
        """Runs a tool. A failure is a result too, since clients show the model those and not the protocol's errors."""
        notes = [notice] if (notice := self.notice()) else []
        try:
            reply = self._answer(name, sent, notes)
        except (Error, OSError) as error:
            advice = [descriptions.WITHOUT_POSITIONS] if "needs positions" in str(error) else []
            return _result("\n".join([cut(str(error), limits.MESSAGE), *advice, *notes]), is_error=True)
        return _result(as_json({"notes": notes, **reply} if notes else reply))

    def _answer(self, name: str, sent: Mapping[str, Any], notes: list[str]) -> Reply:
        if name not in _TOOLS:
            raise InvalidArgument(f"there is no tool {name!r:.80}; use {', '.join(_TOOLS)}")
        checked = _TOOLS[name].signature.read(sent)
        with self.opened() as reader:
            return _TOOLS[name].run(reader, checked, notes)


def _result(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=_sendable(text))], is_error=is_error)


def _sendable(text: str) -> str:
    """Escapes lone surrogates, as in a file name that is not UTF-8, since one would end the connection."""
    return text.encode("utf-8", "backslashreplace").decode()
