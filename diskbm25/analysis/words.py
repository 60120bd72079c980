"""Finds the words of any Unicode text, and folds away the differences that readers ignore."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import TypeVar

_Part = TypeVar("_Part")


class Shape:
    """What a stretch of text is. These are plain numbers, since an enum's members are slow to look up."""

    PLAIN = 0
    SYMBOL = 1  # such as an emoji, which is a term as it stands
    WHOLE = 2  # a compound, whose parts follow it
    UNSPACED = 3
    CONTINUED = 4  # unspaced text whose first character is the last of the piece before


Word = tuple[int, int, int]  # its start, end and shape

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


def first_class(point: int) -> str:
    """A character's class under the first rules: w(ord), u(nspaced), m(ark), an apostrophe, or a space."""
    category = unicodedata.category(chr(point))
    if chr(point) in "'’ʼ＇":
        return "'"
    if category[0] == "M" or point in _INVISIBLE or 0x1160 <= point <= 0x11FF or point in (0xFF9E, 0xFF9F):
        return "m"  # Hangul vowels and finals, and half-width voicing signs, compose as marks do.
    if 0x2F00 <= point <= 0x2FD5:
        return "u"  # These are radicals, which PDFs give for the characters that they look like.
    if category[0] in "LN":
        return "u" if category != "Nd" and any(low <= point <= high for low, high in _UNSPACED) else "w"
    return " "


class Table(dict[int, str]):
    """A table for `str.translate` that fills as characters are met. Only the first plane is kept, to bound its size."""

    def __init__(self, translate: Callable[[int], str]) -> None:
        self._translate = translate

    def __missing__(self, point: int) -> str:
        found = self._translate(point)
        if point <= 0xFFFF:
            self[point] = found
        return found


_CLASSES = Table(first_class)

_MOST_MARKS = "m" * 30  # Normalising is quadratic in a run of marks. Unicode's stream-safe format stops at 30 too.
# The class j is an apostrophe that joins. No group repeats, since `re` would keep a record of each repetition.
_WORD = "(u[um]*)|w[wmj]*"
_PIECE = 2048  # characters of unspaced text that are analysed at a time


def classify(text: str, table: Table) -> str:
    """The class of each character."""
    return text.translate(table).replace(f"{_MOST_MARKS}m", f"{_MOST_MARKS} ")


def find_words(text: str, join_apostrophes: bool) -> Iterator[Word]:
    """Each word, or stretch of unspaced text, under the first rules."""
    classes = classify(text, _CLASSES)
    for match in re.finditer(_WORD, classes.replace("'w", "jw") if join_apostrophes else classes):
        if match.lastindex is None:
            yield match.start(), match.end(), Shape.PLAIN
        else:
            yield from pieces(classes, *match.span())


def pieces(classes: str, start: int, end: int) -> Iterator[Word]:
    """Cuts a long stretch of unspaced text. A piece starts with the last one's last character, so no pair is lost."""
    shape = Shape.UNSPACED
    while end - start > _PIECE and (cut := classes.find("u", start + _PIECE, end)) > 0:
        yield start, cut, shape
        start, shape = classes.rindex("u", start, cut), Shape.CONTINUED
    yield start, end, shape


def characters(stretch: str) -> list[str]:
    """Splits unspaced text into its characters, each with its marks."""
    classes = stretch.translate(_CLASSES)
    if "m" not in classes:
        return list(stretch)
    return [stretch[match.start() : match.end()] for match in re.finditer(".m*", classes)]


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
    """Normalises a word by NFKC, folds its case, and drops its invisible characters."""
    if word.isascii():
        return word.lower()
    compatible = unicodedata.normalize("NFKC", word).translate(_SPELLING)
    return unicodedata.normalize("NFKC", compatible.casefold().replace("i\u0307", "i"))  # İ folds to i and a dot


def strip_accents(word: str) -> str:
    """Strips accents from Latin and Greek letters only, since elsewhere a mark makes another letter."""
    if word.isascii():
        return word
    bare = re.sub("(?<=[\0-\u03ff])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")
