"""From files, folders and tables to documents. docs/inputs.md describes them."""

from .corpus import Corpus, read
from .loading import Loaded, load, sync_folder
from .options import FORMATS
from .streams import BadInput, Progress
from .words import read_words

__all__ = [
    "FORMATS",
    "BadInput",
    "Corpus",
    "Loaded",
    "Progress",
    "load",
    "read",
    "read_words",
    "sync_folder",
]
