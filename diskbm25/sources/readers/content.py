"""What a reader makes of a person's file, before that is cut into documents."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# A picture that is embedded in text has no words, so readers remove it.
DATA_URL = re.compile(r"data:[\w/+.;=-]{0,200};base64,[A-Za-z0-9+/=%]+")


class Line(NamedTuple):
    """A line of text. An empty one ends a paragraph."""

    text: str
    number: int | None = None  # This is its line in the file, if the file is made of lines.
    is_heading: bool = False


class Content(NamedTuple):
    """A whole file, or a part of one that stands by itself, such as a PDF's page or a mailbox's message."""

    title: str  # If this is empty, the file's name stands in.
    lines: Sequence[Line]
    keys: Mapping[str, Any] = {}  # These are stored beside the text, as `page` and front matter are.


class Unreadable(Exception):
    """A file that has no text to give, being damaged, locked or a scan. The message tells a person which."""
