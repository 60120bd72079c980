"""The document files of test collections, TREC's and SMART's, which are older than UTF-8 and often than gzip."""

import codecs
import gzip
import io
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ...textfiles.smart import smart_records
from ...textfiles.streams import BadInput, Progress, is_file, marked_encoding, open_stream, text_lines
from ..options import Records

_COMPRESS, _GZIP = b"\x1f\x9d", b"\x1f\x8b"
_HEAD_BYTES = 4096
_STORED = {"B": "source", "C": "categories"}  # The other fields of SMART hold citation counts and dates of entry.
_STARTS = {
    "trec": re.compile(r"\s*(?:<[^<>]*>\s*){0,4}?<DOC(?:>\s*<|\s+id=)", re.IGNORECASE),
    "smart": re.compile(r"\s*\.I[ \t]+\S+\s+\.[A-Z]\s"),
}


def collection_format(path: str) -> str | None:
    """Tells a collection's file by how it starts, since its name, such as la010189 or MED.ALL, says nothing."""
    head = _head(path)
    return next((format for format, start in _STARTS.items() if start.match(head)), None)


def has_documents(path: str, format: str) -> bool:
    """Whether a folder's file is more than a note or a DTD. One that cannot be read counts, so that it is reported."""
    head = _head(path)
    return not head or bool(_STARTS[format].match(head) or (format == "trec" and re.search(r"(?m)^<DOC>", head)))


def _head(path: str) -> str:
    with suppress(BadInput), _unpacked(path, lambda size: None) as stream:
        head = stream.read(_HEAD_BYTES)
        return head.decode(marked_encoding(head) or "utf-8-sig", "replace")
    return ""


@contextmanager
def _unpacked(path: str, progress: Progress) -> Iterator[io.BufferedReader]:
    """Goes by a file's first bytes, since TREC's disks have names such as fr940104.0z."""
    with open_stream(path, progress) as stream:
        start = stream.peek()[:2]
        if start == _GZIP:
            unzipped: Any = gzip.GzipFile(fileobj=stream)
            yield io.BufferedReader(unzipped)
        elif start == _COMPRESS and is_file(path):
            # Python cannot read what Unix's compress wrote, and the gzip program can.
            pipe = subprocess.PIPE
            with (
                open(path, "rb") as file,
                subprocess.Popen(["gzip", "-dc"], stdin=file, stdout=pipe, stderr=pipe) as job,
            ):
                output: Any = job.stdout
                yield output
                if not output.peek() and job.wait():
                    raise OSError("it is damaged")
            stream.read()  # This reports the rest of the file's progress.
        else:
            yield stream


@contextmanager
def open_lines(path: str, encoding: str | None, progress: Progress) -> Iterator[Iterator[str]]:
    """Opens a file as lines. Without an encoding each is UTF-8 if it can be, and else Latin-1: a file may have both."""
    with _unpacked(path, progress) as stream:
        if encoding or marked_encoding(stream.peek()):
            yield text_lines(stream, encoding)
        else:
            yield (line if line.isascii() else _recoded(line) for line in text_lines(stream, "latin-1"))


def _recoded(line: str) -> str:
    data = line.encode("latin-1").removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # This is Latin-1 with Windows' quotes in place of unused controls.


def read_smart(lines: Iterable[str]) -> Records:
    for line, id, fields in smart_records(lines):
        record = {
            "id": id,
            "title": " ".join(fields.get("T", "").split()),
            "text": fields.get("W", ""),
            "authors": list(filter(None, fields.get("A", "").split("\n"))),
            "keywords": " ".join(fields.get("K", "").split()),
        }
        yield line, record | {key: fields[letter] for letter, key in _STORED.items() if fields.get(letter)}
