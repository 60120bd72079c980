"""The text that a reader of an HTML page sees."""

import re
from collections.abc import Mapping
from html import unescape
from typing import Any

from .content import Content, Line
from .text import decode

_UNSEEN = {
    *("datalist", "desc", "iframe", "metadata", "noembed", "noframes", "noscript", "rp", "rt", "script", "style"),
    *("template", "title"),
}
_INLINE = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins"),
    *("kbd", "mark", "nobr", "q", "rb", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "time"),
    *("tspan", "tt", "u", "var", "wbr"),
}
# These do not end a line, but a space parts them from the words beside them.
_SPACED = {"button", "img", "input", "label", "sup"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# These have no content, but libxml2 takes what follows one to be inside it, so hiding one must hide nothing.
_EMPTY = {"embed", "source", "track", "wbr"}
_RAW_TEXT = {"iframe", "noembed", "noframes", "plaintext", "script", "style", "textarea", "title", "xmp"}
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_UP_TO_A_TAG_END = re.compile(rb"[^>]*>|[^>]+")
_DEEPEST = 256
_END_OF_BODY = re.compile(r"</(?:body|html)\b", re.IGNORECASE)
_REFERENCE = re.compile(r"&#0*(\d+);?|&#[xX][\da-fA-F]+;?|&\w+;", re.ASCII)


def read_html(source: bytes | str) -> Content:
    """Gives a page's title and visible lines, each numbered by the line of the source on which it starts."""
    from lxml.etree import LIBXML_VERSION, HTMLParser

    text = source if isinstance(source, str) else decode(source)
    start = b""
    if LIBXML_VERSION < (2, 14):  # lxml's wheels for Windows have one that obeys the first encoding named.
        text, start = _as_html_4(text), b"<meta charset=utf-8>"
    page, line = _Page(), 1
    target: Any = page
    parser = HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    parser.feed(b"<!doctype html>" + start)  # A parser that has had no input cannot be closed.
    # The parser does not say where it is, so it is fed a tag at a time.
    for found in _UP_TO_A_TAG_END.finditer(text.encode("utf-8", "replace")):
        page.last_tag = None
        parser.feed(piece := found[0])
        line += piece.count(b"\n")
        if page.last_tag is not None:
            page.line = line
            # libxml2 looks through all the open elements for each end tag, which would take quadratic time. So the
            # parser starts afresh when too many are open.
            if len(page.open) > _DEEPEST and page.last_tag not in _RAW_TEXT:
                parser.close()
                parser.feed(start + b"<body>")
    parser.close()
    return page.content()


def _as_html_4(text: str) -> str:
    """An older libxml2 stops at </html>, shows </>, drops a last "<", and knows only HTML 4's character references."""
    return _REFERENCE.sub(_by_code_point, _END_OF_BODY.sub("<p", text).replace("</>", "")) + " "


def _by_code_point(found: re.Match[str]) -> str:
    reference = f"&#{found[1][:9]};" if found[1] else found[0]  # Python refuses a number of very many digits.
    return "".join(f"&#{ord(character)};" for character in unescape(reference))


class _Page:
    """Gathers text from the events of lxml's parser, which builds no tree."""

    def __init__(self) -> None:
        self.line = 1
        self.last_tag: str | None = None  # This stays None if the last piece that was fed completed no tag.
        self.open: list[tuple[str, bool]] = []  # Each element comes with whether its text is unseen.
        self._title: list[str] = []
        self._lines: list[Line] = []
        self._parts: list[str] = []  # These make up the line that is being gathered.
        self._start = 0  # This is the source's line on which those parts start.
        self._open_headings = self._open_drawings = 0  # A drawing's <title> is not the page's.
        self._is_titled = False

    def content(self) -> Content:
        self._end_line()
        return Content(_collapsed(self._title), self._lines[:-1] if self._after_paragraph else self._lines)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        is_unseen = self._is_unseen or tag in _UNSEEN or (bool(attributes) and _hides(tag, attributes))
        if not is_unseen:
            self._separate(tag)
        self.open.append((tag, is_unseen))
        self._count(tag, 1)

    def end(self, tag: str) -> None:
        if self.open and not self.open.pop()[1]:
            self._separate(tag)
        self._is_titled |= tag == "title" and bool(self._title)
        self._count(tag, -1)

    def data(self, text: str) -> None:
        if not self._is_unseen:
            self._add(text)
        elif self.open[-1][0] == "title" and not (self._is_titled or self._open_drawings):
            self._title.append(text)
        self.line += text.count("\n")

    def comment(self, _text: str) -> None:
        self.last_tag = "!"

    def doctype(self, *_names: str | None) -> None:
        self.last_tag = "!"

    def close(self) -> None:
        self.open.clear()

    @property
    def _is_unseen(self) -> bool:
        return bool(self.open) and self.open[-1][1]

    @property
    def _after_paragraph(self) -> bool:
        return not self._lines or not self._lines[-1].text

    def _count(self, tag: str, step: int) -> None:
        self.last_tag = tag
        if tag in _HEADINGS:
            self._open_headings += step
        elif tag == "svg":
            self._open_drawings += step

    def _add(self, text: str) -> None:
        if text in ("st", "nd", "rd", "th") and self.open[-1:] == [("sup", False)] and self._parts[-1:] == [" "]:
            self._parts.pop()  # An ordinal is one word, so the space before its ending goes.
        for below, part in enumerate(text.split("\n")):
            if below:
                self._end_line()
            if self._parts:
                self._parts.append(part)
            elif part.strip():
                self._parts, self._start = [part], self.line + below

    def _separate(self, tag: str) -> None:
        if tag in _SPACED:
            self._add(" ")
        elif tag not in _INLINE:
            self._end_line()
            if tag != "br" and not self._after_paragraph:
                self._lines.append(Line("", self._lines[-1].number))

    def _end_line(self) -> None:
        if self._parts:
            self._lines.append(Line(_collapsed(self._parts), self._start, self._open_headings > 0))
            self._parts = []


def _hides(tag: str, attributes: Mapping[str, str]) -> bool:
    is_hidden = "hidden" in attributes and attributes["hidden"].lower() != "until-found"
    return tag not in _EMPTY and (is_hidden or bool(_HIDING_STYLE.search(attributes.get("style", ""))))


def _collapsed(parts: list[str]) -> str:
    return " ".join("".join(parts).replace("\N{SOFT HYPHEN}", "").split())
