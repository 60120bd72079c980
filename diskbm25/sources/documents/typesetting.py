"""Gives back the words that typesetting took apart: at the ends of lines, in ligatures and under accents."""

import re
import unicodedata
from collections.abc import Sequence

_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's bitmap fonts do not name their glyphs, so a ligature comes as its place in the font.
_TEX_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ", strict=True))
_TEX_LIGATURE = re.compile("[\x0b\x0c\x0e\x0f\x1b-\x1f](?:(?=[a-z])|(?<=[a-z].))")
# TeX draws an accent and then the letter under it. An acute before a consonant is more likely an apostrophe.
_ACCENTS = dict(zip("¨´ˆ˜ˇ˚¸", "\u0308\u0301\u0302\u0303\u030c\u030a\u0327", strict=True))
_ACCENTED = re.compile("[¨´ˆ][aeiıouyAEIOUY]|˜[anoANO]|ˇ[cenrszCENRSZ]|˚[auAU]|¸[cC]")
_UNPRINTED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LEADER = re.compile(r" ?(?:\. ?){6,}")  # In a table of contents, such dots would fill a snippet.
_UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"
_WRAPPED = re.compile(f"\n(?={_UNSPACED})(?<=.{{15}}{_UNSPACED}\n)")  # A shorter line is a heading or a list's item.

_BREAK = "\ufffe"  # PDFium puts this in place of a hyphen that ends a line, and joins the lines.
_OTHER_BREAK = re.compile(r"[-\u2010\xad](?<=[^\W\d].) ?\n(?=[^\W\d])")
_BROKEN = re.compile(rf"(?<![\w-])[\w-]+(?:{_BREAK}[\w-]+)+")


def as_written(pages: Sequence[str]) -> list[str]:
    """Mends the text of a document's pages. They come together, since one shows how another spells a word."""
    pages = [_OTHER_BREAK.sub(_BREAK, _letters(page)) for page in pages]
    words = {word for page in pages for word in re.findall(rf"[\w{_BREAK}-]+", page.lower())}
    pages = [_BROKEN.sub(lambda found: _joined(found[0], words), page) if _BREAK in page else page for page in pages]
    return [_WRAPPED.sub("", page).replace(_BREAK, "-").replace("\xad", "") for page in pages]


def _letters(text: str) -> str:
    text = _TEX_LIGATURE.sub(lambda found: _TEX_LIGATURES[found[0]], text.replace("\r\n", "\n"))
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _ACCENTED.sub(lambda found: _composed(*found[0]), text)
    return _LEADER.sub(" … ", _UNPRINTED.sub(" ", text))


def _composed(accent: str, letter: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])


def _joined(broken: str, words: set[str]) -> str:
    """Drops the hyphen at a line's end, unless there is a sign that it belongs to the word."""
    closed, hyphenated = broken.replace(_BREAK, ""), broken.replace(_BREAK, "-")
    if closed.lower() in words:
        return closed
    before, _, after = broken.partition(_BREAK)
    starts_anew = after[0].isdigit() or (after[0].isupper() and not before[-1].isupper())
    # Typesetters break a word that has hyphens of its own only at those.
    return hyphenated if starts_anew or "-" in closed or hyphenated.lower() in words else closed
