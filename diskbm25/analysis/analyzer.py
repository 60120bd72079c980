"""The one analyzer of an index, for its documents and its queries."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from operator import add

from ..errors import InvalidArgument
from ..kernel.writing.runs import Runs
from .fields import field_texts
from .languages import ENGLISH, Stemmers
from .words import Word, characters, find_words, fold, fold_characters, grams, strip_accents


class Tokens(list[str]):
    """Terms to index or search as they are, with no analysis."""


class TokenWeights(dict[str, float]):
    """A weighted query whose keys are terms as they are, with no analysis."""


Text = str | Sequence[str]
AnalyzerFunction = Callable[[str], Iterable[str]]
Match = tuple[int, int, str]  # a term, after its start and end in the text

_CACHED_STRINGS = 100_000  # runs and their terms, each of a bounded length
_LONGEST_WORD = 64  # that is worth stemming or caching


class Analyzer:
    def __init__(self, language: str, stop_words: Iterable[str], function: AnalyzerFunction | None) -> None:
        self.function = function
        self._english = language in ENGLISH
        self._stop_words = frozenset(stop_words)
        self._stemmers = Stemmers(language)
        self._runs = Runs(self._analyze, _CACHED_STRINGS, _LONGEST_WORD)

    def terms(self, text: Text) -> list[str]:
        if isinstance(text, Tokens):
            return text
        if not isinstance(text, str):
            return [term for part in text if part is not None for term in self.terms(part)]
        if self.function is not None:
            return self._call(self.function, text)
        return self._runs.terms(text)

    def stream(self, text: Text) -> Iterable[str]:
        """What `terms` gives, without holding it all at once."""
        if isinstance(text, Tokens) or self.function is not None:
            return self.terms(text)
        return chain.from_iterable(map(self._runs.stream, [text] if isinstance(text, str) else text))

    def field_terms(self, value: object) -> Iterable[str]:
        """The terms that a field with this value is indexed by, whether it is as given or as stored."""
        return self.stream(value if isinstance(value, Tokens) else field_texts(value))

    def terms_of_runs(self, runs: list[str]) -> Iterator[Iterable[str]]:
        """Each run's terms, given runs as the kernel cuts them: with ASCII in lower case."""
        stop_words = self._stop_words
        plain = [run if run.isascii() and len(run) <= _LONGEST_WORD and "'" not in run else "" for run in runs]
        return (
            self._analyze(run) if not word else () if word in stop_words else (strip_accents(stem or word),)
            for run, word, stem in zip(runs, plain, self._stemmers.stem_all(plain), strict=True)
        )

    def matches(self, text: str, terms: Collection[str]) -> Iterator[Match]:
        """Where the given terms are, in order. Python code runs only for the runs that have one, or are long."""
        wanted = frozenset(terms)
        if self.function is not None:
            yield from self._matches_of_function(text, wanted)
            return
        for at, run, own in self._runs.having(text, wanted):
            if own and run.isascii() and run.isalnum():  # one word, so one term
                yield at, at + len(run), own[0]
            else:
                yield from ((at + start, at + end, term) for start, end, term in self.spans(run, wanted))

    def _matches_of_function(self, text: str, wanted: frozenset[str]) -> Iterator[Match]:
        for run in re.finditer(r"\S+", text):
            if present := wanted.intersection(self.terms(run[0])):
                at, found = run.start(), sorted(self._locate(run[0], present))
                yield from ((at + start, at + end, term) for start, end, term in found if term in present)

    def spans(self, text: str, wanted: frozenset[str] | None = None) -> Iterator[Match]:
        """The built-in analysis with offsets, of all terms or of the wanted ones."""
        for word in find_words(text, join_apostrophes=self._english):
            terms = self._terms_of_word(text, word)
            if wanted is None or not wanted.isdisjoint(terms):
                for (low, high), term in zip(_places(text, word), terms, strict=True):
                    if term and (wanted is None or term in wanted):
                        yield low, high, term

    def _analyze(self, run: str) -> Iterable[str]:
        """The terms are made as they are drawn, since one run may be a whole document."""
        if run.isascii() and run.isalnum():
            return [term] if (term := self._term(run.lower())) else []
        words = find_words(run, join_apostrophes=self._english)
        return filter(None, chain.from_iterable(self._terms_of_word(run, word) for word in words))

    def _locate(self, run: str, terms: frozenset[str]) -> list[Match]:
        """A user's function gives no offsets: take the words that give a term, or its spelling, or the whole run."""
        words = (place for word in find_words(run, join_apostrophes=False) for place in _places(run, word))
        found = [(start, end, term) for start, end in words for term in self.terms(run[start:end])]
        for term in terms - {term for _, _, term in found} - {""}:
            spelled = [match.span() for match in re.finditer(re.escape(term), run, re.IGNORECASE)]
            found += [(start, end, term) for start, end in spelled or [(0, len(run))]]
        return found

    def _terms_of_word(self, text: str, word: Word) -> list[str]:
        """A stop word gives an empty one. In unspaced text, each character and each pair is a term."""
        start, end, unspaced, repeats = word
        if not unspaced:
            return [self._term(fold(text[start:end]))]
        terms = grams(fold_characters(text[start:end]), add)[repeats:]
        return terms if self._stop_words.isdisjoint(terms) else ["" if t in self._stop_words else t for t in terms]

    def _term(self, word: str) -> str:
        if word in self._stop_words:
            return ""
        if self._english:  # its stemmer knows no accents; the others' rules need them
            word = strip_accents(word.removesuffix("'s"))
            if word in self._stop_words:
                return ""
        if len(word) <= _LONGEST_WORD:
            word = self._stemmers.stem_all([word])[0] or word  # a few stem to nothing
        return strip_accents(word)

    @staticmethod
    def _call(function: AnalyzerFunction, text: str) -> list[str]:
        found = function(text)
        terms = list(found) if isinstance(found, Iterable) and not isinstance(found, str) else [None]
        if not all(isinstance(term, str) for term in terms):
            raise InvalidArgument(f"the analyzer must return a list of strings, not {found!r:.80}")
        return terms  # type: ignore[return-value]


def _places(text: str, word: Word) -> list[tuple[int, int]]:
    """Where each of a word's terms comes from."""
    start, end, unspaced, repeats = word
    if not unspaced:
        return [(start, end)]
    edges = accumulate(map(len, characters(text[start:end])), initial=start)
    return grams(list(pairwise(edges)), lambda first, second: (first[0], second[1]))[repeats:]
