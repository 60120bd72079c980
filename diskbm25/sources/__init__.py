"""From files, folders and tables to documents. docs/inputs.md describes them."""

from ..textfiles.streams import BadInput, Progress
from .corpus import Corpus, read
from .folders.ledger import Skipped, skipped_files
from .loading import Loaded, folders_to_watch, load, sync_folder
from .options import FORMATS
from .readers.lines import line_of
from .readers.words import read_words

__all__ = [
    "FORMATS",
    "BadInput",
    "Corpus",
    "Loaded",
    "Progress",
    "Skipped",
    "folders_to_watch",
    "line_of",
    "load",
    "read",
    "read_words",
    "skipped_files",
    "sync_folder",
]
