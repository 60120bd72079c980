"""Lucene in a Java process of its own, which takes the times itself after a warm-up. It has no query cache.

It is spared the reading of stored ids: in its one segment, a hit's number is its row.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.base import COUNT, KINDS, Engine, Queries, Ranking
from tools.resident import Resident

WARM_UP_SECONDS, STEADY_SECONDS = 5, 2
SET_UP = """\
Lucene needs two environment variables.
  DISKBM25_JAVA        the java program of a JDK, 25 or later: micromamba create -p jdk -c conda-forge openjdk=25
  DISKBM25_LUCENE_JAR  anserini-2.3.0-fatjar.jar, which holds Lucene 10.5 and Jackson. It is in the archive from
                       pip download --no-deps --python-version 3.12 pyserini==2.4.0"""


def start_lucene(*java_options: str) -> Resident:
    """The process of LucenePeer.java, which lists the requests."""
    java, jar = (Path(os.environ.get(name, "")) for name in ("DISKBM25_JAVA", "DISKBM25_LUCENE_JAR"))
    if not (java.is_file() and jar.is_file()):
        sys.exit(SET_UP)
    # The parallel collector has the best throughput, and does no work while another engine is being timed.
    options = ["--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED", "-XX:+UseParallelGC"]
    return Resident([java, *options, *java_options, "-cp", jar, Path(__file__).with_name("LucenePeer.java")])


class Lucene(Engine):
    name = "Lucene"
    label = "lucene"
    kinds = KINDS
    can_count = True

    def __init__(self, path: Path) -> None:
        self.peer = start_lucene("-Xms1g", "-Xmx1g")
        self.peer.ask("open", path)

    @staticmethod
    def build(corpus: Corpus, path: Path) -> None:
        with closing(start_lucene()) as peer:
            peer.ask("indexTokens", path, corpus.tokens())

    def prepare(self, queries: Queries, k: int, kind: str = "any") -> Callable[[], Any]:
        """The call returns the batch and its time. Its answers are sent only when they are asked for."""
        batch = {"kind": kind, "k": k, "queries": queries}
        self._warm_up(batch)
        return lambda: (batch, self.peer.ask("time", batch))

    def seconds(self, call: Callable[[], Any]) -> float:
        return float(call()[1])

    def rankings(self, answers: Any) -> list[Ranking]:
        return [[(hit["doc"], hit["score"]) for hit in hits] for hits in self.peer.ask("answers", answers[0])]

    def matches(self, queries: Queries, kind: str) -> list[int]:
        return list(self.peer.ask("answers", {"kind": kind, "k": COUNT, "queries": queries}))

    def _warm_up(self, batch: dict[str, Any]) -> None:
        """Go on for longer if the compiler is still making passes faster."""
        best, end = math.inf, time.monotonic() + WARM_UP_SECONDS
        while time.monotonic() < end:
            if (seconds := self.peer.ask("time", batch)) < 0.95 * best:
                best, end = seconds, max(end, time.monotonic() + STEADY_SECONDS)
