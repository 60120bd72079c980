"""The widest queries on a large index, each in a new process whose heap is limited."""

import json
from pathlib import Path

from tools.corpus import Corpus
from tools.live.command import diskbm25
from tools.live.memory import SEARCH_LIMIT_MB, default_index
from tools.table import figure, markdown

LARGE = "zipf-3000000"
QUERIES = {
    "`a*`": "a*",
    "`s*`": "s*",
    "A phrase of 50 stop words": '"{}"'.format(" ".join(["of", "the", "and", "to", "in"] * 10)),
    "The same, with a slop of 1,000": '"{}"~1000'.format(" ".join(["of", "the", "and", "to", "in"] * 10)),
    '`"of the"`': '"of the"',
}


def table(work: Path) -> str:
    corpus, rows = Corpus(work, LARGE), []
    path = default_index(corpus)
    for title, query in QUERIES.items():
        run = diskbm25("search", path, "--syntax", "--json", "--", query, limit_mb=SEARCH_LIMIT_MB)
        rows.append([title, str(len(json.loads(run.output)["hits"])), figure(run.heap_mb), figure(run.seconds)])
    return markdown([corpus.title, "Hits", "Peak heap, MB", "Seconds, with start-up"], rows)
