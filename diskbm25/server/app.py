"""The routes: the API, its description and the page."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from functools import partial, reduce
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from .. import Busy, DocumentNotFound, Error, Index, InvalidArgument, InvalidDocument, ReadOnly, SnapshotExpired
from ..frontend.helpers import without_path
from . import messages, wire
from .description import describe
from .drafts import Library
from .lanes import Lanes
from .operations import OPERATIONS, Operation
from .shards import Served
from .streaming import Pieces, Replies

_STATUSES = {
    InvalidArgument: 400,
    InvalidDocument: 400,
    ReadOnly: 403,
    DocumentNotFound: 404,
    Busy: 503,
    SnapshotExpired: 503,
}  # any other error, such as damage or a full disk, is the server's own


class _Api:
    def __init__(self, index: Served, lanes: Lanes, writable: bool) -> None:
        self._index, self._lanes, self._writable = index, lanes, writable
        self._replies = Replies(lanes.slow)
        self._library = Library(index)
        self._request_types = {operation: operation.request_type for operation in OPERATIONS}

    def route(self, path: str) -> Route:
        by_method = {operation.method: operation for operation in OPERATIONS if operation.path == path}

        async def endpoint(http: Request) -> Response:
            return await self._answer(by_method["GET" if http.method == "HEAD" else http.method], http)

        return Route(path, endpoint, methods=list(by_method))

    async def _answer(self, operation: Operation, http: Request) -> Response:
        if operation.writes:
            self._admit_write(http.headers)
        if operation.method == "GET":
            sent, decode = http.scope["query_string"], wire.from_url
        else:
            sent, decode = await wire.read_body(http), wire.from_body
        request = decode(sent, self._request_types[operation])
        if operation.writes or operation.cites:
            lane: Executor = self._lanes.writing if operation.writes else self._lanes.citing
        else:
            lane = self._lanes.reading(len(sent), request.depth)
        return await self._replies.start(self._run(operation, request), lane)

    def _run(self, operation: Operation, request: messages.Request) -> Pieces:
        whole = self._library if operation.cites else self._index
        with nullcontext(whole) if operation.writes or operation.cites else self._index.snapshot() as reader:
            yield from wire.pieces(operation.run(reader, request))

    def _admit_write(self, headers: Mapping[str, str]) -> None:
        if not self._writable:
            advice = "start it with --writable" if isinstance(self._index, Index) else "write to a shard itself"
            raise ReadOnly(f"this server only reads; {advice}")
        # A browser lets no page send this type to another site without that site's consent.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "send a write with Content-Type: application/json")


def make_app(index: Served, lanes: Lanes, writable: bool, needs_token: bool) -> Starlette:
    api = _Api(index, lanes, writable)
    description = describe([operation for operation in OPERATIONS if writable or not operation.writes], needs_token)
    files = StaticFiles(directory=Path(__file__).with_name("static"), check_dir=False)

    async def show_description(http: Request) -> Response:
        return wire.reply(description)

    async def show_page(name: str, http: Request) -> Response:
        return await files.get_response(name, http.scope)

    routes = [
        *map(api.route, dict.fromkeys(operation.path for operation in OPERATIONS)),
        Route("/openapi.json", show_description),
        Route("/", partial(show_page, "index.html")),
        Route("/cite", partial(show_page, "cite.html")),
        Mount("/static", files),
    ]
    expected = Error, HTTPException, ClientDisconnect
    report = partial(_report, [index.path] if isinstance(index, Index) else [shard.path for shard in index.indexes])
    return Starlette(routes=routes, exception_handlers=dict.fromkeys((*expected, Exception), report))


async def _report(paths: Sequence[str], http: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        advice = "; /openapi.json lists the routes" if error.status_code in (404, 405) else ""
        return wire.failure(error.status_code, error.detail + advice, error.headers)
    if isinstance(error, ClientDisconnect):
        return wire.failure(400, "the body was cut short")
    if isinstance(error, Error):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        return wire.failure(status, reduce(without_path, paths, str(error)))
    return wire.failure(500, "the server failed; its standard error has the details")
