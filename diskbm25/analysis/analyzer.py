"""The one analyzer of an index, for its documents and its queries."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain, count, cycle, pairwise, repeat
from operator import add, floordiv
from typing import Any

from ..errors import InvalidArgument
from ..kernel.writing.runs import Runs
from .compounds import is_one_part
from .fields import field_texts
from .rules import LONGEST_WORD, FirstRules, SecondRules
from .tokens import Kind, Token, has_position, term_of
from .words import Shape, Word, characters, find_words, fold_characters, grams


class Tokens(list[str]):
    """Terms to index or search as they are, with no analysis."""


class TokenWeights(dict[str, float]):
    """A weighted query whose keys are terms as they are, with no analysis."""


Text = str | Sequence[str]
AnalyzerFunction = Callable[[str], Iterable[str]]
"""An application's own analyzer: a function from a text to its terms, in order."""
Match = tuple[int, int, str]  # These are the start and end in the text, and the term.
Placed = tuple[str | None, str, int]  # a term, its word as written and its position

_CACHED_STRINGS = 100_000  # The cache holds so many runs and terms, each of a bounded length.


class Analyzer:
    """Analyses text by the user's `function`, or else by that version of the built-in `rules`.

    A text is analysed as its runs are, one by one. `signs` and `cased` tell the kernel how to cut and give them.
    """

    def __init__(
        self,
        language: str,
        stop_words: Iterable[str],
        function: AnalyzerFunction | None,
        rules: int = 1,
        identifiers: bool = False,
    ) -> None:
        self.function = function
        self.signs, self.cased = rules > 1, identifiers
        self._rules = FirstRules(language, stop_words) if rules == 1 else SecondRules(language, stop_words, identifiers)
        self._runs = Runs(self._analyze, _CACHED_STRINGS, LONGEST_WORD, self.signs)
        self._phrase_runs = Runs(self._phrase_terms, _CACHED_STRINGS, LONGEST_WORD, self.signs)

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
        """Each run's terms, given runs as the inverter cuts them: with ASCII in lower case, unless `cased`."""
        stop_words = self._rules.stop_words
        return (
            self._analyze(run) if not word else () if word in stop_words else (stem or word,)
            for run, word, stem in self._stemmed(runs)
        )

    def tokens_of_runs(self, runs: list[str]) -> Iterator[Iterable[Placed]]:
        """As `terms_of_runs`, with each term's word and position. A stop word has None for its term."""
        stop_words = self._rules.stop_words
        for run, word, stem in self._stemmed(runs):
            if word:
                yield ((None if word in stop_words else stem or word, word, 0),)
            else:
                yield chain.from_iterable(self._placed_words(run))

    def _placed_words(self, run: str) -> Iterator[Iterable[Placed]]:
        """What `tokens` gives, a word at a time and without offsets, so that no Python code runs for each character."""
        position, stop_words = 0, self._rules.stop_words
        for word in self._rules.words(run):
            start, end, shape = word
            if shape < Shape.UNSPACED:
                term, written = self._rules.read(run[start:end], shape)
                if term or shape != Shape.WHOLE:
                    yield ((term or None, written, position),)
                position += shape != Shape.WHOLE
                continue
            # Characters and pairs take turns, so a character is at an even half-step and a pair at an odd one.
            terms, first = _grams(run, word), 2 * position - (shape == Shape.CONTINUED)
            if stop_words.isdisjoint(terms):
                yield zip(terms, terms, map(floordiv, count(first), repeat(2)), strict=False)
            else:
                marked = ((None if term in stop_words else term, term) for term in terms)
                steps = enumerate(marked, first)
                yield [(term, gram, half // 2) for half, (term, gram) in steps if term is not None or half % 2 == 0]
            position += (len(terms) + 1) // 2

    def _stemmed(self, runs: list[str]) -> Iterator[tuple[str, str, str]]:
        """Each run with its word and stem if it is one plain word, since those can be stemmed together."""
        plain = [run if run.isascii() and len(run) <= LONGEST_WORD and run.isalnum() else "" for run in runs]
        if self.cased:
            plain = [word.lower() if is_one_part(word) else "" for word in plain]
        return zip(runs, plain, self._rules.stem_all(plain), strict=True)

    def phrase_terms(self, text: str) -> Sequence[str | bytes]:
        """Gives the terms that take a position each, stop words among them. Those of short runs are cached."""
        return self._phrase_runs.terms(text) if self.function is None else self._call(self.function, text)

    def _phrase_terms(self, run: str) -> Iterator[Any]:
        return map(term_of, filter(has_position, self.tokens(run)))

    def located(self, text: str) -> Iterator[Token]:
        """As `tokens`, but a user's function is given one run of the text at a time, so that its terms have places."""
        if self.function is None:
            yield from self.tokens(text)
            return
        positions = count()
        for run in re.finditer(r"\S+", text):
            terms = self.terms(run[0])
            places = {term: (start, end) for start, end, term in reversed(self._locate(run[0], frozenset(terms)))}
            for term in terms:
                start, end = places.get(term, (0, len(run[0])))
                yield Token(term, term, next(positions), run.start() + start, run.start() + end, Kind.WORD)

    def tokens(self, text: str) -> Iterator[Token]:
        """The text's tokens, in order of position. Those that are not stop words are exactly its `terms`.

        A user's function tells nothing but terms, so each of them is a word that spans the whole text.
        """
        if self.function is not None:
            for position, term in enumerate(self._call(self.function, text)):
                yield Token(term, term, position, 0, len(text), Kind.WORD)
            return
        position = 0  # of the next word or character
        for at, run in self._runs.cut(text):
            for word in self._rules.words(run):
                for term, written, start, end, kind in self._tokens_of_word(run, word):
                    yield Token(term, written, position - (kind is Kind.PAIR), at + start, at + end, kind)
                    position += kind is not Kind.PAIR and kind is not Kind.WHOLE

    def matches(self, text: str, terms: Collection[str]) -> Iterator[Match]:
        """Where the given terms are, in order. Python code runs only for the runs that have one, or are long."""
        wanted = frozenset(terms)
        if self.function is not None:
            return self._matches_of_function(text, wanted)
        return self._runs.matches(text, wanted, self.spans, not self.cased)

    def _matches_of_function(self, text: str, wanted: frozenset[str]) -> Iterator[Match]:
        for run in re.finditer(r"\S+", text):
            if present := wanted.intersection(self.terms(run[0])):
                at, found = run.start(), sorted(self._locate(run[0], present))
                yield from ((at + start, at + end, term) for start, end, term in found if term in present)

    def spans(self, text: str, wanted: frozenset[str] | None = None) -> Iterator[Match]:
        """The built-in analysis with offsets, of all terms or of the wanted ones."""
        for word in self._rules.words(text):
            terms = self._terms_of_word(text, word)
            if wanted is None or not wanted.isdisjoint(terms):
                for (low, high), term in zip(_places(text, word), terms, strict=True):
                    if term and (wanted is None or term in wanted):
                        yield low, high, term

    def _analyze(self, run: str) -> Iterable[str]:
        """The terms are made as they are drawn, since one run may be a whole document."""
        if run.isascii() and run.isalnum() and (not self.cased or is_one_part(run)):
            return [term] if (term := self._rules.term(run.lower())) else []
        return filter(None, chain.from_iterable(self._terms_of_word(run, word) for word in self._rules.words(run)))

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
        start, end, shape = word
        if shape < Shape.UNSPACED:
            return [self._rules.read(text[start:end], shape)[0]]
        terms, stop_words = _grams(text, word), self._rules.stop_words
        return terms if stop_words.isdisjoint(terms) else ["" if term in stop_words else term for term in terms]

    def _tokens_of_word(self, text: str, word: Word) -> Iterator[tuple[str, str, int, int, Kind]]:
        """Tokens without their positions. A pair or a whole has none of its own, so as a stop word it is left out."""
        start, end, shape = word
        if shape < Shape.UNSPACED:
            term, written = self._rules.read(text[start:end], shape)
            if term:
                yield term, written, start, end, Kind.WHOLE if shape == Shape.WHOLE else Kind.WORD
            elif shape != Shape.WHOLE:
                yield written, written, start, end, Kind.STOP
            return
        kinds = cycle((Kind.CHARACTER, Kind.PAIR) if shape == Shape.UNSPACED else (Kind.PAIR, Kind.CHARACTER))
        for term, (low, high), kind in zip(_grams(text, word), _places(text, word), kinds, strict=False):
            if term not in self._rules.stop_words:
                yield term, term, low, high, kind
            elif kind is Kind.CHARACTER:
                yield term, term, low, high, Kind.STOP

    @staticmethod
    def _call(function: AnalyzerFunction, text: str) -> list[str]:
        found = function(text)
        terms = list(found) if isinstance(found, Iterable) and not isinstance(found, str) else [None]
        if not all(isinstance(term, str) for term in terms):
            raise InvalidArgument(f"the analyzer must return a list of strings, not {found!r:.80}")
        return terms  # type: ignore[return-value]


def _grams(text: str, word: Word) -> list[str]:
    """The characters and pairs of a piece of unspaced text."""
    start, end, shape = word
    return grams(fold_characters(text[start:end]), add)[shape == Shape.CONTINUED :]


def _places(text: str, word: Word) -> list[tuple[int, int]]:
    """Where each of a word's terms comes from."""
    start, end, shape = word
    if shape < Shape.UNSPACED:
        return [(start, end)]
    edges = accumulate(map(len, characters(text[start:end])), initial=start)
    return grams(list(pairwise(edges)), lambda first, second: (first[0], second[1]))[shape == Shape.CONTINUED :]
