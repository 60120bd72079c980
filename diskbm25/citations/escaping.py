"""Text as LaTeX that BibTeX can carry and pdfLaTeX can print."""

import re
import unicodedata
from functools import lru_cache

# BibTeX counts a brace even after a backslash, so braces are spelt as words.
_SPECIAL = {
    **{mark: f"\\{mark}" for mark in "#$%&_"},
    "\\": r"{\textbackslash}",
    "{": r"{\textbraceleft}",
    "}": r"{\textbraceright}",
    "~": r"{\textasciitilde}",
    "^": r"{\textasciicircum}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
    "|": r"{\textbar}",
    '"': "{''}",
}
_PLAIN = {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "\u2010": "-", "\u2011": "-", "\xa0": "~"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328\u0331",
        "`'^~=u.\"rHvdcckb", strict=True)
)  # fmt: skip
_UNUSUAL = re.compile(r"[^ -~]")
_STRAY = re.compile(r"\\(?:url|href|doi|path|cite\w{0,9}|ref)\{[^{}]*\}|\\.|[$%&#_^]")
# LaTeX's default font encoding lacks these commands, so they are set in T1, whatever the document uses.
_T1 = re.compile(
    r"\\k(?: [a-zA-Z]|\{[a-zA-Z]\})"
    r"|\\(?:dj|DJ|dh|DH|th|TH|ng|NG|guil(?:lem[oe]t|singl)(?:left|right)|quote(?:dbl|singl)base|textquotedbl)\b ?"
)
# Better BibTeX writes these commands, which its own @preamble or BibLaTeX would define.
_STAND_INS = {"noopsort": "", "mkbibquote": "``#1''", "mkbibemph": r"\emph{#1}", "mkbibbold": r"\textbf{#1}"}
# Without the url package, a style would take the _, % and # of an address for LaTeX's own.
_ADDRESSES = (
    r"\ifx\urlstyle\undefined"
    r" \providecommand{\plainaddress}[1]{\texttt{\detokenize{#1}}\endgroup}"
    r" \providecommand{\url}{\begingroup\catcode37=12 \catcode35=12 \plainaddress}"
    r" \providecommand{\doi}{doi: \url} \fi"
)


def escaped(text: str) -> str:
    """Spells plain text so that every character is printed, and none is obeyed."""
    return _spelt("".join(_SPECIAL.get(character, character) for character in " ".join(text.split())))


def repaired(latex: str) -> str:
    """Keeps a value's commands and maths, and escapes the special characters that could only be mistakes."""
    if latex.count("{") != latex.count("}"):
        latex = re.sub(r"\\(.)", lambda found: _SPECIAL[found[1]] if found[1] in "{}" else found[0], latex)
    has_maths, in_maths = _STRAY.findall(latex).count("$") % 2 == 0, False

    def mend(found: re.Match[str]) -> str:
        nonlocal in_maths
        mark = found[0]
        if mark in (r"\(", r"\)") or (mark == "$" and has_maths):
            in_maths = not in_maths
        elif len(mark) == 1 and not (mark in "_^" and (in_maths or r"\ensuremath" in latex)):
            return _SPECIAL[mark]
        return mark

    return _spelt(_STRAY.sub(mend, latex))


def preamble(entries: str) -> str:
    """Gives a @preamble that defines what these entries use and a document may lack, or "" if there is nothing."""
    needed = [
        rf"\providecommand{{\{name}}}[1]{{{body}}}" for name, body in _STAND_INS.items() if f"\\{name}" in entries
    ]
    if re.search(r"(?im)\\(?:url|doi)\b|^\s{0,9}(?:url|doi) *=.*(?<!\\)[_%#&~^$]", entries):
        needed.append(_ADDRESSES)
    return f'@preamble{{"{" ".join(needed)}"}}\n\n' if needed else ""


def _spelt(text: str) -> str:
    """BibTeX works on bytes, so it would cut a letter of UTF-8 in two when it shortens a given name."""
    text = _UNUSUAL.sub(lambda found: _character(found[0]), unicodedata.normalize("NFC", text))
    return _T1.sub(r"{{\\fontencoding{T1}\\selectfont\g<0>}}", text)


@lru_cache(maxsize=4096)
def _character(character: str) -> str:
    """A script that LaTeX has no commands for, such as Chinese, is left for an engine or a package that knows it."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    category = unicodedata.category(character)
    if character in _PLAIN:
        return _PLAIN[character]
    if category in ("Cc", "Cf", "Cs") or category.startswith("Z") or "\u0300" <= character <= "\u036f":
        return " " if character.isspace() else ""
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if marks and letter.isascii() and letter.isalpha():
        for accent in filter(None, map(_ACCENTS.get, marks)):
            letter = f"\\{accent}{{{letter}}}"
        return f"{{{letter}}}"
    if (usual := unicodedata.normalize("NFKC", character)) != character and usual.isascii() and category[0] != "N":
        return escaped(usual)
    if "CYRILLIC" in unicodedata.name(character, ""):
        return character
    if marks and "GREEK" in unicodedata.name(character, ""):
        return _character(letter)
    if (command := get_builtin_uni2latex_dict().get(ord(character))) is not None:
        return f"{{{command}}}"
    if usual.isdecimal() and usual.isascii():
        position = {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(character).partition(" ")[0])
        return rf"{{\ensuremath{{{{}}{position}{usual}}}}}" if position else usual
    return character if usual == character else escaped(usual)
