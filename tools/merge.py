"""Merging four shards of a corpus, against rebuilding one index from its JSON Lines.

Both are whole commands, start-up included, taking turns. The merged index must give the rebuilt one's hits, bit
for bit.
"""

import tempfile
from itertools import islice
from pathlib import Path

from diskbm25 import Index
from tools.corpus import PROSE, Corpus
from tools.live.command import Failed, Run, build, diskbm25, passages_in
from tools.queries import LOGS, query_texts
from tools.table import figure, markdown
from tools.timing import interleave
from tools.workspace import make_parser, remove

SHARDS, QUERIES_A_LOG = 4, 100
KINDS: dict[str, list[str]] = {"stored": [], "not stored": ["--no-store"]}


def split(corpus: Corpus, folder: Path) -> list[Path]:
    size = -(-passages_in(corpus) // SHARDS)
    parts = [folder / f"part-{number}.jsonl" for number in range(SHARDS)]
    with corpus.jsonl().open("rb") as lines:
        for part in parts:
            with part.open("wb") as file:
                file.writelines(islice(lines, size))
    return parts


def require_same_hits(corpus: Corpus, merged: Path, rebuilt: Path) -> None:
    queries = [query for log in LOGS for query in query_texts(corpus, log, QUERIES_A_LOG)]
    with Index.open(merged, readonly=True) as ours, Index.open(rebuilt, readonly=True) as theirs:
        if ours.search_many(queries) != theirs.search_many(queries):
            raise Failed("the merged index and the rebuilt one give different hits")


def measure(corpus: Corpus, parts: list[Path], flags: list[str], rounds: int) -> dict[str, list[Run]]:
    shards = [part.with_suffix(".idx") for part in parts]
    merged, rebuilt = parts[0].with_name("merged"), parts[0].with_name("rebuilt")
    for shard, part in zip(shards, parts, strict=True):
        remove(shard)
        diskbm25("index", shard, part, *flags)

    def merge() -> Run:
        remove(merged)
        return diskbm25("merge", merged, *shards)

    def rebuild() -> Run:
        remove(rebuilt)
        return build(rebuilt, corpus, *flags)

    runs = interleave({"merge": merge, "rebuild": rebuild}, rounds)
    require_same_hits(corpus, merged, rebuilt)
    return runs


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--corpus", default=PROSE, help="prose (the default), or zipf-N")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    corpus, rows = Corpus(options.work, options.corpus), []
    with tempfile.TemporaryDirectory(dir=corpus.jsonl().parent) as scratch:
        parts = split(corpus, Path(scratch))
        for kind, flags in KINDS.items():
            runs = measure(corpus, parts, flags, options.rounds).values()
            merging, rebuilding = (min(run.seconds for run in each) for each in runs)
            heaps = [max(run.heap_mb for run in each) for each in runs]
            rows.append([kind, *map(figure, [merging, rebuilding, rebuilding / merging, *heaps])])
    title = f"{corpus.title}, {passages_in(corpus):,} passages"
    print(markdown([title, "merge, s", "rebuild, s", "times as fast", "merge heap, MB", "rebuild heap, MB"], rows))


if __name__ == "__main__":
    main()
