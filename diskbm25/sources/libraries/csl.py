"""CSL-JSON, as Zotero, Better BibTeX, Mendeley and Crossref write it."""

from typing import Any

from ..options import Record, Records, Reject
from .papers import LibraryState, is_key, noted_key, paper, person, plain, split_keywords, year_and_month

_TYPES = {
    **dict.fromkeys(["article-journal", "article-magazine", "article-newspaper", "journal-article"], "article"),
    **dict.fromkeys(["paper-conference", "proceedings-article"], "inproceedings"),
    **dict.fromkeys(["chapter", "book-chapter", "entry-encyclopedia"], "incollection"),
    "book": "book",
    "thesis": "phdthesis",
    "report": "techreport",
}


class _Bad(Exception):
    """What is wrong with the item being read."""


def read_csl(items: Records, library: LibraryState, reject: Reject) -> Records:
    papers = []
    for line, item in items:
        try:
            papers.append((line, _paper(item)))
        except _Bad as bad:
            reject(line, str(bad))
    yield from library.keyed(iter(papers), {record["id"] for _, record in papers}, reject)


def _paper(item: Record) -> Record:
    if item.keys().isdisjoint(("title", "author", "type")):
        raise _Bad(f"the item has no title, author or type, so it is not CSL-JSON. Its keys are {list(item)!r:.200}")
    key = _text(item, "citation-key", "citationKey") or noted_key(_text(item, "note")) or _text(item, "id")
    year, month = _date(item.get("issued"))
    keywords = item.get("keyword")
    return paper(
        key if is_key(key) and "://" not in key else "",  # Zotero's own id is the address of the item.
        title=_text(item, "title"),
        abstract=_text(item, "abstract"),
        keywords=split_keywords(map(str, keywords) if isinstance(keywords, list) else [_text(item, "keyword")]),
        authors=_people(item, "author"),
        year=year,
        venue=_text(item, "container-title", "event-title", "event", "publisher"),
        type=_TYPES.get(_text(item, "type"), "misc"),
        month=month,
        editors=_people(item, "editor"),
        volume=_text(item, "volume"),
        number=_text(item, "issue", "number"),
        pages=_text(item, "page").replace("--", "-").replace("-", "–"),
        publisher=_text(item, "publisher"),
        doi=_text(item, "DOI"),
        url=_text(item, "URL"),
    )


def _text(item: Record, *names: str) -> str:
    """Gives the first of these values that the item has. Crossref writes a title as a list of one."""
    for name in names:
        value = item.get(name)
        value = value[0] if isinstance(value, list) and value else value
        value = value.get("name") if isinstance(value, dict) and name == "event" else value
        if value and not isinstance(value, str | int | float):
            raise _Bad(f"{name!r} must be text, not {value!r:.60}")
        if value:
            return plain(str(value))
    return ""


def _people(item: Record, role: str) -> list[str]:
    names = item.get(role) or []
    if not isinstance(names, list) or not all(isinstance(name, dict) for name in names):
        raise _Bad(f'{role!r} must be a list such as [{{"family": "Lee", "given": "Ann"}}], not {names!r:.60}')
    return list(filter(None, map(_person, names)))


def _person(name: Record) -> str:
    parts = (_text(name, part) for part in ("dropping-particle", "non-dropping-particle", "family"))
    family = " ".join(filter(None, parts))
    return _text(name, "literal", "name") or person(family, _text(name, "given"), _text(name, "suffix"))


def _date(issued: Any) -> tuple[int | None, int | None]:
    if not isinstance(issued, dict):
        return year_and_month(str(issued or ""))
    parts = issued.get("date-parts")
    first = parts[0] if isinstance(parts, list) and parts and isinstance(parts[0], list) else parts
    if isinstance(first, list) and first:
        return year_and_month("-".join([str(first[0]).zfill(4), *map(str, first[1:2])]))
    return year_and_month(_text(issued, "raw", "literal"))
