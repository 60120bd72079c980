"""Text inside another file, whose lines therefore have no numbers."""

from ..readers.content import DATA_URL, Line
from ..readers.markup import read_html


def plain_lines(text: str) -> list[Line]:
    """The lines, and an empty one that ends their paragraph."""
    return [Line(line.rstrip()) for line in [*DATA_URL.sub("", text).strip("\r\n").splitlines(), ""]]


def html_lines(source: bytes | str) -> list[Line]:
    """The lines that a reader sees, and an empty one that ends their paragraph."""
    return [*(line._replace(number=None) for line in read_html(source).lines), Line("")]
