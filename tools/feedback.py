"""Where feedback helps and where it hurts: ranking quality with and without it, on collections from $DISKBM25_DATA.

Title and text are searched, and every setting is at its default. The measures are ir-measures', over 1,000 hits.
A query is won or lost if feedback raises or lowers its figure. p is that of a two-sided paired t-test.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean

from diskbm25 import Index
from tools.quality import Collection
from tools.table import figure, markdown

COLLECTIONS = "scifact", "nfcorpus", "cranfield"
MEASURES = {"nDCG@10": "nDCG@10", "MAP": "AP", "recall@100": "R@100"}
DEPTH, TIMINGS = 1000, 3


def measured(index: Index, collection: Collection, feedback: bool) -> dict[str, list[float]]:
    """Each measure's figure for each query in turn. A query with no hits has 0."""
    import ir_measures

    answers = index.search_many(collection.queries.values(), DEPTH, documents=False, feedback=feedback)
    run = {
        query: dict(zip(hits.ids, hits.scores, strict=True))
        for query, hits in zip(collection.queries, answers, strict=True)
    }
    measures = {name: ir_measures.parse_measure(spelt) for name, spelt in MEASURES.items()}
    figures = ir_measures.iter_calc(measures.values(), collection.judgments, run)
    found = {(each.measure, each.query_id): each.value for each in figures}
    return {name: [found.get((measure, query), 0.0) for query in run] for name, measure in measures.items()}


def compared(plain: list[float], expanded: list[float]) -> list[str]:
    from scipy.stats import ttest_rel

    changes = [after - before for before, after in zip(plain, expanded, strict=True)]
    won, lost = sum(change > 1e-9 for change in changes), sum(change < -1e-9 for change in changes)
    p = ttest_rel(plain, expanded).pvalue
    means = [f"{fmean(plain):.3f}", f"{fmean(expanded):.3f}", f"{fmean(changes):+.3f}"]
    return [*means, str(won), str(lost), str(len(changes) - won - lost), "<0.001" if p < 0.001 else f"{p:.3f}"]


def microseconds(index: Index, collection: Collection, feedback: bool) -> float:
    """The CPU time of a search at k=10."""
    start = time.process_time()
    for query in collection.queries.values():
        index.search(query, documents=False, feedback=feedback)
    return 1e6 * (time.process_time() - start) / len(collection.queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", nargs="+", choices=COLLECTIONS, default=COLLECTIONS)
    quality, costs = [], []
    for name in parser.parse_args().collections:
        collection = Collection.load(name)
        with (
            tempfile.TemporaryDirectory() as scratch,
            Index.create(Path(scratch, "index"), fields=["title", "text"]) as index,
        ):
            index.add(collection.documents)
            plain, expanded = (measured(index, collection, feedback) for feedback in (False, True))
            turns = [[microseconds(index, collection, feedback) for feedback in (False, True)] for _ in range(TIMINGS)]
        quality += [[f"{name}, {each}", *compared(plain[each], expanded[each])] for each in MEASURES]
        costs.append([name, *(figure(min(times)) for times in zip(*turns, strict=True))])
    print(markdown(["", "plain", "feedback", "change", "won", "lost", "same", "p"], quality), end="\n\n")
    print(markdown(["µs a query", "plain", "feedback"], costs))


if __name__ == "__main__":
    main()
