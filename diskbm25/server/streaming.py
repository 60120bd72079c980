"""Replies that are made on a lane, and no faster than their clients read them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Generator, Iterator
from concurrent.futures import Executor, Future

from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from .. import Error
from . import limits

Pieces = Generator[bytes, None, None]

_JSON = "application/json"


class Replies:
    """Sends a short reply whole, and streams a long one. Only the event loop may use it."""

    def __init__(self, streaming_lane: Executor) -> None:
        self._streaming_lane = streaming_lane
        self._streams: set[Response] = set()

    async def start(self, pieces: Pieces, lane: Executor) -> Response:
        """The first chunk is made before the status is sent, so an error in it is reported as any other."""
        first = await asyncio.wrap_future(lane.submit(_next_chunk, pieces))
        if len(first) < limits.CHUNK_BYTES:
            return Response(first, media_type=_JSON)
        if len(self._streams) >= limits.STREAMS:  # Each may hold one of the index's few snapshots.
            pieces.close()
            raise HTTPException(503, f"{limits.STREAMS:,} long replies are being sent; try again")
        return _Stream(first, pieces, self._streaming_lane, self._streams)


class _Stream(StreamingResponse):
    def __init__(self, first: bytes, rest: Pieces, lane: Executor, streams: set[Response]) -> None:
        super().__init__(self._chunks(first), media_type=_JSON)
        self._rest, self._lane, self._streams = rest, lane, streams
        self._making: Future[bytes] | None = None

    async def _chunks(self, chunk: bytes) -> AsyncIterator[bytes]:
        while chunk:
            yield chunk
            self._making = self._lane.submit(_next_chunk, self._rest)
            chunk = await asyncio.wrap_future(self._making)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._streams.add(self)
        try:
            await super().__call__(scope, receive, send)
        except Error as error:  # The status has gone, so the client learns of it from the missing last chunk.
            logging.getLogger("uvicorn.error").error("A reply was cut short: %s", error)
        finally:
            self._streams.remove(self)
            if self._making is None:
                self._rest.close()
            else:  # A generator cannot be closed while a thread runs it.
                self._making.add_done_callback(lambda _: self._rest.close())


def _next_chunk(pieces: Iterator[bytes]) -> bytes:
    """Joins pieces into a chunk. Only the last chunk is shorter than `CHUNK_BYTES`."""
    gathered, size = [], 0
    for piece in pieces:
        gathered.append(piece)
        size += len(piece)
        if size >= limits.CHUNK_BYTES:
            break
    return b"".join(gathered)
