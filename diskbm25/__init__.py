"""Exact, updatable BM25 search that lives on disk."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .analysis import AnalyzerFunction, Tokens, TokenWeights
from .analysis.languages import LANGUAGES
from .errors import (
    Busy,
    Closed,
    CorruptIndex,
    DocumentNotFound,
    Error,
    IndexExists,
    IndexNotFound,
    InvalidArgument,
    InvalidDocument,
    MissingExtra,
    MixedRules,
    NotAnIndex,
    ReadOnly,
    SettingsMismatch,
    SnapshotExpired,
    StemmerChanged,
    StorageError,
    UnsupportedFormat,
)
from .index import Index
from .query.statistics import Statistics
from .reader import Reader, Snapshot
from .schema.settings import Settings
from .scoring import VARIANTS, bm25
from .search.hits import Hit, Hits
from .storage.manifest import Stats

# Imported when first used, so that a process that only searches starts quickly.
_HOMES = {
    "CheckReport": ".maintenance.check",
    "Explanation": ".search.explain",
    "Highlight": ".search.highlight",
    "MergeReport": ".maintenance.combine",
    "ShardLost": ".shards",
    "Shards": ".shards",
    "TermShare": ".search.explain",
    "Writer": ".indexing.writer",
    "merge": ".maintenance.combine",
}
if TYPE_CHECKING:
    from .indexing.writer import Writer
    from .maintenance.check import CheckReport
    from .maintenance.combine import MergeReport, merge
    from .search.explain import Explanation, TermShare
    from .search.highlight import Highlight
    from .shards import ShardLost, Shards
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'diskbm25' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        """`help(diskbm25)` and completion go by this list, which would otherwise lack the names above."""
        return [*globals(), *_HOMES]


__version__ = "0.2.0"

__all__ = [
    "LANGUAGES",
    "VARIANTS",
    "AnalyzerFunction",
    "Busy",
    "CheckReport",
    "Closed",
    "CorruptIndex",
    "DocumentNotFound",
    "Error",
    "Explanation",
    "Highlight",
    "Hit",
    "Hits",
    "Index",
    "IndexExists",
    "IndexNotFound",
    "InvalidArgument",
    "InvalidDocument",
    "MergeReport",
    "MissingExtra",
    "MixedRules",
    "NotAnIndex",
    "ReadOnly",
    "Reader",
    "Settings",
    "SettingsMismatch",
    "ShardLost",
    "Shards",
    "Snapshot",
    "SnapshotExpired",
    "Statistics",
    "Stats",
    "StemmerChanged",
    "StorageError",
    "TermShare",
    "TokenWeights",
    "Tokens",
    "UnsupportedFormat",
    "Writer",
    "bm25",
    "merge",
]
