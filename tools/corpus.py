"""Make benchmark corpora as JSON Lines (`_id`, `text`). The benchmarks do this on demand.

prose     real English from Debian's dictionaries and manuals; needs dpkg-deb and apt-get (updated)
zipf-N    N synthetic passages drawn from the prose corpus, such as zipf-3000000
"""

import argparse
import gzip
import itertools
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.tokens import tokenize
from tools.workspace import cached, make_parser

PROSE, ZIPF_3M = "prose", "zipf-3000000"

PACKAGES = [
    *("dict-gcide", "dict-wn", "dict-foldoc", "dict-jargon"),
    *("linux-doc-6.1", "python3.11-doc", "perl-doc"),
]
SOURCES = ["*.dict.dz", "*.rst.txt", "*.pod"]
MIN_WORDS, MAX_WORDS = 20, 120
PARAGRAPH_QUERIES = 500


@dataclass(frozen=True)
class Corpus:
    """A corpus in a work folder. Its files are made when first asked for; a passage's id is its row."""

    work: Path
    name: str = PROSE

    @property
    def title(self) -> str:
        return self.name if self.name == PROSE else f"zipf {self.zipf_size:,} (synthetic)"

    @property
    def zipf_size(self) -> int:
        return int(self.name.removeprefix("zipf-"))

    def jsonl(self) -> Path:
        return cached(self.work / f"{self.name}.jsonl", lambda path: write_lines(path, self._records()))

    def gzipped(self) -> Path:
        """The same lines in under half the room, for a corpus that would crowd the disk."""

        def write(path: Path) -> None:
            with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as out:
                out.writelines(f"{record}\n" for record in self._records())

        return cached(self.work / f"{self.name}.jsonl.gz", write)

    def paragraphs(self) -> Path:
        """Long queries: passages that were left out of the prose corpus."""
        Corpus(self.work, PROSE).jsonl()
        return self.work / "paragraphs.txt"

    def texts(self) -> Iterator[str]:
        with self.jsonl().open(encoding="utf-8") as lines:
            yield from (json.loads(line)["text"] for line in lines)

    def tokens(self) -> Path:
        """A line for each passage: its common tokens, joined by spaces."""
        return cached(
            self.work / f"{self.name}.tokens",
            lambda path: write_lines(path, (" ".join(tokenize(text)) for text in self.texts())),
        )

    def token_lines(self) -> Iterator[str]:
        with self.tokens().open(encoding="utf-8") as lines:
            yield from (line.rstrip("\n") for line in lines)

    def index_path(self, label: str) -> Path:
        return self.work / "indexes" / f"{self.name}.{label}"

    def _records(self) -> Iterator[str]:
        texts: Iterable[str]
        if self.name != PROSE:
            texts = zipf(Corpus(self.work, PROSE).texts(), self.zipf_size)
        elif (self.work / f"{PROSE}.jsonl").exists():
            texts = self.texts()
        else:
            texts, left_out = hold_out_queries(list(debian_prose()))
            write_lines(self.work / "paragraphs.txt", left_out)
        quoted = json.JSONEncoder(ensure_ascii=False).encode  # Encoding each record whole is several times slower.
        return (f'{{"_id": "{row}", "text": {quoted(text)}}}' for row, text in enumerate(texts))


def corpus_name(name: str) -> str:
    """The type of a command-line argument that names a corpus."""
    if not re.fullmatch(r"prose|zipf-[1-9]\d*", name):
        raise argparse.ArgumentTypeError(f"use prose or zipf-N, such as {ZIPF_3M}")
    return name


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(f"{line}\n" for line in lines)


def passages(text: str) -> Iterator[str]:
    """Join a file's paragraphs until each passage has MIN_WORDS, and cut at MAX_WORDS."""
    words: list[str] = []
    for paragraph in re.split(r"\n\s*\n|\n(?=\S[^\n]{0,40}\n {4}\S)", text):
        words += paragraph.split()
        while len(words) >= MIN_WORDS:
            yield " ".join(words[:MAX_WORDS])
            words = words[MAX_WORDS:]


def debian_prose() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=scratch, check=True)
        for package in sorted(Path(scratch).glob("*.deb")):
            subprocess.run(["dpkg-deb", "-x", package, "files"], cwd=scratch, check=True)
        for pattern in SOURCES:
            for path in sorted(Path(scratch, "files").rglob(pattern)):
                raw = gzip.decompress(path.read_bytes()) if path.suffix == ".dz" else path.read_bytes()
                yield from passages(raw.decode("utf-8", "replace"))


def hold_out_queries(texts: list[str]) -> tuple[list[str], list[str]]:
    """Split passages into the corpus and the paragraph queries."""
    wordy = [i for i, text in enumerate(texts) if 30 <= len(re.findall(r"\b[a-z]{2,}\b", text)) <= 80]
    left_out = set(random.Random(0).sample(wordy, PARAGRAPH_QUERIES))
    return [text for i, text in enumerate(texts) if i not in left_out], [texts[i] for i in sorted(left_out)]


def zipf(prose: Iterable[str], count: int) -> Iterator[str]:
    """Synthetic passages of MS MARCO's mean length: a real passage's words, then frequency-drawn ones.

    One drawn word in 200 is invented, so the vocabulary keeps growing with the corpus.
    """
    import numpy as np

    real = [" ".join(re.findall(r"[a-z]+", text.lower())) for text in prose]
    frequency = Counter(itertools.chain.from_iterable(map(str.split, real)))
    vocabulary = np.array(list(frequency), dtype=object)
    pool: np.ndarray = np.repeat(np.arange(len(vocabulary), dtype=np.int32), list(frequency.values()))
    rng = np.random.default_rng(0)
    for start in range(0, count, 10_000):
        size = min(10_000, count - start)
        ends = np.cumsum(rng.integers(1, 40, size))
        drawn = vocabulary[pool[rng.integers(0, len(pool), ends[-1])]]
        invented = np.flatnonzero(rng.random(len(drawn)) < 0.005)
        drawn[invented] = [f"x{n:x}" for n in rng.integers(0, count, len(invented))]
        words, spans = drawn.tolist(), itertools.pairwise([0, *ends.tolist()])
        for base, (first, end) in zip(rng.integers(0, len(real), size).tolist(), spans, strict=True):
            yield f"{real[base]} {' '.join(words[first:end])}"


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("names", nargs="+", type=corpus_name, metavar="CORPUS")
    options = parser.parse_args()
    for name in options.names:
        print(Corpus(options.work, name).jsonl())


if __name__ == "__main__":
    main()
