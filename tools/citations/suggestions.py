"""Prints how often a marker's suggestions are right, and how much more often when they are not weak.

Paragraphs are made by joining, in threes, the sentences that one paper wrote. Run it with OMP_NUM_THREADS=1.
"""

import random
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from diskbm25 import Index
from diskbm25.citations import Matcher, Paragraph
from diskbm25.citations.markers import parse
from diskbm25.citations.measuring import average_precision
from diskbm25.evaluation import read_queries

from ..table import markdown
from ..workspace import cached, make_parser, public_data
from .collection import SEED, bare_folder, library, paragraphs, pool

_SENTENCES_A_PARAGRAPH = 3
_OWN_LIBRARY = 300  # papers, about as many as one author keeps
_HEADER = "Library", "Text", "Method", "First", "In five", "Confident", "Precision", "Confident if absent", "MAP@3"

Case = tuple[Paragraph, dict[str, str]]  # with the right paper for each labelled marker


def cases(split: str, size: int) -> Iterator[Case]:
    citing = {query.id: query.record["citing"] for query in read_queries(public_data("citations/queries.jsonl"))}
    ordered = sorted(paragraphs(split), key=lambda sentence: citing[sentence.id])
    for _, group in groupby(ordered, lambda sentence: citing[sentence.id]):
        own = list(group)
        for start in range(0, len(own) - size + 1, size):
            texts, contexts, right = [], {}, {}
            for sentence in own[start : start + size]:
                parsed = parse(sentence.text)
                texts.append(parsed.text)
                for name in sentence.markers.keys() & parsed.contexts.keys():
                    contexts[f"{sentence.id} {name}"] = parsed.contexts[name]
                    right[f"{sentence.id} {name}"] = sentence.markers[name]
            if right:
                yield Paragraph(" ".join(texts), dict(sorted(contexts.items()))), right


def small(work: Path) -> Index:
    """A sample of the much-cited papers, which lacks the answers of most markers."""

    def build(path: Path) -> None:
        with pool(work) as whole, Index.create(path, fields=["title", "text"]) as index:
            index.add(random.Random(SEED).sample(list(whole.documents()), _OWN_LIBRARY))

    return Index.open(cached(work / "small.idx", build))


def cells(index: Index, matcher: Matcher, given: list[Case]) -> list[str]:
    outcomes = []
    for (_, right), found in zip(given, matcher.suggest(paragraph for paragraph, _ in given), strict=True):
        for name, paper in right.items():
            ids = [each.id for each in found[name].papers]
            outcomes.append((paper in index, ids[:1] == [paper], paper in ids, not found[name].weak))
    present, first, in_five, confident = np.array(outcomes).T
    shares = [first[present], in_five[present], confident[present], first[present & confident], confident[~present]]
    precisions = []
    if present.all():
        for (_, right), match in zip(given, matcher.match_many(each.text for each, _ in given), strict=True):
            precisions.append(average_precision([paper.id for paper in match.papers], set(right.values())))
    return [f"{np.mean(share):.3f}" if len(share) else "" for share in (*shares, precisions)]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    given = parser.parse_args()
    work = given.work / "citations"
    sentences, joined = list(cases(given.split, 1)), list(cases(given.split, _SENTENCES_A_PARAGRAPH))
    whole, own = library(work), small(work)
    folder = bare_folder(work, "untrained")
    rows = [
        [
            f"{len(index):,}",
            f"{len(texts):,} {kind}",
            method,
            *cells(index, Matcher(index, method, folder=folder), texts),
        ]
        for index, kind, texts, method in [
            (whole, "sentences", sentences, "hybrid"),
            (whole, "sentences", sentences, "default"),
            (whole, "paragraphs", joined, "hybrid"),
            (whole, "paragraphs", joined, "default"),
            (own, "sentences", sentences, "default"),
        ]
    ]
    print(markdown(_HEADER, rows))


if __name__ == "__main__":
    main()
