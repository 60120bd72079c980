"""Finds a paragraph's citation markers, and the words that belong to each."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from .. import InvalidArgument

MOST_MARKERS = 200  # in a paragraph
_WIDEST_RANGE = 50  # a wider one, such as [1-255], is of values

_NUMBER = r"[1-9][0-9]{0,2}"  # so that neither the interval [0, 1] nor the year [2018] is a citation
_DASH = r"\s?[-‐-―−]{1,2}\s?"
_ITEM = rf"{_NUMBER}(?:{_DASH}{_NUMBER})?"
_LOCATOR = r"(?i:§|(?:pp?|ch|sec|fig|eq|thm)\.|page|chapter|section|figure|table|theorem)[^\[\]]{1,12}"
_MARKER = re.compile(
    rf"""
      \[(?P<first>{_NUMBER})\]{_DASH}\[(?P<last>{_NUMBER})\]
    | \[\s?(?P<numbers>{_ITEM}(?:\s?[,;]\s?{_ITEM})*)(?:,\s?{_LOCATOR})?\s?\]
    | \[?\[?\*\*\#\#\*\*\]\]?
    | ~?\\[a-zA-Z]{{0,8}}[cC]ite[a-z]{{0,8}}\*?(?:\[[^\[\]]{{0,80}}\]){{0,2}}\{{(?P<keys>[^{{}}]*)\}}
    """,
    re.VERBOSE,
)
_PLACE = "\0"  # stands for a run of markers
_JOINERS = re.compile(r"[\s,;()]*(?:(?:and|or|&)[\s(]*)?")
_SENTENCE_END = re.compile(
    r"""
    (?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bcf)(?<!\bvs)(?<!\b[A-Z]) [.!?]
    (?: \0 | \s+\0(?=\s*\Z|\s+[A-Z])  # markers after the stop, unless they are the next sentence's subject
      | (?=\s+[^\sa-z]) )
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"\w+")
# After one of these a marker is what the next words are about ("while [2] use..."), and not a note on the last ones.
_OPENERS = frozenset(("", "and", "but", "while", "whereas", "although", "however", "recently", "later", "then", "also"))


class Paragraph(NamedTuple):
    """A paragraph whose markers have been found.

    Attributes:
        text: Its text, without the markers.
        contexts: For each marker's name, the words that belong to it.
    """

    text: str
    contexts: dict[str, str]


def parse(paragraph: str) -> Paragraph:
    """A marker's name is its number or LaTeX key. Those that have neither are named ?1, ?2 and so on."""
    if not isinstance(paragraph, str):
        raise InvalidArgument(f"a paragraph is a string, not {paragraph!r:.80}")
    text, runs = _mark_places(paragraph.replace(_PLACE, " "))
    owned = [context for sentence in _sentences(text) for context in _share_out(sentence)]
    contexts: dict[str, str] = {}
    for names, context in zip(runs, owned, strict=True):
        for name in dict.fromkeys(names):
            contexts[name] = _tidy(f"{contexts.get(name, '')} {context}")
    return Paragraph(_tidy(text), contexts)


def joins(between: str) -> bool:
    """Whether two markers with this text between them make one run."""
    return _JOINERS.fullmatch(between) is not None


def split_sentences(pieces: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Takes a paragraph as the pieces between its runs of markers. Gives each sentence, with its runs' contexts."""
    for sentence in _sentences(_PLACE.join(piece.replace(_PLACE, " ") for piece in pieces)):
        yield _tidy(sentence), list(map(_tidy, _share_out(sentence)))


def _mark_places(paragraph: str) -> tuple[str, list[list[str]]]:
    """The text with each run of neighbouring markers as one character, and each run's names."""
    pieces: list[str] = []
    runs: list[list[str]] = []
    unnamed, end, total = (f"?{number}" for number in count(1)), 0, 0
    for marker in filter(_cites, _MARKER.finditer(paragraph)):
        between, end = paragraph[end : marker.start()], marker.end()
        if not runs or not joins(between):
            pieces.append(between)
            runs.append([])
        for name in _names(marker):
            runs[-1].append(name or next(unnamed))
            if (total := total + 1) > MOST_MARKERS:
                raise InvalidArgument(f"a paragraph may have {MOST_MARKERS} citations; match it in parts")
    return _PLACE.join([*pieces, paragraph[end:]]), runs


def _ranges(marker: re.Match[str]) -> Iterator[range]:
    if marker["first"] or marker["numbers"]:
        for item in re.split("[,;]", marker["numbers"] or marker[0]):
            ends = [int(number) for number in re.findall("[0-9]+", item)]
            yield range(min(ends), max(ends) + 1)


def _cites(marker: re.Match[str]) -> bool:
    return all(len(numbers) <= _WIDEST_RANGE for numbers in _ranges(marker))


def _names(marker: re.Match[str]) -> Iterator[str]:
    if marker["first"] or marker["numbers"]:
        return (str(number) for numbers in _ranges(marker) for number in numbers)
    return (key.strip(" ?\n") for key in (marker["keys"] or "").split(","))


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield text[start : end.end()]
        start = end.end()
    yield text[start:]


def _share_out(sentence: str) -> list[str]:
    """A marker has the words since the one before, and those after it if it is the last or opens a clause."""
    pieces = sentence.split(_PLACE)
    contexts = pieces[:-1]
    for place, before in enumerate(pieces[:-1]):
        if place == len(contexts) - 1 or _opens_clause(before):
            contexts[place] += " " + pieces[place + 1]
            if place + 1 < len(contexts) and _opens_clause(pieces[place + 1]):
                contexts[place + 1] = ""
    return contexts


def _opens_clause(before: str) -> bool:
    words = _WORD.findall(before.rpartition(",")[2].lower())
    return (words[-1] if words else "") in _OPENERS


def _tidy(text: str) -> str:
    return re.sub(r" (?=[,.;:)])", "", " ".join(text.replace(_PLACE, " ").split()))
