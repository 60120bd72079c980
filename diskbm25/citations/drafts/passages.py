"""Gathers a draft's parts into passages, and gives each citation the words that belong to it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..markers import joins, split_sentences
from .parts import Break, Citation, Part

# A long paragraph is matched in passages, since each marker's cost grows with its passage's length and markers.
_PASSAGE_CHARACTERS = 3000
_PASSAGE_RUNS = 20
_CONTEXT_CHARACTERS = 1000


class Run(NamedTuple):
    """Citations that stand side by side, and so support the same words."""

    citations: list[Citation]
    context: str


class Passage(NamedTuple):
    text: str
    sentences: list[list[Run]]  # Those that cite nothing are left out.


def passages(parts: Iterable[Part]) -> Iterator[Passage]:
    """Yields the passages that cite something."""
    pieces: list[str] = []  # The prose before each run.
    runs: list[list[Citation]] = []
    prose: list[str] = []
    for part in (*parts, Break()):
        if isinstance(part, str):
            prose.append(part)
        elif isinstance(part, Citation) and part.in_prose:
            between, prose = "".join(prose), []
            if not runs or not joins(between):
                pieces.append(between)
                runs.append([])
            runs[-1].append(part)
        elif isinstance(part, Break):
            if runs:
                yield from _of_paragraph([*pieces, "".join(prose)], iter(runs))
            pieces, runs, prose = [], [], []


def _of_paragraph(pieces: list[str], runs: Iterator[list[Citation]]) -> Iterator[Passage]:
    texts: list[str] = []
    sentences: list[list[Run]] = []
    characters = cited = 0
    for text, contexts in split_sentences(pieces):
        if characters + len(text) > _PASSAGE_CHARACTERS or cited + len(contexts) > _PASSAGE_RUNS:
            if sentences:
                yield Passage(" ".join(texts), sentences)
            texts, sentences, characters, cited = [], [], 0, 0
        texts.append(text[-_PASSAGE_CHARACTERS:])
        characters, cited = characters + len(text), cited + len(contexts)
        if contexts:
            sentences.append([Run(next(runs), context[-_CONTEXT_CHARACTERS:]) for context in contexts])
    if sentences:
        yield Passage(" ".join(texts), sentences)
