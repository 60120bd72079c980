"""Cuts lines into passages of about so many words, in any script."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .content import Line

# These scripts put no spaces between words. A Han character or a kana counts as a word, as in a word processor, and so
# do five letters of Thai, Lao, Tibetan, Burmese or Khmer.
_SYLLABIC = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_ALPHABETIC = "\u0e00-\u109f\u1780-\u17ff"
_OTHER = rf"[^\s{_SYLLABIC}{_ALPHABETIC}]"
_LETTER = rf"[^\W{_SYLLABIC}{_ALPHABETIC}]"
_WORD = re.compile(
    rf"""{_OTHER}{{1,64}} (?!{_OTHER})
    | (?: [{_SYLLABIC}] | [{_ALPHABETIC}]{{1,5}} | {_LETTER}{{1,64}} | \S ) [^\w\s]{{0,4}}""",
    re.VERBOSE,
)
_CLAUSE_ENDS = frozenset("。、，！？；：」』）။។།")


class _Paragraph(NamedTuple):
    lines: list[Line]
    words: int
    gap: list[Line]  # These are the blank lines before it.


def cut_passages(lines: Iterable[Line], most: int) -> Iterator[list[Line]]:
    """Joins whole paragraphs while they fit in `most` words. A heading starts one, and stays with what follows."""
    passage: list[Line] = []
    size = 0
    for paragraph in _paragraphs(lines, most):
        if passage and (
            size + paragraph.words > most or (paragraph.lines[0].is_heading and not passage[-1].is_heading)
        ):
            yield passage
            passage, size = [], 0
        passage += paragraph.gap + paragraph.lines if passage else paragraph.lines
        size += paragraph.words
    if passage:
        yield passage


def _paragraphs(lines: Iterable[Line], most: int) -> Iterator[_Paragraph]:
    """Yields the paragraphs. One of over `most` words is cut between lines, and such a line between words."""
    held: list[Line] = []
    gap: list[Line] = []
    size = 0
    for line, words in _pieces(lines, most):
        if held and (not words or size + words > most or (line.is_heading and not held[-1].is_heading)):
            yield _Paragraph(held, size, gap)
            held, gap, size = [], [], 0
        (held if words else gap).append(line)
        size += words
    if held:
        yield _Paragraph(held, size, gap)


def _pieces(lines: Iterable[Line], most: int) -> Iterator[tuple[Line, int]]:
    """Yields single lines, or pieces of long ones, each with its number of words."""
    for line in lines:
        for below, text in enumerate(line.text.split("\n")):
            number = line.number and line.number + below
            for piece, words in _cut_line(text, most):
                yield Line(piece, number, line.is_heading), words


def _cut_line(text: str, most: int) -> Iterator[tuple[str, int]]:
    """Yields a line's pieces with their numbers of words. Only a short line has all its words listed at once."""
    if len(text) < 16 * most and (words := len(_WORD.findall(text))) <= most:
        yield text, words
        return
    start, ends = 0, list[int]()
    for word in _WORD.finditer(text):
        if len(ends) == most:
            # Without spaces, only a clause's end is sure not to be inside a word.
            taken = next(
                (count for count in range(most, most // 2, -1) if text[ends[count - 1] - 1] in _CLAUSE_ENDS), most
            )
            yield text[start : ends[taken - 1]].strip(), most  # It counts as full, so nothing is joined to it.
            start, ends = ends[taken - 1], ends[taken:]
        ends.append(word.end())
    yield text[start:].strip() if start else text, len(ends)
