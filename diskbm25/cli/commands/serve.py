"""`diskbm25 serve` runs the server."""

from contextlib import ExitStack, closing
from typing import Any

import click

from ... import Index, Shards
from ...frontend.settings import require_analysis
from .. import options
from ..output import report
from ..places import shards_at
from ..watching import open_for_watching, read_with_a_bar, refuse_without_watch, warn, watch_flags


@click.command()
@options.index_argument
@click.option("--port", type=click.IntRange(0, 65535), default=8025, metavar="N", help="0 for any (default 8025).")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen (default 127.0.0.1).")
@click.option("--token", envvar="DISKBM25_TOKEN", help="What API requests must bear (default: $DISKBM25_TOKEN).")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="Another name that clients know it by.")
@click.option("--writable", is_flag=True, help="Let requests add, replace and delete documents.")
@click.option("--workers", type=click.IntRange(1, 64), default=1, metavar="N", help="Processes to answer (default 1).")
@watch_flags
@options.json_flag
def serve(
    path: str,
    port: int,
    host: str,
    token: str | None,
    names: tuple[str, ...],
    writable: bool,
    watch: str | None,
    workers: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Serve a search page and a JSON API, and print their address.

    INDEX may also be shards, which are only read: the folder of a build, or indexes separated by commas.
    """
    from ... import server

    if watch is None:
        refuse_without_watch(flags)
    reading: dict[str, Any] = {}
    with ExitStack() as exits:
        listener = exits.enter_context(closing(server.Listener(host, port, token, names)))
        index: Index | Shards
        if (shards := shards_at(path)) is not None:
            index = exits.enter_context(shards)
        elif watch is None:
            index = exits.enter_context(Index.open(path, readonly=not writable))
            require_analysis(index)
        else:
            index, reading = exits.enter_context(open_for_watching(path, watch, flags))
            read_with_a_bar(index, watch, reading)
        server.serve(
            index,
            listener,
            workers=workers,
            writable=writable,
            watch=watch,
            on_ready=lambda: report(as_json, {"url": listener.url}, listener.url),
            warn=warn,
            reading=reading,
        )
