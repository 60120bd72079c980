"""The flags that choose an index's settings."""

from collections.abc import Callable
from typing import Any

import click

from .. import Settings
from ..frontend.helpers import spell_fields, spell_filters
from ..frontend.settings import has_own_stop_words
from ..sources import read_words
from . import options

_NAMES = "fields", "filters", "language", "stop_words", "identifiers", "positions", "k1", "b"


def _flags(creating: bool) -> Callable[[Any], Any]:
    def option(name: str, text: str, default: str, **how: Any) -> Any:
        return click.option(name, help=f"{text} (default: {default})." if creating else f"{text}.", default=None, **how)

    words_file = click.Path(exists=True, dir_okay=False, allow_dash=True)
    return options.together(
        option("--fields", "What is searched", "the first records' text", type=options.FIELDS),
        option(
            "--filters",
            "What --where may test, such as year:int,tags:str,meta.*:any, or none",
            "none",
            type=options.FILTERS,
        ),
        option("--language", "A Snowball language, or none", "english", metavar="NAME"),
        option("--stop-words", "A file of stop words", "the language's", type=words_file),
        option("--identifiers/--no-identifiers", "Also find fetchRemoteAccount by its parts", "no"),
        option("--positions/--no-positions", "Keep what phrases, prefixes, typos and fields need", "yes"),
        option("--k1", "Term frequency saturation", "1.5", type=float),
        option("--b", "Length normalisation", "0.75", type=float),
    )


changing_flags = options.together(_flags(creating=False))
creating_flags = options.together(
    _flags(creating=True),
    click.option("--no-store", is_flag=True, help="Do not keep the documents; hits are then ids and scores."),
)


def take_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """Removes the settings from a verb's flags, and returns those that were given, as the library takes them."""
    wanted = options.given({name: flags.pop(name) for name in _NAMES})
    if "stop_words" in wanted:
        wanted["stop_words"] = read_words(wanted["stop_words"])
    if flags.pop("no_store", False):
        wanted["store"] = False
    return wanted


def settings_as_json(settings: Settings) -> dict[str, Any]:
    return {**settings._asdict(), "filters": {key: kind.__name__ for key, kind in settings.filters.items()}}


def describe(settings: Settings) -> dict[str, str]:
    """Each setting as people read it, which is much as its flag spells it."""
    whose = ", its own" if has_own_stop_words(settings) else ""
    return {
        "fields": spell_fields(settings.fields),
        "language": settings.language,
        "filters": spell_filters(settings.filters) or "none",
        "store": "yes" if settings.store else "no",
        "k1": str(settings.k1),
        "b": str(settings.b),
        "stop_words": f"{len(settings.stop_words)} words{whose}",
        "identifiers": "yes" if settings.identifiers else "no",
        "positions": "yes" if settings.positions else "no",
        "analyzer": settings.analyzer or "built in",
        "rules": str(settings.rules),
        "stemmer": settings.stemmer,
        "unicode": settings.unicode or "this Python's",
    }
