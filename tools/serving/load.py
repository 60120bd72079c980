"""Drive a server with wrk: web queries, with snippets and without, quiet and then beside ten commits a second.

Needs wrk. Exits with 1 if a request fails.
"""

import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from urllib.parse import urlencode

from diskbm25 import Index
from tools.corpus import Corpus, corpus_name
from tools.queries import query_texts
from tools.serving.server import Server, call, passage, scratch_index, serving
from tools.table import figure, markdown
from tools.workspace import make_parser

CONNECTIONS = 8
WIDTHS = {"Documents and snippets": 200, "Documents": 0}
COMMITS_A_SECOND = 10


class Run(NamedTuple):
    rate: float
    p50: float  # in milliseconds
    p99: float
    errors: int
    commits: float  # a second


class Committer:
    """Replaces ten random passages a commit, in this process and so not in the server's."""

    def __init__(self, index: Index, corpus: Corpus) -> None:
        self.index, self.size, self.rng = index, len(index), Random(0)
        self.texts = list(islice(corpus.texts(), 10_000))

    def commit(self) -> None:
        self.index.add(passage(str(self.rng.randrange(self.size)), text) for text in self.rng.sample(self.texts, 10))


def drive(server: Server, paths: Path, seconds: int, committer: Committer | None) -> Run:
    script = Path(__file__).with_suffix(".lua")
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", f"-s{script}", server.url, "--", str(paths)]
    start, commits = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        while committer is not None and wrk.poll() is None:
            committer.commit()
            commits += 1
            time.sleep(max(0, start + commits / COMMITS_A_SECOND - time.monotonic()))
        figures = json.loads(wrk.communicate()[0].splitlines()[-1])
    return Run(**figures, commits=commits / (time.monotonic() - start))


def warm(server: Server, index: Index, paths: dict[str, str]) -> None:
    """Also shows that what is timed gives the library's hits."""
    with server.connect() as connection:
        for query, path in paths.items():
            served = [(hit["id"], hit["score"], hit["document"]) for hit in call(connection, path)["hits"]]
            if served != list(index.search(query)):
                sys.exit(f"The server's hits for {query!r} are not the library's.")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--corpus", type=corpus_name, default="prose")
    parser.add_argument("--seconds", type=int, default=5, help="of each of the four runs (default 5)")
    parser.add_argument("--workers", type=int, default=2, help="the server's processes (default 2)")
    options = parser.parse_args()
    corpus = Corpus(options.work, options.corpus)
    paths = {query: f"/api/search?{urlencode({'q': query})}" for query in query_texts(corpus, "web")}
    flags = "--workers", str(options.workers)
    with scratch_index(corpus) as path, serving(path, *flags) as server, Index.open(path) as index:
        warm(server, index, paths)
        listings = {name: path.with_name(f"width-{width}.txt") for name, width in WIDTHS.items()}
        for name, listing in listings.items():
            listing.write_text("\n".join(f"{each}&width={WIDTHS[name]}" for each in paths.values()))
        for listing in listings.values():  # since each worker has pages to verify
            drive(server, listing, 1, None)
        quiet, busy = (
            {name: drive(server, listing, options.seconds, committer) for name, listing in listings.items()}
            for committer in (None, Committer(index, corpus))
        )
    runs = [(name, run[name]) for name in WIDTHS for run in (quiet, busy)]
    rows = [
        [name, f"{run.commits:.1f}", *map(figure, (run.rate, run.p50, run.p99)), str(run.errors)] for name, run in runs
    ]
    print(markdown(["Ten hits with", "Commits/s", "Queries/s", "p50 ms", "p99 ms", "Errors"], rows))
    sys.exit(any(run.errors for _, run in runs))


if __name__ == "__main__":
    main()
