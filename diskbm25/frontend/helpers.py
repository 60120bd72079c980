"""The core's helpers that front ends may use, so that they treat arguments and values just as the library does."""

from ..arguments import Path, whole_number
from ..extras import needs
from ..frozen import FrozenDict
from ..nesting import leaves, value_at, values_at
from ..schema.ids import encode_id
from ..spelling import reindex_command, spell_fields, spell_filters, spell_items, without_path
from ..values import for_json, spelt

__all__ = [
    "FrozenDict",
    "Path",
    "encode_id",
    "for_json",
    "leaves",
    "needs",
    "reindex_command",
    "spell_fields",
    "spell_filters",
    "spell_items",
    "spelt",
    "value_at",
    "values_at",
    "whole_number",
    "without_path",
]
