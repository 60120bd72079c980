"""From files to documents. The command line uses these; they are not yet public."""

from .corpus import Corpus
from .streams import BadInput, Progress, total_bytes
from .words import read_words

__all__ = ["BadInput", "Corpus", "Progress", "read_words", "total_bytes"]
