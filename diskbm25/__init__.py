"""Exact, updatable BM25 search that lives on disk."""

from .analysis import Tokens, TokenWeights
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
    NotAnIndex,
    ReadOnly,
    SettingsMismatch,
    SnapshotExpired,
    StemmerChanged,
    StorageError,
    UnsupportedFormat,
)
from .index import Index
from .indexing.writer import Writer
from .maintenance.check import CheckReport
from .reader import Reader, Snapshot, Stats
from .scoring import VARIANTS, bm25
from .search.explain import Explanation, TermShare
from .search.highlight import Highlight
from .search.hits import Hit, Hits
from .search.plan import Statistics
from .settings import Settings

__version__ = "0.1.0"

__all__ = [
    "LANGUAGES",
    "VARIANTS",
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
    "NotAnIndex",
    "ReadOnly",
    "Reader",
    "Settings",
    "SettingsMismatch",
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
]
