"""Tells what kind of input a path is, and starts its reader."""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from ..frozen import FrozenDict
from ..system import with_slashes
from ..textfiles.streams import (
    RECORD_BYTES,
    STANDARD_INPUT,
    BadInput,
    Progress,
    display_name,
    marked_encoding,
    open_stream,
    text_lines,
)
from .documents import reader_for
from .folders.tree import Folder, is_index
from .libraries.papers import LibraryState, bounded
from .options import COLLECTIONS, LIBRARIES, Options, Record, Records, Reject, Target
from .readers import mongodb, pages
from .readers.jsonarray import read_json_items
from .readers.jsonlines import read_json_lines
from .readers.jsonsize import PIECE
from .readers.partitions import Partition, find_partitions

_RECORDS = {
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}
# In a folder these are text, unless a format is named.
_LIBRARIES = {".bib": "bibtex", ".bibtex": "bibtex", ".biblatex": "bibtex", ".ris": "ris"}
_TEXT = ".txt", ".text", ".rst", *pages.MARKDOWN, *pages.HTML
_SPREADSHEETS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_UNREAD = ".zip", ".bz2", ".xz", ".zst", ".tar"
_AS_TEXT = "to index the file as a document, give --format text"
_BEIR = "corpus.jsonl", "corpus.jsonl.gz"
_ABOUT_PARTS = re.compile(r"(.*/)?_[^./]*|(readme|licen[cs]e)(\.md|\.txt)?", re.IGNORECASE)  # Spark writes _SUCCESS
_NOT_LINES = re.compile(r"[\s\ufeff]*(\[|\{[ \t]*[\r\n])")


class Input(NamedTuple):
    """A file or a table of records."""

    source: Any
    format: str  # This is one of FORMATS, or "table".
    partition: Partition = FrozenDict()  # The folders above a Parquet file give it these columns.
    advice: str = ""  # This follows an error, if nothing in the file's name said that it holds records.

    def place(self, number: int) -> str:
        name = "the table" if self.format == "table" else display_name(self.source)
        return f"{name}, {'row' if self.format in ('table', 'parquet') else 'line'} {number}"


def classify(given: Any, options: Options) -> list[Input | Folder]:
    if not isinstance(given, str | os.PathLike):
        return [Input(given, "table")]
    path = os.fspath(given)
    if path == STANDARD_INPUT:
        if options.format in ("parquet", "text"):
            raise BadInput(f"standard input cannot be read as {options.format}; save it to a file first")
        return [Input(path, options.format or "json")]
    real, suffix = os.path.realpath(path), _suffix(path)
    if is_index(real) or (os.path.basename(real).endswith((".mdb", ".lock")) and is_index(os.path.dirname(real))):
        raise BadInput(f"{path} is an index, or part of one; the index comes first, and then the files to add")
    if os.path.isdir(path):
        folder = Folder(path)
        files = [] if options.format == "text" else _record_files(folder, options)
        return [
            each._replace(partition=partition) if isinstance(each, Input) else each
            for name, partition in zip(files, find_partitions(files), strict=True)
            for each in classify(os.path.join(path, name), options)
        ] or [folder]
    if options.format is None and (suffix in _UNREAD or (path.lower().endswith(".gz") and reader_for(suffix))):
        raise BadInput(
            f"{path} is a {os.path.splitext(path)[1]} file, which is not read; unpack it, or save it as CSV or text"
        )
    if options.format is None and suffix in _SPREADSHEETS:
        raise BadInput(f"{path} is a {suffix} file, whose rows are not read as records; save it as CSV or, {_AS_TEXT}")
    is_document = path.lower().endswith(_TEXT) or reader_for(os.path.splitext(path)[1].lower())
    format = options.format or ("text" if is_document else _RECORDS.get(suffix, "json"))
    is_guess = options.format is None and suffix not in (".json", *_RECORDS) and os.path.isfile(path)
    if format == "json" and options.format is None and suffix in _LIBRARIES:
        return [Input(path, _LIBRARIES[suffix])]
    if format == "json" and is_guess and (collection := _collection_format(path)):
        return [Input(path, collection)]
    advice = f". It was taken for JSON; {_AS_TEXT}" if is_guess else ""
    return [Folder(path) if format == "text" else Input(path, format, advice=advice)]


def _suffix(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def _collection_format(path: str) -> str | None:
    from .readers.collections import collection_format

    return collection_format(path) if os.path.isfile(path) else None


def _in_format(folder: Folder, names: list[str], format: str) -> list[str]:
    """Leaves out what comes with a collection, such as its DTDs, or with a library, such as its PDFs."""
    from .readers.collections import has_documents

    if format in COLLECTIONS:
        kept = [name for name in names if has_documents(os.path.join(folder.root, name), format)]
    else:
        kept = [name for name in names if {**_LIBRARIES, ".json": "csl"}.get(_suffix(name)) == format]
    if not kept:
        raise BadInput(f"{folder.given} has no file in the format {format}; check --format, --include and --exclude")
    if format in COLLECTIONS and (left := sorted(set(names).difference(kept))):
        warnings.warn(f"passed over the files with no documents ({len(left):,}), such as {left[0]}", stacklevel=2)
    return kept


def _record_files(folder: Folder, options: Options) -> list[str]:
    """A BEIR folder's corpus, or the parts of a folder whose wanted files are nothing but records."""

    def wanted(inside: str) -> bool:
        return folder.wants(f"{folder.name}/{inside}", options)

    is_picky = options.format in (*LIBRARIES, *COLLECTIONS)
    corpus = [name for name in _BEIR if wanted(name) and os.path.exists(os.path.join(folder.root, name))]
    if corpus and not is_picky:
        return corpus[:1]
    parts: list[str] = []
    others: list[str] = []
    errors: list[OSError] = []
    for parent, children, files in os.walk(folder.root, onerror=errors.append):  # which lists links to files too
        above = with_slashes(os.path.join(parent, "")[len(folder.root) + 1 :])
        children[:] = [child for child in children if folder.enters(f"{folder.name}/{above}{child}", options)]
        for inside in filter(wanted, (above + file for file in files)):
            if not _ABOUT_PARTS.fullmatch(inside):
                (parts if options.format or _suffix(inside) in _RECORDS else others).append(inside)
    if len(parts) > len(others) > 0:
        folder.doubt = BadInput(
            f"{folder.given} has records, as in {min(parts)}, and other files, such as {min(others)}; "
            "choose with --include or --exclude, or give --format text to make each file a document"
        )
    if others:
        if format := _collection_format(os.path.join(folder.root, others[len(others) // 2])):
            advice = f"to read the documents in them, give --format {format}"
            warnings.warn(f"each file of {folder.given} is taken for one document; {advice}", stacklevel=2)
        return []
    if parts and errors:
        raise BadInput(f"cannot read {errors[0].filename}: {errors[0].strerror}; leave it out with --exclude")
    return _in_format(folder, sorted(parts), options.format) if options.format and is_picky else sorted(parts)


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
