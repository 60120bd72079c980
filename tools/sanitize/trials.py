"""One trial damages a copy of a small index, then asks everything of it. Only our own errors may come out.

`python -m tools.sanitize.trials FIRST END` runs a range of seeds on the kernel as it is built.
"""

import faulthandler
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

from diskbm25 import Error, Index, tuning
from diskbm25.kernel.codec.blocks import LOOPS, use_loops
from diskbm25.query import And, AnyOf, Clause, Field, Fuzzy, Not, Or, Phrase, Prefix
from tools.sanitize.damage import damage_index

WORDS = [f"w{rank}" if rank % 4 else f"a0long0shared0prefix0{rank}" for rank in range(90)]
WORDS[3:15:2] = "the", "ponies", "pony", "дубы", "东京都", "ponds"
ZIPF = [1 / (rank + 1) for rank in range(len(WORDS))]
DOCUMENTS = 400
HANG_SECONDS = 60

# Full-size pages are read in LMDB's map, where ASan sees nothing. These are copied to the heap, one block each.
SHAPES: list[dict[str, Any]] = [
    {"page_bytes": 64, "block_postings": 5, "sketched_documents": 50},
    {"page_bytes": 512, "block_postings": 128},
    {"page_bytes": 8192, "block_postings": 32, "sketched_documents": 1},
    {"page_bytes": 256, "block_postings": 16},
]
SETTINGS: list[dict[str, Any]] = [  # one for each shape
    {"fields": {"title": 2, "text": 1, "tags": 1}},
    {"fields": {"title": 1, "text": 1}},
    {"fields": ["text"]},
    {"fields": ["text"], "positions": False},
]
FILTERS: dict[str, Any] = {"year": int, "tags": str, "price": float, "day": date, "extra.*": "any"}
COLUMNS = ["year", "tags", "price", "day", "extra.note"]


def id_of(number: int) -> str:
    return str(number) if number % 3 else f"document-{number}"


def document(rng: Random, number: int) -> dict[str, Any]:
    words = rng.choices(WORDS, ZIPF, k=300 if number == 7 else rng.randrange(20))  # one needs two-byte lengths
    texts = {"title": " ".join(words[-3:]), "text": " ".join(words), "tags": words[:2]}
    day = date(2020, 1 + number % 12, 1)
    note = [number + 2, number + 0.5, f"note {number % 9}", day, True, None][number % 6]
    values = {"year": 2000 + number % 20, "price": number / 4, "day": day, "extra": {"note": note}}
    return {"id": id_of(number), **values, **texts}


def make_originals(folder: Path) -> list[Path]:
    """An index of each shape, with three segments and dead documents in each."""
    rng, originals = Random(0), []
    for number, (shape, settings) in enumerate(zip(SHAPES, SETTINGS, strict=True)):
        with (
            mock.patch.multiple(tuning, **shape),
            Index.create(folder / f"draft-{number}", filters=FILTERS, **settings) as index,
        ):
            for batch in (range(300), range(290, 370), range(370, DOCUMENTS)):
                index.add(document(rng, number) for number in batch)
            index.delete(map(id_of, range(5, DOCUMENTS, 23)))
            originals.append(folder / f"original-{number}")
            index.backup(originals[-1])
    return originals


def clause(rng: Random, fields: list[str], depth: int) -> Clause:
    """A random tree, of words that are common enough for its phrases to match."""
    word, *others = rng.choices(WORDS, ZIPF, k=rng.choice([2, 3, 5]))
    phrase = Phrase(" ".join(others), rng.choice([0, 0, 3]))
    if depth == 0:
        leaf = rng.choice([phrase, Prefix(word[:2]), Fuzzy(word, 2), AnyOf(word, phrase), Or(word)])
        return rng.choice([leaf, Field(rng.choice(fields), leaf)])
    first, second = (clause(rng, fields, rng.randrange(depth)) for _ in range(2))
    return rng.choice([And(first, second), Or(first, second, word), And(first, Not(second))])


def operations_on_positions(rng: Random, index: Index) -> Iterator[Callable[[], object]]:
    fields = list(index.settings.fields)
    yield lambda: [index.count(Phrase(f"{WORDS[0]} {word}", slop=2)) for word in WORDS[:30]]
    yield lambda: [index.search(clause(rng, fields, depth), documents=False) for depth in (0, 0, 1, 2, 3)]
    yield lambda: index.count(clause(rng, fields, 2), where={"year": 2003})
    yield lambda: index.score(clause(rng, fields, 1), [id_of(7), id_of(301)])
    yield lambda: index.explain(clause(rng, fields, 2), id_of(7))
    yield lambda: index.search("ponnies дубу w", typos=True, prefix=True)
    yield lambda: index.search(WORDS, fields=fields[:1])
    yield lambda: index.search(WORDS[:9], fields=dict.fromkeys(fields, 3))
    yield lambda: [index.complete(start, k=3) for start in ("a", "w", "po", "д", "东")]
    yield lambda: index.suggest("ponnies дубыы pondz")


def operations_on_columns(rng: Random, index: Index) -> Iterator[Callable[[], object]]:
    queries = [None, WORDS[:3], WORDS[20]]
    yield lambda: index.facets(rng.choice(queries), COLUMNS)
    yield lambda: index.facets(rng.choice(queries), {"price": [0, 10, 50, None], "extra.note": [0, 100, None]})
    yield lambda: index.search(rng.choice(queries), sort=rng.sample(COLUMNS, 2), documents=False)
    yield lambda: index.search(rng.choice(queries), sort=f"-{rng.choice(COLUMNS)}", k=300, documents=False)
    yield lambda: index.search(rng.choice(queries), group_by=rng.choice(COLUMNS), documents=False)
    yield lambda: index.count(None, where={"tags": {"$prefix": "w1"}, "$not": {"extra.note": {"$lt": 50}}})


def operations(rng: Random, index: Index) -> Iterator[Callable[[], object]]:
    def query() -> list[str]:
        return rng.sample(WORDS[: rng.choice([8, len(WORDS)])], rng.choice([1, 2, 3, 8]))

    def ids(count: int) -> list[str]:
        return [id_of(rng.randrange(DOCUMENTS)) for _ in range(count)]

    where = {"$or": [{"year": {"$gte": 2015}}, {"tags": {"$in": WORDS[2:6]}}]}
    yield lambda: list(index.search(WORDS, k=rng.choice([1, 10])))
    yield lambda: list(index.search(WORDS, k=1000, documents=False))
    yield lambda: [hits.ids for hits in index.search_many([query() for _ in range(8)], k=3, documents=False)]
    yield lambda: list(index.search(query(), offset=3, variant="bm25+", k1=0.5, b=1))
    yield lambda: list(index.search(WORDS[:20], where=where))
    yield lambda: list(index.search(query(), match="all"))
    yield lambda: list(index.search(WORDS, match=3, exclude=query()))
    yield lambda: list(index.search(WORDS, ids=ids(30)))
    yield lambda: index.count(WORDS, where=where)
    yield lambda: index.score(query(), ids(2))
    yield lambda: index.explain(query(), ids(1)[0])
    yield lambda: list(index.similar(ids(1)[0]))
    yield lambda: [index.get(id) for id in ids(5)]
    yield lambda: list(index.ids(where))
    yield lambda: list(index.documents({"year": 2003}))
    yield lambda: list(index.terms())
    yield lambda: [index.postings(word) for word in query()]
    yield index.lengths
    yield lambda: index.search(query(), feedback=True, documents=False)
    yield from operations_on_columns(rng, index)
    if index.settings.positions:
        yield from operations_on_positions(rng, index)
    yield lambda: index.delete(ids(5))
    yield lambda: index.add([document(rng, rng.randrange(DOCUMENTS))])
    yield lambda: list(index.search(WORDS))  # cached document frequencies catch up with those deletes
    yield index.optimize
    yield lambda: list(index.search(WORDS))


def is_refused(operation: Callable[[], object]) -> bool:
    try:
        operation()
    except Error:
        return True
    return False


def trial(seed: int, originals: list[Path], announce: Callable[[str], object]) -> bool:
    """Returns whether `check` saw the damage. It cannot where that makes another valid index."""
    rng = Random(seed)
    original = rng.choice(originals)
    path = original.with_name("damaged")
    shutil.copytree(original, path)
    try:
        loops = next(filter(use_loops, LOOPS[seed % len(LOOPS) :]))
        announce(f"seed {seed}: {damage_index(rng, path)}, {loops} loops")
        if is_refused(lambda: Index.open(path).close()):
            return True
        with mock.patch.object(tuning, "window_documents", rng.choice([7, 100, 16320])), Index.open(path) as index:
            seen = is_refused(index.check)
            for operation in operations(rng, index):
                is_refused(operation)
        return seen
    finally:
        use_loops()
        shutil.rmtree(path)


def main() -> None:
    seeds, seen = range(*map(int, sys.argv[1:])), 0
    with tempfile.TemporaryDirectory() as folder:
        print("making the undamaged indexes", flush=True)
        originals = make_originals(Path(folder))
        for seed in seeds:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            seen += trial(seed, originals, lambda line: print(line, flush=True))
    print(f"seeds {seeds.start:,} to {seeds.stop - 1:,} passed; check saw the damage in {seen:,}")


if __name__ == "__main__":
    main()
