"""TREC's document files: <DOC> after <DOC>, in SGML that has no root and that no XML parser accepts."""

import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5

from ...textfiles.streams import RECORD_BYTES, BadLine
from ..options import Record, Records, Reject

_EDGE = re.compile(r"(</?DOC(?:\s[^<>]*)?>)", re.IGNORECASE)
_TAG = re.compile(r"<[!?][^<>]*>|<(/?)([A-Za-z][\w.:-]*)(?:[\s/][^<>]*)?>")
_ID = re.compile(r"""\s(?:id|docno)=["']?([^\s"'>]+)""", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{1,30});")
_ENTITIES = {"hyph": "-", "blank": " "}  # The Federal Register has these, which HTML lacks or reads otherwise.
_WEB_HEADER = re.compile(r"</DOCHDR>", re.IGNORECASE)
# The text of any other element is the document's text.
_ELEMENTS = {
    "docno": "id",
    "dochdr": "url",
    "url": "url",
    **dict.fromkeys(["headline", "head", "hl", "ti", "title", "doctitle", "ttl"], "title"),
    **dict.fromkeys(["docid", "docoldno", "fileid", "parent", "profile", "ht", "first", "second"], "unread"),
}


def read_trec(lines: Iterable[str], reject: Reject) -> Records:
    for line, sgml in _documents(lines, reject):
        record = _document(sgml)
        if record["id"] and len(record["id"].split()) == 1:
            yield line, record
        else:
            reject(line, "the document needs one id with no spaces, as in <DOCNO> FT911-1 </DOCNO>")


def _documents(lines: Iterable[str], reject: Reject) -> Iterator[tuple[int, str]]:
    """Yields each document's first line and its SGML. Between documents, `start` is 0."""
    start, size, parts, has_documents, has_text = 0, 0, list[str](), False, False
    unended = "the document has no </DOC>; the file may have been cut short"
    for number, line in enumerate(lines, 1):
        has_text = has_text or not line.isspace()
        for place, part in enumerate(_EDGE.split(line) if "<" in line else (line,)):
            is_edge = place % 2 == 1  # Splitting puts each <DOC> and </DOC> between two stretches of text.
            if is_edge and part[1] != "/":
                if start:
                    reject(start, unended)
                start, size, parts, has_documents = number, 0, [part], True
            elif is_edge:
                if start:
                    yield start, "".join(parts)
                else:
                    reject(number, "this </DOC> has no <DOC> before it; add one")
                start = 0
            elif start:
                parts.append(part)
                size += len(part) + 64  # A short line takes more memory than its characters do.
                if size > RECORD_BYTES:
                    raise BadLine(start, f"the document takes over {RECORD_BYTES:,} bytes; split it")
    if start:
        reject(start, unended)
    if has_text and not has_documents:
        raise BadLine(1, "the file has no <DOC>; name its format with --format")


def _document(sgml: str) -> Record:
    header = _WEB_HEADER.search(sgml)
    texts = _texts(sgml[: header.end()] if header else sgml)
    named = _ID.search(sgml, 0, sgml.index(">"))
    record = {
        "id": texts["id"] or (named[1] if named else ""),
        "title": " ".join(texts["title"].split()),
        "text": texts["text"],
    }
    if texts["url"]:
        record["url"] = texts["url"].split()[0]
    if header:  # A crawl keeps each page as it was served, with its scripts and styles.
        from .markup import read_html

        page = read_html(sgml[header.end() :])
        record.update(title=page.title or "", text="\n".join(line.text for line in page.lines).strip())
    return record


def _texts(sgml: str) -> dict[str, str]:
    parts: dict[str, list[str]] = {"id": [], "url": [], "title": [], "text": [], "unread": []}
    pieces, element = _TAG.split(sgml), ""
    for slash, name, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        name = (name or "").lower()
        if name == "text" or (slash and name == element):  # SGML lets an end tag be left out.
            element = ""
        elif not slash and name in _ELEMENTS and (not element or name == "docno"):
            element = name
        parts[_ELEMENTS.get(element, "text")].append(text)
    return {key: _tidy(" ".join(texts)) for key, texts in parts.items()}


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, _ENTITY.sub(_character, text).splitlines())))


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(entity[0]) if name[0] == "#" else _ENTITIES.get(name) or html5.get(f"{name};", entity[0])
