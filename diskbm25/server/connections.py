"""A client's connection, which is closed if the client keeps the server waiting."""

import asyncio
import socket
from collections import deque
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from . import limits, wire

_CHECKS_PER_STALL = 30
_SLICE_BYTES = 64 << 10


def in_slices(app: ASGIApp) -> ASGIApp:
    """Sends each body a little at a time, so that a `Connection` can tell a slow reader from one that has stopped."""

    async def slicing(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_slices(message: Message) -> None:
            body, start = message.get("body", b""), 0
            while len(body) - start > _SLICE_BYTES:
                await send({**message, "body": body[start : start + _SLICE_BYTES], "more_body": True})
                start += _SLICE_BYTES
            await send({**message, "body": body[start:]} if start else message)

        await app(scope, receive, send_slices)

    return slicing


class Connection(HttpToolsProtocol):
    """uvicorn's protocol, which by itself limits only the wait between two requests.

    A client has some seconds in hand. They run down while the server waits for it to send or to read, and the bytes
    that it moves earn them back. So a long upload goes through, and a trickle ends as silence does.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._seconds_left: float = limits.STALL_SECONDS
        self._unsent_bytes = self._header_bytes = 0
        self._unanswered: deque[RequestResponseCycle] = deque()
        self._schedule_check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        for request in self._unanswered:  # uvicorn tells only the last of several pipelined ones.
            request.disconnected = True
            request.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._credit(len(data))
        self._header_bytes += len(data)  # The parser holds all that is not body, so only those bytes stay counted.
        super().data_received(data)
        if self._header_bytes > limits.HEADER_BYTES:
            self._drop()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._unanswered.append(self.cycle)

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._seconds_left = limits.STALL_SECONDS
        self._unanswered.popleft()
        super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        """uvicorn's own is plain text, and does not name its usual cause."""
        reply = wire.failure(400, "this is not valid HTTP, or its URL has over 65,535 bytes; shorten it, or use POST")
        headers = b"".join(b"%s: %s\r\n" % header for header in reply.raw_headers)
        self.transport.write(b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n%s\r\n%s" % (headers, reply.body))
        self.transport.close()

    def resume_writing(self) -> None:
        self._seconds_left = limits.STALL_SECONDS
        super().resume_writing()

    def _credit(self, moved_bytes: int) -> None:
        self._seconds_left = min(limits.STALL_SECONDS, self._seconds_left + moved_bytes / limits.BYTES_A_SECOND)

    def _schedule_check(self) -> None:
        interval = limits.STALL_SECONDS / _CHECKS_PER_STALL
        self._next_check = self.loop.call_later(interval, self._check, interval)

    def _check(self, interval: float) -> None:
        """Charges the interval and not the clock's time, so that a client never pays for a busy event loop."""
        unsent = self.transport.get_write_buffer_size()
        self._credit(max(0, self._unsent_bytes - unsent))
        self._unsent_bytes = unsent
        if unsent or self._awaits_request():
            self._seconds_left -= interval
        if self._seconds_left > 0:
            self._schedule_check()
        else:
            self._drop()

    def _awaits_request(self) -> bool:
        return not self._unanswered or self._unanswered[0].more_body

    def _drop(self) -> None:
        # uvloop ignores `abort` while it is flushing a closed transport. Shutting the socket down fails that flush.
        with suppress(OSError), self.transport.get_extra_info("socket").dup() as duplicate:
            duplicate.shutdown(socket.SHUT_RDWR)
        self.transport.abort()
