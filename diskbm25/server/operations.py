"""What the API does. Each function runs on a worker thread; its annotations and docstring describe it to clients."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import Any, NamedTuple, get_type_hints

from msgspec import UNSET

from .. import DocumentNotFound, Index, Snapshot
from ..frontend.counting import count_many
from . import messages
from .hits import shown


def search(snapshot: Snapshot, request: messages.Search) -> messages.Found:
    """The best documents for a query."""
    return _search_one(snapshot, request.q, request)


def search_many(snapshot: Snapshot, request: messages.Searches) -> messages.Found | messages.FoundMany:
    """The best documents for a query, or for each of a batch, all from one commit."""
    if request.q is not UNSET:
        return _search_one(snapshot, request.q, request)
    start = perf_counter()
    return messages.FoundMany(_results(snapshot, request.queries or (), request), _milliseconds_since(start))


def _search_one(snapshot: Snapshot, query: str, request: messages.Narrowed) -> messages.Found:
    start = perf_counter()
    [result] = _results(snapshot, [query], request)
    return messages.Found(result.hits, result.total, took_ms=_milliseconds_since(start))


def _results(snapshot: Snapshot, queries: Sequence[str], request: messages.Narrowed) -> Iterator[messages.Result]:
    """Ranks every query at once, so that a bad one is refused before the reply begins."""
    narrowing: dict[str, Any] = {"where": request.where, "match": request.match, "exclude": request.exclude}
    ranked = snapshot.search_many(queries, request.k, offset=request.offset, documents=False, **narrowing)
    totals = count_many(snapshot, queries, **narrowing) if request.count else None
    return (
        messages.Result(shown(snapshot, hits, query, request), UNSET if totals is None else totals[number])
        for number, (query, hits) in enumerate(zip(queries, ranked, strict=True))
    )


def _milliseconds_since(start: float) -> float:
    return round(1000 * (perf_counter() - start), 3)


def similar(snapshot: Snapshot, request: messages.Similar) -> messages.Found:
    """The documents most like a given one."""
    start = perf_counter()
    hits = snapshot.similar(request.id, request.k, offset=request.offset, documents=False, where=request.where)
    return messages.Found(shown(snapshot, hits, "", request), took_ms=_milliseconds_since(start))


def explain(index: Index, request: messages.Explain) -> messages.Explanation:
    """A document's score, term by term."""
    why = index.explain(request.q, request.id)
    terms = [messages.TermShare(*share) for share in why.terms]
    return messages.Explanation(**{**why._asdict(), "terms": terms})


def get_document(index: Index, request: messages.Lookup) -> messages.Document:
    """A stored document."""
    if (document := index.get(request.id)) is None:
        raise DocumentNotFound(f"no document has the id {request.id!r:.80}")
    return document


def stats(index: Index, request: messages.Request) -> messages.Stats:
    """The index's sizes and settings."""
    settings = index.settings
    filters = {key: kind.__name__ for key, kind in settings.filters.items()}
    return messages.Stats(*index.stats(), dict(settings.fields), filters, settings.store)


def health(index: Index, request: messages.Request) -> messages.Health:
    """Whether the index can be read."""
    return messages.Health("ok", index.commit)


def add(index: Index, request: messages.Addition) -> messages.Added:
    """Add documents in one durable commit, replacing those with the same ids."""
    with index.writer() as writer:
        writer.add(request.documents)
    return messages.Added(writer.added, writer.replaced)


def delete(index: Index, request: messages.Deletion) -> messages.Deleted:
    """Delete by ids or by filter, in one durable commit."""
    return messages.Deleted(index.delete(request.ids, where=request.where))


class Operation(NamedTuple):
    method: str  # a GET takes its request from the URL, and a POST from its body
    path: str
    run: Callable[[Any, Any], Any]
    writes: bool = False
    gives_hits: bool = False  # It is then run on a snapshot, which stays open until the reply has been made.

    @property
    def request_type(self) -> Any:
        return get_type_hints(self.run)["request"]

    @property
    def reply_type(self) -> Any:
        return get_type_hints(self.run)["return"]


OPERATIONS = (
    Operation("GET", "/api/search", search, gives_hits=True),
    Operation("POST", "/api/search", search_many, gives_hits=True),
    Operation("GET", "/api/similar", similar, gives_hits=True),
    Operation("GET", "/api/explain", explain),
    Operation("GET", "/api/document", get_document),
    Operation("GET", "/api/stats", stats),
    Operation("GET", "/api/health", health),
    Operation("POST", "/api/documents", add, writes=True),
    Operation("POST", "/api/delete", delete, writes=True),
)
