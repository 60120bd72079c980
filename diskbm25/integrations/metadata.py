"""A text with metadata, as frameworks hold it, and the flat document that an index holds."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from datetime import date, datetime
from hashlib import blake2b
from typing import Any

from .. import InvalidDocument, Settings
from ..frontend.helpers import encode_id, value_at
from ..frontend.hits import field_text

_ASIDE = "_metadata"  # This key holds the metadata whose own keys the id and the text have taken.
_FILTER_TYPES = (str, int, float, bool, date, datetime)
_LONGEST_LABEL = 1000  # A longer string is prose, which nobody filters by.
_LONGEST_UNDECLARED = 1 << 16  # A longer string is a page or an image, and could overfill the filters.
_LONG_STRINGS = 0  # This is a key under `_ASIDE`. Filters pass over it, since it is no string.


def flatten(
    id: str | None, text: str, metadata: Mapping[str, Any], content_key: str, filters: Container[str]
) -> dict[str, Any]:
    """Makes the flat document.

    One with no id gets a digest of the rest, so that loading the same documents again changes nothing.
    """
    if id is None:
        id = blake2b(ascii((text, sorted(metadata.items(), key=ascii))).encode(), digest_size=16).hexdigest()
    document = {**metadata, "id": id, content_key: text}
    aside = {key: metadata[key] for key in ("id", content_key, _ASIDE) if key in metadata}
    for key, value in aside.items():
        if key in filters and value != document[key]:
            raise InvalidDocument(
                f"document {id!r:.80}: filter {key!r} tests the document's own {key}, not its metadata's; "
                "rename that metadata key"
            )
    return {**document, _ASIDE: aside} if aside else document


def hide_long_strings(document: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Moves very long strings out of the reach of a `*` filter, unless the settings name their keys."""
    if "*" not in settings.filters:
        return document
    aside, named = document.get(_ASIDE, {}), {"id", *settings.fields, *settings.filters}
    movable = {key: value for key, value in document.items() if key not in named} | aside
    long = {key: value for key, value in movable.items() if isinstance(value, str) and len(value) > _LONGEST_UNDECLARED}
    if not long:
        return document
    kept = {key: value for key, value in document.items() if key in named or key not in long}
    return {**kept, _ASIDE: {key: value for key, value in aside.items() if key not in long} | {_LONG_STRINGS: long}}


def unflatten(document: Mapping[str, Any], content_key: str, rules: int) -> tuple[str, dict[str, Any]]:
    """Gives the text and the metadata. `rules` are the index's, which say whether the text may be nested."""
    metadata = {key: value for key, value in document.items() if key not in ("id", content_key)}
    if isinstance(metadata.get(_ASIDE), dict):
        aside = dict(metadata.pop(_ASIDE))
        metadata.update(aside.pop(_LONG_STRINGS, {}))
        metadata.update(aside)
    return field_text(value_at(document, content_key, rules), "\n"), metadata


def id_text(document: Mapping[str, Any]) -> str:
    """Spells a document's id as its hit does, so that 7.0 is "7"."""
    return encode_id(document["id"]).decode("utf-8", "surrogatepass")


def infer_filters(metadatas: Iterable[Mapping[str, Any]], content_key: str) -> dict[str, type]:
    """Each key whose values, alone or in lists, are all of one type that can be filtered."""
    seen: defaultdict[str, set[type]] = defaultdict(set)
    for metadata in metadatas:
        for key, values in metadata.items():
            seen[key].update(_kinds(values if isinstance(values, list | tuple) else [values]))
    filters: dict[str, type] = {}
    for key, kinds in seen.items():
        usable = isinstance(key, str) and key not in ("", "id", content_key, _ASIDE) and not key.startswith("$")
        kinds = {float} if kinds == {int, float} else kinds
        if usable and len(kinds) == 1 and (kind := kinds.pop()) in _FILTER_TYPES:
            filters[key] = kind
    return filters


def _kinds(values: Iterable[Any]) -> Iterable[type]:
    """Yields each value's type, or `object` for one that should not be a filter's."""
    for value in values:
        if (isinstance(value, str) and len(value) > _LONGEST_LABEL) or (type(value) is int and abs(value) >= 2**63):
            yield object
        elif value is not None and not (isinstance(value, float) and value != value):  # Tables mark a gap with NaN.
            yield type(value)
