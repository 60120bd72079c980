"""What the verbs with `--watch` share: their flags, and opening or creating the index."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from .. import Index
from ..frontend.following import Followed
from ..frontend.settings import require_analysis
from ..sources import read
from . import options
from .creation import open_or_create
from .output import note
from .settings import creating_flags, take_settings

watch_flags = options.together(
    click.option("--watch", type=click.Path(exists=True, file_okay=False), help="Keep INDEX in step with this folder."),
    options.folder_flags,
    creating_flags,
)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def refuse_without_watch(flags: dict[str, Any]) -> None:
    for name, value in options.given(flags).items():
        if value is not False or name != "no_store":
            raise click.UsageError(f"--{'no-' * (value is False)}{name.replace('_', '-')} goes with --watch; give both")


@contextmanager
def open_for_watching(path: str, folder: str, flags: dict[str, Any]) -> Iterator[tuple[Index, dict[str, Any]]]:
    """Gives the index, which is created if it is missing, and those of `watch_flags` that say how to read."""
    as_typed, rest = options.given(flags), dict(flags)
    wanted = take_settings(rest)
    reading = options.given(rest)
    corpus = read(folder, format="text", **reading)
    with open_or_create(path, wanted, corpus.text_fields, as_typed, corpus.filters()) as (index, _):
        yield index, reading


@contextmanager
def kept_current(path: str, watch: str | None, flags: dict[str, Any]) -> Iterator[Followed]:
    """Opens an index for a verb that has `watch_flags`. With a folder, it catches up and then watches on a thread."""
    with ExitStack() as exits:
        if watch is None:
            refuse_without_watch(flags)
            require_analysis(index := exits.enter_context(Index.open(path, readonly=True)))
            yield Followed(index, readonly=True)
            return
        from ..frontend.watching import Watcher

        index, reading = exits.enter_context(open_for_watching(path, watch, flags))
        watcher = Watcher(followed := Followed(index), watch, warn, reading)
        watcher.catch_up()
        with watcher.running():
            yield followed
