"""`diskbm25 stats` describes an index."""

import click

from ... import Index, Settings
from ...frontend.helpers import reindex_command
from ...frontend.settings import is_outdated
from .. import options
from ..output import note, say_json, say_table
from ..settings import describe, settings_as_json


@click.command()
@options.index_argument
@options.json_flag
def stats(path: str, as_json: bool) -> None:
    """Print an index's size and settings."""
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        figures, settings = snapshot.stats()._asdict(), snapshot.settings
    outdated = is_outdated(settings)
    if as_json:
        return say_json({**figures, "settings": settings_as_json(settings), "outdated": outdated})
    say_table([(name.replace("_", " "), value) for name, value in (figures | describe(settings)).items()])
    if outdated:
        note(f"This index was built under earlier rules. To bring it up to date, {_remedy(path, settings)}")


def _remedy(path: str, settings: Settings) -> str:
    if not settings.store:
        return "build it again from the original files, since it stores no documents"
    if settings.analyzer is not None:
        return f"open it in Python with analyzer={settings.analyzer} and call reindex()"
    return f"run: {reindex_command(path)}"
