"""Build tantivy's and Lucene's indexes for the past-memory row, ahead of time if need be.

Each reads the raw JSON Lines with its own English analyzer, stores the text and keeps positions. No merge is forced.
"""

import gzip
from contextlib import closing
from pathlib import Path

from tools.corpus import Corpus, corpus_name
from tools.engines.lucene import start_lucene
from tools.engines.tantivy import analyzer, create_index
from tools.workspace import cached, make_parser, megabytes

TANTIVY_HEAP = 2_000_000_000  # A segment then holds several million passages.


def tantivy_index(corpus: Corpus) -> Path:
    def build(path: Path) -> None:
        index = create_index(path, "english", store=True, positions=True)
        index.register_tokenizer("english", analyzer("english"))
        writer = index.writer(TANTIVY_HEAP, 1)
        with gzip.open(corpus.gzipped(), "rt", encoding="utf-8") as lines:
            for line in lines:
                writer.add_json(line)
        writer.commit()
        writer.wait_merging_threads()

    return cached(corpus.index_path("tantivy-text"), build)


def lucene_index(corpus: Corpus) -> Path:
    def build(path: Path) -> None:
        with closing(start_lucene("-Xmx3g")) as peer:
            peer.ask("indexText", path, corpus.gzipped())

    return cached(corpus.index_path("lucene-text"), build)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("corpus", type=corpus_name, help="prose or zipf-N")
    options = parser.parse_args()
    for index in tantivy_index, lucene_index:
        path = index(Corpus(options.work, options.corpus))
        print(f"{path}: {megabytes(path):,.1f} MB", flush=True)


if __name__ == "__main__":
    main()
