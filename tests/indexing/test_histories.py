"""No history: whatever came before, an index answers as a fresh one of its live documents would."""

import random
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from diskbm25 import Busy, Index, Tokens

from ..oracle import Oracle
from ..results.oracle import Catalogue
from ..results.random_results import verify_collectors
from ..support import VOCABULARY, random_terms, scratch_index, small_sizes, tuned

ids = st.integers(0, 60)
additions = st.tuples(st.just("add"), ids, st.integers(1, 40))  # the first id, and how many
deletions = st.tuples(st.just("delete"), st.lists(ids, max_size=12))
purges = st.tuples(st.just("purge"), st.integers(0, 4))
steps = st.one_of(additions, additions, deletions, purges)

FILTERS = [{"group": int, "tags": str}, {"absent": str, "group": float}, {"group": "any", "tags": "any"}]


class RolledBack(Exception):
    pass


class Histories(RuleBasedStateMachine):
    @initialize(sizes=small_sizes, store=st.booleans(), flush=st.sampled_from([3, 1000]), seed=st.integers(0, 999))
    def create(self, sizes, store, flush, seed):
        self.cleanup = ExitStack()
        self.cleanup.enter_context(tuned(**sizes, flush_documents=flush, batch_characters=700, transaction_bytes=8000))
        self.folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.options = {"store": store, "filters": FILTERS[0], "fields": {"text": 1}}
        self.index = Index.create(self.folder / "0", **self.options)
        self.rng, self.model, self.snapshots = random.Random(seed), {}, []

    def document(self, number):
        tags = self.rng.choices(VOCABULARY[:20], k=self.rng.randrange(4))
        return {"id": str(number), "text": random_terms(self.rng, 8), "group": self.rng.randrange(5), "tags": tags}

    def apply(self, target, model, step):
        match step:
            case "add", first, count:
                numbers = [first + self.rng.randrange(2 * count) for _ in range(count)]
                documents = list(map(self.document, numbers))
                assert target.add(iter(documents)) == count
                for document in documents:
                    model.pop(document["id"], None)
                    model[document["id"]] = document
            case "delete", doomed:
                assert target.delete(doomed) == sum(model.pop(str(id), None) is not None for id in doomed)
            case "purge", group:
                doomed = [id for id in model if model[id]["group"] == group]
                assert target.delete(where={"group": group}) == len([model.pop(id) for id in doomed])

    @rule(step=additions)
    def add(self, step):
        self.apply(self.index, self.model, step)

    @rule(step=deletions | purges)
    def delete(self, step):
        self.apply(self.index, self.model, step)

    @rule(several=st.lists(steps, min_size=1, max_size=4), lands=st.booleans())
    def write(self, several, lands):
        model, commit = dict(self.model), self.index.commit
        with suppress(RolledBack), self.index.writer() as writer:
            for step in several:
                self.apply(writer, model, step)
            self.verify(self.index, self.model, self.options)
            if not lands:
                raise RolledBack
        assert self.index.commit - commit in (0, lands)
        self.model = model if lands else self.model

    @precondition(lambda self: self.model)
    @rule()
    def optimize(self):
        self.index.optimize()
        stats = self.index.stats()
        assert (stats.segments, stats.deleted) == (1, 0)

    @precondition(lambda self: self.options["store"])
    @rule(
        changes=st.fixed_dictionaries(
            {},
            optional={
                "fields": st.sampled_from([{"text": 1}, {"text": 2}, {"absent": 1, "text": 3}]),
                "filters": st.sampled_from(FILTERS),
                "k1": st.sampled_from([0.9, 1.5]),
            },
        ),
        lands=st.booleans(),
    )
    def reindex(self, changes, lands):
        def progress(_):
            self.verify(self.index, self.model, self.options)
            if not lands:
                raise RolledBack

        with suppress(RolledBack):
            self.index.reindex(**changes, progress=progress)
            self.options = {**self.options, **changes}

    @precondition(lambda self: self.model and len(self.snapshots) < 2)
    @rule()
    def snapshot(self):
        self.snapshots.append((self.index.snapshot(), dict(self.model), self.options))

    @precondition(lambda self: self.model)
    @rule(how=st.sampled_from(["reopen", "compact", "restore"]))
    def start_over(self, how):
        if self.snapshots:
            with pytest.raises(Busy):
                self.index.compact()
        while self.snapshots:
            self.snapshots.pop()[0].close()
        if how == "compact":
            self.index.compact()
            return
        path = self.index.path
        if how == "restore":
            self.index.backup(path := tempfile.mkdtemp(dir=self.folder))
        self.index.close()
        self.index = Index.open(path)

    def query(self):
        return Tokens([*random_terms(self.rng, 4), self.rng.choice(VOCABULARY[:3])])

    def verify(self, reader, model, options):
        assert (reader.settings.fields, reader.settings.filters) == (options["fields"], options["filters"])
        assert (len(reader), list(reader)) == (len(model), list(model))
        id = str(self.rng.randrange(70))
        assert reader.get(id) == (model.get(id) if self.options["store"] or id not in model else {"id": id})
        query, k = self.query(), self.rng.choice([1, 10, 200])
        oracle = Oracle({id: document["text"] * options["fields"]["text"] for id, document in model.items()})
        oracle.verify(reader.search(query, k), query, k, k1=options.get("k1", 1.5))

    def verify_results(self, reader, model, options):
        catalogue, query = Catalogue(model, options["filters"]), self.rng.choice([self.query(), self.query(), None])
        verify_collectors(reader, catalogue, self.rng, query, list(options["filters"]), {"group": [0, 1, 3, 4, 9]})

    @invariant()
    def all_readers_are_right(self):
        readers = [(self.index, self.model, self.options), *self.snapshots]
        for reader, model, options in readers:
            self.verify(reader, model, options)
        self.verify_results(*self.rng.choice(readers))

    def teardown(self):
        if not hasattr(self, "index"):
            return
        with self.cleanup, self.index, scratch_index(**self.options) as fresh:
            fresh.add(self.model.values())
            assert list(self.index.terms()) == list(fresh.terms())
            for query in [self.query() for _ in range(5)]:
                assert list(self.index.search(query, 200)) == list(fresh.search(query, 200))  # to the bit
            assert self.index.check().documents == len(self.model)


TestHistories = pytest.mark.slow(Histories.TestCase)
TestHistories.settings = settings(max_examples=40, stateful_step_count=20)
