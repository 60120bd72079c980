"""The text that a reader of an HTML page sees."""

from html.parser import HTMLParser

_UNSEEN = {"script", "style", "template", "title"}
_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd", "mark"),
    *("q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}


def read_html(source: str) -> tuple[str, list[tuple[int, str]]]:
    """The title, and the lines of text, each with its line in the source. An empty one ends a paragraph."""
    page = _Page()
    page.feed(source)
    page.close()
    lines = [(number, " ".join("".join(parts).split())) for number, parts in page.lines]
    return " ".join("".join(page.title).split()), lines


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title: list[str] = []
        self.lines: list[tuple[int, list[str]]] = []
        self._unseen: str | None = None
        self._in_line = self._titled = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNSEEN and self._unseen is None:
            self._unseen = tag
        self._part_at(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen, self._titled = None, self._titled or tag == "title"  # drawings have titles too
        self._part_at(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen == "title" and not self._titled:
            self.title.append(data)
        if self._unseen is not None:
            return
        for below, text in enumerate(data.split("\n")):
            if self._in_line and not below:
                self.lines[-1][1].append(text)
            else:
                self._in_line = bool(text.strip())
                if self._in_line:
                    self.lines.append((self.getpos()[0] + below, [text]))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """The parser's own raises at any <![name]> that it does not know. Browsers take those for comments."""
        is_data = self.rawdata.startswith("<![CDATA[", i)
        return super().parse_marked_section(i, report) if is_data else self.parse_bogus_comment(i)

    def _part_at(self, tag: str) -> None:
        if tag not in _INLINE:
            self._in_line = False
            if self.lines and self.lines[-1][1]:
                self.lines.append((self.getpos()[0], []))
