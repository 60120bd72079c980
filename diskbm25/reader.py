"""All that can be asked of an index, or of a snapshot of one."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from . import limits
from .analysis import Text, Tokens
from .arguments import whole_number
from .errors import Closed, InvalidArgument
from .kernel.base.guards import Closing
from .query.request import Narrowing, Options, Ranking, Request, among
from .query.statistics import Statistics
from .query.terms import Query, encode_terms, query_list, query_terms
from .schema.ids import Id, decode, encode_id
from .schema.schema import Schema
from .schema.settings import Settings
from .schema.where import Where
from .search import listing, lookup
from .search.collectors import Collector, Count, TopK
from .search.hits import Hits
from .search.plan import Plan
from .search.similar import telling_terms
from .storage import files, keys
from .storage.environment import Environment, Pin
from .storage.records import read_record, read_records
from .storage.segment import View
from .threads import map_in_threads

if TYPE_CHECKING:
    from typing_extensions import Unpack

    # These are imported when used, so that a process that only searches starts quickly.
    from .search.explain import Explanation
    from .search.highlight import Highlight

_Item = TypeVar("_Item")
_QUERIES_A_CALL = 32  # of the kernel, which runs them without the GIL


class Stats(NamedTuple):
    documents: int
    deleted: int  # not yet merged away
    segments: int
    total_length: int
    average_length: float
    commit: int
    format: int
    data_bytes: int  # in segments
    file_bytes: int


class Reader:
    """What `Index` and `Snapshot` share. Every method is safe to call from many threads."""

    def __init__(self, environment: Environment, schema: Schema) -> None:
        self._environment, self._schema = environment, schema
        self._analyzer, self._settings = schema.analyzer, schema.settings
        self._plain = Plan(schema, Request())

    def _reading(self) -> AbstractContextManager[View]:
        raise NotImplementedError

    def _pinned(self) -> AbstractContextManager[Pin]:
        raise NotImplementedError

    def _at_one_commit(self, work: Callable[[Pin], _Item]) -> _Item:
        """For a call of several reads. `work` runs none of the user's code, and may be started over."""
        raise NotImplementedError

    @property
    def path(self) -> str:
        return self._environment.path

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def commit(self) -> int:
        """Starts at 0, and goes up by one with each commit."""
        with self._reading() as view:
            return view.manifest.commit

    # Searching

    def search(
        self,
        query: Query,
        k: int = 10,
        *,
        offset: int = 0,
        documents: bool = True,
        **options: Unpack[Options],
    ) -> Hits:
        """The exact best `k` documents after the first `offset`. docs/search.md describes the options."""
        plan = Plan(self._schema, Request.of(options)) if options else self._plain
        collector, terms = TopK(k, offset, documents), query_terms(self._analyzer, query)
        with self._reading() as view:
            return plan.collect(view, [terms], collector)[0]

    def search_many(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int = 1,
        offset: int = 0,
        documents: bool = True,
        **options: Unpack[Options],
    ) -> list[Hits]:
        """What `search` gives for each query, all from one commit."""
        return self._collect(query_list(queries), Request.of(options), TopK(k, offset, documents), threads)

    def _collect(
        self, queries: list[Query], request: Request, collector: Collector[_Item], threads: int = 1
    ) -> list[_Item]:
        plan, threads = Plan(self._schema, request), whole_number("threads", threads, 1)
        pending = [query_terms(self._analyzer, query) for query in queries]
        size = max(1, min(_QUERIES_A_CALL, len(pending) // (8 * threads)))

        def answer_all(pin: Pin) -> list[list[_Item]]:
            def answer(start: int) -> list[_Item]:
                with pin.reading() as view:
                    return plan.collect(view, pending[start : start + size], collector)

            return map_in_threads(answer, range(0, len(pending), size), threads)

        return [result for batch in self._at_one_commit(answer_all) for result in batch]

    def count(self, query: Query, **options: Unpack[Narrowing]) -> int:
        """How many hits the query has in all."""
        plan, terms = Plan(self._schema, Request.of(options, Narrowing)), query_terms(self._analyzer, query)
        with self._reading() as view:
            return plan.collect(view, [terms], Count())[0]

    def score(self, query: Query, ids: Iterable[Id], **options: Unpack[Ranking]) -> list[float]:
        """The scores of the given documents, in the order given, whether or not they match."""
        request = among(Request.of(options, Ranking), ids)
        wanted, plan, terms = request.ids or (), Plan(self._schema, request), query_terms(self._analyzer, query)
        with self._reading() as view:
            scores, otherwise = plan.score(view, terms)
            for id in wanted:
                if id not in scores:
                    lookup.place(view, encode_id(id))  # raises unless it is there and merely does not match
        return [scores.get(id, float(otherwise)) for id in wanted]

    def explain(self, query: Query, id: Id, **options: Unpack[Ranking]) -> Explanation:
        """A document's score, term by term."""
        from .search.explain import explain

        plan = Plan(self._schema, among(Request.of(options, Ranking), [id]))
        terms, key = query_terms(self._analyzer, query), encode_id(id)
        with self._reading() as view:
            return explain(view, plan, terms, key)

    def similar(
        self,
        id: Id,
        k: int = 10,
        *,
        terms: int = 25,
        offset: int = 0,
        documents: bool = True,
        **options: Unpack[Options],
    ) -> Hits:
        """Other documents like this one: a search for its `terms` highest-scoring terms that others share."""
        k, offset, most = whole_number("k", k), whole_number("offset", offset), whole_number("terms", terms, 1)
        plan, own, counts = Plan(self._schema, Request.of(options)), encode_id(id), self.term_counts(id)
        with self._reading() as view:
            query = telling_terms(view, plan.formula, counts, min(most, limits.QUERY_TERMS))
            [hits] = plan.collect(view, [query], TopK(offset + k + 1, 0, documents))
        return Hits.of([hit for hit in hits if hit.id != decode(own)][offset : offset + k])

    def statistics(self, query: Query) -> Statistics:
        """Summed over several indexes and given to each one's search, these make them score as one."""
        terms = query_terms(self._analyzer, query)
        with self._reading() as view:
            return lookup.statistics(view, terms)

    # Text

    def analyze(self, text: Text) -> list[str]:
        """The terms that a text, or any other value of a searched field, is indexed and searched by."""
        if isinstance(text, Tokens) and not all(isinstance(term, str) for term in text):
            raise InvalidArgument(f"tokens must be strings, not {text!r:.80}")
        return list(self._analyzer.field_terms(text))

    def highlight(self, text: str, query: Query, *, width: int = 200) -> Highlight:
        """Where the query's terms are in `text`, and its best snippet of at most `width` characters."""
        from .search.highlight import highlight

        if not isinstance(text, str):
            raise InvalidArgument(f"highlight takes a string, not {text!r:.80}")
        return highlight(self._analyzer, text, query_terms(self._analyzer, query), whole_number("width", width, 1))

    # Documents

    def __len__(self) -> int:
        with self._reading() as view:
            return view.documents

    def __contains__(self, id: Id) -> bool:
        key = encode_id(id)
        with self._reading() as view:
            return view.finder()(key) is not None

    def __iter__(self) -> Iterator[str]:
        return self.ids()

    def get(self, id: Id) -> dict[str, Any] | None:
        """The stored document, or None if there is none with this id. Without `store`, just its id."""
        key = encode_id(id)
        with self._reading() as view:
            place = view.finder()(key)
            if place is None:
                return None
            documents = view.segments[place[0]].documents
            return {"id": decode(key)} if documents is None else documents.get(place[1])

    def ids(self, where: Where | None = None) -> Iterator[str]:
        """One commit's ids, in the order of adding."""
        predicate = self._schema.predicate(where)
        return self._walk(lambda pin: listing.list_ids(pin, predicate))

    def documents(self, where: Where | None = None) -> Iterator[dict[str, Any]]:
        """One commit's stored documents, in the order of adding."""
        if not self._settings.store:
            raise InvalidArgument(f"{self.path} does not store its documents; only its ids can be listed")
        predicate = self._schema.predicate(where)
        return self._walk(lambda pin: listing.list_documents(pin, predicate))

    def record(self, name: str) -> Any:
        """What `Writer.set_record` committed under this name, or None."""
        with self._reading():
            return read_record(self._environment, name)

    def records(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """The name and value of each record whose name starts with `prefix`."""
        return self._walk(lambda pin: read_records(self._environment, pin, prefix))

    def _walk(self, walk: Callable[[Pin], Iterator[_Item]]) -> Iterator[_Item]:
        with self._pinned() as pin:
            yield from walk(pin)

    # Terms, as `analyze` gives them

    def terms(self) -> Iterator[tuple[str, int]]:
        """One commit's terms in order, each with its document frequency."""
        return self._walk(listing.list_terms)

    def document_frequency(self, term: str) -> int:
        """How many documents have the term."""
        return self.statistics(Tokens([term])).frequencies[term]

    def collection_frequency(self, term: str) -> int:
        """How often the term occurs in all, field weights counted."""
        return sum(self.postings(term)[1])

    def postings(self, term: str) -> tuple[array[int], array[int]]:
        """The documents that have the term, as positions in `ids()`, and its frequency in each."""
        [key] = encode_terms(query_terms(self._analyzer, Tokens([term])))
        with self._reading() as view:
            return lookup.postings(view, key)

    def lengths(self) -> array[int]:
        """Each document's length, in the order of `ids()`."""
        with self._reading() as view:
            return lookup.lengths(view)

    def term_counts(self, id: Id) -> dict[str, int]:
        """A document's terms and their frequencies. Without `store`, this reads a segment's whole lexicon."""
        key = encode_id(id)
        with self._reading() as view:
            if not self._settings.store:
                return lookup.indexed_counts(view, key)
            document = lookup.stored_document(view, key)
        return lookup.analyzed_counts(document, self._analyzer, self._settings.fields)

    def stats(self) -> Stats:
        with self._reading() as view, files.translated(self.path):
            return Stats(
                documents=view.documents,
                deleted=sum(info.dead for info in view.manifest.segments),
                segments=len(view.segments),
                total_length=view.total_length,
                average_length=view.total_length / (view.documents or 1),
                commit=view.manifest.commit,
                format=keys.FORMAT_VERSION,
                data_bytes=sum(info.size for info in view.manifest.segments),
                file_bytes=os.path.getsize(os.path.join(self.path, files.DATA)),
            )


class Snapshot(Reader, Closing):
    """One commit, for several reads. Close it soon: until then, the space that later commits free is not reused."""

    def __init__(self, environment: Environment, schema: Schema, pin: Pin, owner: object = None) -> None:
        super().__init__(environment, schema)
        self._pin = pin
        self._owner = owner  # or the index could be collected, and so closed, first

    def close(self) -> None:
        self._pin.end(Closed("the snapshot is closed; take a new one"))
        self._owner = None

    def _reading(self) -> AbstractContextManager[View]:
        return self._pin.reading()

    def _pinned(self) -> AbstractContextManager[Pin]:
        return nullcontext(self._pin)

    def _at_one_commit(self, work: Callable[[Pin], _Item]) -> _Item:
        return work(self._pin)
