"""Puts back the accents that a stemmer's rules need, on a word that has lost them all.

Snowball's Portuguese rules remove -ação but not -acao. Every spelling of a word is first made plain, and then given
the ending that such words usually have. A wrong guess can only change the stem, and does so for all spellings alike.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache

from .spelling import plain_letters, usual_spelling

LONGEST_ENDING = 7
_BACK_VOWELS, _FRONT_VOWELS = str.maketrans("i", "ı"), str.maketrans("ou", "öü")


class Endings:
    """Respells the longest of the endings that a plain word has."""

    def __init__(self, endings: Iterable[str]) -> None:
        self.spelt = {plain_letters(usual_spelling(ending)): ending for ending in endings}

    def __call__(self, word: str) -> str:
        for start in range(max(len(word) - LONGEST_ENDING, 0), len(word)):
            if ending := self.spelt.get(word[start:]):
                return word[:start] + ending
        return word


def turkish(word: str) -> str:
    """Follows vowel harmony, which the stemmer checks. Only a and e show whether their neighbours are back or front."""
    last = max(word.rfind("a"), word.rfind("e"))
    if last < 0:
        word = word.translate(_FRONT_VOWELS)
    else:  # The other vowels agree with the next a or e, or else with the last.
        parts = re.findall("[^ae]*[ae]", word[: last + 1])
        parts[-1] += word[last + 1 :]
        word = "".join(part.translate(_BACK_VOWELS if "a" in part else _FRONT_VOWELS) for part in parts)
    return re.sub("(?<=[aeıioöuü])g", "ğ", re.sub("(?<=..m[ıiuü])s", "ş", word))


@cache
def restorer(language: str) -> Callable[[str], str] | None:
    """Gives the function that puts back a word's accents, or None if the language's stemmer needs none."""
    if language in ("english", "porter", "none"):
        return None
    if language == "turkish":
        return turkish
    from .endings import ENDINGS

    return Endings(ENDINGS[language].split()) if language in ENDINGS else None
