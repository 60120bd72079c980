"""Writes examples.jsonl in the work folder: the train split less its tuning slice, with recalled negatives."""

import json
from pathlib import Path

from diskbm25.citations.labels import examples, split

from ..workspace import cached, make_parser
from .collection import SEED, library, paragraphs


def examples_file(work: Path) -> Path:
    def write(path: Path) -> None:
        learning, _ = split(paragraphs("train"), SEED)
        with library(work) as index, path.open("w", encoding="utf-8") as file:
            for text, positive, negatives in examples(index, learning):
                print(json.dumps({"text": text, "positive": positive, "negatives": negatives}), file=file)

    return cached(work / "examples.jsonl", write)


if __name__ == "__main__":
    print(examples_file(make_parser(__doc__).parse_args().work))
