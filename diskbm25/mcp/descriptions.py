"""What a model is told of the tools, and of the index that they read."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .. import Settings
from ..frontend.settings import pattern_prefixes
from . import limits
from .replies import cut
from .searching import Searchable

_SEARCH = """\
Keyword (BM25) search of the user's documents. It matches words and their inflections, not meanings, so use the words \
that the documents would, and try synonyms if little is found. A hit needs only one of the words, and those with more \
and rarer ones come first."""
_HITS = """\
Each hit has an id, a snippet, and for a file its path and the line or page. To read on, give `get` the id, with the \
hit's line, or its field and start."""
_IDS_ONLY = "This index stores no text, so a hit is only an id and a score."
_LOGIC = "+required, -excluded, AND, OR, NOT, (brackets), word^2 for weight"
_POSITIONAL = '"exact phrase", "near words"~3, prefix*, misspelt~, field:word'
_WHERE = """\
Filters go in the query, as name:value, name:>=value or name:"two words", or in `where`, as {"name": value} or \
{"name": {"$gte": value}}, with $eq $ne $in $nin $gt $gte $lt $lte $exists $prefix $and $or $not. Write dates as \
2024-05-31. `sort`, `group_by` and the tool `facets` take the same names."""
WITHOUT_POSITIONS = """\
This index has no positions, so it cannot find "phrases", prefix*, misspelt~ or field:word. Join plain words with AND \
instead. Its owner can add positions with `diskbm25 reindex INDEX --positions`."""
_GET = """\
Read a document that `search` found, a part at a time. A reply's `next` holds the arguments that read on, through the \
document and then into its file's next passage or page; `previous` leads to the one before. `values` has the other \
stored keys. One that ends in … was cut, and `field` reads it whole."""
_FACETS = """\
Count documents by the values of filters, commonest first. Use it to learn which values `where` can take, or how a \
query's hits are spread. Without a query it counts every document. The query and options are as for `search`."""


def of_search(reader: Searchable) -> str:
    settings = reader.settings
    filters = _filters(reader)
    return "\n\n".join(
        [
            _SEARCH,
            _HITS if settings.store else _IDS_ONLY,
            f"Searched fields: {_listed(settings.fields)}. Language: {settings.language}.",
            f"Query syntax: {_LOGIC}" + (f", {_POSITIONAL}." if settings.positions else f". {WITHOUT_POSITIONS}"),
            f"{filters} {_WHERE}" if settings.filters else filters,
        ]
    )


def of_get(reader: Searchable) -> str:
    return _GET if reader.settings.store else "This index stores no text, so there is nothing to read."


def of_facets(reader: Searchable) -> str:
    return f"{_FACETS}\n\n{_filters(reader)}"


def _filters(reader: Searchable) -> str:
    settings = reader.settings
    kinds = {key: kind.__name__ for key, kind in settings.filters.items()}
    if not kinds:
        return "This index has no filters, so `where`, `sort`, `group_by` and `facets` cannot be used."
    patterns = pattern_prefixes(settings)
    prefixes = tuple(patterns.values())
    named = [f"{key} ({kind})" for key, kind in kinds.items() if key not in patterns]
    sentences = [f"Filters: {_listed(named)}."] if named else []
    if prefixes:
        scope = (
            "Every other stored key" if "" in prefixes else f"Every key that starts with {_listed(prefixes, ' or ')}"
        )
        seen = {
            name: None for name in _sampled_names(reader) if name.startswith(prefixes) and _is_implied(settings, name)
        }
        sentences.append(
            f"{scope} is a filter of any type" + (f", such as {_listed(seen)}." if seen else ", as in hits' values.")
        )
    return " ".join(sentences)


def _is_implied(settings: Settings, name: str) -> bool:
    """Whether only a pattern makes the name a filter."""
    return name != "id" and name not in settings.filters and name not in settings.fields


def _sampled_names(reader: Searchable) -> Iterator[str]:
    """An index does not list the names under a pattern, so they are taken from documents spread through it."""
    ids = reader.search(None, limits.SAMPLE**2, documents=False).ids
    for id in ids[:: len(ids) // limits.SAMPLE + 1]:
        yield from _names(reader.get(id) or {})


def _names(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _names(value, f"{prefix}{key}.")
        elif not isinstance(value, bytes):  # No filter indexes bytes.
            yield f"{prefix}{key}"


def _listed(names: Iterable[str], separator: str = ", ") -> str:
    every = [cut(name, limits.NAME) for name in names]
    rest = len(every) - limits.NAMES
    return separator.join(every[: limits.NAMES]) + (f" and {rest:,} more" if rest > 0 else "")
