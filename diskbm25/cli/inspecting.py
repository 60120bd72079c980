"""Verbs that show what an index holds."""

import click

from .. import DocumentNotFound, Index
from . import options
from .creation import spell_settings
from .output import report, say_json, say_table

_text = click.argument("text", metavar="TEXT...", nargs=-1, required=True)


@click.command()
@options.index_argument
@click.argument("id")
@options.json_flag
def get(path: str, id: str, as_json: bool) -> None:
    """Print a stored document."""
    with Index.open(path, readonly=True) as index:
        document = index.get(id)
    if document is None:
        raise DocumentNotFound(f"no document has the id {id!r:.80}")
    say_json(document, indent=None if as_json else 2)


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


@click.command()
@options.index_argument
@_text
@options.json_flag
def analyze(path: str, text: tuple[str, ...], as_json: bool) -> None:
    """Print the terms that a text is indexed and searched by."""
    with Index.open(path, readonly=True) as index:
        terms = index.analyze(text)
    report(as_json, {"terms": terms}, " ".join(terms))


@click.command()
@options.index_argument
@_text
@options.json_flag
def frequency(path: str, text: tuple[str, ...], as_json: bool) -> None:
    """Print each term's document and collection frequency."""
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        terms = dict.fromkeys(snapshot.analyze(text))
        rows = [(term, snapshot.document_frequency(term), snapshot.collection_frequency(term)) for term in terms]
    if as_json:
        say_json({"terms": [{"term": term, "df": df, "cf": cf} for term, df, cf in rows]})
    else:
        say_table([("term", "df", "cf"), *rows])


VERBS = get, stats, analyze, frequency
