"""Prints the size of one index's file at each stage of its life, with whatever page size LMDB gives a new file."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

from diskbm25 import Index
from diskbm25.storage.files import DATA
from diskbm25.storage.headers import latest_header

DOCUMENTS, WORDS_A_DOCUMENT = 30_000, 60
COMMITS, DOCUMENTS_A_COMMIT = 200, 10
WORDS = [f"w{rank}" for rank in range(50_000)]
ZIPF = list(accumulate(1 / (rank + 1) for rank in range(len(WORDS))))


def documents(rng: Random, ids: Iterable[int]) -> Iterator[dict[str, object]]:
    return ({"id": id, "text": " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=WORDS_A_DOCUMENT))} for id in ids)


def main() -> None:
    rng, sizes = Random(0), {}
    with tempfile.TemporaryDirectory() as folder, Index.create(folder, language="none") as index:
        index.add(documents(rng, range(DOCUMENTS)))
        sizes["built"] = index.stats().file_bytes
        for _ in range(COMMITS):
            index.add(documents(rng, rng.sample(range(DOCUMENTS), DOCUMENTS_A_COMMIT)))
        sizes["updated"] = index.stats().file_bytes
        index.compact()
        sizes["compacted"] = index.stats().file_bytes
        index.check()
        with Path(folder, DATA).open("rb") as file:
            page_bytes = latest_header(file.fileno()).page_size
    print(f"{page_bytes >> 10} KiB pages:", ", ".join(f"{stage} {size / 1e6:.2f} MB" for stage, size in sizes.items()))


if __name__ == "__main__":
    main()
