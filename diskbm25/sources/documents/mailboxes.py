"""An mbox file, a message at a time.

The standard library's reader opens the file for writing, which a watcher would take for an edit.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..readers.content import Content, Unreadable
from .mail import read_message

# Not every program escapes a sentence that starts with "From", so a separator must also have its date.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:.{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{6,16}\d:\d\d|-?\s*$)")
_ESCAPE = re.compile(rb"(?m)^>(?=>*From )")


def read(path: str) -> Iterator[Content]:
    with open(path, encoding="latin-1") as file:  # This splits at any line ending, and keeps the other bytes.
        for number, (line, data) in enumerate(_messages(text.encode("latin-1") for text in file), 1):
            with suppress(Unreadable):  # One damaged message does not cost the others.
                title, lines, keys = read_message(_ESCAPE.sub(b"", data))
                yield Content(title, [each._replace(number=line) for each in lines], {**keys, "message": number})


def _messages(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yields each message, with the number of the line on which it starts."""
    start, message = 1, bytearray()
    for number, line in enumerate(lines, 1):
        if _SEPARATOR.match(line):
            if message.strip():
                yield start, bytes(message)
            start, message = number, bytearray()
        else:
            message += line
    yield start, bytes(message)
