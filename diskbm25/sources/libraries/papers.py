"""What the formats of libraries share: the keys of a paper's document, and its citation key."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ...textfiles.streams import RECORD_BYTES, BadLine
from ..options import Record, Records, Reject

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(r"(?<!\d)(\d{4})(?!\d)(?:[-/](\d\d?)(?!\d))?")
_KEY = re.compile(r"[^\s\x00-\x1f,{}%#\\]+")  # LaTeX cannot cite a key that has one of these.
_STROKED = str.maketrans("øłđı", "oldi")  # Unicode does not take these letters apart.
_ARTICLES = frozenset(["a", "an", "the", "on", "of", "in", "to", "for"])
# Publishers' markup stays in the titles and abstracts that reference managers fetch.
_INLINE = re.compile(r"</?(?:i|b|em|strong|su[bp]|inf|scp?|span|jats:(?:italic|bold|su[bp]|sc))(?: \w+=[^<>]*)?>")
_BLOCK = re.compile(r"</?(?:p|br|h\d|jats:[\w-]+)(?: \w+=[^<>]*)? ?/?>")
_ENTITY = re.compile(r"&#?\w{1,8};")


def plain(text: str) -> str:
    """Gives the text on one line, with no HTML, and with each accent joined to its letter."""
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), _BLOCK.sub(" ", _INLINE.sub("", text)))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def split_keywords(texts: Iterable[str]) -> list[str]:
    """Splits at semicolons where there are any, since a keyword may then have a comma, and otherwise at commas."""
    words = (word.strip() for text in texts for word in text.split(";" if ";" in text else ","))
    return list(dict.fromkeys(filter(None, words)))


def person(family: str, given: str = "", suffix: str = "") -> str:
    return ", ".join(filter(None, (family, given, suffix)))


def year_and_month(date: str, month: str = "") -> tuple[int | None, int | None]:
    """Reads a date that starts with its year or names its month. One such as "in press" has neither."""
    found = _DATE.search(date)
    number = month if month.isdecimal() and len(month) < 3 else found and found[2]
    words = re.findall(r"\b[a-z]{3}", f"{month} {date}".lower())
    named = next((MONTHS.index(word) + 1 for word in words if word in MONTHS), None)
    return int(found[1]) if found else None, int(number) if number and 1 <= int(number) <= 12 else named


def is_month(name: str) -> bool:
    return name[:3].lower() in MONTHS


def is_key(text: str) -> bool:
    return _KEY.fullmatch(text) is not None


def noted_key(note: str) -> str:
    """Gives the key that Better BibTeX pins in Zotero's "Extra" field, or ""."""
    found = re.search(r"(?i)\bcitation key: *([^\s<]+)", note)
    return found[1] if found else ""


def paper(key: str, **values: Any) -> Record:
    """Makes a paper's document. It has every key that is searched or filtered, even if the library has no abstracts."""
    usual: Record = {"title": "", "abstract": "", "keywords": [], "authors": [], "year": None, "venue": None}
    if doi := values.get("doi"):
        values["doi"] = re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi: *)", "", doi)
    return {"id": key, **usual, **{name: value for name, value in values.items() if value}}


def bounded(lines: Iterable[str]) -> Iterator[str]:
    """Passes lines on up to a limit, since a library is held whole: an entry may depend on a later one."""
    size = 0
    for number, line in enumerate(lines, 1):
        size += len(line)
        if size > RECORD_BYTES:
            raise BadLine(number, f"the library has over {RECORD_BYTES:,} characters; split it into several files")
        yield line


class LibraryState:
    """What one run's libraries have in common: BibTeX's abbreviations, and the keys that are taken."""

    def __init__(self) -> None:
        self.strings: dict[str, str] = {}
        self._titles: dict[str, str] = {}  # Each key that is taken has its paper's title, as bare letters and digits.
        self._made: Counter[str] = Counter()  # This counts the keys that have been made from each stem.

    def keyed(self, papers: Records, own_keys: set[str], reject: Reject) -> Records:
        """Gives a key to each paper that has none, and refuses one that would replace a different paper."""
        for line, record in papers:
            key = record["id"] = record["id"] or self._free_key(_stem(record), own_keys)
            title = "".join(filter(str.isalnum, record["title"].casefold()))
            if not is_key(key):
                reject(line, f"LaTeX cannot cite the key {key!r:.80}; remove its spaces and any of , {{ }} % # \\")
            elif self._titles.setdefault(key, title) != title:
                reject(line, f"an earlier entry with another title has the key {key!r:.80}; give each its own")
            else:
                yield line, record

    def _free_key(self, stem: str, own_keys: set[str]) -> str:
        while True:
            self._made[stem] += 1
            key = stem if self._made[stem] == 1 else f"{stem}-{self._made[stem]}"
            if key not in own_keys and key not in self._titles:
                return key


def _stem(record: Record) -> str:
    """Makes a key as Google Scholar does, from the first author, the year and the title's first word."""
    family = (record["authors"] or record.get("editors") or [""])[0].partition(",")[0]
    words = (word for word in map(_ascii, re.split(r"[\s-]", record["title"][:200])) if word and word not in _ARTICLES)
    return f"{_ascii(family)[:40]}{record['year'] or ''}{next(words, '')[:40]}" or "paper"


def _ascii(text: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text.casefold()).translate(_STROKED))
