"""Cuts LaTeX into prose and citations. No macro is expanded, and a draft that would not compile is still read."""

import re
import unicodedata
from collections.abc import Iterator

from .commands import VERBATIM, Arguments, cites, spell_key
from .parts import BLANK_LINE, PLACEHOLDER, Break, Citation, Input, Item, Part, placeholder

_TOKEN = re.compile(
    rf"""
      (?P<verbatim>{VERBATIM})
    | (?P<accent>\\(?:["'`^~=.]|[cvuHkr](?![a-zA-Z])[ ]?))(?:\{{\\?(?P<braced>[a-zA-Z])\}}|\\?(?P<letter>[a-zA-Z]))
    | \\(?P<command>[a-zA-Z@]+)\*?
    | (?P<placeholder>{PLACEHOLDER}|\[@\?\])
    | (?P<blank>{BLANK_LINE})
    | %.* | \\. | \$\$? | [{{}}~&]
    """,
    re.VERBOSE,
)
_CONDITIONAL = re.compile(r"%.*|\\(?:(if(?!f\b)[a-zA-Z@]*(?![a-zA-Z@{])|else\b|fi\b)|.)")
_NAME = r"\s*(?:\\[a-zA-Z@]+|\\.)"
_DEFINED = re.compile(rf"{_NAME}(?:[^{{}}\n\\]{{0,40}}(?=\{{))?")
_ASSIGNED = re.compile(rf"{_NAME}(?:\s*=)?(?:{_NAME})?")
_BARE_FILE = re.compile(r"[ \t]+([\w./-]+)")

_ACCENTS = dict(
    zip("\"'`^~=.cvuHkr", "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u0328\u030a", strict=True)
)
_SIGNS = {"{": "", "}": "", r"\-": "", r"\/": "", r"\%": "%", r"\&": "&", r"\_": "_", r"\$": "$", r"\#": "#"}
_LETTERS = {"ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "ae": "æ", "oe": "œ", "aa": "å", "AA": "Å"}
_MATHS_ENDS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_MATHS = re.compile(r"(?:equation|(?:fl)?align(?:at)?|gather|multline|(?:IEEE)?eqnarray|(?:display|d)?math)\*?")
_CODE = re.compile(r"(?:[BL]?[vV]erbatim|lstlisting|minted|comment|filecontents|CCSXML)\*?")
_SILENT = re.compile("tikzpicture|algorithmic|alltt|thebibliography")
_HEADINGS = re.compile("(?:sub){0,2}(?:section|paragraph)|part|chapter|title|frametitle")
_INPUTS = {"input": 1, "include": 1, "subfile": 1, "import": 2, "subimport": 2}
# How many of each command's arguments are not prose.
_OPAQUE = {
    **dict.fromkeys(("label", "ref", "eqref", "cref", "Cref", "autoref", "pageref", "nameref", "index"), 1),
    **dict.fromkeys(("includegraphics", "lstinputlisting", "usepackage", "vspace", "hspace", "ensuremath"), 1),
    **dict.fromkeys(("bibliography", "bibliographystyle", "addbibresource", "color", "textcolor", "author"), 1),
    **dict.fromkeys(("setlength", "setcounter", "multicolumn", "multirow", "resizebox", "inputminted"), 2),
}
_DEFINING = re.compile(r"[gex]?def|(?:new|renew|provide|Declare|New|Renew|Provide)\w*?([cC]ommand|[eE]nvironment|cmd)")


def scan_latex(text: str) -> Iterator[Part]:
    return _Scanner(text).parts()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text, self._arguments, self._at = text, Arguments(text), 0
        self._has_body = r"\begin{document}" in text
        self._in_preamble = False
        self._opaque_end = 0  # Up to here the text is a definition, or an argument that is not prose.
        self._closing = ""  # The sign or environment that ends the maths, or the picture, which is being read.

    def parts(self) -> Iterator[Part]:
        while token := _TOKEN.search(self._text, self._at):
            if self._in_prose():
                yield self._text[self._at : token.start()]
            self._at = token.start()
            in_prose, self._at = self._in_prose(), token.end()
            for part in self._read(token):
                if isinstance(part, Citation | Input):
                    yield part._replace(in_prose=in_prose and part.in_prose)
                elif in_prose or not isinstance(part, str):
                    yield part
        if self._in_prose():
            yield self._text[self._at :]

    def _in_prose(self) -> bool:
        return not (self._in_preamble or self._closing) and self._at >= self._opaque_end

    def _read(self, token: re.Match[str]) -> Iterator[Part]:
        sign = token[0]
        if token["command"]:
            yield from self._command(token["command"], token.start())
        elif token["accent"]:
            yield unicodedata.normalize("NFC", (token["braced"] or token["letter"]) + _ACCENTS[sign[1]])
        elif token["placeholder"]:
            yield placeholder(token, r"\cite{%s}", spell_key)
        elif token["blank"]:
            if self._closing in _MATHS_ENDS.values():  # TeX too gives up on maths at a paragraph's end.
                self._closing = ""
            yield Break()
        elif sign == self._closing:
            self._closing = ""
        elif sign in _MATHS_ENDS and self._in_prose():
            self._closing = _MATHS_ENDS[sign]
            yield " "
        elif sign == "\\\\" and self._in_prose():  # It mostly ends a table's row.
            if self._text.startswith("[", self._at):
                self._at = self._arguments.after(self._at, 0)
            yield Break()
        elif sign[0] != "%":
            yield _SIGNS.get(sign, " ")

    def _command(self, name: str, start: int) -> Iterator[Part]:
        arguments = self._arguments
        if cites(name) and (citation := arguments.citation(name, start, self._at)):
            self._at = citation.end
            yield citation
        elif name in ("begin", "end"):
            environment, self._at = arguments.word(self._at)
            if self._at >= self._opaque_end:
                yield from self._begin(environment) if name == "begin" else self._end(environment)
        elif name in _INPUTS:
            yield Input(start, self._file_name(_INPUTS[name]), True)
        elif name == "bibitem":
            key, self._at = arguments.word(arguments.after(self._at, 0))
            yield Item(key)
        elif name in ("item", "par", "caption") or _HEADINGS.fullmatch(name):
            if name == "item" and self._text.startswith("[?]", self._at):  # This is the item's label.
                self._at += 3
            yield Break()
            if _HEADINGS.fullmatch(name):
                yield from self._heading()
        elif self._at >= self._opaque_end:
            self._pass_over(name)
            yield _LETTERS.get(name, " ")

    def _heading(self) -> Iterator[Part]:
        """Sets a heading apart if it has no markup. Any other runs on into the first sentence."""
        words, end = self._arguments.word(self._at)
        if re.fullmatch(r"[^\\%$\[]*", words):
            self._at = end
            yield from (words, Break())

    def _pass_over(self, name: str) -> None:
        if name == "documentclass":
            self._in_preamble = self._has_body
        elif name == "endinput":
            self._at = len(self._text)
        elif name == "iffalse":
            self._at = self._end_of_branch()
        elif name in ("let", "newif") and (
            names := (_ASSIGNED if name == "let" else _DEFINED).match(self._text, self._at)
        ):
            self._at = names.end()
        elif name in _OPAQUE:
            self._opaque_end = self._arguments.after(self._at, _OPAQUE[name])
        elif kind := _DEFINING.fullmatch(name):
            defined = _DEFINED.match(self._text, self._at)
            self._at = defined.end() if defined else self._arguments.after(self._at, 1)
            groups = 1 + ("Document" in name) + name.endswith("nvironment") if kind[1] else 1
            self._opaque_end = self._arguments.after(self._at, groups)

    def _end_of_branch(self) -> int:
        depth = 1
        for token in _CONDITIONAL.finditer(self._text, self._at):
            if token[1] == "fi" or (token[1] == "else" and depth == 1):
                if not (depth := depth - 1):
                    return token.end()
            elif token[1] and token[1] != "else":
                depth += 1
        return len(self._text)

    def _begin(self, environment: str) -> Iterator[Part]:
        if _CODE.fullmatch(environment):
            end = self._text.find(rf"\end{{{environment}}}", self._at)
            self._at = len(self._text) if end < 0 else end
        elif environment == "document":
            self._in_preamble, self._closing = False, ""
        elif not self._closing and (_MATHS.fullmatch(environment) or _SILENT.fullmatch(environment)):
            self._closing = environment
            yield " "
        elif not self._closing:
            if environment.startswith(("tabular", "longtable", "minipage", "subfigure", "wrap", "figure", "table")):
                groups = 0 if environment.startswith(("figure", "table")) else 1 + (environment[-1] in "x*")
                self._opaque_end = self._arguments.after(self._at, groups)
            yield Break()

    def _end(self, environment: str) -> Iterator[Part]:
        if environment == "document":
            self._at = len(self._text)
        elif environment == self._closing:
            self._closing = ""
        elif not self._closing:
            yield Break()

    def _file_name(self, groups: int) -> str:
        if bare := _BARE_FILE.match(self._text, self._at):
            self._at = bare.end()
            return bare[1]
        names = []
        for _ in range(groups):
            name, self._at = self._arguments.word(self._at)
            names.append(name)
        return "/".join(filter(None, names))
