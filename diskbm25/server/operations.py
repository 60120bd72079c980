"""What the API does. Each function runs on a worker thread; its annotations and docstring describe it to clients."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple, get_type_hints

from msgspec import UNSET

from .. import DocumentNotFound, Index, Reader
from . import messages
from .snippets import with_snippet


def search(index: Index, request: messages.Search) -> messages.Found:
    """The best documents for a query."""
    return _search_one(index, request.q, request)


def search_many(index: Index, request: messages.Searches) -> messages.Found | messages.FoundMany:
    """The best documents for a query, or for each of a batch, all from one commit."""
    if request.q is not UNSET:
        return _search_one(index, request.q, request)
    start = perf_counter()
    with index.snapshot() as snapshot:
        results = [_result(snapshot, query, request) for query in request.queries or ()]
    return messages.FoundMany(results, _milliseconds_since(start))


def _search_one(index: Index, query: str, request: messages.Narrowed) -> messages.Found:
    start = perf_counter()
    if request.count:  # which must be of the same commit as the hits
        with index.snapshot() as snapshot:
            result = _result(snapshot, query, request)
    else:
        result = _result(index, query, request)
    return messages.Found(result.hits, result.total, took_ms=_milliseconds_since(start))


def _result(reader: Reader, query: str, request: messages.Narrowed) -> messages.Result:
    narrowing: dict[str, Any] = {"where": request.where, "match": request.match, "exclude": request.exclude}
    hits = reader.search(query, request.k, offset=request.offset, documents=request.documents, **narrowing)
    shown = [with_snippet(reader, hit, query, request.width) for hit in hits]
    return messages.Result(shown, reader.count(query, **narrowing) if request.count else UNSET)


def _milliseconds_since(start: float) -> float:
    return round(1000 * (perf_counter() - start), 3)


def similar(index: Index, request: messages.Similar) -> messages.Found:
    """The documents most like a given one."""
    start = perf_counter()
    hits = index.similar(request.id, request.k, offset=request.offset, documents=request.documents, where=request.where)
    shown = [with_snippet(index, hit, "", request.width) for hit in hits]
    return messages.Found(shown, took_ms=_milliseconds_since(start))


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
    run: Callable[[Index, Any], Any]
    writes: bool = False

    @property
    def request_type(self) -> Any:
        return get_type_hints(self.run)["request"]

    @property
    def reply_type(self) -> Any:
        return get_type_hints(self.run)["return"]


OPERATIONS = (
    Operation("GET", "/api/search", search),
    Operation("POST", "/api/search", search_many),
    Operation("GET", "/api/similar", similar),
    Operation("GET", "/api/explain", explain),
    Operation("GET", "/api/document", get_document),
    Operation("GET", "/api/stats", stats),
    Operation("GET", "/api/health", health),
    Operation("POST", "/api/documents", add, writes=True),
    Operation("POST", "/api/delete", delete, writes=True),
)
