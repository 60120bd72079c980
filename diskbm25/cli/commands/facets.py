"""`diskbm25 facets` counts a query's hits by the values of filters."""

from contextlib import suppress
from datetime import date, datetime
from typing import Any

import click

from ... import Settings
from .. import options
from ..options import Terms, given, query_or_all
from ..output import note, say_json, say_table, spell_value
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@click.argument("arguments", metavar="QUERY KEY[=EDGE,...]...", nargs=-1)
@options.all_flag
@click.option("--limit", type=int, metavar="N", help="How many values of each key (default 20).")
@options.term_flag
@options.wording_flags
@options.narrowing_flags
@options.json_flag
def facets(
    opened: Opener, arguments: tuple[str, ...], everything: bool, terms: Terms, as_json: bool, **flags: Any
) -> None:
    """Print how many hits have each value of some filters.

    A KEY such as price=0,10,100 counts the ranges between those edges. With --all, leave QUERY out.
    """
    words, keys = ((), arguments) if everything else (arguments[:1], arguments[1:])
    query = query_or_all(words, terms, everything, flags)
    if not keys:
        raise click.UsageError("Missing argument 'KEY'. It follows the query, or --all.")
    with opened() as reader:
        found = reader.facets(query, _edges_by_key(reader.settings, keys), **given(flags))
    if as_json:
        listed = {key: [{"value": value, "count": n} for value, n in counts.items()] for key, counts in found.items()}
        say_json({"facets": listed})
    elif any(found.values()):
        say_table([(key, spell_value(value), n) for key, counts in found.items() for value, n in counts.items()])
    else:
        note("No values.")


def _edges_by_key(settings: Settings, arguments: tuple[str, ...]) -> dict[str, list[Any] | None]:
    wanted: dict[str, list[Any] | None] = {}
    for argument in arguments:
        key, equals, texts = (argument, "", "") if argument in settings.filters else argument.partition("=")
        key = key.strip()
        edges = [_edge(settings.filters.get(key), text.strip()) for text in options.items(texts)] if equals else None
        if wanted.setdefault(key, edges) != edges:
            raise click.UsageError(f"the key {key!r:.80} is given in two ways; ask for each in a call of its own")
    return wanted


def _edge(kind: type | None, text: str) -> Any:
    """What --where would take for this filter. The library says what is wrong with any other text."""
    if kind not in (str, date, datetime):
        for number in int, float:
            with suppress(ValueError):
                return number(text)
        return {"true": True, "false": False}.get(text.lower(), text)
    return text
