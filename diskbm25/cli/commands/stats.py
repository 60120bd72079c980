"""`diskbm25 stats` describes an index."""

import click

from ... import Index
from .. import options
from ..creation import spell_settings
from ..output import say_json, say_table


@click.command()
@options.index_argument
@options.json_flag
def stats(path: str, as_json: bool) -> None:
    """Print an index's size and settings."""
    with Index.open(path, readonly=True) as index:
        figures, settings = index.stats()._asdict(), index.settings
    if as_json:
        filters = {key: kind.__name__ for key, kind in settings.filters.items()}
        say_json({**figures, "settings": {**settings._asdict(), "filters": filters}})
    else:
        say_table([(name.replace("_", " "), value) for name, value in (figures | spell_settings(settings)).items()])
