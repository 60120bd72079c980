"""A BibTeX value as the text that LaTeX would print.

pylatexenc knows the commands. It is given one at a time, so its answers can be cached, and so a stray % or $ in an
abstract cannot hide the rest.
"""

import logging
import re
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text, get_default_latex_context_db

from .papers import plain

logging.getLogger("pylatexenc").addHandler(logging.NullHandler())  # It would print what it tolerates.

_COMMANDS = get_default_latex_context_db()
_CONVERTER = LatexNodes2Text(_COMMANDS)
_ACCENT = r"""\\(?:[`'^"~=.]|[uvHtcdbkr](?![a-zA-Z]))\s?"""
_LETTER = r"(?:\{\s?(?:\\[a-zA-Z]{1,2}\s?|[^\W\d_]{0,2})\}|\\[a-zA-Z]{1,2}(?![a-zA-Z])\s?|[^\W\d_])"
_PIECE = re.compile(
    rf"""
      \\(?:url|path)\{{(?P<address>[^{{}}]*)\}}
    | \\(?:href|noopsort|fontencoding|label|textcolor|color)\{{[^{{}}]*\}}
    | (?P<accent>{_ACCENT}(?:\{{{_ACCENT}{_LETTER}\}}|{_LETTER}))
    | \\(?P<word>[a-zA-Z]+)(?P<space>\s?)(?=(?P<group>\{{[^}}])?)
    | \\(?P<symbol>.)
    | \$(?P<maths>[^$]{{1,400}})(?<!\\)\$(?:(?!\d)|(?<![\s(-]\$))
    | (?P<mark>---?|``|''|~)
    | [{{}}]
    """,
    re.VERBOSE,
)
# Testing the first character spares the plain text a try at each alternative.
_MARKUP = re.compile(rf"(?=[-\\$`'~{{}}])(?:{_PIECE.pattern})", re.VERBOSE)
_MARKS = {"--": "–", "---": "—", "``": "“", "''": "”", "~": " "}
_SYMBOLS = dict.fromkeys("\\ ,;:", " ") | dict.fromkeys("-/!@()[]", "")
# pylatexenc lacks these, or would drop them.
_WORDS = {"textbackslash": "\\", "backslash": "\\", "textless": "<", "textgreater": ">", "textbar": "|"}
_WORDS |= {"textunderscore": "_", "textquotesingle": "'", "textquotedbl": '"', "textbraceleft": "{"}
_WORDS |= {"textbraceright": "}", "textasciitilde": "~", "textasciicircum": "^", "slash": "/", "par": " "}
_SILENT = re.compile(
    r"em|it|bf|rm|sc|sf|sl|tt|cal|relax|selectfont|protect|left|right|[bB]igg?|xspace|unskip|normalfont|displaystyle|tiny|small"
    r"|[lL]arge|\w+(?:shape|series|family|size)"
)


def to_text(latex: str) -> str:
    return plain(_MARKUP.sub(_piece, latex))


def _piece(found: re.Match[str], in_maths: bool = False) -> str:
    """Gives what one match of `_PIECE` prints. One with no named group, such as a brace, prints nothing."""
    if word := found["word"]:
        text = _word(word, found["group"] is not None)
        # TeX drops the space in "Stra\ss e", which is one word.
        is_letter = len(text) == 1 and text.isalpha() and not in_maths
        if in_maths and len(text) > 1:
            return f" {text} "
        return text if is_letter or not text else text + found["space"]
    if accent := found["accent"]:
        return _converted(re.sub(r"\\([ij])(?![a-zA-Z])\s?", r"\1", accent))  # An accent takes the place of the dot.
    if maths := found["maths"]:
        return _PIECE.sub(lambda inner: _piece(inner, True), re.sub(r"(?<!\\)[_^]", "{}", maths)).strip()
    if symbol := found["symbol"]:
        return _SYMBOLS.get(symbol, symbol)
    return found["address"] or _MARKS.get(found["mark"], "")


@lru_cache(maxsize=4096)
def _word(name: str, has_argument: bool) -> str:
    """A command that only styles its argument gives nothing. An unknown one, such as \\BibTeX, gives its name."""
    if name in _WORDS:
        return _WORDS[name]
    if _SILENT.fullmatch(name):
        return ""
    symbol = getattr(_COMMANDS.get_macro_spec(name), "simplify_repl", None)
    if isinstance(symbol, str) and symbol and "%" not in symbol:
        return symbol
    return "" if has_argument or symbol else name


@lru_cache(maxsize=4096)
def _converted(accent: str) -> str:
    return str(_CONVERTER.latex_to_text(accent))
