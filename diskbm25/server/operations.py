"""What the API does. Each function runs on a worker thread; its annotations and docstring describe it to clients."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from time import perf_counter
from typing import Any, NamedTuple, get_type_hints

from msgspec import UNSET

from .. import DocumentNotFound, Index, Snapshot
from ..frontend.counting import count_many
from ..query import Counting, Narrowing, Options, Ranking, Request
from ..sources import skipped_files
from . import drafts, messages
from .hits import marked, shown
from .keys import surveyed
from .messages import query_of
from .options import options_of
from .shards import Commit


def search(commit: Commit, request: messages.Search) -> messages.Found:
    """The best documents for a query."""
    start = perf_counter()
    [result] = _results(commit, [query_of(request)], request)
    return messages.Found(result.hits, result.total, took_ms=_milliseconds_since(start))


def search_many(commit: Commit, request: messages.Searches) -> messages.Found | messages.FoundMany:
    """The best documents for a query, or for each of a batch, all from one commit."""
    if request.queries is UNSET:
        return search(commit, request)
    start = perf_counter()
    return messages.FoundMany(_results(commit, request.queries, request), _milliseconds_since(start))


def _results(commit: Commit, queries: Sequence[messages.Query], request: messages.Search) -> Iterator[messages.Result]:
    """Ranks every query at once, so that a bad one is refused before the reply begins."""
    options = options_of(request)
    if options.feedback:  # The totals and the snippets are then those of the expanded queries too.
        queries = [commit.expand(query, **options.options()) for query in queries]
        options = Request(**options.options(Options))
    ranked = commit.search_many(queries, request.k, offset=request.offset, documents=False, **options.options())
    totals = _totals(commit, queries, options) if request.count else None
    return (
        messages.Result(shown(commit, hits, query, options, request), UNSET if totals is None else totals[number])
        for number, (query, hits) in enumerate(zip(queries, ranked, strict=True))
    )


def _totals(commit: Commit, queries: Sequence[messages.Query], options: Request) -> list[int]:
    counting = Request(**options.options(Counting))
    if isinstance(commit, Snapshot):
        return count_many(commit, queries, counting)
    return commit.count_many(queries, counting)


def _milliseconds_since(start: float) -> float:
    return round(1000 * (perf_counter() - start), 3)


def similar(commit: Commit, request: messages.Similar) -> messages.Found:
    """The documents most like a given one."""
    start, options = perf_counter(), options_of(request)
    hits = commit.similar(
        request.id, request.k, terms=request.terms, offset=request.offset, documents=False, **options.options()
    )
    return messages.Found(shown(commit, hits, "", options, request), took_ms=_milliseconds_since(start))


def explain(commit: Commit, request: messages.Explain) -> messages.Explanation:
    """A document's score, term by term."""
    why = commit.explain(query_of(request), request.id, **options_of(request).options(Ranking))
    terms = [messages.TermShare(*share) for share in why.terms]
    return messages.Explanation(**{**why._asdict(), "terms": terms})


def facets(commit: Commit, request: messages.Facets) -> messages.FacetCounts:
    """How many of a query's hits have each value of some filter keys, or are in each range."""
    start = perf_counter()
    found = commit.facets(
        query_of(request), request.keys, limit=request.limit, **options_of(request).options(Narrowing)
    )
    listed = {key: [messages.FacetCount(*each) for each in counts.items()] for key, counts in found.items()}
    return messages.FacetCounts(listed, _milliseconds_since(start))


def complete(commit: Commit, request: messages.Complete) -> messages.Completions:
    """The words that start as a text's last word does, commonest first."""
    return messages.Completions(commit.complete(request.q, request.k))


def suggest(commit: Commit, request: messages.Typed) -> messages.Suggestion:
    """A text with its unknown words corrected, or null if none could be."""
    return messages.Suggestion(commit.suggest(request.q))


def get_document(commit: Commit, request: messages.Lookup) -> messages.Document:
    """A stored document."""
    return _document(commit, request.id)


def marks(commit: Commit, request: messages.Marking) -> messages.Marked:
    """A stored document, with every match of a query in its searched fields."""
    return marked(commit, _document(commit, request.id), query_of(request), options_of(request))


def _document(commit: Commit, id: str) -> messages.Document:
    if (document := commit.get(id)) is None:
        raise DocumentNotFound(f"no document has the id {id!r:.80}")
    return document


def keys(commit: Commit, request: messages.Survey) -> messages.Keys:
    """The keys that facets and sorting can use, as a sample of the documents shows them."""
    return surveyed(commit)


def skipped(commit: Commit, request: messages.Listing) -> messages.SkippedFiles:
    """The files of the index's folders that could not be read, and why."""
    files = chain.from_iterable(map(skipped_files, [commit] if isinstance(commit, Snapshot) else commit.shards))
    listed = [messages.SkippedFile(file.path, file.reason) for file in islice(files, request.k)]
    return messages.SkippedFiles(listed, len(listed) + sum(1 for _ in files))


def stats(commit: Commit, request: messages.Request) -> messages.Stats:
    """The index's sizes and settings."""
    settings = commit.settings
    filters = {key: kind.__name__ for key, kind in settings.filters.items()}
    shards = UNSET if isinstance(commit, Snapshot) else len(commit.shards)
    return messages.Stats(*commit.stats(), dict(settings.fields), filters, settings.store, shards)


def health(commit: Commit, request: messages.Request) -> messages.Health:
    """Whether the index can be read."""
    return messages.Health("ok", commit.commit)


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
    writes: bool = False  # Any other is run on a snapshot, which stays open until the reply has been made.
    cites: bool = False  # An operation that cites is given the `Library` in place of a snapshot.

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
    Operation("POST", "/api/similar", similar),
    Operation("GET", "/api/explain", explain),
    Operation("POST", "/api/explain", explain),
    Operation("GET", "/api/facets", facets),
    Operation("POST", "/api/facets", facets),
    Operation("GET", "/api/complete", complete),
    Operation("GET", "/api/suggest", suggest),
    Operation("GET", "/api/document", get_document),
    Operation("GET", "/api/marks", marks),
    Operation("GET", "/api/keys", keys),
    Operation("GET", "/api/skipped", skipped),
    Operation("GET", "/api/stats", stats),
    Operation("GET", "/api/health", health),
    Operation("POST", "/api/cite", drafts.cite, cites=True),
    Operation("POST", "/api/bibliography", drafts.bibliography, cites=True),
    Operation("POST", "/api/documents", add, writes=True),
    Operation("POST", "/api/delete", delete, writes=True),
)
