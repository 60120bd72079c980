"""Asks an index everything, before and after each kind of write, and compares the answers with recorded ones."""

import math
import shutil
from array import array
from collections.abc import Iterator, Mapping
from pathlib import Path

from diskbm25 import Hits, Index, merge

from .cases import CASES

ARCHIVE = Path(__file__).with_name("0.1.0.zip")
RANKINGS = [{"k1": 0.4, "b": 1.0}, {"variant": "bm25+", "delta": 1.0}]
RANKINGS += [{"variant": name} for name in ("lucene", "robertson", "atire", "bm25l")]
_LATER_KEYS = {"ext", "folder", "line_map", "modified", "name"}  # A file's document has gained these since.


def plain(value):
    """A value as JSON holds it. Only results with named fields become objects, since only those may gain keys."""
    if isinstance(value, Hits):
        return ["Hits", [plain(list(hit)) for hit in value]]
    if hasattr(value, "_asdict"):
        return {name: plain(field) for name, field in value._asdict().items()}
    if isinstance(value, Mapping):
        keys = value.keys() - _LATER_KEYS if "path" in value else value.keys()
        return ["mapping", [[key, plain(value[key])] for key in sorted(keys)]]
    if type(value) is list or isinstance(value, array | Iterator):
        return [plain(item) for item in value]
    if isinstance(value, list | tuple):
        return [type(value).__name__, [plain(item) for item in value]]
    return value if value is None or isinstance(value, str | int | float) else repr(value)


def agrees(then, now):
    """Floats may differ in their last bits, as the logarithms of two C libraries do."""
    if type(then) is not type(now):
        return False
    if isinstance(then, dict):
        return all(name in now and agrees(then[name], now[name]) for name in then)
    if isinstance(then, list):
        return len(then) == len(now) and all(map(agrees, then, now))
    return math.isclose(then, now, rel_tol=1e-12) if isinstance(then, float) else then == now


def questions(name, ids, stored):
    """Each is a method's name, its arguments and its options."""
    case, some = CASES[name], ids[:: len(ids) // 3]
    narrowings = [{"where": where} for where in case.wheres] + [{"ids": some}]
    if name != "chinese":  # the release's answers to these were wrong for text without spaces
        narrowings += [{"match": "all"}, {"match": 2}, {"exclude": case.queries[0]}]
    for query in case.queries:
        yield "search", (query,), {}
        yield "search", (query, 3), {"offset": 2, "documents": False}
        yield from (("search", (query, 5), {**options, "documents": False}) for options in RANKINGS + narrowings)
        yield from (("count", (query,), options) for options in [{}, *narrowings])
        yield from (("score", (query, some), options) for options in [{}, *RANKINGS[:2]])
        yield from (("explain", (query, id), {}) for id in some)
        yield "statistics", (query,), {}
    yield "search_many", (case.queries, 3), {"threads": 2}
    texts = [query for query in case.queries if isinstance(query, str)]
    for text in texts:
        yield "analyze", (text,), {}
        yield "highlight", (", ".join(texts + stored), text), {"width": 40}
    for id in some:
        yield from ((method, (id,), {}) for method in ("get", "term_counts", "similar"))
        yield "similar", (id, 2), {"terms": 3, "where": case.wheres[0]}
    yield from (("ids", (where,), {}) for where in [None, *case.wheres])
    yield from ((method, (), {}) for method in ("terms", "lengths", "__len__"))
    yield from ((method, ("absent",), {}) for method in ("get", "record", "__contains__"))
    yield "records", ("note",), {}


def read(name, index):
    """Everything that does not depend on how the index is laid out."""
    ids, terms = list(index.ids()), [term for term, _ in index.terms()]
    documents = list(index.documents()) if index.settings.store else []
    asked = [*questions(name, ids, [document["text"] for document in documents[-8:]])]
    for method in ("postings", "document_frequency", "collection_frequency"):
        asked += [(method, (term,), {}) for term in terms[:: len(terms) // 3]]
    answers = {
        f"{method}{arguments!r} {options!r}": plain(getattr(index, method)(*arguments, **options))
        for method, arguments, options in asked
    }
    query, stats = CASES[name].queries[0], index.stats()
    doubled = index.statistics(query) + index.statistics(query)
    return answers | {
        "search with statistics": plain(index.search(query, statistics=doubled)),
        "documents": plain(documents[:: 1 + len(documents) // 40]),
        "settings": plain(index.settings),
        "stats": [stats.documents, stats.total_length, stats.average_length],
        "check": index.check().documents,
    }


def history(name, path):
    """Yields each step's name and the answers after it. This changes the index, and makes others beside it."""
    case = CASES[name]
    original, merged = shutil.copytree(path, path.with_name("original")), path.with_name("merged")
    with Index.open(path, readonly=True, analyzer=case.analyzer) as index:
        layout = {field: getattr(index.stats(), field) for field in ("deleted", "segments", "commit", "format")}
        yield "open", read(name, index) | layout
    with Index.open(path, analyzer=case.analyzer) as index:
        yield "add", {"result": plain(case.change(index))} | read(name, index)
        deleted = [index.delete(list(index.ids())[1::5]), index.delete(where=case.wheres[0])]
        yield "delete", {"result": deleted} | read(name, index)
        index.optimize()
        yield "optimize", read(name, index)
    report = merge([original, path], merged)
    with Index.open(merged, analyzer=case.analyzer) as index:
        yield "merge", {"result": plain(report)} | read(name, index)
