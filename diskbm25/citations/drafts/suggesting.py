"""Papers for a draft's open markers."""

import math
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ... import Index, InvalidArgument, Reader
from ...frontend.helpers import whole_number
from ..markers import MOST_MARKERS, Paragraph
from ..matcher import LEAST_LEAD, Matcher, Paper, Suggestion
from ..papers import require_stored
from .candidates import Candidate, candidate
from .parts import Citation, Key
from .passages import Passage, Run

MOST_OPEN = 5000  # markers in a draft
MOST_PAPERS = 100  # for each of them
_SHOWN_CHARACTERS = 200
LONGEST_KEY = 250  # No longer one is looked up, since it may be past the limit for an id.
_KEY_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[^\W\d_][^\W\dA-Z_]{2,}")
_FILLERS = re.compile(
    r"(?i)todo|tbd|fix|fixme|x+|add|cite|citation|refs?|reference|key|missing|unknown|need|needed|paper"
)


class Marker(NamedTuple):
    """A place where a draft needs a paper.

    Attributes:
        line: Its line, counting from 1.
        text: The citation as it is written, which may hold other markers too.
        weak: Whether even the first paper is doubtful, or there is none.
        papers: The papers that are offered, best first.
        key: What stands in the key's place, which may be nothing.
        context: The words that it belongs to.
        start: The offset of the first character that a paper's `replacement` takes the place of.
        end: The offset after the last.
        file: The included file that it is in, or None if it is in the draft's own.
    """

    line: int
    text: str
    weak: bool
    papers: list[Candidate]
    key: str
    context: str
    start: int
    end: int
    file: str | None

    @property
    def choice(self) -> Candidate | None:
        """The first paper, unless it is weak or its id cannot be written as a key."""
        return self.papers[0] if self.papers and not self.weak and self.papers[0].replacement is not None else None


class Source(NamedTuple):
    """One of a draft's files. `file` is None for the main one, and `line_at` gives an offset's line."""

    text: str
    file: str | None
    line_at: Callable[[int], int]
    passages: list[Passage]


class _Gap(NamedTuple):
    """A marker that has no papers yet."""

    source: Source
    citation: Citation
    key: Key
    run: Run
    cited: set[str]  # The keys of its run that are right already.
    query: str  # This is its context, and any hints from its key.


def suggest(
    index: Index,
    matcher: Matcher | None,
    sources: Sequence[Source],
    defined: Container[str],
    k: int,
    where: Mapping[str, Any] | None,
) -> list[Marker]:
    if whole_number("k", k, 1) > MOST_PAPERS:
        raise InvalidArgument(f"k must be from 1 to {MOST_PAPERS}, not {k:,}")
    require_stored(index)
    found = list(open_passages(index, sources, defined))
    sentences_open = [own for _, gaps in found for own in gaps]
    if sum(map(len, sentences_open)) > MOST_OPEN:
        raise InvalidArgument(f"a draft may have {MOST_OPEN:,} open markers; take it in parts, or check the library")
    if not found:
        index.search(None, 1, where=where, documents=False)  # A wrong filter is reported all the same.
        return []
    # These are enough to leave k, and one to compare with, when those that the sentence has already are taken out.
    depth = k + max(len(own) + max(len(gap.cited) for gap in own) for own in sentences_open)
    paragraphs = (Paragraph(text, {gap.query: gap.query for own in gaps for gap in own}) for text, gaps in found)
    answers = (matcher or Matcher(index)).suggest(paragraphs, depth, where=where)
    return [
        marker
        for (_, gaps), suggested in zip(found, answers, strict=True)
        for own in gaps
        for marker in _share_out(index, own, [suggested[gap.query] for gap in own], k)
    ]


def open_passages(
    index: Reader, sources: Sequence[Source], defined: Container[str]
) -> Iterator[tuple[str, list[list[_Gap]]]]:
    """The text of each passage that has open markers, with those of each of its sentences."""
    for source in sources:
        for text, sentences in source.passages:
            if gaps := [own for runs in sentences if (own := _gaps(index, source, runs, defined))]:
                yield text, gaps


def _gaps(index: Reader, source: Source, sentence: list[Run], defined: Container[str]) -> list[_Gap]:
    keys = sum(len(citation.keys) for run in sentence for citation in run.citations)
    if keys > MOST_MARKERS:
        place = f"{source.file or 'the draft'}, line {source.line_at(sentence[0].citations[0].start)}"
        raise InvalidArgument(f"{place}: a sentence may have {MOST_MARKERS} citations; split it")
    gaps = []
    for run in sentence:
        names = {key.name for citation in run.citations for key in citation.keys}
        cited = {name for name in names if name in defined or (0 < len(name) <= LONGEST_KEY and name in index)}
        gaps += [
            _Gap(source, citation, key, run, cited, " ".join([run.context, *_hints(index, key.name)]))
            for citation in run.citations
            for key in citation.keys
            if key.name not in cited
        ]
    return gaps


def _hints(index: Reader, key: str) -> list[str]:
    """A key such as TODO-dropout says what its author had in mind."""
    words = _KEY_WORD.findall(key[:LONGEST_KEY])
    return [word for word in words if not _FILLERS.fullmatch(word) and index.search(word, 1, documents=False)]


def _share_out(index: Reader, gaps: list[_Gap], suggestions: list[Suggestion], k: int) -> Iterator[Marker]:
    """Gives each of a sentence's markers a different first paper. The one with the best score chooses first."""
    offers = [
        [paper for paper in each.papers if paper.id not in gap.cited]
        for gap, each in zip(gaps, suggestions, strict=True)
    ]
    firsts: dict[int, Paper] = {}
    taken: set[str] = set()
    for place in sorted(range(len(gaps)), key=lambda at: -offers[at][0].score if offers[at] else 0):
        if first := next((paper for paper in offers[place] if paper.id not in taken), None):
            firsts[place] = first
            taken.add(first.id)
    for place, (gap, suggestion) in enumerate(zip(gaps, suggestions, strict=True)):
        first = firsts.get(place)
        beside = {paper.id for at, paper in firsts.items() if gaps[at].run is gap.run}
        others = [paper for paper in offers[place] if paper is not first]
        papers = [candidate(index, paper, gap.query, gap.key.spell) for paper in [*filter(None, [first]), *others][:k]]
        yield _marker(gap, first is None or _is_weak(gap, suggestion, first, papers[0].words, beside), papers)


def _is_weak(gap: _Gap, suggestion: Suggestion, first: Paper, words: list[str], beside: set[str]) -> bool:
    """Judges a marker's first paper, which shares `words` with its context. `beside` has its run's first papers."""
    if not words:  # The paper was chosen by the paragraph alone.
        return True
    if suggestion.weak and _has_a_clear_best(suggestion):  # The matcher found even the best to be off the subject.
        return True
    has_neighbours = bool(gap.cited) or len(beside) > 1
    if first is suggestion.papers[0] and not (suggestion.weak and has_neighbours):
        return suggestion.weak
    # The matcher judged its best paper against the second, but another marker has one of those. So this paper must lead
    # the best that no neighbour has. The lead that n equal papers can have over the rest shrinks with the root of n.
    taken = beside | gap.cited
    rival = next((paper for paper in suggestion.papers if paper.id not in taken), None)
    lead = math.inf if rival is None else first.score - rival.score
    ahead = sum(paper.id in taken for paper in suggestion.papers)
    return len(words) < 2 or lead < LEAST_LEAD / math.sqrt(ahead)


def _has_a_clear_best(suggestion: Suggestion) -> bool:
    best, *rest = suggestion.papers
    return not rest or best.score - rest[0].score >= LEAST_LEAD


def _marker(gap: _Gap, weak: bool, papers: list[Candidate]) -> Marker:
    source, citation, key = gap.source, gap.citation, gap.key
    written = source.text[citation.start : min(citation.end, citation.start + _SHOWN_CHARACTERS)]
    line, text = source.line_at(key.start), " ".join(written.split())
    return Marker(line, text, weak, papers, key.name, gap.run.context, key.start, key.end, source.file)
