"""Tells what kind of input a path is: a file of records in some format, or a folder of documents."""

import os
import re
import warnings
from typing import Any, NamedTuple

from ..frozen import FrozenDict
from ..system import with_slashes
from ..textfiles.streams import STANDARD_INPUT, BadInput, display_name
from .documents import reader_for
from .folders.tree import Folder, is_index
from .options import COLLECTIONS, LIBRARIES, Options
from .readers import pages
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
# These files come with a data set's parts, and hold no records. Spark, for one, writes _SUCCESS.
_ABOUT_PARTS = re.compile(r"(.*/)?_[^./]*|(readme|licen[cs]e)(\.md|\.txt)?", re.IGNORECASE)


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
    """Gives what one of `read`'s arguments stands for, which is several inputs if it is a folder of records."""
    if not isinstance(given, str | os.PathLike):
        return [Input(given, "table")]
    path = os.fspath(given)
    if path == STANDARD_INPUT:
        if options.format in ("parquet", "text"):
            raise BadInput(f"standard input cannot be read as {options.format}; save it to a file first")
        return [Input(path, options.format or "json")]
    real = os.path.realpath(path)
    if is_index(real) or (os.path.basename(real).endswith((".mdb", ".lock")) and is_index(os.path.dirname(real))):
        raise BadInput(f"{path} is an index, or part of one; the index comes first, and then the files to add")
    return _classify_folder(path, options) if os.path.isdir(path) else [_classify_file(path, options)]


def _classify_folder(path: str, options: Options) -> list[Input | Folder]:
    folder = Folder(path)
    files = [] if options.format == "text" else _record_files(folder, options)
    return [
        each._replace(partition=partition) if isinstance(each, Input) else each
        for name, partition in zip(files, find_partitions(files), strict=True)
        for each in classify(os.path.join(path, name), options)
    ] or [folder]


def _classify_file(path: str, options: Options) -> Input | Folder:
    """A lone document is read as a folder that has only that file."""
    suffix = _suffix(path)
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
        return Input(path, _LIBRARIES[suffix])
    if format == "json" and is_guess and (collection := _collection_format(path)):
        return Input(path, collection)
    advice = f". It was taken for JSON; {_AS_TEXT}" if is_guess else ""
    return Folder(path) if format == "text" else Input(path, format, advice=advice)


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

    has_companions = options.format in (*LIBRARIES, *COLLECTIONS)  # Such files usually lie among others.
    corpus = [name for name in _BEIR if wanted(name) and os.path.exists(os.path.join(folder.root, name))]
    if corpus and not has_companions:
        return corpus[:1]
    parts: list[str] = []
    others: list[str] = []
    errors: list[OSError] = []
    # Links to files count here, unlike in a folder of documents: a downloaded data set's parts are often links.
    for parent, children, files in os.walk(folder.root, onerror=errors.append):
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
        # One file is looked into. A collection's README and DTDs tend to come first or last, so it is the middle one.
        if format := _collection_format(os.path.join(folder.root, others[len(others) // 2])):
            advice = f"to read the documents in them, give --format {format}"
            warnings.warn(f"each file of {folder.given} is taken for one document; {advice}", stacklevel=2)
        return []
    if parts and errors:
        raise BadInput(f"cannot read {errors[0].filename}: {errors[0].strerror}; leave it out with --exclude")
    return _in_format(folder, sorted(parts), options.format) if options.format and has_companions else sorted(parts)
