"""Finds the words of any Unicode text, and folds away the differences that readers ignore."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import TypeVar

_Part = TypeVar("_Part")
Word = tuple[int, int, bool, bool]  # its start and end, whether it is unspaced, and whether its first character repeats

# Scripts written without spaces, and Hangul, whose words carry their particles.
_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1100, 0x115F),  # Hangul initials
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x31FF),  # kana, Bopomofo, Hangul letters
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul syllables
    (0xF900, 0xFAFF),  # compatibility Han
    (0xFF66, 0xFFDC),  # half-width kana and Hangul
    (0x20000, 0x3FFFF),  # rarer Han
)
_INVISIBLE = dict.fromkeys([0xAD, 0x200C, 0x200D, 0x2060, *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)])
_SPELLING = {**_INVISIBLE, ord("’"): "'", ord("ʼ"): "'"}


class _Classes(dict[int, str]):
    """A character's class: w(ord), u(nspaced), m(ark), an apostrophe, or a space."""

    def __missing__(self, point: int) -> str:
        category = unicodedata.category(chr(point))
        if chr(point) in "'’ʼ＇":
            found = "'"
        elif category[0] == "M" or point in _INVISIBLE or 0x1160 <= point <= 0x11FF or point in (0xFF9E, 0xFF9F):
            found = "m"  # Hangul vowels and finals, and half-width voicing signs, compose as marks do
        elif 0x2F00 <= point <= 0x2FD5:
            found = "u"  # radicals, which PDFs give for the characters that they look like
        elif category[0] in "LN":
            found = "u" if category != "Nd" and any(low <= point <= high for low, high in _UNSPACED) else "w"
        else:
            found = " "
        if point <= 0xFFFF:
            self[point] = found
        return found


_CLASSES = _Classes()

_MOST_MARKS = "m" * 30  # Normalising is quadratic in a run of marks. Unicode's stream-safe format stops at 30 too.
# The class j is an apostrophe that joins. No group repeats, since `re` would keep a record of each repetition.
_WORD = "(u[um]*)|w[wmj]*"
_PIECE = 2048  # characters of unspaced text that are analysed at a time


def find_words(text: str, join_apostrophes: bool) -> Iterator[Word]:
    """Each word, or stretch of unspaced text.

    A long stretch comes in pieces. Each starts with the last character of the one before, so that no pair is lost.
    """
    classes = text.translate(_CLASSES).replace(f"{_MOST_MARKS}m", f"{_MOST_MARKS} ")
    for match in re.finditer(_WORD, classes.replace("'w", "jw") if join_apostrophes else classes):
        (start, end), unspaced, repeats = match.span(), match.lastindex is not None, False
        while unspaced and end - start > _PIECE and (cut := classes.find("u", start + _PIECE, end)) > 0:
            yield start, cut, True, repeats
            start, repeats = classes.rindex("u", start, cut), True
        yield start, end, unspaced, repeats


def characters(stretch: str) -> list[str]:
    """Of unspaced text, each with its marks."""
    classes = stretch.translate(_CLASSES)
    if "m" not in classes:
        return list(stretch)
    return [stretch[match.start() : match.end()] for match in re.finditer("um*", classes)]


def grams(parts: list[_Part], join: Callable[[_Part, _Part], _Part]) -> list[_Part]:
    """Each part and, between them, each pair."""
    found = [parts[0]] * (2 * len(parts) - 1)
    found[::2], found[1::2] = parts, map(join, parts, parts[1:])
    return found


def fold_characters(stretch: str) -> list[str]:
    """Unspaced scripts have no case, so most of their text is folded already."""
    parts = characters(stretch)
    return parts if len(parts) == len(stretch) and unicodedata.is_normalized("NFKC", stretch) else [*map(fold, parts)]


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    compatible = unicodedata.normalize("NFKC", word).translate(_SPELLING)
    return unicodedata.normalize("NFKC", compatible.casefold().replace("i\u0307", "i"))  # İ folds to i and a dot


def strip_accents(word: str) -> str:
    """From Latin and Greek letters only: elsewhere a mark makes another letter."""
    if word.isascii():
        return word
    bare = re.sub("(?<=[\0-\u03ff])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")
