"""Cuts pandoc's Markdown, and plain text, into prose and citations.

markdown-it-py says which lines are prose. It keeps no offsets within a line, so those are found here.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from .commands import Arguments, cites
from .parts import BLANK_LINE, PLACEHOLDER, Break, Citation, Key, Part, placeholder

_PLAIN_KEY = r"\w(?:\w|[:.#$%&+?<>~/-](?=\w))*"
_KEY = re.compile(rf"(?<![\w@./\\=])@(?:\{{[^{{}}\s]*\}}|\?+|(?:{_PLAIN_KEY})(?![\w@])|(?=[\];]))")
_NOT_A_LINK = r"(?!\(|\[[^@?\[\]]*\])"
_SHARED = rf"""
      (?P<placeholder>{PLACEHOLDER}){_NOT_A_LINK}
    | \\(?P<command>[a-zA-Z]+)\*?
    | (?P<brackets>\[[^\[\]@]*@[^\[\]]*\])(?P<unlinked>{_NOT_A_LINK})?
    | \b(?:https?://|www\.)[^\s<>\[\]]+
"""
_IN_TEXT = re.compile(rf"{_SHARED} | (?P<blank>{BLANK_LINE})", re.VERBOSE)
_IN_MARKDOWN = re.compile(
    rf"""
      (?P<code>`+) | (?P<comment><!--) | \\begin\{{(?P<environment>equation|align|gather|multline)
    | {_SHARED}
    | \\(?P<escaped>[^\w\s])
    | \$\$(?:[^$]|\$(?!\$))*\$\$ | \$(?![\s$])(?:[^$\\]|\\.)*(?<!\s)\$(?!\d)
    | </?[a-zA-Z][^<>]*> | \]\((?:[^()]|\([^()]*\))*\) | \{{[\#.][^{{}}]*\}} | \[\^[^\[\]\s]+\]:?
    | ^[ ]{{0,3}}\[[^\[\]@?\n]+\]:[ \t]*\S+[ \t]*(?:".*"[ \t]*)?$
    | (?P<bare>{_KEY.pattern})
    | (?P<row>\|[ \t]*$)
    | [*\[\]|]+ | ^[ \t]*(?:[>\#]+|[-+]|\d{{1,9}}[.)])(?=[ \t])
    """,
    re.VERBOSE | re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"[ ]?---[ \t]*\n(?![ \t]*\n)(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_RAW_HTML = re.compile(r"\s*<(?:pre|script|style|textarea)\b", re.IGNORECASE)
_EXAMPLE = re.compile(r"^[ \t]*\(@([\w-]+)\)", re.MULTILINE)
# pandoc-crossref and Quarto refer to figures and the like as if they cited them.
_CROSS_REFERENCE = re.compile(r"(?i:fig|tbl|sec|eq|lst|thm|lem|cor|prp|def|exm|exr)[:-]")


def spell_key(id: str) -> str | None:
    if re.fullmatch(_PLAIN_KEY, id) and not {"<", ">"} & set(id):
        return f"@{id}"
    return f"@{{{id}}}" if id.isprintable() and re.fullmatch(r"[^{}\[\]<>\\\s]+", id) else None


def scan_text(text: str) -> Iterator[Part]:
    return _Scanner(text, _IN_TEXT).parts(0, len(text))


def scan_markdown(text: str) -> Iterator[Part]:
    from markdown_it import MarkdownIt

    scanner, body = _Scanner(text, _IN_MARKDOWN), text
    if front := _FRONT_MATTER.match(text):
        listed = [Key("*", 0, 0, spell_key)] if "@*" in front[0] else []
        yield Citation(*front.span(), [*listed, *scanner.keys(*front.span())], in_prose=False)
        body = "\n" * front[0].count("\n") + text[front.end() :]
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    # A footnote that is one citation would pass for a link's definition.
    for block in MarkdownIt("commonmark").disable(["inline", "reference"]).parse(body):
        if block.map and (
            block.type == "inline" or (block.type == "html_block" and not _RAW_HTML.match(block.content))
        ):
            yield from scanner.parts(starts[block.map[0]], min(starts[block.map[1]], len(text)))
            yield Break()


class _Scanner:
    def __init__(self, text: str, tokens: re.Pattern[str]) -> None:
        self._text, self._tokens, self._at = text, tokens, 0
        self._arguments = Arguments(text, comments=False)
        self._examples = set(_EXAMPLE.findall(text))
        self._last_comment_end = text.rfind("-->")

    def parts(self, start: int, end: int) -> Iterator[Part]:
        """Yields the parts of one block. A comment may have run on into it from an earlier one."""
        self._at = max(self._at, start)
        code_ends = _code_ends(self._text, start, end)
        while token := self._tokens.search(self._text, self._at, end):
            yield self._text[self._at : token.start()]
            self._at = code_ends.get(token.start(), token.end())
            yield self._read(token, end)
        yield self._text[self._at : end]

    def keys(self, start: int, end: int) -> Iterator[Key]:
        for found in _KEY.finditer(self._text, start, end):
            name = found[0][1:].strip("{}")
            if name not in self._examples and not _CROSS_REFERENCE.match(name):
                yield Key(name, *found.span(), spell_key)

    def _read(self, token: re.Match[str], end: int) -> Part:
        kind = token.lastgroup
        if kind == "placeholder":
            return placeholder(token, "[%s]", spell_key)
        if kind in ("unlinked", "bare"):
            if token[0] != "@" and (keys := list(self.keys(*token.span()))):
                return Citation(*token.span(), keys)
        elif kind == "command":
            if cites(token[kind]) and (citation := self._arguments.citation(token[kind], token.start(), self._at)):
                self._at = citation.end
                return citation
        elif kind == "brackets":  # This is a link's text. Its `]` is read again, as the start of the address.
            if self._tokens is _IN_MARKDOWN:
                self._at -= 1
        elif kind == "comment" and self._at <= self._last_comment_end:
            self._at = self._text.index("-->", self._at) + 3
        elif kind == "environment":
            closing = self._text.find(rf"\end{{{token[kind]}", self._at, end)
            self._at = end if closing < 0 else closing
        elif kind == "escaped":
            return token[kind]
        return Break() if kind in ("blank", "row") else " "


def _code_ends(text: str, start: int, end: int) -> dict[int, int]:
    """For the start of each run of backticks, the end of the next run that is as long."""
    ends, latest = {}, dict[int, int]()
    for run in re.compile("`+").finditer(text, start, end):
        if len(run[0]) in latest:
            ends[latest[len(run[0])]] = run.end()
        latest[len(run[0])] = run.start()
    return ends
