"""Bytes on disk for one segment of the prose corpus, from its raw text.

With positions, both engines keep stop words, which phrases need. Without, both drop them. The store is what keeping
the documents adds to an index.
"""

from pathlib import Path

from tools.corpus import Corpus
from tools.engines.texts import our_index, tantivy_index
from tools.performance.results import Report, Result
from tools.workspace import megabytes


def measure(work: Path) -> Report:
    corpus = Corpus(work)

    def ours(**settings: bool) -> float:
        return megabytes(our_index(corpus, **settings))

    def theirs(tokenizer: str, **settings: bool) -> float:
        return megabytes(tantivy_index(corpus, tokenizer, **settings))

    bare = {"store": False, "positions": False}
    sizes = {
        "Compact size with positions": (ours(store=False), theirs("en_stem", store=False)),
        "Compact size without": (ours(**bare), theirs("english", **bare)),
        "Stored documents": (ours() - ours(store=False), theirs("english") - theirs("english", store=False)),
    }
    return Report([Result(f"{name}, prose", "MB", our, "tantivy", their) for name, (our, their) in sizes.items()])
