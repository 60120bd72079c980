"""The versions of the rules of analysis. Indexes hold the terms that they gave, so a released version never changes."""

from collections.abc import Iterable, Iterator

from .accents import restorer
from .compounds import find_compounds
from .languages import ENGLISH, Stemmers
from .spelling import bare_symbol, plain_letters, usual_spelling
from .words import Shape, Word, find_words, fold, strip_accents

LONGEST_WORD = 64  # A longer word is neither stemmed nor cached.


class FirstRules:
    """The rules of format 1. Accents come off after stemming, except in English, whose stemmer knows none."""

    def __init__(self, language: str, stop_words: Iterable[str]) -> None:
        self.stop_words = frozenset(stop_words)
        self._english = language in ENGLISH
        self._stemmers = Stemmers(language)

    def words(self, run: str) -> Iterator[Word]:
        return find_words(run, self._english)

    def read(self, written: str, shape: int) -> tuple[str, str]:
        """A word's term, which is empty for a stop word, and its folded form without accents."""
        word = fold(written)
        return self.term(word), strip_accents(word)

    def term(self, word: str) -> str:
        """The term of a folded word, which is empty for a stop word."""
        if word in self.stop_words:
            return ""
        if self._english:
            word = strip_accents(word.removesuffix("'s"))
            if word in self.stop_words:
                return ""
        if len(word) <= LONGEST_WORD:
            word = self._stemmers.stem_all([word])[0] or word  # A few words stem to nothing.
        return strip_accents(word)

    def stem_all(self, words: list[str]) -> list[str]:
        """The stems of words of ASCII letters and digits in lower case. A few are empty."""
        return [*map(strip_accents, self._stemmers.stem_all(words))]


class SecondRules:
    """A word is reduced to how people type it plainly before it is stemmed, so its spellings all give one term."""

    def __init__(self, language: str, stop_words: Iterable[str], identifiers: bool) -> None:
        self.stop_words = frozenset(usual_spelling(word) for word in map(_without_last_dot, stop_words))
        self._english, self._serbian, self._identifiers = language in ENGLISH, language == "serbian", identifiers
        self._stemmers = Stemmers(language)
        self._restore = restorer(language)

    def words(self, run: str) -> Iterator[Word]:
        return find_compounds(run, self._english, self._identifiers)

    def read(self, written: str, shape: int) -> tuple[str, str]:
        """A word's term, which is empty for a stop word, and its plain form."""
        if shape == Shape.SYMBOL:
            symbol = bare_symbol(written)
            return "" if symbol in self.stop_words else symbol, symbol
        if written.isascii() and written.isalnum():
            word = written.lower()
            return self.term(word), word
        spelt = usual_spelling(fold(written))
        word = self._plain(spelt)
        # Stop words are told by their accents and dots: Spanish "te" is one but "té" is tea, and "I.T." is not "it".
        if spelt in self.stop_words or (self._english and spelt.removesuffix("'s") in self.stop_words):
            return "", word
        bare = word.removesuffix("'s") if self._english else word
        return self._stem(bare), word

    def term(self, word: str) -> str:
        """The term of a word of ASCII letters and digits in lower case, which is empty for a stop word."""
        if word in self.stop_words:
            return ""
        if self._english and len(word) <= LONGEST_WORD:  # Most words of queries come here, so it is spared two calls.
            return self._stemmers.stem_all([word])[0] or word
        return self._stem(word)

    def stem_all(self, words: list[str]) -> list[str]:
        """The stems of plain words. A few are empty."""
        if self._english:  # Its stemmer neither needs accents nor adds them.
            return self._stemmers.stem_all(words)
        stems = self._stemmers.stem_all(words if self._restore is None else [*map(self._restore, words)])
        return [self._plain(usual_spelling(stem)) for stem in stems]

    def _stem(self, word: str) -> str:
        return (self.stem_all([word])[0] or word) if len(word) <= LONGEST_WORD else word

    def _plain(self, word: str) -> str:
        return plain_letters(word.replace("đ", "dj") if self._serbian else word)


def _without_last_dot(word: str) -> str:
    """The word of "e.g." ends at its last letter."""
    return word.removesuffix(".") if word.count(".") > 1 else word
