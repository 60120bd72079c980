"""Splits HTML into text and tags, by the tokenizing rules of HTML5.

Whatever is left open runs to the end of the file, as in a browser, so no character is scanned twice. The standard
library's parser instead tries again from the next "<", in quadratic time, and parsers that build a tree take quadratic
time over deep nesting.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import Literal

Token = tuple[Literal["text", "start", "end"], str, int]  # with the text or the tag's name, and its line

_SPACE = r"\t\n\f\r "
_MARKUP = re.compile(
    rf"""<(?:
        (?P<closing>/?) (?P<name>[a-zA-Z][^{_SPACE}/>]*)
        | !-- (?: -?> | .*? (?: --!?> | \Z ) )  # a comment
        | [!?/] [^>]* >?  # a doctype, or anything else that browsers take for a comment
    )""",
    re.VERBOSE | re.DOTALL,
)
_VALUE_OR_END = re.compile(rf"""=[{_SPACE}]*(?:"[^"]*"?|'[^']*'?|[^{_SPACE}>]*)|(?P<end>/?>)""")
# These elements hold no tags, so only their own end tag is looked for.
_RAW_TEXT_ENDS = {
    name: re.compile(rf"</{name}[{_SPACE}/>]|\Z", re.IGNORECASE | re.ASCII)
    for name in ("script", "style", "textarea", "title")
}
_LONG_NUMBER = re.compile(r"&#([0-9]{9,})")


def tokenize(source: str) -> Iterator[Token]:
    """Comments and attributes are left out. A tag such as `<script/>` also ends its element, as in XHTML."""
    at, line = 0, 1
    while found := _MARKUP.search(source, at):
        if found.start() > at:
            yield "text", _decoded(source[at : found.start()]), line
        name = (found["name"] or "").lower()
        end, is_empty = _end_of_tag(source, found.end()) if name else (found.end(), False)
        at, line = end, line + source.count("\n", at, end)
        if name and not found["closing"]:
            yield "start", name, line
            if not is_empty and name in _RAW_TEXT_ENDS:
                end = next(_RAW_TEXT_ENDS[name].finditer(source, at)).start()
                yield "text", _decoded(source[at:end]), line
                at, line = end, line + source.count("\n", at, end)
        if found["closing"] or is_empty:
            yield "end", name, line
    yield "text", _decoded(source[at:]), line


def _end_of_tag(source: str, at: int) -> tuple[int, bool]:
    """Where the tag ends, and whether it does so with "/>"."""
    for found in _VALUE_OR_END.finditer(source, at):
        if found["end"]:
            return found.end(), found["end"] == "/>"
    return len(source), False


def _decoded(text: str) -> str:
    if "&" not in text:
        return text
    # Python refuses a number of thousands of digits, and eight are enough to put it past the last character.
    return unescape(_LONG_NUMBER.sub(lambda found: f"&#0{found[1].lstrip('0'):.8}", text))
