"""How shards answer as one: their statistics are summed first, so that each scores as the whole would."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

from ..analysis import Tokens
from ..errors import DocumentNotFound, MixedRules, SettingsMismatch
from ..query.request import Counting, Expanded, Narrowing, Options, Ranking, Request, Searching, among, is_literal
from ..query.rewriting import Facts
from ..query.spelling import completing, correcting
from ..query.statistics import Statistics
from ..query.terms import Query, is_bag, query_list
from ..reader import Reader
from ..schema.comparison import analysis_differences, conflicts, listed, remedy
from ..schema.ids import Id
from ..schema.schema import Schema
from ..schema.settings import Settings
from ..search.collectors import Collector, TopK, count_for, hits_for
from ..search.facets import FacetKeys, Facets
from ..search.hits import Hits
from ..search.similar import MoreLikeThis
from .disjoint import require_distinct_hits

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ..search.explain import Explanation
    from ..search.highlight import Highlight

Answer = TypeVar("Answer")
Question = Callable[[Reader], Answer]  # It is put to each shard, perhaps in another process.


class Ask(Protocol):
    def __call__(self, question: Question[Answer], is_last: bool = False) -> list[Answer]:
        """Each shard's answer, in shard order. After the last question, the shards may let go of their commits."""


class Sharded:
    """What shards answer, wherever they are. A subclass says how a question reaches them."""

    _agreed: list[Settings]  # each shard's, when they were last found to agree

    @property
    def settings(self) -> Settings:
        """The first shard's settings. The others' differ from them by no more than their release."""
        return self._agreed[0]

    def _ask(self, question: Question[Answer]) -> list[Answer]:
        """Each shard's answer, in shard order."""
        raise NotImplementedError

    def _converse(self, work: Callable[[Ask], Answer]) -> Answer:
        """Gives `work` a way to put several questions, all of which a shard answers from one commit."""
        raise NotImplementedError

    def search(
        self, query: Query, k: int = 10, *, offset: int = 0, documents: bool = True, **options: Unpack[Searching]
    ) -> Hits:
        """Return the hits that one index of all the documents, added in shard order, would give.

        `query`, `k`, `offset`, `documents`, `options` and the errors are those of `Reader.search`. It also raises
        `InvalidArgument` if two shards give the same id.
        """
        return self.search_many([query], k, offset=offset, documents=documents, **options)[0]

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
        """Return what `search` gives for each of the `queries`. The shards are asked about them all at once.

        `k`, `threads`, `offset`, `documents`, `options` and the errors are those of `Reader.search_many`.
        """
        request = Request.of(options)
        search = self._search_twice if request.feedback else self._search
        return search(query_list(queries), request, hits_for(request, k, offset, documents), threads)

    def expand(self, query: Query, **options: Unpack[Searching]) -> Expanded:
        """Return the query that `search` runs with `feedback=True`, drawn from the best hits of all the shards.

        `query`, `options` and the errors are those of `Reader.expand`.
        """
        return self._converse(partial(self._expand, [query], Request.of({**options, "feedback": True}), 1))[0]

    def count(self, query: Query, **options: Unpack[Counting]) -> int:
        """Return how many hits there are in all the shards, or with `group_by` how many groups.

        `query`, `options` and the errors are those of `Reader.count`.
        """
        request = Request.of(options, Counting)
        return self._count(query, request, count_for(request))

    def facets(
        self, query: Query, keys: FacetKeys, *, limit: int = 20, **options: Unpack[Narrowing]
    ) -> dict[str, dict[Any, int]]:
        """Count the hits of all the shards by their filter values, exactly.

        `query`, `keys`, `limit`, `options`, the result and the errors are those of `Reader.facets`.
        """
        facets = Facets(keys, limit)
        return facets.named(self._count(query, Request.of(options, Narrowing), facets))

    def score(self, query: Query, ids: Iterable[Id], **options: Unpack[Ranking]) -> list[float]:
        """Return the scores of the documents with these `ids`, in the order given, whether or not they match.

        `query`, `options` and the errors are those of `Reader.score`.
        """
        request = Request.of(options, Ranking)
        wanted = among(request, ids).ids or ()
        parts = self._ask_as_one([query], partial(_scores, query=query, ids=wanted), request)
        scores = {id: score for part in reversed(parts) for id, score in part.items()}
        return [scores[id] if id in scores else _not_found(id) for id in wanted]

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
        """Return the hits, from all the shards, that are most like the document with this `id`.

        `k`, `terms`, `offset`, `documents`, `options` and the errors are those of `Reader.similar`.
        """
        more = MoreLikeThis(id, k, terms, offset, documents, Request.of(options, Options))
        found = [counts for counts in self._ask(partial(_term_counts, id=id)) if counts is not None]
        counts = found[0] if found else _not_found(id)
        query = more.query(self.settings, counts, _summed(self._ask(partial(Reader._frequencies, terms=counts))))
        return more.others(self._search([query], more.request, more.collector)[0])

    def explain(self, query: Query, id: Id, **options: Unpack[Ranking]) -> Explanation:
        """Return the score of the document with this `id`, term by term.

        `query`, `options` and the errors are those of `Reader.explain`.
        """
        request = Request.of(options, Ranking)
        for explanation in self._ask_as_one([query], partial(_explain, query=query, id=id), request):
            if explanation is not None:
                return explanation
        _not_found(id)

    def statistics(self, query: Query, **options: Unpack[Ranking]) -> Statistics:
        """Return the statistics of all the shards together, for a search with this `query` and these `options`."""
        return self._converse(partial(self._statistics, [query], Request.of(options, Ranking)))

    def highlight(self, text: str, query: Query, *, width: int = 200, **options: Unpack[Ranking]) -> Highlight:
        """Find where the `query` matches in `text`, with the corrections and completions of all the shards.

        `width`, `options`, the result and the errors are those of `Reader.highlight`.
        """
        return self.highlight_many([text], query, width=width, **options)[0]

    def highlight_many(
        self, texts: Iterable[str], query: Query, *, width: int = 200, **options: Unpack[Ranking]
    ) -> list[Highlight]:
        """Return what `highlight` gives for each of the `texts`, with this `query`, `width` and `options`."""
        from ..search.highlight import text_list

        mark = partial(_highlight, texts=text_list(texts), query=query, width=width)
        return self._ask_as_one([query], mark, Request.of(options, Ranking))[0]

    def complete(self, text: str, k: int = 10) -> list[str]:
        """Return up to `k` words that start as the last word of `text` does, commonest first. See `Reader.complete`."""
        return self._consult(partial(completing, text, k))

    def suggest(self, text: str) -> str | None:
        """Return the `text` with its unknown words corrected, or None if none could be. See `Reader.suggest`."""
        return self._consult(partial(correcting, text))

    def get(self, id: Id) -> dict[str, Any] | None:
        """Return the stored document that has this `id`, or None if no shard has one."""
        return next(filter(None, self._ask(partial(Reader.get, id=id))), None)

    def __contains__(self, id: Id) -> bool:
        return any(self._ask(operator.methodcaller("__contains__", id)))

    def __len__(self) -> int:
        return sum(self.sizes())

    def sizes(self) -> list[int]:
        """Return how many documents each shard has."""
        return self._ask(len)

    def _search(self, queries: list[Query], request: Request, collector: TopK, threads: int = 1) -> list[Hits]:
        return _merged(self._ask_as_one(queries, _ranking(queries, collector, threads), request), collector)

    def _search_twice(self, queries: list[Query], request: Request, collector: TopK, threads: int = 1) -> list[Hits]:
        from ..search import feedback

        def work(ask: Ask) -> list[Hits]:
            expanded: list[Query] = list(self._expand(queries, request, threads, ask))
            search = _ranking(expanded, collector, threads)
            return _merged(self._as_one(expanded, search, feedback.second_pass(request), ask), collector)

        return self._converse(work)

    def _expand(self, queries: list[Query], request: Request, threads: int, ask: Ask) -> list[Expanded]:
        from ..search import feedback

        def rank(queries: list[Query], request: Request, best: TopK) -> list[Hits]:
            return _merged(self._as_one(queries, _ranking(queries, best, threads), request, ask, is_last=False), best)

        return feedback.expand(feedback.Corpus(rank, ask), queries, request)

    def _count(self, query: Query, request: Request, collector: Collector[Answer]) -> Answer:
        count = partial(Reader._collect, queries=[query], collector=collector.for_shard())
        if is_bag(query) and is_literal(request):  # What matches then depends on no other shard.
            return collector.merge([part for [part] in self._ask(partial(count, request=request))])
        return collector.merge([part for [part] in self._ask_as_one([query], count, request)])

    def _ask_as_one(self, queries: list[Query], question: Callable[..., Answer], request: Request) -> list[Answer]:
        """Puts a question that takes a `request`, with the statistics of all the shards in that."""
        if request.statistics is not None:
            return self._ask(partial(question, request=request))
        return self._converse(partial(self._as_one, queries, question, request))

    def _as_one(
        self, queries: list[Query], question: Callable[..., Answer], request: Request, ask: Ask, is_last: bool = True
    ) -> list[Answer]:
        statistics = self._statistics(queries, request, ask)
        return ask(partial(question, request=request._replace(statistics=statistics)), is_last=is_last)

    def _statistics(self, queries: list[Query], request: Request, ask: Ask) -> Statistics:
        """Sums the shards' statistics.

        If the first round found words for a prefix or a typo, a second one has each shard count the others' terms.
        """
        answers = ask(partial(_settings_and_statistics, queries=queries, request=request))
        if (settings := [each for each, _ in answers]) != self._agreed:  # A shard has been reindexed.
            self._require_agreement(settings)
        summed = _summed([each for _, each in answers])
        if request.statistics is None and any(isinstance(key, tuple) for key in summed.frequencies):
            return self._statistics(queries, request._replace(statistics=summed), ask)
        return summed

    def _consult(self, prepare: Callable[[Schema], Callable[[Facts], Answer]]) -> Answer:
        """Sums the shards' counts for a question about words, and has the answer worked out from the sum."""
        consult = partial(Reader._consult, prepare=prepare)
        summed = _summed([counts for _, counts in self._ask(partial(consult, gathering=True))])
        answer: Answer = self._ask(partial(consult, supplied=summed))[0][0]
        return answer

    def _require_agreement(self, settings: list[Settings] | None = None) -> None:
        first, *others = settings = settings or self._ask(_settings)
        for number, other in enumerate(others, 1):
            if differing := conflicts(first, other):
                raise SettingsMismatch(f"shards 0 and {number} differ in {listed(differing)}; {remedy(first, other)}")
        for number, other in enumerate(others, 1):
            if differing := analysis_differences(first, other):
                warnings.warn(
                    f"shards 0 and {number} differ in {listed(differing)}. Each analyses a query by its own rules, "
                    "so scores may not be those of one index until you reindex them",
                    MixedRules,
                    stacklevel=3,
                )
                break
        self._agreed = settings


def _ranking(queries: list[Query], collector: TopK, threads: int) -> Callable[..., list[Hits]]:
    return partial(Reader._collect, queries=queries, collector=collector.for_shard(), threads=threads)


def _merged(by_shard: list[list[Hits]], collector: TopK) -> list[Hits]:
    by_query = list(zip(*by_shard, strict=True))
    for parts in by_query:
        require_distinct_hits(parts, collector)
    return list(map(collector.merge, by_query))


def _settings_and_statistics(shard: Reader, queries: list[Query], request: Request) -> tuple[Settings, Statistics]:
    """Gives one set of statistics for the whole batch, since each search looks up only its own terms."""
    parts = shard._gather(queries or [Tokens()], request)
    frequencies = {term: number for part in parts for term, number in part.frequencies.items()}
    return shard.settings, parts[0]._replace(frequencies=frequencies)


def _highlight(shard: Reader, texts: list[str], query: Query, width: int, request: Request) -> list[Highlight]:
    return shard.highlight_many(texts, query, width=width, **request.options(Ranking))


def _settings(shard: Reader) -> Settings:
    return shard.settings


def _summed(parts: list[Statistics]) -> Statistics:
    return sum(parts[1:], parts[0])


def _not_found(id: Id) -> NoReturn:
    raise DocumentNotFound(f"no shard has a document with the id {id!r:.80}; check the id")


def _term_counts(shard: Reader, id: Id) -> dict[str, int] | None:
    return shard.term_counts(id) if id in shard else None


def _scores(shard: Reader, query: Query, ids: Iterable[str], request: Request) -> dict[str, float]:
    own = [id for id in ids if id in shard]
    return dict(zip(own, shard.score(query, own, **request.options(Ranking)), strict=True))


def _explain(shard: Reader, query: Query, id: Id, request: Request) -> Explanation | None:
    return shard.explain(query, id, **request.options(Ranking)) if id in shard else None
