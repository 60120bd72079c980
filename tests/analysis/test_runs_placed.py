"""The writer analyses runs by a path of its own, which must place every term where `tokens` does."""

import random

import pytest

from diskbm25.analysis import Analyzer, Kind
from diskbm25.kernel.writing.runs import Runs

PIECES = [*"内核的页。，テスがกัน😀é’'.+#7", "the", "c++", "ph.d", "u.s.a", "ponies", "cd4+", "readFile", "\u3099"]


@pytest.mark.parametrize("identifiers", [False, True])
@pytest.mark.parametrize("stop_words", [[], ["the", "的", "内核", "cd4+", "phd", "😀"]])
def test_runs_are_placed_as_their_tokens_are(stop_words, identifiers):
    rng, analyzer = random.Random(1), Analyzer("english", stop_words, None, 2, identifiers)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(1, 12))) for _ in range(1500)]
    texts += ["oak" + "".join(rng.choices(letters, k=5000)) + "elm" for letters in ("内核的页", "テスト")]
    cut = Runs(analyzer.terms, 1, 1, signs=True).cut
    runs = [run if identifiers else run.lower() for text in texts for _, run in cut(text)]
    for run, placed in zip(runs, analyzer.tokens_of_runs(runs), strict=True):
        tokens = analyzer.tokens(run)
        assert list(placed) == [(None if t.kind is Kind.STOP else t.term, t.word, t.position) for t in tokens], run
