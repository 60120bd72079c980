"""The listening socket, and the process's life from start to signal."""

import re
import socket
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import lru_cache, partial
from ipaddress import ip_address
from typing import Any

import uvicorn
from starlette.types import Receive, Scope, Send

from .. import Index, InvalidArgument, Shards, system
from ..frontend.following import Followed
from ..frontend.watching import Warn, Watcher
from . import limits
from .app import make_app
from .connections import Connection, in_slices
from .guard import Guard, in_url
from .lanes import Lanes
from .shards import Served, ShardSet
from .stopping import stopping_by
from .workers import forked

# A search gives up the GIL several times, and behind a busy thread waits this long to get it back. Python's is 5 ms.
_SWITCH_SECONDS = 0.0005


class Listener:
    """A listening socket, and the names and token by which it may be reached."""

    def __init__(self, host: str, port: int, token: str | None, other_names: Sequence[str]) -> None:
        if token is not None and not re.fullmatch(r"[!-~]+", token):
            raise InvalidArgument("a token is made of ASCII letters, digits and punctuation, with no spaces")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
            family, *_, address = min(found, key=lambda entry: entry[0])  # IPv4 first
            if token is None and not ip_address(address[0]).is_loopback:
                raise InvalidArgument(f"other machines could reach {host}, so set a token: --token or DISKBM25_TOKEN")
            self.socket = socket.create_server(address, family=family)
        except (OSError, UnicodeError) as error:
            raise InvalidArgument(f"cannot listen on {host}:{port}: {error}; give another --host or --port") from None
        self.token, self.names = token, [host, *other_names]
        self.url = f"http://{in_url(str(address[0]))}:{self.socket.getsockname()[1]}/"

    def close(self) -> None:
        self.socket.close()


def serve(
    index: Index | Shards,
    listener: Listener,
    *,
    workers: int,
    writable: bool,
    watch: str | None,
    on_ready: Callable[[], object],
    warn: Warn,
    reading: Mapping[str, Any] | None = None,
) -> None:
    """Serves until SIGTERM or SIGINT, and then until the requests in flight are answered. Call it on the main thread.

    `reading` holds the keywords of `sync_folder` by which the folder `watch` is read. Shards are only read, so with
    them `writable` and `watch` raise `InvalidArgument`.
    """
    if workers > 1 and not system.CAN_FORK:
        raise InvalidArgument("Windows cannot fork --workers; leave it out, or start servers on several ports")
    with ExitStack() as exits:
        current: Callable[[], Served]
        watcher = None
        if isinstance(index, Shards):
            if writable or watch is not None:
                raise InvalidArgument("shards are only read; leave out --writable and --watch, or serve one index")
            shards = ShardSet(index.indexes)
            current = lambda: shards  # noqa: E731
        else:
            followed = Followed(index, readonly=not writable and watch is None)
            current = followed.current
            if watch is not None:
                watcher = Watcher(followed, watch, warn, reading or {})
                watcher.catch_up()
        make_server = partial(_server, current, listener, writable)
        run = exits.enter_context(make_server() if workers == 1 else forked(workers, make_server, listener.socket))
        if watcher is not None:
            exits.enter_context(watcher.running())  # Its thread must start after any fork.
        on_ready()
        run()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """uvicorn's own handlers would cancel each request at a second Ctrl-C, and log its traceback."""
        return nullcontext()


@contextmanager
def _server(current: Callable[[], Served], listener: Listener, writable: bool) -> Iterator[Callable[[], object]]:
    len(current())  # A forked worker connects now, while the path surely names an index.
    with ExitStack() as exits:
        lanes = Lanes()
        app_for = lru_cache(1)(lambda served: make_app(served, lanes, writable, listener.token is not None))
        app_for(current())

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            await app_for(current())(scope, receive, send)

        guarded = Guard(app, listener.names, listener.token)
        config = uvicorn.Config(
            in_slices(guarded) if system.SENDS_WHOLE_WRITES else guarded,
            http=Connection,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=limits.IDLE_SECONDS,
        )
        server = _Server(config)
        exits.enter_context(stopping_by(lambda: setattr(server, "should_exit", True)))
        exits.callback(lanes.close)
        exits.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
        yield lambda: server.run([listener.socket])
