"""Write an index, and print what it and others answer, so that two machines can be compared.

Usage: python -m tools.arm.exchange NEW [OTHER ...]. Each index gets a line, and all the lines should be the same.
"""

import json
import sys
from itertools import accumulate
from random import Random
from typing import Any

from diskbm25 import VARIANTS, Index

DOCUMENTS = 6000
# Bytes above 127 matter, since C's char is signed on x86-64 and unsigned on Arm Linux.
WORDS = [f"{stem}{number}" for number in range(150) for stem in ("oak", "élan", "лес", "zinc")]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def text(rng: Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=words))


def write(path: str) -> None:
    """It has several segments, deletes, full blocks, and lengths too great for a byte."""
    rng = Random(0)
    documents = [
        {
            "id": number,
            "title": text(rng, 2),
            "text": text(rng, 300 if number % 97 == 0 else rng.randint(1, 30)),
            "year": rng.randint(-50, 50),
            "tag": rng.choice(WORDS[:8]),
        }
        for number in range(DOCUMENTS)
    ]
    with Index.create(path, fields={"title": 2, "text": 1}, filters={"year": int, "tag": str}) as index:
        index.add(documents[:-500])
        index.add(documents[-500:])
        index.delete(range(0, DOCUMENTS, 13))


def answers(path: str) -> list[Any]:
    rng = Random(1)
    searches: list[tuple[str, dict[str, Any]]] = [
        (text(rng, words), {"variant": variant, "k": k})
        for variant in VARIANTS
        for words in (1, 3, 20)
        for k in (10, 1000)
    ]
    searches += [
        ("oak0 élan0", {"match": "all"}),
        ('"oak0 лес0" OR title:zinc3 -élan1', {"syntax": True}),
        ("élam12 ле", {"typos": True, "prefix": True}),
        ("oak0 лес5", {"where": {"year": {"$lt": 0}}}),
        ("zinc0", {"sort": "tag"}),
    ]
    with Index.open(path) as index:
        index.check()
        found = [index.search(query, **options) for query, options in searches]
        assert all(found), "a search that finds nothing compares nothing"
        return [
            [[(hit.id, hit.score.hex()) for hit in hits] for hits in found],
            [hit.document for hit in found[0]],
            index.count("oak0 OR (лес1 -zinc0)", syntax=True),
            index.facets("oak1", ["tag"]),
        ]


if __name__ == "__main__":
    write(sys.argv[1])
    for each in sys.argv[1:]:
        print(json.dumps(answers(each)))
