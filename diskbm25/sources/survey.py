"""Notices records that do not fit an index's fields and filters, so that a misspelt or nested name is pointed out."""

import warnings
from collections.abc import Iterator

from ..errors import InvalidArgument
from ..index import Index
from ..nesting import places
from ..spelling import reindex_command
from .fields import text_names
from .options import Options, Record


class Survey:
    """`absent` has the fields and filters that no record has had so far. A flat index follows no dotted name."""

    def __init__(self, index: Index, options: Options, is_flat: bool) -> None:
        self._index, self._options, self._is_flat = index, options, is_flat
        self.absent = {*index.settings.fields, *index.settings.filters} - {"*"}

    def watch(self, records: Iterator[Record]) -> Iterator[Record]:
        """Passes records on only until every field and filter has been seen, so that the rest pay nothing."""
        for number, record in enumerate(records):
            self.absent.difference_update(record)
            if not self._is_flat:
                self.absent -= {name for name in self.absent if _has_nested(record, name)}
            # A record that has none of the fields is refused, and gets this advice then.
            is_first_with_a_field = not number and not record.keys().isdisjoint(self._options.fields)
            if is_first_with_a_field and (advice := self.advice_on_nested_text(record)):
                warnings.warn(f"the first record's {advice}", stacklevel=2)
            yield record
            if not self.absent:
                return

    def advice_on_nested_text(self, record: Record) -> str | None:
        """Says what to do if the record has nested text, and the index searches none of its text."""
        options, is_flat = self._options, self._is_flat
        # In a dump of Elasticsearch, a key such as `_index` is not the record's text, even if it is a field.
        if any(name in record and not (name.startswith("_") and "_source" in record) for name in options.fields):
            return None
        nested = [name for name in text_names([record], options) if name not in record]
        if not nested or (not is_flat and any(_has_nested(record, name) for name in options.fields)):
            return None
        cause = "an index of format 1 cannot search" if is_flat else "the index does not search"
        fields = self._index.settings.fields
        command = reindex_command(self._index.path, fields={name: fields.get(name, 1) for name in (*fields, *nested)})
        return f"text is nested, under {nested[0]!r:.80}, which {cause}; run `{command}`"


def _has_nested(record: Record, name: str) -> bool:
    """Whether a dotted name, or one such as meta.*, leads to anything in the record."""
    try:
        if name.endswith(".*"):
            return any(places(record, name[:-2])) or any(key.startswith(name[:-1]) for key in record)
        return "." in name and any(places(record, name))
    except InvalidArgument:  # The record is nested past the limit, and the index will refuse it.
        return False
