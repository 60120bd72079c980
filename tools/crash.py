"""Kill a writer at random moments, and see that no acknowledged commit is lost and none is partial.

The writer is a real process that adds, replaces, deletes, flushes, merges and reindexes without a pause. Each
commit follows from its number, so after a kill the index must equal a dict that has had the same commits.
"""

import argparse
import multiprocessing
import signal
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from copy import copy
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from unittest import mock

from diskbm25 import Index, system, tuning
from tools.timing import seconds

KILLS = 1000
KILLS_A_STRETCH = 10
IDS = [str(number) for number in range(400)]
WORDS = [f"w{rank}" for rank in range(200)]
ZIPF = [1 / (rank + 1) for rank in range(len(WORDS))]
COMMITS_A_REINDEX = 5
MEAN_LIFE = 3  # in commits, however fast this disk makes them

# So that a commit of a few dozen documents takes several flushes and several LMDB transactions.
SMALL_SIZES: dict[str, Any] = {
    "page_bytes": 512,
    "block_postings": 16,
    "batch_characters": 2000,
    "flush_documents": 20,
    "transaction_bytes": 4096,
}

Documents = list[dict[str, Any]]


class Broken(Exception):
    """The index is not what the acknowledged commits made it."""


class Outcome(NamedTuple):
    kills: int
    commits: int
    unacknowledged: int
    """Kills that came after a commit landed and before it was acknowledged."""


def steps_of(commit: int) -> list[tuple[Documents, list[str]]]:
    """Each step's documents to add, then its ids to delete."""
    rng = Random(commit)

    def document() -> dict[str, Any]:
        words = rng.choices(WORDS, ZIPF, k=rng.randrange(30))
        return {"id": rng.choice(IDS), "text": " ".join(words), "commit": commit}

    return [
        ([document() for _ in range(rng.choice([0, 1, 5, 45]))], rng.sample(IDS, rng.choice([0, 1, 30])))
        for _ in range(rng.randint(1, 3))
    ]


def write(index: Index, commit: int) -> None:
    with mock.patch.multiple(tuning, **SMALL_SIZES):
        if commit % 10 == 0:
            index.optimize(timeout=5)
        with index.writer(timeout=5) as writer:
            for documents, ids in steps_of(commit):
                writer.add(documents)
                writer.delete(ids)
            writer.set_record("commit", commit)


def weight_at(commit: int) -> int:
    """The text's weight, which a reindex changes just before some commits."""
    return 1 + commit // COMMITS_A_REINDEX % 3


def filters_with(weight: int) -> dict[str, type]:
    return {"commit": int} if weight > 1 else {}


def reindex(index: Index, weight: int) -> None:
    with mock.patch.multiple(tuning, **SMALL_SIZES):
        index.reindex(fields={"text": weight}, filters=filters_with(weight), timeout=5)


def reindex_and_write(index: Index, commit: int) -> None:
    if index.settings.fields["text"] != weight_at(commit):
        reindex(index, weight_at(commit))
    write(index, commit)


def seconds_a_commit(path: Path) -> float:
    with Index.create(path, language="none") as index:
        return statistics.mean(seconds(partial(reindex_and_write, index, commit)) for commit in range(30))


def write_for_ever(path: Path, acknowledgements: Connection) -> None:
    with Index.open(path) as index:
        commit = index.record("commit") or 0
        while True:
            acknowledgements.send(commit)
            commit += 1
            reindex_and_write(index, commit)


def kill_a_writer(path: Path, life: float) -> int:
    """Returns the last commit that it acknowledged."""
    # A new interpreter takes longer to start than the writer lives.
    context = multiprocessing.get_context("fork" if system.CAN_FORK else "spawn")
    receiver, sender = context.Pipe(duplex=False)
    writer = context.Process(target=write_for_ever, args=(path, sender), daemon=True)
    writer.start()
    sender.close()
    with receiver:
        receiver.poll(120)
        time.sleep(life)
        writer.kill()
        writer.join()
        if writer.exitcode != -(signal.SIGTERM if system.WINDOWS else signal.SIGKILL):
            raise Broken(f"the writer ended by itself, with status {writer.exitcode}")
        acknowledged: int = receiver.recv()
        while True:
            try:
                acknowledged = receiver.recv()
            except EOFError:
                return acknowledged


class Model:
    """What the index must hold."""

    def __init__(self) -> None:
        self.commit, self.weight = 0, 1
        self.documents: dict[str, dict[str, Any]] = {}

    def advance_to(self, commit: int) -> None:
        while self.commit < commit:
            self.commit += 1
            for documents, ids in steps_of(self.commit):
                self._add(documents)
                for id in ids:
                    self.documents.pop(id, None)

    def at(self, commit: int) -> "Model":
        """A copy that has had the commits up to this one."""
        later = copy(self)
        later.documents = dict(self.documents)
        later.advance_to(commit)
        return later

    def reindexed(self, weight: int) -> "Model":
        later = self.at(self.commit)
        later.weight = weight
        return later

    def merged(self, later: "Model") -> "Model":
        """What `diskbm25.merge` makes of the two."""
        both = self.at(self.commit)
        both._add(later.documents.values())
        both.commit = later.commit
        return both

    def _add(self, documents: Iterable[dict[str, Any]]) -> None:
        for document in documents:
            self.documents.pop(document["id"], None)
            self.documents[document["id"]] = document

    def compare(self, index: Index) -> None:
        texts = {id: set(document["text"].split()) for id, document in self.documents.items()}
        if list(index.documents()) != list(self.documents.values()):
            raise Broken(f"the documents are not those of commit {self.commit}")
        if dict(index.terms()) != Counter(word for words in texts.values() for word in words):
            raise Broken(f"the document frequencies are not those of commit {self.commit}")
        word = WORDS[self.commit % 20]
        if set(index.search(word, len(IDS), documents=False).ids) != {id for id in texts if word in texts[id]}:
            raise Broken(f"the hits for {word} are not those of commit {self.commit}")
        self._compare_settings(index)

    def _compare_settings(self, index: Index) -> None:
        """The settings must be the expected ones, and the segments must have been built under them."""
        settings, documents = index.settings, self.documents.values()
        if (settings.fields, settings.filters) != ({"text": self.weight}, filters_with(self.weight)):
            raise Broken(f"the settings are not those of commit {self.commit}")
        if index.stats().total_length != self.weight * sum(len(document["text"].split()) for document in documents):
            raise Broken(f"the lengths are not those of weight {self.weight}")
        if settings.filters:
            early = [document["id"] for document in documents if document["commit"] < self.commit]
            if list(index.ids({"commit": {"$lt": self.commit}})) != early:
                raise Broken(f"the filter's values are not those of commit {self.commit}")


def audit(path: Path, model: Model, acknowledged: int) -> int:
    """Returns the commit that the index is at."""
    with Index.open(path) as index:
        commit = index.record("commit") or 0
        if commit < model.commit or commit not in (acknowledged, acknowledged + 1):
            raise Broken(f"commit {acknowledged} was acknowledged, and the index is at {commit}")
        model.advance_to(commit)
        # The reindex that comes before the next commit may have landed too.
        model.weight = weight_at(commit + (index.settings.fields["text"] == weight_at(commit + 1)))
        model.compare(index)
        index.check()
    return commit


def run(kills: int, folder: Path | None = None) -> Outcome:
    rng, model, unacknowledged = Random(), Model(), 0
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        path = Path(scratch, "index")
        mean_life = MEAN_LIFE * seconds_a_commit(Path(scratch, "trial"))
        Index.create(path, language="none").close()
        for first in range(0, kills, KILLS_A_STRETCH):
            # While the index stays open elsewhere, LMDB must recover a dead writer's lock instead of resetting it.
            with Index.open(path) if first // KILLS_A_STRETCH % 2 else nullcontext():
                for _ in range(min(KILLS_A_STRETCH, kills - first)):
                    acknowledged = kill_a_writer(path, rng.expovariate(1 / mean_life))
                    unacknowledged += audit(path, model, acknowledged) - acknowledged
    if not model.commit:
        raise Broken("no writer lived to commit, so nothing was tested")
    return Outcome(kills, model.commit, unacknowledged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=KILLS)
    outcome = run(parser.parse_args().kills)
    print(
        f"{outcome.kills:,} kills over {outcome.commits:,} commits and "
        f"{outcome.commits // COMMITS_A_REINDEX:,} reindexes: none lost, none partial, check clean. "
        f"{outcome.unacknowledged:,} fell between a commit and its acknowledgement."
    )


if __name__ == "__main__":
    main()
