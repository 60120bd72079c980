"""All that can be asked of an index, or of a snapshot of one."""

from __future__ import annotations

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
    """The reads that `Index` and `Snapshot` share. Every method is safe to call from many threads.

    `len(reader)` counts the documents, `id in reader` tests for one, and iterating gives their ids. Besides its own
    errors, any read may raise `Closed`, `CorruptIndex` or `StorageError`, and a snapshot's may raise `SnapshotExpired`.
    An option that a method does not take raises `TypeError`.
    """

    @property
    def path(self) -> str:
        """The absolute path of the index's folder."""
        return self._environment.path

    @property
    def settings(self) -> Settings:
        """The settings of the commit that a read would see. `Index.reindex` changes them."""
        return self._schema.settings

    @property
    def commit(self) -> int:
        """The number of the commit that a read would see. It starts at 0, and goes up by one with each commit."""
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
        """Find the exact best documents for a query. Ties go to the document that was added first.

        Args:
            query: Text, a list of texts, a mapping from texts to weights, a clause of `diskbm25.query`, or None for
                every document.
            k: The most hits to return.
            offset: How many of the best to pass over first, for a later page.
            documents: Whether to fetch the hits' stored documents.
            **options: Any of those that follow.
            syntax: Read `"a phrase"`, `+required`, `-excluded`, `pre*`, `field:word` and the rest in the text.
            typos: Correct the words that no document has.
            prefix: Complete the last word.
            fields: The fields to search, or a mapping from them to weights.
            synonyms: A mapping from words or phrases to lists of alternatives.
            where: Only the documents that pass this filter, such as `{"year": {"$gte": 2020}}`.
            ids: Only the documents with these ids.
            match: How many of the query's words a hit needs: "any" (the default), "all" or a number.
            exclude: Leave out the documents that have any word of this text.
            sort: Filter keys to order the hits by, such as `["-year", "price"]`. A minus puts the greatest first.
            group_by: A filter key. Of the hits that share a value, only the first is kept.
            variant: The formula, one of `VARIANTS` ("bm25").
            k1: BM25's saturation of term frequency, in place of the index's own.
            b: BM25's normalisation by length, from 0 to 1, in place of the index's own.
            delta: The parameter of "bm25l" and "bm25+" (0.5).
            statistics: Score by these, from `statistics`, and not by this index's own.
            feedback: Search twice, the second time with the terms that RM3 draws from the first's best hits.
            feedback_documents: How many hits feedback reads (10).
            feedback_terms: How many terms it adds (10).
            feedback_weight: Their part of the query's weight (0.5).

        Returns:
            The hits, best first. Each unpacks as `id, score, document`.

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
        """Search for several queries, all in one commit.

        Args:
            queries: Each is a query as `search` takes it.
            k: The most hits for each.
            threads: How many threads share the work.
            offset: How many of each query's best to pass over first.
            documents: Whether to fetch the hits' stored documents.
            **options: Those of `search`. They apply to every query.

        Returns:
            The hits of each query, in the order given.

        Raises:
            InvalidArgument: As for `search`, or `queries` is a single query.
        """
        request = Request.of(options)
        search = self._search_twice if request.feedback else self._collect
        return search(query_list(queries), request, hits_for(request, k, offset, documents), threads)

    def expand(self, query: Query, **options: Unpack[Searching]) -> Expanded:
        """Work out the query that `search` runs when it has these options and `feedback=True`.

        Give it to `count`, `facets`, `score`, `explain` or `highlight` as their query, with those of the options that
        they take, to ask about that search.

        Args:
            query: As for `search`.
            **options: Those of `search`.

        Returns:
            The expanded query, whose `terms` are those that were added.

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
        """Runs `work`, whose calls must see one commit, on a snapshot. It may be started over."""
        return self._at_one_commit(lambda pin: work(Snapshot(self, pin)))

    def count(self, query: Query, **options: Unpack[Counting]) -> int:
        """Count a query's hits.

        Args:
            query: As for `search`.
            **options: Those of `search` that decide what matches, and `group_by`. `query.Counting` lists them.

        Returns:
            How many hits there are in all, or with `group_by` how many groups.

        Raises:
            InvalidArgument: As for `search`, or there are over `limits.GROUPS` groups.
        """
        request = Request.of(options, Counting) if options else None
        return self._collect_one(query, request, count_for(request))

    def facets(
        self, query: Query, keys: FacetKeys, *, limit: int = 20, **options: Unpack[Narrowing]
    ) -> dict[str, dict[Any, int]]:
        """Count a query's hits by their filter values.

        Args:
            query: As for `search`.
            keys: Filter keys, or a mapping from each to None or to the rising edges of ranges, such as `{"tags": None,
                "price": [0, 10, 100]}`. A range includes its lower edge, which names it, and not its upper.
            limit: The most values to list for a key. The commonest come first, and ties go by value. Every range is
                listed, in order.
            **options: Those of `search` that decide what matches. `query.Narrowing` lists them.

        Returns:
            Each key's values with their counts, as in `{"tags": {"oak": 12, "ash": 3}}`.

        Raises:
            InvalidArgument: A key is not a filter, or the hits have over `limits.FACET_VALUES` distinct values.
        """
        from .search.facets import Facets

        facets = Facets(keys, limit)
        return facets.named(self._collect_one(query, Request.of(options, Narrowing) if options else None, facets))

    def score(self, query: Query, ids: Iterable[Id], **options: Unpack[Ranking]) -> list[float]:
        """Score the given documents, whether or not they match.

        Args:
            query: As for `search`.
            ids: The documents' ids.
            **options: Those of `search` that change scores. `query.Ranking` lists them.

        Returns:
            Their scores, in the order given.

        Raises:
            DocumentNotFound: No document has one of the ids.
            InvalidArgument: As for `search`.
        """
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
        """Break a document's score down by term.

        Args:
            query: As for `search`.
            id: The document's id. It need not match.
            **options: Those of `search` that change scores. `query.Ranking` lists them.

        Returns:
            The score, with each term's share of it.

        Raises:
            DocumentNotFound: No document has the id.
            InvalidArgument: As for `search`.
        """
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
        """Find other documents like this one, by a search for its highest-scoring terms that others share.

        Args:
            id: The document's id.
            k: The most hits to return.
            terms: How many of its terms to search for.
            offset: How many of the best to pass over first.
            documents: Whether to fetch the hits' stored documents.
            **options: Those of `search`, other than feedback's.

        Returns:
            The hits, best first, without the document itself.

        Raises:
            DocumentNotFound: No document has the id.
            InvalidArgument: As for `search`.
        """
        from .search.similar import MoreLikeThis

        more = MoreLikeThis(id, k, terms, offset, documents, Request.of(options, Options))

        def call(default: Plan) -> Hits:
            counts = self._term_counts(more.key, default)
            query = more.query(default.schema.settings, counts, self._frequencies(counts))
            hits = self._collect_one(query, more.request, more.collector)
            if self._default_plan is not default:
                raise SettingsChanged
            return hits

        return more.others(self._following(call))

    def _frequencies(self, terms: Iterable[str]) -> Statistics:
        """Unlike `statistics`, this takes as many terms as a document may have."""
        with self._reading() as view:
            return lookup.statistics(view, dict.fromkeys(terms, 1))

    def statistics(self, query: Query, **options: Unpack[Ranking]) -> Statistics:
        """Gather the counts that a query's scores depend on.

        Summed over several indexes and given to each one's search, they make those score as one. If the search has a
        prefix or typos, ask each index again with the sum as `statistics`, and search with the sum of those: one index
        may have a term that only another's words lead to. `Shards` does all of this for you.

        Args:
            query: As for `search`.
            **options: Those that the search will have, of the ones that `query.Ranking` lists.

        Returns:
            This index's counts.

        Raises:
            InvalidArgument: As for `search`.
        """
        return self._gather([query], Request.of(options, Ranking))[0]

    # Words, as they are written

    def complete(self, text: str, k: int = 10) -> list[str]:
        """Complete a word that is being typed, from the words that the documents have.

        Args:
            text: The text whose last word is to be completed.
            k: The most words to return.

        Returns:
            The words that start as that one does, commonest first. They are folded, not stemmed.

        Raises:
            InvalidArgument: The index has no positions, or an argument is wrong.
        """
        from .query.spelling import completing

        return self._consult(partial(completing, text, k))[0]

    def suggest(self, text: str) -> str | None:
        """Correct a text's spelling, from the words that the documents have.

        Args:
            text: A query, as it was typed.

        Returns:
            The text with each unknown word replaced by the nearest known one, or None if none could be.

        Raises:
            InvalidArgument: The index has no positions, or the text is past a query's limits.
        """
        from .query.spelling import correcting

        return self._consult(partial(correcting, text))[0]

    # Text

    def analyze(self, text: Text) -> list[str]:
        """Turn text into the terms that it is indexed and searched by.

        Args:
            text: A string, or any other value that a searched field may have.

        Returns:
            The terms in order, with their repeats.

        Raises:
            InvalidArgument: No field could have this value.
        """
        if isinstance(text, Tokens) and not all(isinstance(term, str) for term in text):
            raise InvalidArgument(f"tokens must be strings, not {text!r:.80}")
        return list(self._schema.analyzer.field_terms(text))

    def highlight(self, text: str, query: Query, *, width: int = 200, **options: Unpack[Ranking]) -> Highlight:
        """Find where a query matches in a text, and the snippet that shows it best.

        Args:
            text: Any string, such as a field of a hit's document.
            query: As for `search`.
            width: The most characters in the snippet.
            **options: Those that the search had, of the ones that `query.Ranking` lists, so that its corrections,
                completions and synonyms are marked too.

        Returns:
            The places of the matches, and the snippet.

        Raises:
            InvalidArgument: As for `search`, or `text` is not a string, or `width` is under 1.
        """
        return self.highlight_many((text,), query, width=width, **options)[0]

    def highlight_many(
        self, texts: Iterable[str], query: Query, *, width: int = 200, **options: Unpack[Ranking]
    ) -> list[Highlight]:
        """Give what `highlight` would for each of `texts`, in order.

        The query is analysed once, so this is quicker for a page of hits. `query`, `width`, `options` and the errors
        are those of `highlight`.
        """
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
        """Return the stored document that has this `id`, or None if there is none.

        An index that does not store its documents gives just `{"id": id}`.
        """
        key = encode_id(id)
        with self._reading() as view:
            place = view.finder()(key)
            if place is None:
                return None
            documents = view.segments[place[0]].documents
            return {"id": decode(key)} if documents is None else documents.get(place[1])

    def ids(self, where: Where | None = None) -> Iterator[str]:
        """Iterate over one commit's ids, in the order of adding.

        Args:
            where: Only the documents that pass this filter.

        Raises:
            InvalidArgument: The filter is wrong.
        """
        return self._list(listing.list_ids, where)

    def documents(self, where: Where | None = None) -> Iterator[dict[str, Any]]:
        """Iterate over one commit's stored documents, in the order of adding.

        Args:
            where: Only the documents that pass this filter.

        Raises:
            InvalidArgument: The filter is wrong, or the index does not store its documents.
        """
        if not self._default_plan.schema.settings.store:
            raise InvalidArgument(f"{self.path} does not store its documents; only its ids can be listed")
        return self._list(listing.list_documents, where)

    def record(self, name: str) -> Any:
        """Return the value that `Writer.set_record` committed under this `name`, or None."""
        with self._reading():
            return read_record(self._environment, name)

    def records(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """Iterate over the name and value of each record whose name starts with `prefix`."""
        return self._walk(lambda pin: read_records(self._environment, pin, prefix))

    def _list(self, walk: Callable[[Pin, Predicate | None], Iterator[_Item]], where: Where | None) -> Iterator[_Item]:
        """Walks the documents that pass. A wrong filter is refused at once, and the first item fixes the commit."""
        first, predicate = self._following(lambda default: (default, default.schema.predicate(where)))

        def start(pin: Pin) -> Iterator[_Item]:
            default = self._follow(pin.settings)
            return walk(pin, predicate if default is first else default.schema.predicate(where))

        return self._walk(start)

    def _walk(self, walk: Callable[[Pin], Iterator[_Item]]) -> Iterator[_Item]:
        with self._pinned() as pin:
            yield from walk(pin)

    # Terms, as `analyze` gives them

    def terms(self) -> Iterator[tuple[str, int]]:
        """Iterate over one commit's terms in order, each as a pair with its document frequency."""
        return self._walk(listing.list_terms)

    def document_frequency(self, term: str) -> int:
        """Return how many documents have the `term`, which is one that `analyze` gives."""
        return self.statistics(Tokens([term])).frequencies[term]

    def collection_frequency(self, term: str) -> int:
        """Return how often the `term` occurs in all, field weights counted. It is one that `analyze` gives."""
        return sum(self.postings(term)[1])

    def postings(self, term: str) -> tuple[array[int], array[int]]:
        """Read a term's posting list.

        Args:
            term: A term as `analyze` gives it.

        Returns:
            Two arrays, of the places in `ids()` of the documents that have it, and of its frequency in each.
        """
        [key] = encode_terms(query_terms(self._default_plan.schema.analyzer, Tokens([term])))
        with self._reading() as view:
            return lookup.postings(view, key)

    def lengths(self) -> array[int]:
        """Return each document's length in terms, field weights counted, in the order of `ids()`."""
        with self._reading() as view:
            return lookup.lengths(view)

    def term_counts(self, id: Id) -> dict[str, int]:
        """Count a document's terms. If documents are not stored, this reads a segment's whole lexicon.

        Args:
            id: The document's id.

        Returns:
            Each term with its frequency, field weights counted.

        Raises:
            DocumentNotFound: No document has the id.
        """
        return self._following(partial(self._term_counts, encode_id(id)))

    def _term_counts(self, key: bytes, default: Plan) -> dict[str, int]:
        with self._reading() as view:
            default.require_current(view)
            if not view.settings.store:
                return lookup.indexed_counts(view, key)
            document = lookup.stored_document(view, key)
        return lookup.analyzed_counts(document, default.schema.analyzer, view.settings)

    def stats(self) -> Stats:
        """Return the index's counts and sizes."""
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
                file_bytes=self._environment.file_bytes(),
                positions=view.settings.positions,
            )


class Snapshot(Reader, Closing):
    """One commit of an index, for several reads that must agree. Get one from `Index.snapshot`.

    Close it soon, or use it in a `with` block: until then, the space that later commits free is not reused.
    """

    def __init__(self, owner: Reader, pin: Pin) -> None:
        super().__init__(owner._environment, owner._function, owner._default_plan)
        self._pin = pin
        self._owner: Reader | None = owner  # The index could otherwise be collected, and so closed, first.

    def close(self) -> None:
        """Let go of the commit. Later reads raise `Closed`, and closing again does nothing."""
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
