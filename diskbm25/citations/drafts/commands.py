"""LaTeX's arguments and its commands that cite, which Markdown and plain text may hold too."""

import re
from collections.abc import Iterator

from .parts import BLANK_LINE, Citation, Key

# A percent sign in one of these starts no comment.
VERBATIM = r"""
    \\(?:[vV]erb\*?|lstinline(?:\[[^\[\]\n]*\])?|mintinline(?:\[[^\[\]\n]*\])?\{\w+\}|url|path|href|nolinkurl)
    (?: \{(?:[^{}\n]|\{[^{}\n]*\})*\} | (?P<fence>[^\sa-zA-Z{*\[\\])[^\n]{0,500}?(?P=fence) )
"""
_PAIRING = re.compile(rf"{VERBATIM} | \\. | %.* | [{{}}\[\]] | {BLANK_LINE}", re.VERBOSE)
_GAP = re.compile(r"[ \t]*(?:(?:%.*)?\n[ \t]*)?(?:%.*\n[ \t]*)*")
_NOTE = re.compile(r"\([^()]{0,200}\)|<[^<>]{0,200}>")  # biblatex's notes for several sources, and apacite's
_CITING = re.compile(r"[a-zA-Z]*[cC]ite[a-zA-Z]*|(?:text|block)cquote")
# These have "cite" in their names, but define or style citations, or are other words, such as \excite.
_OTHERWISE = re.compile(
    r"^(?:Declare|At[A-Z]|On[A-Z]|set|newcites|excite|elicite)|(?i:style|color|font|form|punct|delim|reset|citetext)"
)
_UNPRINTED = "nocite", "defcitealias"
_LIST = re.compile(r"(?:[^{}%#\\]|%.*\n)*(?=\})")  # What has a macro or a parameter in it is no list of keys.
_KEY = re.compile(r"""[^\s,{}%#\\~"\x00-\x1f\x7f-\x9f]+""")


def spell_key(id: str) -> str | None:
    return id if _KEY.fullmatch(id) else None


def cites(name: str) -> bool:
    """Whether a command cites. Authors have coined hundreds that do, so they are known by the look of their names."""
    return len(name) < 40 and bool(_CITING.fullmatch(name)) and not _OTHERWISE.search(name)


class Arguments:
    """Pairs a text's braces and brackets in one pass, so that an unclosed one costs no more than a closed one."""

    def __init__(self, text: str, *, comments: bool = True) -> None:
        self._text, self._ends = text, dict[int, int]()
        groups: list[tuple[int, list[int]]] = [(-1, [])]  # Each open brace, with the open brackets directly inside it.
        for token in _PAIRING.finditer(text if comments else text.replace("%", " ")):
            sign, brackets = token[0][0], groups[-1][1]
            if sign == "{":
                groups.append((token.start(), []))
            elif sign == "}" and len(groups) > 1:
                self._ends[groups.pop()[0]] = token.end()
            elif sign == "[":
                brackets.append(token.start())
            elif sign in "]\n":
                self._ends.update(dict.fromkeys(brackets if sign == "]" else (), token.end()))
                brackets.clear()

    def next(self, at: int, opening: str = "{") -> tuple[int, int] | None:
        """The span of the argument that follows, with its braces or brackets, if one does."""
        start = self._after_gap(at)
        return (start, self._ends[start]) if start in self._ends and self._text[start] == opening else None

    def after(self, at: int, groups: int) -> int:
        """Where so many arguments in braces end, with the optional ones before them. With 0, where those end."""
        while span := self.next(at, "["):
            at = span[1]
        if groups and (span := self.next(at)):
            return self.after(span[1], groups - 1) if groups > 1 else span[1]
        return at

    def word(self, at: int) -> tuple[str, int]:
        """The next argument, if it is as short as a name, and where it ends."""
        span = self.next(at)
        return (self._text[span[0] + 1 : span[1] - 1].strip(), span[1]) if span and span[1] - at < 500 else ("", at)

    def citation(self, name: str, start: int, at: int) -> Citation | None:
        """Reads the arguments, from `at` on, of a command that cites. Gives None if it has no list of keys."""
        keys: list[Key] = []
        while True:
            place = at
            for _ in range(2):  # There may be a note to print before the citation, and one to print after it.
                if note := _NOTE.match(self._text, self._after_gap(place)):
                    place = note.end()
            if "volcite" in name.lower():
                place = self.after(place, 1)
            span = self.next(self.after(place, 0))
            if span is None or not (listed := list(self._keys(span[0] + 1))):
                break
            if keys and any(" " in key.name for key in listed):  # This group is the text after the command.
                break
            keys += listed
            at = span[1]
            if not name.endswith("cites"):
                break
        return Citation(start, at, keys, not name.startswith(_UNPRINTED)) if keys else None

    def _keys(self, start: int) -> Iterator[Key]:
        if listed := _LIST.match(self._text, start):
            for item in re.sub("%.*", lambda comment: " " * len(comment[0]), listed[0]).split(","):
                name = item.strip()
                first = start + (item.index(name) if name else 0)
                yield Key(name, first, first + len(name), spell_key)
                start += len(item) + 1

    def _after_gap(self, at: int) -> int:
        return _GAP.match(self._text, at).end()  # type: ignore[union-attr]
