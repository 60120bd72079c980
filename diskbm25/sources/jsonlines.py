"""JSON Lines: one object a line."""

import io
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

Record = dict[str, Any]

LINE_BYTES = 256 << 20  # twice what a document may take to store
_ONE_A_LINE = "give one JSON object a line"


class BadLine(Exception):
    def __init__(self, number: int, cause: str) -> None:
        self.number, self.cause = number, cause


def read_json_lines(stream: io.BufferedReader) -> Iterator[tuple[int, Record]]:
    """Each record, with the number of its line."""
    from msgspec.json import Decoder

    # Several times as fast as the standard library, and it refuses what it would read differently.
    decode = Decoder(dict).decode
    for number, line in enumerate(iter(partial(stream.readline, LINE_BYTES), b""), 1):
        try:
            record = decode(line)
        except (ValueError, RecursionError):
            if (lenient := _decode_leniently(number, line)) is None:
                continue
            record = lenient
        yield number, record


def _decode_leniently(number: int, line: bytes) -> Record | None:
    """Reads NaN, lone surrogates and a byte-order mark, gives None for a blank line, or says what is wrong."""
    if len(line) >= LINE_BYTES:
        raise BadLine(number, f"the line has over {LINE_BYTES:,} bytes; {_ONE_A_LINE}, and split large documents")
    try:
        text = line.decode("utf-8-sig", "surrogatepass").rstrip()
        if not text:
            return None
        if text.lstrip().startswith("["):
            raise BadLine(number, f"this starts a JSON array; {_ONE_A_LINE}, as `jq -c '.[]'` writes")
        record = json.loads(text)
    except UnicodeDecodeError as error:
        advice = "save the file as UTF-8, or end its name in .gz if it is gzipped"
        raise BadLine(number, f"byte {error.start + 1} is not UTF-8; {advice}") from None
    except json.JSONDecodeError as error:
        if text[: error.pos].endswith("}\r"):
            raise BadLine(number, "the lines end in a carriage return alone; save the file with LF or CRLF") from None
        cause = error.msg.removesuffix(" at")
        raise BadLine(number, f"not valid JSON ({cause} at column {error.colno}); {_ONE_A_LINE}") from None
    except RecursionError:
        raise BadLine(number, "the JSON is nested too deeply; flatten it") from None
    except ValueError:
        raise BadLine(number, "a number has too many digits; put it in quotes") from None
    if not isinstance(record, dict):
        raise BadLine(number, f"{text:.40} is not an object; {_ONE_A_LINE}")
    return record
