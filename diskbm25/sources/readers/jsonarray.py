"""A JSON array of objects, or objects laid out over several lines, read an item at a time."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...textfiles.streams import RECORD_BYTES, BadLine
from ..options import Record, Records, Reject
from .jsonsize import PIECE, count_values
from .mongodb import WRAPPER_START

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
# No token but a string is longer, so an error this near the buffer's end may be a token cut in two.
_LONGEST_TOKEN = 16


def read_json_items(pieces: Iterator[str], reject: Reject, unwrap: Callable[[Record], None]) -> Records:
    scanner = _Scanner(pieces)
    for line, item in _items(scanner):
        if isinstance(item, dict):
            if scanner.may_be_wrapped:
                unwrap(item)
            yield line, item
        else:
            reject(line, f"{json.dumps(item):.40} is not an object; give an array of objects")


def _items(scanner: "_Scanner") -> Iterator[tuple[int, Any]]:
    while scanner.peek():
        if not scanner.take("["):
            yield scanner.value()
            continue
        while not scanner.take("]"):
            yield scanner.value()
            if not scanner.take(",") and scanner.peek() != "]":
                found = repr(scanner.peek()) if scanner.peek() else "the end of the file"
                raise BadLine(scanner.line, f"not valid JSON (expected ',' or ']', and found {found}); mend the file")


class _Scanner:
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._decode = pieces, json.JSONDecoder().raw_decode
        self._text, self._at, self.line = "", 0, 1
        self.may_be_wrapped = False  # This is true if the last value may hold one of MongoDB's wrapped values.

    def peek(self) -> str:
        """Gives the next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> tuple[int, Any]:
        self.peek()
        line = self.line
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
                if cut and self._read_more():
                    continue
                self._advance(error.pos)
                raise BadLine(self.line, f"not valid JSON ({error.msg.removesuffix(' at')}); mend the file") from None
            except RecursionError:
                raise BadLine(line, "the JSON is nested too deeply; flatten it") from None
            except ValueError:
                raise BadLine(line, "a number has too many digits; put it in quotes") from None
            if end < len(self._text) - _LONGEST_TOKEN or not self._read_more():
                self.may_be_wrapped = self._text.find(WRAPPER_START, self._at, end) >= 0
                self._advance(end)
                return line, value

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """At least doubles what is unread, so that a long item is parsed in linear time."""
        unread = len(self._text) - self._at
        if unread >= RECORD_BYTES:
            raise BadLine(self.line, f"the item has over {RECORD_BYTES:,} characters; split large documents")
        # Reading pauses at too many values. Unless the item has ended by then, the next call refuses it.
        values = count_values(self.line, self._text, self._at) if unread > PIECE else None
        more, size = [], 0
        while size < max(unread, PIECE) and (piece := next(self._pieces, None)) is not None:
            more.append(piece)
            size += len(piece)
            if values is not None:
                values.add(piece)
                if values.is_too_many:
                    break
        if size:
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return size > 0
