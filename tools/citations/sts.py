"""Correlates the cosines of sentence vectors with people's scores on the STS Benchmark's test split.

The library is the sentences of the dev and test splits, without their scores.
"""

import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr, spearmanr

from diskbm25 import Index
from diskbm25.citations.averaging import WEIGHTINGS, Averager
from diskbm25.citations.words import read_words, train_words

from ..table import markdown
from ..workspace import make_parser, public_data


def pairs(split: str) -> list[list[str]]:
    lines = public_data(f"sts/stsb-{split}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


def correlations(word_vectors: Path | None) -> dict[str, tuple[float, float]]:
    """Pearson's and Spearman's, for the plain average and each weighting."""
    test = pairs("test")
    sentences = [sentence for pair in pairs("dev") + test for sentence in pair[:2]]
    # Stop words are kept, since weighing them down is SIF's job.
    with tempfile.TemporaryDirectory() as scratch, Index.create(scratch, stop_words=[]) as index:
        index.add({"id": id, "text": text} for id, text in enumerate(sentences))
        words = read_words(index, word_vectors) if word_vectors else train_words(index, 100, 0, False)
        averager, vectors = Averager.fit(words, index, map(index.analyze, sentences)), dict(zip(*words, strict=True))

        def embed(sentence: str) -> np.ndarray:
            terms = index.analyze(sentence)
            plain = sum((vectors[term] for term in terms if term in vectors), np.zeros(averager.dimensions))
            return np.vstack([plain / (np.linalg.norm(plain) or 1), averager.embed(terms)])

        cosines = np.array([(embed(left) * embed(right)).sum(axis=1) for left, right, _ in test]).T
    scores = [float(score) for _, _, score in test]
    return {
        name: (pearsonr(row, scores)[0], spearmanr(row, scores)[0])
        for name, row in zip(["plain average", *WEIGHTINGS], cosines, strict=True)
    }


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--word-vectors", type=Path, help="a file of them (default: trained on the sentences)")
    found = correlations(parser.parse_args().word_vectors)
    print(markdown(["", "Pearson", "Spearman"], [(name, *(f"{r:.3f}" for r in both)) for name, both in found.items()]))
