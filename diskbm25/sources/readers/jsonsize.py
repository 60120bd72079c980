"""Counts the values in JSON before it is parsed, since each takes many times more memory than its text."""

from ...textfiles.streams import BadLine

RECORD_VALUES = 1 << 22
PIECE = 1 << 16


class ValueCount:
    """Counts the commas and opening brackets outside strings, in text that may come in pieces."""

    def __init__(self) -> None:
        self._count, self._in_string, self._open_escape = 0, False, ""

    @property
    def is_too_many(self) -> bool:
        return self._count > RECORD_VALUES

    def add(self, piece: str) -> None:
        """Once the escapes are removed, the parts between quotes lie by turns outside and inside strings."""
        piece = (self._open_escape + piece).replace("\\\\", "")
        self._open_escape = "\\" if piece.endswith("\\") else ""
        parts = piece.replace('\\"', "").split('"')
        self._count += sum(map("".join(parts[self._in_string :: 2]).count, ",[{"))
        self._in_string ^= len(parts) % 2 == 0


def count_values(number: int, text: str | bytes, start: int = 0) -> ValueCount:
    """Raises `BadLine` if the record that begins at `start` has too many."""
    count = ValueCount()
    for at in range(start, len(text), PIECE):
        piece = text[at : at + PIECE]
        count.add(piece if isinstance(piece, str) else piece.decode("latin-1"))
        if count.is_too_many:
            raise BadLine(number, f"the record has over {RECORD_VALUES:,} values; split it, or check that it is JSON")
    return count
