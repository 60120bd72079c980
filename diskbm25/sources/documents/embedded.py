"""Text inside another file, whose lines therefore have no numbers."""

import re

from ..readers.content import Line
from ..readers.markup import read_html

_DATA_URL = re.compile(r"data:[\w/+.;=-]{0,200};base64,[A-Za-z0-9+/=%]+")


def plain_lines(text: str) -> list[Line]:
    """The lines, and an empty one that ends their paragraph."""
    return [Line(line.rstrip()) for line in [*_DATA_URL.sub("", text).strip("\r\n").splitlines(), ""]]


def html_lines(source: bytes | str) -> list[Line]:
    """The lines that a reader sees, and an empty one that ends their paragraph."""
    return [*(line._replace(number=None) for line in read_html(source).lines), Line("")]
