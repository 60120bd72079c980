"""RIS. rispy reads each record's tags. It is given one record at a time, so that a bad one has a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from string import ascii_uppercase, digits

from rispy import RisParser

from ...textfiles.streams import BadLine
from ..options import Record, Records, Reject
from .papers import LibraryState, bounded, is_key, noted_key, paper, person, plain, split_keywords, year_and_month

# The spaces and the dash may have been changed on their way through a web page or a word processor.
_TAG = re.compile(r"[\s\ufeff]*(TY|ER)\s{1,2}[-–](?:\s|$)|([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)")
_TAGS = {a + b: a + b for a, b in product(ascii_uppercase, ascii_uppercase + digits)}
# Every tag is read as a list, since rispy would otherwise drop all but the first of a repeated one.
_PARSER = RisParser(mapping=_TAGS, list_tags=_TAGS, delimiter_tags_mapping={})
_TYPES = {
    **dict.fromkeys(["JOUR", "JFULL", "EJOUR", "MGZN", "NEWS", "INPR"], "article"),
    **dict.fromkeys(["CONF", "CPAPER"], "inproceedings"),
    **dict.fromkeys(["BOOK", "EBOOK", "EDBOOK"], "book"),
    **dict.fromkeys(["CHAP", "ECHAP"], "incollection"),
    "THES": "phdthesis",
    "RPRT": "techreport",
}


def read_ris(lines: Iterable[str], library: LibraryState, reject: Reject) -> Records:
    papers = [(line, _paper(record)) for line, record in _records(bounded(lines), reject)]
    yield from library.keyed(iter(papers), {record["id"] for _, record in papers}, reject)


def _records(lines: Iterable[str], reject: Reject) -> Iterator[tuple[int, list[str]]]:
    """Text between records is passed over, since databases put their names and the records' numbers there."""
    start, record, has_records, has_text = 0, list[str](), False, False
    unended = "the record has no end; add the line 'ER  - ' after it"
    for number, line in enumerate(lines, 1):
        found = _TAG.match(line := line.rstrip())
        tag, has_text = found and (found[1] or found[2]), has_text or bool(line)
        value = line[found.end() :] if found else line.strip()
        if tag == "TY":
            if record:
                reject(start, unended)
            start, record, has_records = number, [f"TY  - {value}"], True
        elif tag == "ER":
            if record:
                yield start, [*record, "ER  - "]
            start, record = 0, []
        elif record and line:
            record.append(f"{tag}  - {value}" if tag else f"   {value}")
        elif tag and not start:
            start = number
            reject(number, "the record has no start; put its type first, as in 'TY  - JOUR'")
    if record:
        reject(start, unended)
    if has_text and not has_records:
        raise BadLine(1, "the file has no RIS record, which starts 'TY  - '; name its format with --format")


def _paper(lines: list[str]) -> Record:
    while lines[1].startswith(" "):  # rispy has no tag to add such a line to.
        del lines[1]
    (tags,) = _PARSER.parse_lines(iter(lines))

    def values(*names: str) -> list[str]:
        return next((texts for name in names if (texts := list(filter(None, map(plain, tags.get(name, ())))))), [])

    def text(*names: str) -> str:
        return " ".join(values(*names))

    type, keywords = _TYPES.get(tags["TY"].upper(), "misc"), values("KW")
    year, month = year_and_month(text("PY", "Y1", "DA"))
    dated = year_and_month(text("DA"))
    key = noted_key(text("N1")) or text("ID")
    return paper(
        key if is_key(key) else "",
        title=text("TI", "T1", "CT") or (text("BT") if type == "book" else ""),
        abstract=text("AB", "N2"),
        keywords=split_keywords(keywords) if len(keywords) == 1 else keywords,
        authors=list(map(_person, values("AU", "A1"))),
        year=year or dated[0],
        venue=text("JF", "T2", "JO", "JA", "C3", "J2") or (text("BT") if type != "book" else "") or text("PB"),
        type=type,
        month=month or dated[1],
        editors=list(map(_person, values("ED", "A2"))),
        volume=text("VL"),
        number=text("IS"),
        pages=re.sub("-+", "–", "-".join(values("SP")[:1] + values("EP")[:1])),
        publisher=text("PB"),
        doi=text("DO"),
        url=next(iter(tags.get("UR", ())), ""),
    )


def _person(name: str) -> str:
    """RIS writes the family name first. A name with no comma is kept whole, as an organisation's must be."""
    return person(*(part.strip() for part in name.split(",", 2)))
