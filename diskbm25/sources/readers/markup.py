"""The text that a reader of an HTML page sees."""

from .tags import tokenize

_UNSEEN = {"script", "style", "template", "title"}
_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd", "mark"),
    *("q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}


def read_html(source: str) -> tuple[str, list[tuple[int, str]]]:
    """The title, and the lines of text, each with its line in the source. An empty one ends a paragraph."""
    page = _Page()
    handlers = {"text": page.add_text, "start": page.start_element, "end": page.end_element}
    for kind, content, line in tokenize(source):
        handlers[kind](content, line)
    lines = [(number, " ".join("".join(parts).split())) for number, parts in page.lines]
    return " ".join("".join(page.title).split()), lines


class _Page:
    def __init__(self) -> None:
        self.title: list[str] = []
        self.lines: list[tuple[int, list[str]]] = []
        self._unseen: str | None = None
        self._in_line = self._titled = False

    def start_element(self, tag: str, line: int) -> None:
        if tag in _UNSEEN and self._unseen is None:
            self._unseen = tag
        self._part_at(tag, line)

    def end_element(self, tag: str, line: int) -> None:
        if tag == self._unseen:
            self._unseen, self._titled = None, self._titled or tag == "title"  # drawings have titles too
        self._part_at(tag, line)

    def add_text(self, data: str, line: int) -> None:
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
                    self.lines.append((line + below, [text]))

    def _part_at(self, tag: str, line: int) -> None:
        if tag not in _INLINE:
            self._in_line = False
            if self.lines and self.lines[-1][1]:
                self.lines.append((line, []))
