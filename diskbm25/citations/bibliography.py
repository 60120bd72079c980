"""Papers as a .bib file that compiles with no package beyond LaTeX's own."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .. import InvalidArgument
from .escaping import escaped, preamble, repaired

_HEAD = re.compile(r"\s*(@\w+\s*[{(])[^,]*,")
_STORED_FIELD = re.compile(r"^(  ([^\s=]+) = \{)(.*)(\},)$", re.MULTILINE)  # This is how `index` writes a field.
_VERBATIM = {"url", "doi", "eprint", "pdf", "biburl", "ids", "related", "xref", "verba", "verbb", "verbc"}
_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
# Each type of entry names its venue by another field.
_VENUES = {
    "article": "journal",
    "inproceedings": "booktitle",
    "incollection": "booktitle",
    "book": "publisher",
    "phdthesis": "school",
    "mastersthesis": "school",
    "techreport": "institution",
    "misc": "howpublished",
}


def bibliography(documents: Iterable[Mapping[str, Any]]) -> str:
    """Write papers as BibTeX, each once, under its id.

    A paper that came from BibTeX keeps its entry, with accented letters and stray special characters spelt as LaTeX
    needs them. Any other gets an entry made from its title, authors, year, venue and the like.

    Args:
        documents: The papers, each with its "id".

    Returns:
        The text of a .bib file.

    Raises:
        InvalidArgument: An id has a character that a citation key cannot have, or two differ only in letter case.
    """
    entries: dict[str, str] = {}
    keys: dict[str, str] = {}
    for document in documents:
        key = str(document["id"])
        if not re.fullmatch(r"[^\s\x00-\x1f,{}%#\\]+", key):
            raise InvalidArgument(
                f"LaTeX cannot cite the id {key!r:.80}; use ids with no spaces or any of , {{ }} % # \\"
            )
        if (other := keys.setdefault(key.lower(), key)) != key:
            raise InvalidArgument(f"BibTeX takes the ids {other!r:.80} and {key!r:.80} for one key; rename one")
        if key not in entries:
            entries[key] = _stored(key, document.get("bibtex")) or _built(key, document)
    text = "\n".join(entries.values())
    return preamble(text) + text


def _stored(key: str, entry: object) -> str | None:
    if not isinstance(entry, str) or not (head := _HEAD.match(entry)):
        return None

    def field(found: re.Match[str]) -> str:
        return found[0] if found[2] in _VERBATIM else found[1] + repaired(found[3]) + found[4]

    return f"{head[1]}{key},{_STORED_FIELD.sub(field, entry[head.end() :]).rstrip()}\n"


def _built(key: str, document: Mapping[str, Any]) -> str:
    def text(*names: str) -> str:
        values = (document.get(name) for name in names)
        return next((str(value) for value in values if value not in (None, "") and not _is_nested(value)), "")

    def address(name: str) -> str:
        return re.sub(r"[\s{}\\]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text(name))

    venue, title = text("venue", "journal", "booktitle"), escaped(text("title"))
    type = text("type") if text("type") in _VENUES else "article" if text("journal") else "misc"
    year = re.search(r"(?<!\d)\d{4}(?!\d)", text("year", "date"))
    # A library's people are written "Family, Given", so there a name with no comma is an organisation's.
    is_library = "type" in document and "venue" in document
    fields = {
        "author": _people(document.get("authors") or document.get("author"), is_library),
        "editor": _people(document.get("editors"), is_library),
        "title": title and f"{{{title}}}",  # The inner braces keep a style from changing its capitals.
        _VENUES[type]: escaped(venue),
        "year": year[0] if year else "",
        "volume": escaped(text("volume")),
        "number": escaped(text("number", "issue")),
        "pages": escaped(re.sub("[-–]+", "–", text("pages"))),
        "doi": address("doi"),
        "url": address("url"),
    }
    fields.setdefault("publisher", escaped(text("publisher")))
    if not fields["author"]:
        fields["key"] = escaped(key)  # Styles sort and label by this where there is no author.
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    if text("month") in map(str, range(1, 13)):
        lines.append(f"  month = {_MONTHS[int(text('month')) - 1]},\n")
    return f"@{type}{{{key},\n{''.join(lines)}}}\n"


def _is_nested(value: object) -> bool:
    return isinstance(value, Mapping | list | tuple)


def _people(names: Any, is_library: bool) -> str:
    if isinstance(names, str):
        names = re.split(r";| and ", names)
        if len(names) == 1 and names[0].count(",") > 1:
            return f"{{{escaped(names[0])}}}"  # Nothing says which commas end a name, so the text is printed as it is.
    people = (_person(name, is_library) for name in (names if isinstance(names, list | tuple) else [names]) if name)
    return " and ".join(filter(None, people))


def _person(name: Any, is_library: bool) -> str:
    if isinstance(name, Mapping):
        name = name.get("name") or ", ".join(str(name[part]) for part in ("family", "given") if name.get(part))
    parts = [escaped(part) for part in str(name).split(",") if part.strip()]
    if len(parts) > 3 or (len(parts) == 1 and is_library) or any("and" in part.lower().split() for part in parts):
        return f"{{{', '.join(parts)}}}"
    return ", ".join([parts[0], parts[2], parts[1]] if len(parts) == 3 else parts)  # BibTeX puts "Jr." second.
