"""All that can be asked of an index, or of a snapshot of one."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from .analysis import Text, Tokens
from .arguments import whole_number
from .errors import Closed, InvalidArgument
from .handle import Handle
from .kernel.base.guards import Closing
from .kernel.segments.predicate import Predicate
from .query.request import Counting, Expanded, Narrowing, Options, Ranking, Request, Searching, among, is_literal
from .query.statistics import Statistics
from .query.terms import Query, encode_terms, is_bag, query_list, query_terms
from .schema.filters import Where
from .schema.ids import Id, decode, encode_id
from .schema.settings import Settings
from .search import listing, lookup
from .search.collectors import TopK, count_for, hits_for
from .search.hits import Hits
from .search.plan import Plan, SettingsChanged
from .storage import files
from .storage.environment import Pin
from .storage.manifest import Stats
from .storage.records import read_record, read_records
from .storage.segment import View

if TYPE_CHECKING:
    from typing_extensions import Unpack

    # These are imported when used, so that a process that only searches starts quickly.
    from .search.explain import Explanation
    from .search.facets import FacetKeys
    from .search.highlight import Highlight
    from .search.plan import Prepared

_Item = TypeVar("_Item")


class Reader(Handle):
    """What `Index` and `Snapshot` share. Every method is safe to call from many threads."""

    @property
    def path(self) -> str:
        return self._environment.path

    @property
    def settings(self) -> Settings:
        """Those of the commit that a read would see. `reindex` changes them."""
        return self._schema.settings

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
        **options: Unpack[Searching],
    ) -> Hits:
        """The exact best `k` documents after the first `offset`. Ties go to the document that was added first.

        Args:
            query: Text, a list of texts, a mapping from texts to weights, a clause of `diskbm25.query`, or None
                for every document.
            documents: Whether to fetch the hits' stored documents.
            syntax: Read `"a phrase"`, `+required`, `-excluded`, `pre*`, `field:word` and the rest in the text.
            typos, prefix: Correct the words that no document has; complete the last word.
            fields: The fields to search, or a mapping from them to weights.
            synonyms: A mapping from words or phrases to lists of alternatives.
            where, ids: Only the documents that pass this filter; only those with these ids.
            match: How many of the query's words a hit needs: "any", "all" or a number.
            exclude: Leave out the documents that have any word of this text.
            sort: Filter keys to order the hits by, such as `["-year", "price"]`. A minus puts the greatest first.
            group_by: A filter key. Of the hits that share a value, only the first is kept.
            variant, k1, b, delta: The formula, one of `VARIANTS`, and its parameters.
            statistics: Score by these, from `statistics`, and not by this index's own.
            feedback: Search twice, the second time with the terms that RM3 draws from the first's best hits.
            feedback_documents, feedback_terms, feedback_weight: How many hits it reads (10), how many terms it
                adds (10), and their part of the query's weight (0.5).

        Raises:
            InvalidArgument: The query or an option is wrong, past a limit, or needs positions that the index lacks.
        """
        request = Request.of(options) if options else None
        collector = hits_for(request, k, offset, documents)
        if request is not None and request.feedback:
            return self._search_twice([query], request, collector)[0]
        return self._collect_one(query, request, collector)

    def search_many(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int = 1,
        offset: int = 0,
        documents: bool = True,
        **options: Unpack[Searching],
    ) -> list[Hits]:
        """What `search` gives for each query, all from one commit."""
        request = Request.of(options)
        search = self._search_twice if request.feedback else self._collect
        return search(query_list(queries), request, hits_for(request, k, offset, documents), threads)

    def expand(self, query: Query, **options: Unpack[Searching]) -> Expanded:
        """The query that `search` runs when it has these options and `feedback=True`.

        Its `terms` are those that were added. Give it to `count`, `facets`, `score`, `explain` or `highlight` as their
        query, with those of the options that they take, to ask about that search.

        Raises:
            InvalidArgument: As for `search`, or the query is None, or `statistics` is given.
        """
        request = Request.of({**options, "feedback": True})
        return self._on_snapshot(lambda snapshot: snapshot._expand([query], request))[0]

    def _expand(self, queries: list[Query], request: Request, threads: int = 1) -> list[Expanded]:
        from .search.feedback import Corpus, expand

        corpus = Corpus(partial(self._collect, threads=threads), lambda question: [question(self)])
        return expand(corpus, queries, request)

    def _search_twice(self, queries: list[Query], request: Request, collector: TopK, threads: int = 1) -> list[Hits]:
        from .search.feedback import second_pass

        def search(snapshot: Reader) -> list[Hits]:
            expanded = snapshot._expand(queries, request, threads)
            return snapshot._collect(list(expanded), second_pass(request), collector, threads)

        return self._on_snapshot(search)

    def _on_snapshot(self, work: Callable[[Reader], _Item]) -> _Item:
        """For several calls that must see one commit. `work` may be started over."""
        return self._at_one_commit(lambda pin: work(Snapshot(self, pin)))

    def count(self, query: Query, **options: Unpack[Counting]) -> int:
        """How many hits the query has in all, or with `group_by` how many groups. `search` describes the options."""
        request = Request.of(options, Counting) if options else None
        return self._collect_one(query, request, count_for(request))

    def facets(
        self, query: Query, keys: FacetKeys, *, limit: int = 20, **options: Unpack[Narrowing]
    ) -> dict[str, dict[Any, int]]:
        """Counts the query's hits by their filter values, as in `{"tags": {"oak": 12, "ash": 3}}`.

        Args:
            keys: Filter keys, or a mapping from each to None or to the rising edges of ranges, such as
                `{"tags": None, "price": [0, 10, 100]}`. A range has its lower edge, its key, and not its upper.
            limit: The most values to list for a key. The commonest come first, and ties go by value.
                Every range is listed, in order.
            options: Those of `search` that decide what matches.

        Raises:
            InvalidArgument: A key is not a filter, or the hits have over `limits.FACET_VALUES` distinct values.
        """
        from .search.facets import Facets

        facets = Facets(keys, limit)
        return facets.named(self._collect_one(query, Request.of(options, Narrowing) if options else None, facets))

    def score(self, query: Query, ids: Iterable[Id], **options: Unpack[Ranking]) -> list[float]:
        """The scores of the given documents, in the order given, whether or not they match."""
        request = among(Request.of(options, Ranking), ids)
        wanted = request.ids or ()

        def answer(view: View, plan: Plan, prepared: Prepared) -> list[float]:
            scores, otherwise = plan.score(view, prepared)
            for id in wanted:
                if id not in scores:
                    lookup.place(view, encode_id(id))  # This raises unless it is there and merely does not match.
            return [scores.get(id, float(otherwise)) for id in wanted]

        return self._ask(query, request, answer)

    def explain(self, query: Query, id: Id, **options: Unpack[Ranking]) -> Explanation:
        """A document's score, term by term."""
        from .search.explain import explain

        return self._ask(query, among(Request.of(options, Ranking), [id]), partial(explain, key=encode_id(id)))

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
        from .search.similar import Likeness

        likeness = Likeness(id, k, terms, offset, documents, Request.of(options, Options))

        def call(plain: Plan) -> Hits:
            counts = self._term_counts(likeness.key, plain)
            query = likeness.query(plain.schema.settings, counts, self._frequencies(counts))
            hits = self._collect_one(query, likeness.request, likeness.collector)
            if self._plain is not plain:
                raise SettingsChanged
            return hits

        return likeness.others(self._following(call))

    def _frequencies(self, terms: Iterable[str]) -> Statistics:
        """Unlike `statistics`, this takes as many terms as a document may have."""
        with self._reading() as view:
            return lookup.statistics(view, dict.fromkeys(terms, 1))

    def statistics(self, query: Query, **options: Unpack[Ranking]) -> Statistics:
        """Summed over several indexes and given to each one's search, these make them score as one.

        Give the options that the search will have. If it has a prefix or typos, ask each index again with the sum as
        `statistics`, and search with the sum of those: one index may have a term that only another's words lead to.
        """
        return self._gather([query], Request.of(options, Ranking))[0]

    # Words, as they are written

    def complete(self, text: str, k: int = 10) -> list[str]:
        """Up to `k` words that start as the text's last word does, commonest first. They are folded, not stemmed.

        Raises `InvalidArgument` if the index has no positions.
        """
        from .query.spelling import completing

        return self._consult(partial(completing, text, k))[0]

    def suggest(self, text: str) -> str | None:
        """The text with each unknown word replaced by the nearest known one, or None if none could be.

        Raises `InvalidArgument` if the index has no positions.
        """
        from .query.spelling import correcting

        return self._consult(partial(correcting, text))[0]

    # Text

    def analyze(self, text: Text) -> list[str]:
        """The terms that a text, or any other value of a searched field, is indexed and searched by."""
        if isinstance(text, Tokens) and not all(isinstance(term, str) for term in text):
            raise InvalidArgument(f"tokens must be strings, not {text!r:.80}")
        return list(self._schema.analyzer.field_terms(text))

    def highlight(self, text: str, query: Query, *, width: int = 200, **options: Unpack[Ranking]) -> Highlight:
        """Where the query matches in `text`, and its best snippet of at most `width` characters.

        Give the options that the search had, so that corrections, completions and synonyms are marked too.
        """
        return self.highlight_many((text,), query, width=width, **options)[0]

    def highlight_many(
        self, texts: Iterable[str], query: Query, *, width: int = 200, **options: Unpack[Ranking]
    ) -> list[Highlight]:
        """What `highlight` gives for each text. The query is analysed once, so this is quicker for a page of hits."""
        from .search.highlight import highlight, text_list

        texts = text_list(texts)
        width, request = whole_number("width", width, 1), Request.of(options, Ranking) if options else None
        if is_bag(query) and (request is None or is_literal(request)):
            analyzer = self._schema.analyzer
            terms = frozenset(query_terms(analyzer, query))
            return [highlight(text, analyzer.matches(text, terms), width) for text in texts]
        matches = self._ask(query, request, lambda view, plan, tree: plan.marker(view, tree))
        return [highlight(text, matches(text), width) for text in texts]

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
        return self._list(listing.list_ids, where)

    def documents(self, where: Where | None = None) -> Iterator[dict[str, Any]]:
        """One commit's stored documents, in the order of adding."""
        if not self._plain.schema.settings.store:
            raise InvalidArgument(f"{self.path} does not store its documents; only its ids can be listed")
        return self._list(listing.list_documents, where)

    def record(self, name: str) -> Any:
        """What `Writer.set_record` committed under this name, or None."""
        with self._reading():
            return read_record(self._environment, name)

    def records(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """The name and value of each record whose name starts with `prefix`."""
        return self._walk(lambda pin: read_records(self._environment, pin, prefix))

    def _list(self, walk: Callable[[Pin, Predicate | None], Iterator[_Item]], where: Where | None) -> Iterator[_Item]:
        """A wrong filter is refused at once. The commit is chosen when the first item is drawn."""
        first, predicate = self._following(lambda plain: (plain, plain.schema.predicate(where)))

        def start(pin: Pin) -> Iterator[_Item]:
            plain = self._follow(pin.settings)
            return walk(pin, predicate if plain is first else plain.schema.predicate(where))

        return self._walk(start)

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
        [key] = encode_terms(query_terms(self._plain.schema.analyzer, Tokens([term])))
        with self._reading() as view:
            return lookup.postings(view, key)

    def lengths(self) -> array[int]:
        """Each document's length, in the order of `ids()`."""
        with self._reading() as view:
            return lookup.lengths(view)

    def term_counts(self, id: Id) -> dict[str, int]:
        """A document's terms and their frequencies. Without `store`, this reads a segment's whole lexicon."""
        return self._following(partial(self._term_counts, encode_id(id)))

    def _term_counts(self, key: bytes, plain: Plan) -> dict[str, int]:
        with self._reading() as view:
            plain.require_current(view)
            if not view.settings.store:
                return lookup.indexed_counts(view, key)
            document = lookup.stored_document(view, key)
        return lookup.analyzed_counts(document, plain.schema.analyzer, view.settings)

    def stats(self) -> Stats:
        with self._reading() as view, files.translated(self.path):
            return Stats(
                documents=view.documents,
                deleted=sum(info.dead for info in view.manifest.segments),
                segments=len(view.segments),
                total_length=view.total_length,
                average_length=view.total_length / (view.documents or 1),
                commit=view.manifest.commit,
                format=view.manifest.format,
                data_bytes=sum(info.size for info in view.manifest.segments),
                file_bytes=os.path.getsize(os.path.join(self.path, files.DATA)),
                positions=view.settings.positions,
            )


class Snapshot(Reader, Closing):
    """One commit, for several reads. Close it soon: until then, the space that later commits free is not reused."""

    def __init__(self, owner: Reader, pin: Pin) -> None:
        super().__init__(owner._environment, owner._function, owner._plain)
        self._pin = pin
        self._owner: Reader | None = owner  # The index could otherwise be collected, and so closed, first.

    def close(self) -> None:
        self._pin.end(Closed("the snapshot is closed; take a new one"))
        self._owner = None

    def _reading(self) -> AbstractContextManager[View]:
        return self._pin.reading()

    def _pinned(self) -> AbstractContextManager[Pin]:
        return nullcontext(self._pin)

    def _at_one_commit(self, work: Callable[[Pin], _Item]) -> _Item:
        return work(self._pin)

    def _on_snapshot(self, work: Callable[[Reader], _Item]) -> _Item:
        return work(self)
