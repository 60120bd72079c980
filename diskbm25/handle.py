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
_QUERIES_A_CALL = 32  # of the kernel, which runs them without the GIL


class Handle:
    """What lies under `Reader`'s methods. A subclass says which commit a read sees."""

    def __init__(self, environment: Environment, function: AnalyzerFunction | None, plain: Plan) -> None:
        self._environment, self._function = environment, function
        self._plain = plain  # for a search with no options, under the settings that were last seen

    def _reading(self) -> AbstractContextManager[View]:
        raise NotImplementedError

    def _pinned(self) -> AbstractContextManager[Pin]:
        raise NotImplementedError

    def _at_one_commit(self, work: Callable[[Pin], _Item]) -> _Item:
        """For a call of several reads. `work` runs none of the user's code, and may be started over."""
        raise NotImplementedError

    # Following the settings

    def _follow(self, settings: Settings) -> Plan:
        """Adopts the settings of a commit that has been read."""
        plain = self._plain
        if plain.schema.settings is not settings:
            plain = self._plain = Plan(Schema(self._environment.path, settings, self._function), Request())
        return plain

    def _latest(self) -> Plan:
        with self._reading() as view:
            settings = view.settings
        return self._follow(settings)

    def _following(self, call: Callable[[Plan], _Item]) -> _Item:
        """Analysis comes before a read, so it may prove to be under old settings. The call is then made again."""
        while True:
            plain = self._plain
            try:
                return call(plain)
            except (SettingsChanged, SettingsMismatch, InvalidArgument):
                if self._latest() is plain:
                    raise

    @property
    def _schema(self) -> Schema:
        """For what needs no read, and so still works once the index is closed."""
        with suppress(Closed, SnapshotExpired, IndexNotFound):
            self._latest()
        return self._plain.schema

    # Asking

    def _collect_one(self, query: Query, request: Request | None, collector: Collector[_Item]) -> _Item:
        def call(plain: Plan) -> _Item:
            plan = plain.with_options(request)
            prepared = plan.prepare_to_collect(query, self._has_filter)
            with self._reading() as view:
                return plan.collect(view, [prepared], collector)[0]

        return self._following(call)

    def _collect(
        self, queries: list[Query], request: Request, collector: Collector[_Item], threads: int = 1
    ) -> list[_Item]:
        threads = whole_number("threads", threads, 1)
        size = max(1, min(_QUERIES_A_CALL, len(queries) // (8 * threads)))

        def call(plain: Plan) -> list[list[_Item]]:
            plan = plain.with_options(request)
            pending = [plan.prepare_to_collect(query, self._has_filter) for query in queries]

            def answer(pin: Pin, start: int) -> list[_Item]:
                with pin.reading() as view:
                    return plan.collect(view, pending[start : start + size], collector)

            starts = range(0, len(pending), size)
            return self._at_one_commit(lambda pin: map_in_threads(partial(answer, pin), starts, threads))

        return [result for batch in self._following(call) for result in batch]

    def _ask(self, query: Query, request: Request | None, answer: Callable[[View, Plan, Prepared], _Item]) -> _Item:
        """Analyses a query, and then answers it in one read."""

        def call(plain: Plan) -> _Item:
            plan = plain.with_options(request)
            prepared = plan.prepare(query, self._has_filter)
            with self._reading() as view:
                plan.require_current(view)
                return answer(view, plan, prepared)

        return self._following(call)

    def _gather(self, queries: list[Query], request: Request) -> list[Statistics]:
        """One plan serves the batch, since the statistics in its request may be as large as the batch is."""

        def call(plain: Plan) -> list[Statistics]:
            plan = plain.with_options(request)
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
        """Answers from this index's counts or from `supplied` ones, and also gives those of its own that it read."""
        from .search.facts import LocalFacts, SuppliedFacts

        def call(plain: Plan) -> tuple[_Item, Statistics]:
            answer = prepare(plain.schema)
            with self._reading() as view:
                plain.require_current(view)
                local = LocalFacts(view, gathering=gathering)
                return answer(local if supplied is None else SuppliedFacts(supplied)), local.statistics()

        return self._following(call)

    def _has_filter(self, key: str) -> bool:
        return bool(self._collect_one(None, Request(where={key: {"$exists": True}}), TopK(1)))
