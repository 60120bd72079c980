"""A document's fields, each marked by itself and with its own offsets, so that a match can be traced to its line."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from ..nesting import value_at
from ..schema.settings import Settings
from .hits import field_text
from .snippets import Highlighter

_STRETCH = 50_000  # A long text is marked this many characters at a time, until some of them match.
_JOINER = "\u200d"
_FLAG_RUN = 1000  # A longer run of flags is not followed to its start.


class Excerpt(NamedTuple):
    """A stretch of a field's text, as it is stored."""

    text: str
    highlights: list[tuple[int, int]]  # These count from the excerpt's start.
    start: int  # This is where it starts in the field.
    more: bool  # This is whether the field goes on after it.


def texts_of(settings: Settings, document: Mapping[str, Any], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields the name and text of each of these fields that the document has."""
    for name in names:
        if text := field_text(value_at(document, name, settings.rules)):
            yield name, text


def best_excerpt(text: str, mark: Highlighter, reach: int) -> Excerpt:
    """The snippet of the first stretch that has a match, among the first `reach` characters. Else the text's start."""
    start, end, spans = 0, 0, []
    for at, stretch in _stretches(text, reach):
        found = mark(stretch)
        if found.spans or not at:
            start, end = at + found.snippet_start, at + found.snippet_end
            spans = [(start + low, start + high) for low, high in found.snippet_spans]
        if found.spans:
            break
    return _excerpt(text, start, end, spans)


def whole_excerpt(text: str, mark: Highlighter, reach: int, most: int) -> Excerpt:
    """The first `reach` characters, with their first `most` matches."""
    return _excerpt(text, 0, min(reach, len(text)), mark(text[:reach]).spans[:most])


def _stretches(text: str, reach: int) -> Iterator[tuple[int, str]]:
    """Yields stretches of the text with their offsets. Each ends with a line if it can, and else with a word."""
    start = 0
    while start < min(reach, len(text)):
        end = start + _STRETCH
        if end < len(text):
            end = text.rfind("\n", start, end) + 1 or text.rfind(" ", start, end) + 1 or end
        yield start, text[start:end]
        start = end


def _excerpt(text: str, start: int, end: int, spans: list[tuple[int, int]]) -> Excerpt:
    """The ends move inwards until they split no character that a reader sees as one."""
    while start < end and _splits_character(text, start):
        start += 1
    while start < end and _splits_character(text, end):
        end -= 1
    inside = [(max(low, start) - start, min(high, end) - start) for low, high in spans if low < end and high > start]
    return Excerpt(text[start:end], inside, start, end < len(text))


def _splits_character(text: str, at: int) -> bool:
    """Whether a cut there would part a letter from its accent, an emoji from its other parts, or a flag in two."""
    if not 0 < at < len(text):
        return False
    following = text[at]
    if _is_flag_letter(following):  # Flags are pairs of these.
        return sum(1 for _ in takewhile(_is_flag_letter, reversed(text[max(0, at - _FLAG_RUN) : at]))) % 2 == 1
    is_skin_or_tag = "\U0001f3fb" <= following <= "\U0001f3ff" or "\U000e0020" <= following <= "\U000e007f"
    return is_skin_or_tag or _JOINER in (text[at - 1], following) or unicodedata.category(following).startswith("M")


def _is_flag_letter(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"
