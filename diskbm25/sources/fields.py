"""Chooses what is searched, for a user who names no fields."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Any

from .options import LIBRARIES, Options, Record

# These formats fix their documents' keys, and so what is searched, with what weights.
FIXED_FIELDS = {
    **{format: {"title": 2, "abstract": 1, "keywords": 1} for format in LIBRARIES},
    "trec": {"title": 1, "text": 1},
    "smart": {"title": 1, "text": 1, "authors": 1, "keywords": 1},
}
LIBRARY_FILTERS = {"authors": str, "year": int, "venue": str}

MOST_FIELDS = 64  # Mappings whose keys are data, such as counts by word, could otherwise bring thousands.
_DEEPEST = 16  # Text under more levels of mappings and lists than this is not looked for.
_IDS = "id", "_id"


def text_names(records: Iterable[Record], options: Options, text_columns: Container[str] = ()) -> list[str]:
    """Gives the names, dotted where they are nested, under which the records have text, in order of appearance.

    `text_columns` are a table's columns whose type is text, which count even if they are empty in these records.
    """
    sizes: Counter[str] = Counter()
    unfit: set[str] = set()
    always: set[str] = set()  # The first record's own text is searched, whatever the others hold.
    for number, record in enumerate(records):
        for name, value in _leaves(_searchable(record, options), "", 0):
            parts = value if isinstance(value, list) else [value]
            texts = [part for part in parts if isinstance(part, str)]
            if texts or name in text_columns:
                sizes[name] += sum(map(len, texts))
                if number == 0 and name in record and (len(texts) == len(parts) or name in text_columns):
                    always.add(name)
            if isinstance(value, dict) or any(isinstance(part, dict | list | bytes) for part in parts):
                unfit.add(name)  # A field refuses such a value, which would stop the run at this record.
            elif name not in always and any(isinstance(part, int | float) and part == part for part in parts):
                unfit.add(name)  # These are numbers, and any text among them stands for a gap.
    names = [name for name in sizes if name in always or name not in unfit]
    # BEIR's corpora and LangChain's documents keep addresses and the like under this key, beside their text.
    names = [name for name in names if name in always or not name.startswith("metadata.")] or names
    longest = sorted((name for name in names if name not in always), key=sizes.__getitem__, reverse=True)
    kept = always.union(longest[: max(0, MOST_FIELDS - len(always))])
    return [name for name in names if name in kept]


def _searchable(record: Record, options: Options) -> Record:
    """Leaves out the record's ids, and what Elasticsearch puts around a document, such as the name of its index."""
    ids = *_IDS, (options.id or options.number) and "original_id"
    is_hit = isinstance(record.get("_source"), dict)
    return {
        key: value
        for key, value in record.items()
        if key not in ids and key != options.id and not (is_hit and key.startswith("_") and key != "_source")
    }


def _leaves(mapping: dict[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Yields each value with its dotted name, and after a mapping or a list of them, the values inside."""
    for key, value in mapping.items():
        if isinstance(key, str) and key and not (depth and key in _IDS):
            yield prefix + key, value
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, dict) and depth < _DEEPEST:
                    yield from _leaves(inner, f"{prefix}{key}.", depth + 1)
