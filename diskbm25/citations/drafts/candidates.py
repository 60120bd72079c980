"""A paper as an author needs to see it, to say whether it is the one."""

import re
from typing import Any, NamedTuple

from ... import Reader
from ..matcher import Paper
from ..papers import paper_text
from .parts import Spelling

_TITLE_CHARACTERS = 100  # of the text of a paper that has no title
_MARKED_CHARACTERS = 20_000
_MOST_WORDS = 10


class Candidate(NamedTuple):
    """A paper that is offered for a marker.

    Attributes:
        id: Its id in the library.
        score: Its score, which compares one marker's papers and no others.
        title: Its title, or else the start of its text.
        authors: Its authors' names.
        year: Its year, if it has one.
        words: Those of its words that the marker's context has too, the rarest first.
        replacement: What cites it at this marker, or None if its id cannot be written as a key.
    """

    id: str
    score: float
    title: str
    authors: list[str]
    year: int | None
    words: list[str]
    replacement: str | None


def candidate(index: Reader, paper: Paper, context: str, spell: Spelling) -> Candidate:
    document = paper.document
    text = paper_text(document, index.settings.fields)[:_MARKED_CHARACTERS]
    title = paper_text(document, ["title"]) or text[:_TITLE_CHARACTERS]
    year = re.search(r"\b[0-9]{4}\b", str(document.get("year", "")))
    return Candidate(
        paper.id,
        paper.score,
        " ".join(title.split()),
        _names(document.get("authors") or document.get("author")),
        int(year[0]) if year else None,
        _shared_words(index, text, context),
        spell(paper.id),
    )


def _names(authors: Any) -> list[str]:
    listed = authors.split(" and ") if isinstance(authors, str) else authors
    return [name for name in listed if isinstance(name, str)] if isinstance(listed, list | tuple) else []


def _shared_words(index: Reader, text: str, context: str) -> list[str]:
    """One spelling of each term, the rarest in the library first."""
    words: dict[str, str] = {}
    for word in dict.fromkeys(text[start:end].lower() for start, end in index.highlight(text, context).spans):
        words.setdefault(next(iter(index.analyze(word)), word), word)
    return [words[term] for term in sorted(words, key=index.document_frequency)[:_MOST_WORDS]]
