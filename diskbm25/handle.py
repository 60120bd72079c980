"""How a call reaches a commit: it is analysed first, then answered in a read, and made again after a reindex."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from .analysis import AnalyzerFunction
from .arguments import whole_number
from .errors import Closed, IndexNotFound, InvalidArgument, SettingsMismatch, SnapshotExpired
from .query.request import Request
from .query.statistics import Statistics
from .query.terms import Query
from .schema.schema import Schema
from .schema.settings import Settings
from .search.collectors import Collector, TopK
from .search.plan import Plan, SettingsChanged
from .storage.environment import Environment, Pin
from .storage.segment import View
from .threads import map_in_threads

if TYPE_CHECKING:
    # These are imported when used, so that a process that only searches starts quickly.
    from .query.rewriting import Facts
    from .search.plan import Prepared

_Item = TypeVar("_Item")
_QUERIES_PER_CALL = 32  # The kernel runs so many queries without taking the GIL back.


class Handle:
    """The plumbing under `Reader`'s methods. A subclass says which commit a read sees."""

    def __init__(self, environment: Environment, function: AnalyzerFunction | None, default: Plan) -> None:
        self._environment, self._function = environment, function
        self._default_plan = default  # It serves a search with no options, under the settings last seen.

    def _reading(self) -> AbstractContextManager[View]:
        """One short read of a commit. None of the application's code may run inside it."""
        raise NotImplementedError

    def _pinned(self) -> AbstractContextManager[Pin]:
        """Keeps one commit readable across several reads."""
        raise NotImplementedError

    def _at_one_commit(self, work: Callable[[Pin], _Item]) -> _Item:
        """Runs `work`, whose reads all see one commit. It must run none of the user's code, and may be started over."""
        raise NotImplementedError

    # Following the settings

    def _follow(self, settings: Settings) -> Plan:
        """Adopts the settings of a commit that has been read."""
        default = self._default_plan
        if default.schema.settings is not settings:
            default = self._default_plan = Plan(Schema(self._environment.path, settings, self._function), Request())
        return default

    def _latest(self) -> Plan:
        """Reads the current commit's settings, and returns the default plan for them."""
        with self._reading() as view:
            settings = view.settings
        return self._follow(settings)

    def _following(self, call: Callable[[Plan], _Item]) -> _Item:
        """Makes a call with the default plan, and makes it again if it failed because the index was reindexed.

        A query is analysed before the read starts, so the settings that it was analysed by may prove to be old.
        """
        while True:
            default = self._default_plan
            try:
                return call(default)
            except (SettingsChanged, SettingsMismatch, InvalidArgument):
                if self._latest() is default:
                    raise

    @property
    def _schema(self) -> Schema:
        """The latest schema, or the last one seen if the index is closed, so that calls that read nothing work."""
        with suppress(Closed, SnapshotExpired, IndexNotFound):
            self._latest()
        return self._default_plan.schema

    # Asking

    def _collect_one(self, query: Query, request: Request | None, collector: Collector[_Item]) -> _Item:
        """Runs one query, in one read."""

        def call(default: Plan) -> _Item:
            plan = default.with_options(request)
            prepared = plan.prepare_to_collect(query, self._has_filter)
            with self._reading() as view:
                return plan.collect(view, [prepared], collector)[0]

        return self._following(call)

    def _collect(
        self, queries: list[Query], request: Request, collector: Collector[_Item], threads: int = 1
    ) -> list[_Item]:
        """Runs many queries on one commit, in batches that the threads share."""
        threads = whole_number("threads", threads, 1)
        size = max(1, min(_QUERIES_PER_CALL, len(queries) // (8 * threads)))

        def call(default: Plan) -> list[list[_Item]]:
            plan = default.with_options(request)
            prepare = partial(plan.prepare_to_collect, has_filter=self._has_filter)
            # A thread analyses its batch while the others search, but the application's analyzer runs first and here.
            analysed = None if self._function is None else list(map(prepare, queries))

            def answer(pin: Pin, start: int) -> list[_Item]:
                part = slice(start, start + size)
                batch = analysed[part] if analysed else list(map(prepare, queries[part]))
                with pin.reading() as view:
                    return plan.collect(view, batch, collector)

            starts = range(0, len(queries), size)
            return self._at_one_commit(lambda pin: map_in_threads(partial(answer, pin), starts, threads))

        return [result for batch in self._following(call) for result in batch]

    def _ask(self, query: Query, request: Request | None, answer: Callable[[View, Plan, Prepared], _Item]) -> _Item:
        """Analyses a query, and then answers it in one read."""

        def call(default: Plan) -> _Item:
            plan = default.with_options(request)
            prepared = plan.prepare(query, self._has_filter)
            with self._reading() as view:
                plan.require_current(view)
                return answer(view, plan, prepared)

        return self._following(call)

    def _gather(self, queries: list[Query], request: Request) -> list[Statistics]:
        """Gives each query's statistics. One plan serves them all, since its request may hold as many as they have."""

        def call(default: Plan) -> list[Statistics]:
            plan = default.with_options(request)
            pending = [plan.prepare(query, self._has_filter) for query in queries]

            def gather(prepared: Prepared) -> Statistics:
                with self._reading() as view:
                    plan.require_current(view)
                    return plan.gather(view, prepared)

            return list(map(gather, pending))

        return self._following(call)

    def _consult(
        self,
        prepare: Callable[[Schema], Callable[[Facts], _Item]],
        gathering: bool = False,
        supplied: Statistics | None = None,
    ) -> tuple[_Item, Statistics]:
        """Answers a question about the index's words, such as a completion, and also gives the counts that it read.

        Shards call this twice: with `gathering` to collect each one's counts, and then with their sum as `supplied`.
        """
        from .search.facts import LocalFacts, SuppliedFacts

        def call(default: Plan) -> tuple[_Item, Statistics]:
            answer = prepare(default.schema)
            with self._reading() as view:
                default.require_current(view)
                local = LocalFacts(view, gathering=gathering)
                return answer(local if supplied is None else SuppliedFacts(supplied)), local.statistics()

        return self._following(call)

    def _has_filter(self, key: str) -> bool:
        """Whether any live document has a value under this filter key."""
        return bool(self._collect_one(None, Request(where={key: {"$exists": True}}), TopK(1)))
