"""Checks each document, and takes it apart into what a segment needs."""

from collections.abc import Mapping
from math import inf
from typing import Any

from .. import limits
from ..analysis import Analyzer, Tokens, field_texts
from ..errors import InvalidArgument, InvalidDocument
from ..kernel.writing.runs import count_unspaced
from ..nesting import is_nested, value_at, values_at
from ..schema.ids import encode_id
from ..schema.keys import FilterKeys
from ..schema.settings import Settings
from ..storage.packing import new_packer
from ..values import brief

Document = Mapping[str, Any]
_OVERHEAD = 128  # bytes that a waiting document takes beyond its text and id
_UNSPACED_COST = 32  # A character of unspaced text may bring two new terms, so it fills a batch as fast as this many.


class Intake:
    """Gathers a batch. A document that is refused leaves nothing in it."""

    def __init__(self, settings: Settings, analyzer: Analyzer) -> None:
        self._fields = tuple(settings.fields)
        self._rules = settings.rules
        self._nested = {field for field in settings.fields if is_nested(field, settings.rules)}
        self._filters = FilterKeys(settings.filters, settings.fields, settings.rules) if settings.filters else None
        self._analyzer = analyzer
        # A position has room for its field's number, and for a gap after each of the field's values.
        self._most_values = limits.FIELD_VALUES >> (len(self._fields) - 1).bit_length() if settings.positions else inf
        self._plain = str if analyzer.function is None else None  # the type that the kernel takes as it is
        self._pack = new_packer().pack if settings.store else None
        self.clear()

    def clear(self) -> None:
        self.ids: list[bytes] = []
        self.values: list[str | bytes | tuple[str | bytes, ...]] = []
        self.rows: list[bytes] = []
        self.packed: list[bytes] = []
        self.size = 0
        self.load = 0  # The size, with unspaced text counted at what it costs to invert.

    def take(self, document: Document) -> None:
        if type(document) is not dict and not isinstance(document, Mapping):
            raise InvalidDocument(f'a document is a mapping like {{"id": ..., "text": ...}}, not {brief(document)}')
        id = document.get("id")
        if id is None:
            raise InvalidDocument(f'a document has no "id"; give it one: {brief(document)}')
        try:
            key = id.encode() if type(id) is str and id.isascii() else encode_id(id)
            if not 0 < len(key) <= limits.ID_BYTES or 0 in key:
                raise InvalidArgument(f"an id has 1 to {limits.ID_BYTES:,} bytes, and no NUL; choose another")
            size = unspaced = 0
            for field in self._fields:
                value = document.get(field)
                if type(value) is self._plain:
                    size += len(value)
                    unspaced += 0 if value.isascii() else count_unspaced(value)
                else:
                    value = self._convert(
                        field, value_at(document, field, self._rules) if field in self._nested else value
                    )
                    size += sum(map(len, value))
                    unspaced += sum(count_unspaced(part) for part in value if isinstance(part, str))
                self.values.append(value)
            if not 0 < size <= limits.DOCUMENT_CHARACTERS:
                self._check_size(document, size)
            row = b"" if self._filters is None else self._filters.encode_row(document)
            if self._pack is not None:
                size = max(size, self._store(self._pack, document))
        except InvalidArgument as error:
            del self.values[len(self.ids) * len(self._fields) :]
            raise InvalidDocument(f"document {brief(id)}: {error}") from None
        self.rows.append(row)
        self.ids.append(key)
        size += len(key) + len(row) + _OVERHEAD
        self.size += size
        self.load += size + _UNSPACED_COST * unspaced

    def _check_size(self, document: Document, size: int) -> None:
        if size:
            raise InvalidArgument(f"it has over {limits.DOCUMENT_CHARACTERS:,} characters; split it")
        if not any(values_at(document, name) if name in self._nested else name in document for name in self._fields):
            raise InvalidArgument(
                f"it has none of the index's fields ({', '.join(self._fields)}); "
                f"its keys are {', '.join(map(str, document)):.200}"
            )

    def _convert(self, field: str, value: Any) -> tuple[str | bytes, ...]:
        """The field's values, each as text, or as terms that each follow the byte 0xFF."""
        if isinstance(value, Tokens):
            return (_joined(field, value),)
        try:
            parts = field_texts(value)
        except InvalidArgument as error:
            raise InvalidArgument(f"field {field!r}: {error}") from None
        if len(parts) > self._most_values:
            raise InvalidArgument(
                f"field {field!r} has over {self._most_values:,} values; join some of them, or use positions=False"
            )
        if self._analyzer.function is None:
            return tuple(parts)
        return tuple(_joined(field, self._analyzer.terms(part)) for part in parts)

    def _store(self, pack: Any, document: Document) -> int:
        try:
            packed = pack(document)
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidArgument(f"{error}; convert that value, or create the index with store=False") from None
        if len(packed) > limits.STORED_BYTES:
            raise InvalidArgument(f"it takes over {limits.STORED_BYTES:,} bytes to store; split it")
        self.packed.append(packed)
        return len(packed)


def _joined(field: str, terms: list[str]) -> bytes:
    try:
        return b"\xff".join([b"", *(str.encode(term, "utf-8", "surrogatepass") for term in terms)])
    except TypeError:
        raise InvalidArgument(f"the tokens of field {field!r} must be strings: {brief(terms)}") from None
