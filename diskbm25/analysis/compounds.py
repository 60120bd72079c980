"""Finds words under the second rules, which also know initials, `C++`, emoji and the parts of identifiers."""

import re
import unicodedata
from collections.abc import Iterator

from .repertoire import is_newer
from .words import Shape, Table, Word, classify, first_class, pieces

_PICTURES = (
    (0x231A, 0x231B),
    (0x23E9, 0x23FA),
    (0x2600, 0x2767),
    (0x2795, 0x2797),
    (0x2B05, 0x2B07),
    (0x2B1B, 0x2B1C),
    (0x2B50, 0x2B55),
    (0x1F000, 0x1FAFF),
)
_SIGNS = {".": ".", "．": ".", "+": "+", "＋": "+", "#": "#", "＃": "#", "♯": "#"}


def _class(point: int) -> str:
    """Adds to the first rules' classes: d(igit), s(ymbol), f(lag's half), and a dot, a plus or a sharp."""
    if is_newer(point):
        return "u" if 0x3400 <= point <= 0x9FFF or 0x20000 <= point <= 0x3FFFF else "s"
    if 0x1F3FB <= point <= 0x1F3FF:  # A skin tone does not change what an emoji means.
        return " "
    if 0x1F1E6 <= point <= 0x1F1FF:
        return "f"
    found = _SIGNS.get(chr(point)) or first_class(point)
    if found == " " and any(low <= point <= high for low, high in _PICTURES):
        return "s"
    return "d" if found == "w" and unicodedata.category(chr(point))[0] == "N" else found


def _case(point: int) -> str:
    """A character of a word is U(pper), l(ower or without case), a d(igit), a m(ark), or the s of a plural."""
    category = unicodedata.category(chr(point))
    if category in ("Lu", "Lt"):
        return "U"
    return "s" if point == ord("s") else {"L": "l", "N": "d"}.get(category[0], "m")


_CLASSES, _CASES = Table(_class), Table(_case)

# The patterns are over classes, where j is an apostrophe that joins. Only a bounded group repeats, since `re` keeps
# a record of each repetition.
_WORD = (
    r"(?P<unspaced>u[um]*)"
    r"|(?P<symbol>s|ff?)"
    r"|(?P<initials>wm*(?:\.wm*){1,30}(?:jw)?(?![wdmj]))"  # U.S.A
    r"|(?P<degree>(?:wm*wm*\.wm*|wm*\.wm*wm*)(?![wdmj]))"  # Ph.D, M.Sc
    r"|(?P<name>w(?:\+\+|#)(?![w+#]))"  # C++, F#
    r"|[wd][wdmj]*(?P<signs>(?:\+\+?|#)(?![wd+#]))?"  # CD4+, Notepad++
)
# A part ends before a capital that follows a small letter, before the last of several capitals, and around digits.
_PART = r"U[Um]*(?:sm*)?(?![lsm])|U?[lsm]+|d[dm]*"
_SHAPES = {"symbol": Shape.SYMBOL, "initials": Shape.PLAIN, "name": Shape.PLAIN}


def find_compounds(text: str, join_apostrophes: bool, identifiers: bool) -> Iterator[Word]:
    """Each word, symbol, or piece of unspaced text. A compound comes whole, and then in its parts."""
    if "·" in text:  # In Catalan it is part of the word, so it is classed as a soft hyphen is.
        text = re.sub("(?<=[lL])·(?=[lL])", "\xad", text)
    classes = classify(text, _CLASSES)
    if join_apostrophes:
        classes = classes.replace("'w", "jw").replace("'d", "jd")
    for match in re.finditer(_WORD, classes):
        (start, end), found = match.span(), match.lastgroup
        if found == "unspaced":
            yield from pieces(classes, start, end)
        elif found == "degree":
            dot = classes.index(".", start)
            yield from ((start, end, Shape.WHOLE), (start, dot, Shape.PLAIN), (dot + 1, end, Shape.PLAIN))
        elif found in _SHAPES:
            yield start, end, _SHAPES[found]
        else:
            if found == "signs":
                yield start, end, Shape.WHOLE
                end = match.start(found)
            if identifiers:
                yield from _parts(text, classes, start, end)
            else:
                yield start, end, Shape.PLAIN


def is_one_part(word: str) -> bool:
    """Whether a word of ASCII letters and digits is plainly no identifier."""
    return word.isdigit() or (word.isalpha() and (word[1:].islower() or word.isupper() or len(word) == 1))


def _parts(text: str, classes: str, start: int, end: int) -> Iterator[Word]:
    """An identifier and its parts, or a word alone. What follows an apostrophe stays with the last part."""
    apostrophe = classes.find("j", start, end)
    parts = re.finditer(_PART, text[start : end if apostrophe < 0 else apostrophe].translate(_CASES))
    low = start
    for part in parts:
        if part.start() and classes[start + part.start()] != "m":
            if low == start:
                yield start, end, Shape.WHOLE
            yield low, start + part.start(), Shape.PLAIN
            low = start + part.start()
    yield low, end, Shape.PLAIN
