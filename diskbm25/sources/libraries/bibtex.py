"""BibTeX and BibLaTeX. bibtexparser finds the entries and takes names apart, and this gives the values meaning."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from bibtexparser import model
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.splitter import Splitter

from ...textfiles.streams import RECORD_BYTES, BadLine
from ..options import Record, Records, Reject
from .latex import to_text
from .papers import MONTHS, LibraryState, bounded, is_month, paper, person, split_keywords, year_and_month

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # It would print the errors that we report.

ENTRY_CHARACTERS = 1 << 20  # This holds with abbreviations written out, since each can double the one before.
STRING_CHARACTERS = 10_000
_ANCESTORS = 8  # An entry inherits from at most this many others.
_START = re.compile(r"[\s\ufeff]*@[ \t]*(\w+)[ \t]*([{(]|$)")
_COMMENT = re.compile(r"^[ \t]*%.*|(?<=[,}])[ \t]+%[^{}\n]{0,500}$", re.MULTILINE)
_FIELD = re.compile(r"[^\s\"#%'(),={}]+")
_DELIMITER = re.compile(r'\\.|[{}"#]')
_VENUES = "journal", "journaltitle", "booktitle", "eventtitle", "school", "institution", "publisher"
# An entry does not take these from the one that its crossref names.
_NOT_INHERITED = {"abstract", "keywords", "doi", "ids", "crossref", "xdata", "file", "subtitle", "shorttitle", "key"}


class _Entry(NamedTuple):
    line: int
    type: str
    key: str
    fields: dict[str, str]


class _Bad(Exception):
    """What is wrong with the entry being read."""


def read_bibtex(lines: Iterable[str], library: LibraryState, reject: Reject) -> Records:
    entries, size = [], 0
    for entry in _entries(bounded(lines), library.strings, reject):
        entries.append(entry)
        size += sum(map(len, entry.fields.values()))
        if size > RECORD_BYTES:
            raise BadLine(entry.line, f"its @strings take the library past {RECORD_BYTES:,} characters; split it")
    by_key = {entry.key.lower(): entry for entry in reversed(entries)}
    whole = (_inherit(entry, by_key) for entry in entries if entry.type not in ("xdata", "set"))
    for line, record in library.keyed(map(_paper, whole), {entry.key for entry in entries}, reject):
        record["bibtex"] = record["bibtex"].replace("{", "{" + record["id"], 1)  # Only now is the key certain.
        yield line, record


def _pieces(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Cuts before each line that starts an entry, so that one with an unclosed brace cannot take in the next."""
    start, piece = 1, list[str]()
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n") + "\n"
        if "@" in line and (found := _START.match(line)) and (found[2] in ("{", "(") or not _is_open(piece)):
            yield start, "".join(piece)
            start, piece, line = number, [], f"@{found[1]}{line[found.start(2) :].lstrip()}"
        elif "@" in line and line.lstrip().startswith("%"):
            line = line.replace("@", " ") if re.match(r"[\s%]*@", line) else line  # The entry is commented out.
        piece.append(line)
    yield start, "".join(piece)


def _is_open(piece: list[str]) -> bool:
    """Whether the line before leaves a value unfinished, so that an @word alone on a line is only text."""
    return bool(piece) and not piece[-1].rstrip().endswith(("}", ")")) and bool(piece[-1].strip())


def _entries(lines: Iterable[str], strings: dict[str, str], reject: Reject) -> Iterator[_Entry]:
    unknown: dict[str, int] = {}
    has_blocks = has_text = False
    for start, piece in _pieces(lines):
        has_text = has_text or bool(_COMMENT.sub("", piece).strip())
        blocks = _blocks(piece)
        if piece.startswith("@") and not re.match(r"(?i)@comment|@\w+\s*[{(]", piece):
            reject(start, "the entry has no opening brace after its type; add one")
        for block in blocks:
            line = start + (block.start_line or 0)
            has_blocks = has_blocks or not isinstance(block, model.ImplicitComment)
            try:
                if isinstance(block, model.String):
                    name = block.key.lower()
                    strings[name] = _value(name, block.value.rstrip(","), strings, unknown, line, STRING_CHARACTERS)
                elif isinstance(block, model.Entry):
                    _require_closed(block, blocks)
                    yield _Entry(line, block.entry_type.lower(), block.key, _fields(block, strings, unknown, line))
                elif isinstance(block, model.ParsingFailedBlock) and not (block.raw or "").lower().startswith("@comm"):
                    raise _Bad("the entry is not valid BibTeX; look for a missing comma, brace, quote or key")
            except _Bad as bad:
                reject(line, str(bad))
    if has_text and not has_blocks:
        raise BadLine(1, "the file has no BibTeX entry, such as @article{key, ...}; name its format with --format")
    if unknown:
        name, line = next(iter(unknown.items()))
        advice = "give the file that defines them first"
        warnings.warn(f"no @string defines {name!r:.80} (line {line}), so such names stay; {advice}", stacklevel=2)


def _blocks(piece: str) -> list[model.Block]:
    """Parses a piece. A % is text inside a value, so comments are removed only if it cannot be read with them."""
    blocks = _split(piece)
    if "%" in piece and not all(map(_is_sound, blocks)):
        blocks = _split(_COMMENT.sub("", piece))
    return blocks


def _split(piece: str) -> list[model.Block]:
    repeats = model.DuplicateFieldKeyBlock, model.DuplicateBlockKeyBlock  # These wrap an entry that can be read.
    blocks = Splitter(piece).split().blocks
    return [(block.ignore_error_block or block) if isinstance(block, repeats) else block for block in blocks]


def _is_sound(block: model.Block) -> bool:
    if isinstance(block, model.Entry):
        return all(
            _FIELD.fullmatch(field.key) and not re.search(r'[}"]\s+%[^{}"]*$', field.value) for field in block.fields
        )
    return not isinstance(block, model.ParsingFailedBlock)


def _require_closed(entry: model.Entry, blocks: list[model.Block]) -> None:
    """Refuses an entry with a closing brace too many, since its other fields would pass for a comment."""
    if len(blocks) == 2 and entry is blocks[0] and re.match(r'[\s,]*[\w-]+\s*=\s*[{"\d]', blocks[1].raw or ""):
        raise _Bad("the entry ends before its last fields; look for a closing brace too many")


def _fields(entry: model.Entry, strings: dict[str, str], unknown: dict[str, int], line: int) -> dict[str, str]:
    fields: dict[str, str] = {}
    room = ENTRY_CHARACTERS
    for field in entry.fields:
        name = field.key.lower()
        if not _FIELD.fullmatch(name):
            # Scopus writes names such as "funding_text 1", which no style reads.
            if re.fullmatch(r"[\w \xa0-]+", name):
                continue
            raise _Bad(f"{field.key!r:.60} is not a field's name; look for a missing comma or =")
        value = _value(name, field.value, strings, unknown, line, room).strip()
        room -= len(value)
        if name == "keywords" and name in fields:
            fields[name] += ("; " if ";" in fields[name] else ", ") + value
        elif value:
            fields.setdefault(name, value)  # BibTeX also keeps the first of two.
    return fields


def _value(name: str, written: str, strings: dict[str, str], unknown: dict[str, int], line: int, room: int) -> str:
    """Joins a value's parts, which are in braces or quotes, or are numbers or the names of abbreviations."""
    texts = []
    for part in _parts(name, written):
        if part.startswith(("{", '"')):
            part = part[1:-1]
        elif part.lower() in strings:
            part = strings[part.lower()]
        elif part[:1].isalpha() and not is_month(part):
            unknown.setdefault(part, line)
        texts.append(part)
        room -= len(part)
        if room < 0:
            limit = f"{ENTRY_CHARACTERS:,} characters in an entry, or {STRING_CHARACTERS:,} in a @string"
            raise _Bad(f"{name!r:.60} is too long; there may be {limit}")
    return " ".join(f"<{''.join(texts)}>".split())[1:-1]  # A space at either end of a @string is part of it.


def _parts(name: str, written: str) -> Iterator[str]:
    """Splits a value at each # that is outside braces and quotes. One more is added, to end the last part."""
    start, depth, is_quoted, end = 0, 0, False, None  # `end` is where the part's first braces or quotes closed.
    for found in _DELIMITER.finditer(written + " #"):
        mark = found[0]
        if mark == "#" and not depth and not is_quoted:
            part = written[start : found.start()].strip()
            is_one = part[0] in '{"' and not written[end : found.start()].strip() if end else "=" not in part
            if not is_one:
                raise _Bad(f"the value of {name!r:.60} runs on; look for a missing comma, or a stray brace or quote")
            yield part
            start, end = found.end(), None
        elif mark in "{}" or (mark == '"' and not depth):
            depth += (mark == "{") - (mark == "}")
            is_quoted ^= mark == '"'
            if not depth and not is_quoted:
                end = end or found.end()
    if depth or is_quoted:
        raise _Bad(f"the braces or quotes of {name!r:.60} do not match; mend them")


def _inherit(entry: _Entry, by_key: dict[str, _Entry]) -> _Entry:
    """Copies in what the entry takes from others, so that it stands alone."""
    fields, ancestors = dict(entry.fields), [entry]
    for child in ancestors:  # The list grows as it is walked, so that a parent's own parents are reached.
        for key in [*child.fields.get("xdata", "").split(","), child.fields.get("crossref", "")]:
            parent = by_key.get(key.strip().lower()) if key else None
            if parent is None or len(ancestors) > _ANCESTORS or any(parent is each for each in ancestors):
                continue
            ancestors.append(parent)
            withheld = () if parent.type == "xdata" else _NOT_INHERITED
            given = {name: value for name, value in parent.fields.items() if name not in withheld}
            if parent.type != "xdata" and parent.type != entry.type and "title" in given:
                given.setdefault("journal" if parent.type == "periodical" else "booktitle", given.pop("title"))
            if "year" in fields or "date" in fields:
                given.pop("date", None)
            fields |= {name: value for name, value in given.items() if name not in fields}
    return entry._replace(fields={name: value for name, value in fields.items() if name not in ("crossref", "xdata")})


def _paper(entry: _Entry) -> tuple[int, Record]:
    fields = entry.fields

    def text(*names: str) -> str:
        return next((to_text(fields[name]) for name in names if name in fields), "")

    def verbatim(name: str) -> str:
        return re.sub(r"^\\url\b|\\(?=[_%&#~])|[{}]", "", fields.get(name, ""))

    year, month = year_and_month(f"{fields.get('date', '')} {text('year')}", text("month"))
    return entry.line, paper(
        entry.key,
        title=": ".join(filter(None, (text("title"), text("subtitle")))),
        abstract=text("abstract"),
        keywords=split_keywords([text("keywords", "keyword"), text("author_keywords")]),
        authors=_people(fields.get("author", "")),
        year=year,
        venue=text(*_VENUES),
        type=entry.type,
        month=month,
        editors=_people(fields.get("editor", "")),
        volume=text("volume"),
        number=text("number", "issue"),
        pages=text("pages"),
        publisher=text("publisher"),
        doi=verbatim("doi"),
        url=verbatim("url"),
        bibtex=_written(entry, year),
    )


def _people(names: str) -> list[str]:
    people = (_person(name) for name in split_multiple_persons_names(names) if name.lower() != "others")
    return list(filter(None, people))


@lru_cache(maxsize=1 << 14)
def _person(name: str) -> str:
    parts = parse_single_name_into_parts(_classic(name), strict=False)
    return person(*(to_text(" ".join(words)) for words in (parts.von + parts.last, parts.first, parts.jr)))


def _classic(name: str) -> str:
    """Rewrites a name from BibLaTeX's extended form, which Better BibTeX uses for particles and BibTeX refuses."""
    if "family=" not in name:
        return name
    named = dict(re.findall(r"\b([\w-]{1,20})=((?:\{[^{}]*\}|[^,])*)", name))
    family = f"{named.get('prefix', '')} {named.get('family', '')}".strip()
    return ", ".join(filter(None, (family, named.get("suffix"), named.get("given"))))


def _written(entry: _Entry, year: int | None) -> str:
    """Writes the entry with no key. It gains BibTeX's names for BibLaTeX's fields, so that either can print it."""
    fields = {name: value for name, value in entry.fields.items() if name != "file"}  # That is a private path.
    if year and "year" not in fields:
        fields["year"] = str(year)
    for role in ("author", "editor"):
        if "family=" in fields.get(role, ""):
            fields[role] = " and ".join(map(_classic, split_multiple_persons_names(fields[role])))
    if "journaltitle" in fields:
        fields.setdefault("journal", fields["journaltitle"])
    lines = (
        f"  {name} = {value if name == 'month' and value in MONTHS else '{' + value + '}'},\n"
        for name, value in fields.items()
    )
    return f"@{entry.type}{{,\n{''.join(lines)}}}\n"
