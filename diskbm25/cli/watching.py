"""What the verbs with `--watch` share: their flags, and opening or creating the index."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from .. import Index
from ..sources import load, read
from . import options
from .creation import open_or_create
from .output import note
from .progress import ProgressBar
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
        if (name, value) != ("no_store", False):  # That switch is False, and not None, when it is left out.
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


def read_with_a_bar(index: Index, folder: str, reading: dict[str, Any]) -> None:
    """A first pass can take minutes. The watcher then finds nothing left to read, and names the skipped files."""
    with ProgressBar("B") as bar:
        corpus = read(folder, format="text", on_skip=lambda _: None, progress=bar.advance, **reading)
        load(index, corpus, on_start=bar.start)
