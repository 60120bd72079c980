"""Starts the reader of an input's format. Readers that are slow to import wait until they are needed."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..textfiles.streams import RECORD_BYTES, Progress, marked_encoding, open_stream, text_lines
from .inputs import Input
from .libraries.papers import LibraryState, bounded
from .options import COLLECTIONS, LIBRARIES, Options, Record, Records, Reject, Target
from .readers import mongodb
from .readers.jsonarray import read_json_items
from .readers.jsonlines import read_json_lines
from .readers.jsonsize import PIECE

# JSON that starts with an array, or with an object that is spread over lines, is not JSON Lines.
_NOT_LINES = re.compile(r"[\s\ufeff]*(\[|\{[ \t]*[\r\n])")


@contextmanager
def open_records(
    input: Input,
    options: Options,
    target: Target,
    reject: Reject,
    progress: Progress,
    text_keys: set[str],
    library: LibraryState,
) -> Iterator[Records]:
    if input.format in ("table", "parquet"):
        from .readers.tables import open_parquet, open_table, read_table, with_partition

        table = open_table(input.source) if input.format == "table" else open_parquet(input.source, progress)
        lower = input.format == "parquet" and target is Target.NEW
        yield read_table(with_partition(table, input.partition), options, lower, reject, text_keys)
        return
    if input.format in COLLECTIONS:
        from .readers.collections import open_lines, read_smart
        from .readers.trec import read_trec

        with open_lines(input.source, options.encoding, progress) as lines:
            yield read_trec(lines, reject) if input.format == "trec" else read_smart(lines)
        return
    with open_stream(input.source, progress) as stream:
        if input.format in LIBRARIES:
            yield _read_library(stream, input.format, options.encoding, library, reject)
        elif input.format == "json":
            unwrap = partial(_unwrap_if_refused, options) if target is Target.FORMAT_1 else mongodb.unwrap
            yield _read_json(stream, options.encoding, reject, unwrap)
        else:
            from .readers.delimited import read_delimited

            yield read_delimited(text_lines(stream, options.encoding), input.format, options, reject)


def _read_library(
    stream: io.BufferedReader, format: str, encoding: str | None, library: LibraryState, reject: Reject
) -> Records:
    if format == "bibtex":
        from .libraries.bibtex import read_bibtex

        return read_bibtex(text_lines(stream, encoding), library, reject)
    if format == "ris":
        from .libraries.ris import read_ris

        return read_ris(text_lines(stream, encoding), library, reject)
    from .libraries.csl import read_csl

    items = read_json_items(bounded(text_lines(stream, encoding, PIECE)), reject, lambda item: None)
    return read_csl(items, library, reject)


def _unwrap_if_refused(options: Options, record: Record) -> None:
    """An index of format 1 already holds wrapped values as they were written, wherever it could take them so."""
    id_key = next((key for key in options.id_keys if record.get(key) is not None and not options.number), "")
    values = (record.get(key) for key in (id_key, *options.fields, *options.filters))
    if any(isinstance(part, dict) for value in values for part in (value if isinstance(value, list) else [value])):
        mongodb.unwrap(record)


def _read_json(
    stream: io.BufferedReader, encoding: str | None, reject: Reject, unwrap: Callable[[Record], None]
) -> Records:
    start = stream.peek()[:4096]
    encoding = encoding or marked_encoding(start)
    if _NOT_LINES.match(start.decode(encoding or "utf-8", "ignore")):
        return read_json_items(text_lines(stream, encoding, PIECE), reject, unwrap)
    if encoding in (None, "utf-8", "utf-8-sig"):
        return read_json_lines(iter(partial(stream.readline, RECORD_BYTES), b""), reject, unwrap)
    lines = (line.encode("utf-8", "surrogatepass") for line in text_lines(stream, encoding))
    return read_json_lines(lines, reject, unwrap)
