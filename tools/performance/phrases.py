"""Each query's text as a phrase, stop words included, on prose. Both engines analyse it inside the timing."""

import math
from pathlib import Path
from typing import Any

from diskbm25 import Index
from diskbm25.query import Phrase
from tools.agreement import Disagreement
from tools.cells import QUERY_COUNTS
from tools.corpus import Corpus
from tools.engines.texts import our_index, tantivy_index
from tools.performance.results import Report, Result
from tools.queries import query_texts
from tools.timing import best_seconds

TOLERANCE = 0.05  # The analyzers cut and stem a few words differently.


def time_log(index: Index, peer: Any, corpus: Corpus, log: str) -> Result:
    texts = [text.replace('"', " ").replace("\\", " ") for text in query_texts(corpus, log, QUERY_COUNTS[log])]
    searcher = peer.searcher()

    def quoted(text: str) -> Any:
        return peer.parse_query(f'"{text}"', ["text"])

    found = sum(index.count(Phrase(text)) for text in texts)
    expected = sum(searcher.search(quoted(text), 1).count for text in texts)
    if not math.isclose(found, expected, rel_tol=TOLERANCE):
        raise Disagreement(f"The {log} log's phrases have {found:,} matches, and {expected:,} in tantivy")
    best = best_seconds(
        {
            "ours": lambda: [index.search(Phrase(text), documents=False).ids for text in texts],
            "theirs": lambda: [searcher.search(quoted(text), 10, count=False).hits for text in texts],
        }
    )
    ours, theirs = (seconds * 1e6 / len(texts) for seconds in best.values())
    return Result(f"search(Phrase(text)) with stop words, {log}", "µs", ours, "tantivy", theirs)


def measure(work: Path) -> Report:
    import tantivy

    corpus = Corpus(work)
    peer = tantivy.Index.open(str(tantivy_index(corpus, "en_stem", store=False)))
    with Index.open(our_index(corpus), readonly=True) as index:
        return Report([time_log(index, peer, corpus, log) for log in ("web", "questions")])
