"""Haystack's documents, as the index stores them."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from dateutil.parser import isoparse
from haystack.dataclasses import ByteStream, Document, SparseEmbedding

from ... import InvalidDocument
from ..screening import KINDS, TIME, Stored, kind_of, label, named_values
from ..stores import COMMON_FILTERS

# Haystack compares two times as instants if both have a zone, and otherwise by their clocks. So both are filters.
FILTERS = {**COMMON_FILTERS, "clock.*": "any", "instant.*": "any"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([Tt ]|\Z)")


def time_of(value: object) -> datetime | None:
    """The time that Haystack takes a value for when it tests equality, if any."""
    if isinstance(value, str) and _ISO_DATE.match(value):
        for parse in datetime.fromisoformat, isoparse:
            with suppress(ValueError, OverflowError):
                return parse(value)
    return value if isinstance(value, datetime) else None


def to_stored(document: Document) -> Stored:
    if not isinstance(document, Document):
        raise InvalidDocument(f"{document!r:.80} is not a Haystack Document; give a list of those")
    values = [("id", document.id), *named_values("meta", document.meta)]
    times = {name: time for name, value in values if (time := time_of(value))}
    blob, sparse = document.blob, document.sparse_embedding
    optional = {
        "score": document.score,
        "embedding": document.embedding,
        "blob": None if blob is None else {"data": blob.data, "meta": blob.meta, "mime_type": blob.mime_type},
        "sparse_embedding": None if sparse is None else sparse.to_dict(),
        "clock": {name: time.replace(tzinfo=None) for name, time in times.items()} or None,
        "instant": {name: time for name, time in times.items() if time.tzinfo} or None,
    }
    return {
        "id": document.id,
        "content": document.content,
        "meta": document.meta,
        KINDS: [label(name, TIME if time_of(value) else kind_of(value)) for name, value in values],
        **{key: value for key, value in optional.items() if value is not None},
    }


def to_document(stored: Stored, **changes: Any) -> Document:
    fields = {key: stored.get(key) for key in ("id", "content", "meta", "score", "embedding")}
    if "blob" in stored:
        fields["blob"] = ByteStream(**stored["blob"])
    if "sparse_embedding" in stored:
        fields["sparse_embedding"] = SparseEmbedding.from_dict(stored["sparse_embedding"])
    return Document(**{**fields, **changes})
