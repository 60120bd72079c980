"""JSON Lines: one object a line."""

import json
from collections.abc import Callable, Iterable

from ...textfiles.streams import BLANK_LINES, RECORD_BYTES, BadLine, too_many_blanks
from ..options import Record, Records, Reject
from .jsonsize import RECORD_VALUES, count_values
from .mongodb import WRAPPER_START

_DOLLAR, _WRAPPER_START = ord("$"), WRAPPER_START.encode()
_ONE_A_LINE = "give one JSON object a line"


def read_json_lines(lines: Iterable[bytes], reject: Reject, unwrap: Callable[[Record], None]) -> Records:
    """Yields each line's object. The lines must be UTF-8, and cut short at `RECORD_BYTES`."""
    from msgspec import DecodeError
    from msgspec.json import Decoder

    # This is several times as fast as the standard library, and it refuses what it would read differently.
    decode = Decoder(dict).decode
    record: Record | None
    last_filled = 0
    for number, line in enumerate(lines, 1):
        if line.isspace() and len(line) < RECORD_BYTES:
            if number - last_filled > BLANK_LINES:
                raise too_many_blanks(number)
            continue
        last_filled = number
        if len(line) >= RECORD_BYTES:
            cause = f"the line has over {RECORD_BYTES:,} bytes; {_ONE_A_LINE}, and split large documents"
            raise BadLine(number, cause)
        try:
            if len(line) > RECORD_VALUES:
                count_values(number, line)
            try:
                record = decode(line)
            except (DecodeError, ValueError, RecursionError):  # In msgspec 0.20 the first is not a ValueError.
                record = _decode_leniently(number, line)
        except BadLine as bad:
            reject(number, bad.cause)
            continue
        if record is not None:
            if _DOLLAR in line and _WRAPPER_START in line:  # Looking for one byte is much the quicker test.
                unwrap(record)
            yield number, record


def _decode_leniently(number: int, line: bytes) -> Record | None:
    """Reads NaN, lone surrogates and a byte-order mark, gives None for a blank line, or says what is wrong."""
    try:
        text = line.decode("utf-8-sig", "surrogatepass").rstrip()
        if not text:
            return None
        if text.lstrip().startswith("["):
            raise BadLine(number, f"this starts a JSON array; {_ONE_A_LINE}, or one array in all")
        record = json.loads(text)
    except UnicodeDecodeError as error:
        advice = "name the file's encoding with --encoding, or end its name in .gz if it is gzipped"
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
