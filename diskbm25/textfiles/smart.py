"""SMART's records, in which Cranfield, CACM, CISI and MED keep both their documents and their queries."""

import re
from collections.abc import Iterable, Iterator

from .streams import RECORD_BYTES, BadLine

# A field's mark stands alone on its line, so a line of text such as ".A note on ..." starts no field.
_MARK = re.compile(r"\.(?:I(?:[ \t]+(\S+))?|([A-Z]))\s*")
_BLANK = " \t\r\n\f\x1a"  # DOS ended a file with Ctrl-Z.


def smart_records(lines: Iterable[str]) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Yields each record's line number, its id as it is written, and its text by field letter.

    The text keeps its line breaks. A field that is given twice is joined, as CISI's authors are.
    Raises `BadLine` for text that belongs to no field, and for a record with no id.
    """
    start, id, size = 0, "", 0
    fields: dict[str, list[str]] = {}
    field: list[str] | None = None
    for number, line in enumerate(lines, 1):
        mark = _MARK.fullmatch(line) if line.startswith(".") else None
        if mark and not mark[2]:
            if start:
                yield start, id, _joined(fields)
            if not mark[1]:
                raise BadLine(number, "this .I has no id; write one after it, as in '.I 12'")
            start, id, size, fields, field = number, mark[1], 0, {}, None
        elif mark and start:
            # Cranfield's record 240 has a second .A and .B amid its text, which goes on after them.
            if mark[2] not in fields or field is not fields.get("W"):
                field = fields.setdefault(mark[2], [])
        elif field is not None:
            field.append(line.strip(_BLANK))
            size += len(line) + 64  # A short line takes more memory than its characters do.
            if size > RECORD_BYTES:
                raise BadLine(start, f"the record takes over {RECORD_BYTES:,} bytes; split it")
        elif line.strip(_BLANK):
            wanted = "a field's mark, such as '.W', alone on its line" if start else "a record's start, such as '.I 1'"
            raise BadLine(number, f"expected {wanted}, and found {line.strip()!r:.60}")
    if start:
        yield start, id, _joined(fields)


def _joined(fields: dict[str, list[str]]) -> dict[str, str]:
    return {letter: "\n".join(lines).strip() for letter, lines in fields.items()}
