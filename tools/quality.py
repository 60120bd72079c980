"""Ranking quality: nDCG@10 by ir-measures on test collections in BEIR's layout, from $DISKBM25_DATA.

Title and text are searched with k1 0.9 and b 0.4, Anserini's settings (tantivy's are fixed at 1.2 and 0.75).
Each engine uses its own analyzer. The peers get the language's stop words and stemmer, or, for Chinese,
overlapping pairs of characters. Exits with 1 if diskbm25 is more than 0.005 below Anserini.
"""

import argparse
import csv
import gzip
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.engines import tantivy as tantivy_engine
from tools.table import markdown
from tools.workspace import public_data

K1, B, DEPTH = 0.9, 0.4, 100
LANGUAGES = {"scifact": "english", "nfcorpus": "english", "cmrc2018-zh": "chinese", "xquad-de": "german"}
ANSERINI = {"scifact": 0.6789, "nfcorpus": 0.3218}  # its published BEIR regressions, "flat" index
MARGIN = 0.005

Run = list[dict[str, float]]
"""For each query in turn, the score of each id found."""


@dataclass(frozen=True)
class Collection:
    language: str
    documents: list[dict[str, str]]
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]

    @classmethod
    def load(cls, name: str) -> "Collection":
        folder = public_data(name)
        judgments: dict[str, dict[str, int]] = {}
        with (folder / "qrels/test.tsv").open(encoding="utf-8") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                judgments.setdefault(row["query-id"], {})[row["corpus-id"]] = int(row["score"])
        with (folder / "queries.jsonl").open(encoding="utf-8") as lines:
            queries = {q["_id"]: q["text"] for q in map(json.loads, lines) if q["_id"] in judgments}
        with gzip.open(folder / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
            documents = [{"id": d["_id"], "title": d["title"], "text": d["text"]} for d in map(json.loads, lines)]
        return cls(LANGUAGES.get(name, "english"), documents, queries, judgments)

    def joined(self) -> dict[str, str]:
        return {document["id"]: f"{document['title']} {document['text']}" for document in self.documents}

    def ndcg(self, run: Run) -> float:
        import ir_measures

        measure = ir_measures.nDCG @ 10
        by_query = dict(zip(self.queries, run, strict=True))
        return float(ir_measures.calc_aggregate([measure], self.judgments, by_query)[measure])


def run_diskbm25(collection: Collection) -> Run:
    from diskbm25 import Index

    language = "none" if collection.language == "chinese" else collection.language
    with (
        tempfile.TemporaryDirectory() as scratch,
        Index.create(Path(scratch, "index"), fields=["title", "text"], language=language, k1=K1, b=B) as index,
    ):
        index.add(collection.documents)
        answers = index.search_many(list(collection.queries.values()), k=DEPTH, documents=False)
    return [dict(zip(hits.ids, map(float, hits.scores), strict=True)) for hits in answers]


def run_bm25s(collection: Collection) -> Run:
    import bm25s
    import Stemmer

    if collection.language == "chinese":
        analysis = {"token_pattern": r"(?=(\w\w))", "stopwords": None}
    else:
        analysis = {"stemmer": Stemmer.Stemmer(collection.language), "stopwords": collection.language}
    texts = collection.joined()
    index = bm25s.BM25(k1=K1, b=B)
    index.index(bm25s.tokenize(list(texts.values()), show_progress=False, **analysis), show_progress=False)
    queries = bm25s.tokenize(list(collection.queries.values()), show_progress=False, **analysis)
    found, scores = index.retrieve(queries, corpus=list(texts), k=DEPTH, show_progress=False)
    return [
        {document_id: score for document_id, score in zip(*hits, strict=True) if score > 0}
        for hits in zip(found.tolist(), scores.tolist(), strict=True)
    ]


def run_tantivy(collection: Collection) -> Run:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    if collection.language == "chinese":
        analyzer = TextAnalyzerBuilder(Tokenizer.ngram(2, 2)).filter(Filter.lowercase()).build()
    else:
        analyzer = tantivy_engine.analyzer(collection.language)
    index = tantivy_engine.create_index(None, "analyzer")
    index.register_tokenizer("analyzer", analyzer)
    tantivy_engine.write_one_segment(index, collection.joined().items())
    searcher, ids = index.searcher(), list(collection.joined())
    queries = (tantivy_engine.any_of(index.schema, analyzer.analyze(q)) for q in collection.queries.values())
    return [{ids[at.doc]: score for score, at in searcher.search(query, DEPTH).hits} for query in queries]


RUNNERS: dict[str, Callable[[Collection], Run]] = {
    "diskbm25": run_diskbm25,
    "bm25s": run_bm25s,
    "tantivy": run_tantivy,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--engines", nargs="+", choices=RUNNERS, default=list(RUNNERS))
    options = parser.parse_args()
    rows, short = [], []
    for name in options.collections:
        collection = Collection.load(name)
        scores = {engine: collection.ndcg(RUNNERS[engine](collection)) for engine in options.engines}
        rows.append([name, *(f"{score:.4f}" for score in scores.values()), str(ANSERINI.get(name, ""))])
        if name in ANSERINI and "diskbm25" in scores and scores["diskbm25"] < ANSERINI[name] - MARGIN:
            short.append(name)
    print(markdown(["nDCG@10", *options.engines, "Anserini (published)"], rows))
    if short:
        sys.exit(f"More than {MARGIN} below Anserini on {' and '.join(short)}.")


if __name__ == "__main__":
    main()
