"""The one analyzer of an index, for its documents and its queries."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from ..errors import InvalidArgument
from .languages import ENGLISH, Stemmers
from .words import find_words, fold, strip_accents


class Tokens(list[str]):
    """Terms to index or search as they are, with no analysis."""


class TokenWeights(dict[str, float]):
    """A weighted query whose keys are terms as they are, with no analysis."""


Text = str | Sequence[str]
AnalyzerFunction = Callable[[str], Iterable[str]]

# The kernel cuts documents at the same characters: ASCII, but for letters, digits and the apostrophe.
_RUNS = re.compile(r"[^\x00-&(-/:-@\[-`{-\x7f]+")
_CACHED_RUNS = 50_000
_LONGEST_WORD = 64  # that is worth stemming or caching


class Analyzer:
    def __init__(self, language: str, stop_words: Iterable[str], function: AnalyzerFunction | None) -> None:
        self.function = function
        self._english = language in ENGLISH
        self._stop_words = frozenset(stop_words)
        self._stemmers = Stemmers(language)
        self._cache: dict[str, Sequence[str]] = {}

    def terms(self, text: Text) -> list[str]:
        if isinstance(text, Tokens):
            return text
        if not isinstance(text, str):
            return [term for part in text for term in self.terms(part or "")]
        if self.function is not None:
            return self._call(self.function, text)
        terms: list[str] = []
        cache = self._cache
        for run in _RUNS.findall(text):
            found = cache.get(run)
            terms += self._remember(run) if found is None else found
        return terms

    def terms_of_runs(self, runs: list[str]) -> list[Sequence[str]]:
        """Each run's terms, given runs as the kernel cuts them: with ASCII in lower case."""
        stop_words = self._stop_words
        plain = [run if run.isascii() and len(run) <= _LONGEST_WORD and "'" not in run else "" for run in runs]
        return [
            [term for _, _, term in self.spans(run)] if not word else () if word in stop_words else (stem,)
            for run, word, stem in zip(runs, plain, self._stemmers.stem_all(plain), strict=True)
        ]

    def matches(self, text: str, terms: Collection[str]) -> Iterator[tuple[int, int, str]]:
        """The spans of the given terms. The cache rules out most runs without analysing them."""
        if self.function is not None:
            yield from (span for span in self.spans(text) if span[2] in terms)
            return
        wanted, cache = frozenset(terms), self._cache
        for run in _RUNS.finditer(text):
            found = cache.get(run[0])
            if not wanted.isdisjoint(self._remember(run[0]) if found is None else found):
                at = run.start()
                yield from ((at + start, at + end, term) for start, end, term in self.spans(run[0]) if term in wanted)

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each term with its start and end. A user's function gives no offsets, so it is asked word by word."""
        for start, end, unspaced in find_words(text, join_apostrophes=self._english):
            word = text[start:end]
            if self.function is not None:
                yield from ((start, end, term) for term in self._call(self.function, word))
            elif (term := self._term(fold(word), unspaced)) is not None:
                yield start, end, term

    def _term(self, word: str, unspaced: bool) -> str | None:
        if word in self._stop_words:
            return None
        if self._english:  # its stemmer knows no accents; the others' rules need them
            word = strip_accents(word.removesuffix("'s"))
            if word in self._stop_words:
                return None
        if not unspaced and len(word) <= _LONGEST_WORD:
            word = self._stemmers.stem_all([word])[0]
        return strip_accents(word)

    def _remember(self, run: str) -> Sequence[str]:
        terms = [term for _, _, term in self.spans(run)]
        if len(run) <= _LONGEST_WORD:
            if len(self._cache) >= _CACHED_RUNS:
                self._cache.clear()
            self._cache[run] = terms
        return terms

    @staticmethod
    def _call(function: AnalyzerFunction, text: str) -> list[str]:
        found = function(text)
        terms = list(found) if isinstance(found, Iterable) and not isinstance(found, str) else [None]
        if not all(isinstance(term, str) for term in terms):
            raise InvalidArgument(f"the analyzer must return a list of strings, not {found!r:.80}")
        return terms  # type: ignore[return-value]
