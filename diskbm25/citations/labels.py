"""Paragraphs with the papers that they cite, and the examples that models learn from."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .. import InvalidArgument, Reader
from ..frontend.helpers import FrozenDict
from ..testsets.judgments import Judgments
from ..testsets.queries import Query
from .markers import parse
from .papers import paper_text

_TUNING_SHARE = 0.15  # of the cited papers
_NEGATIVES = 4


class Labelled(NamedTuple):
    """A paragraph whose citations are known.

    Attributes:
        id: Its id.
        text: Its text, with its markers.
        papers: The ids of the papers that it cites.
        markers: For each marker whose paper is known, that paper's id.
    """

    id: str
    text: str
    papers: tuple[str, ...]
    markers: Mapping[str, str] = FrozenDict()


def label(queries: Iterable[Query], judgments: Judgments) -> list[Labelled]:
    """The queries that have a relevant paper."""
    labelled = []
    for query in queries:
        if papers := tuple(paper for paper, grade in judgments.get(query.id, {}).items() if grade > 0):
            markers = query.record.get("markers")
            pairs = markers.items() if isinstance(markers, dict) else ()
            known = {name.strip("[]"): str(paper) for name, paper in pairs}
            labelled.append(Labelled(query.id, query.text, papers, known))
    return labelled


def require_labelled(labelled: Iterable[Labelled]) -> list[Labelled]:
    """Raises `InvalidArgument` for anything but paragraphs with their papers."""
    listed: list[Any] = (
        list(labelled) if isinstance(labelled, Iterable) and not isinstance(labelled, Mapping | str) else [labelled]
    )
    for each in listed:
        if not all(hasattr(each, name) for name in ("text", "papers")) or isinstance(each.papers, str):
            raise InvalidArgument(
                f"give a list of Labelled(id, text, [paper ids]), such as read_labelled returns, not {each!r:.80}"
            )
    return listed


def cited(labelled: Iterable[Labelled]) -> list[str]:
    return sorted({paper for paragraph in labelled for paper in paragraph.papers})


def split(labelled: Sequence[Labelled], seed: int) -> tuple[list[Labelled], list[Labelled]]:
    """Paragraphs to learn from and paragraphs to tune on, which share no paper: remembering one earns nothing."""
    papers = cited(labelled)
    held_out = set(random.Random(seed).sample(papers, round(_TUNING_SHARE * len(papers))))
    return (
        [paragraph for paragraph in labelled if held_out.isdisjoint(paragraph.papers)],
        [paragraph for paragraph in labelled if held_out.issuperset(paragraph.papers)],
    )


def examples(index: Reader, labelled: Sequence[Labelled]) -> Iterator[tuple[str, str, list[str]]]:
    """Each pair's paragraph and paper, with the wrong papers that BM25 likes best.

    These are drawn from the cited papers alone, or a model could learn what cited papers look like and not read.
    """
    fields = index.settings.fields
    texts = {id: paper_text(paper, fields) for id in cited(labelled) if (paper := index.get(id)) is not None}
    for paragraph in labelled:
        text = parse(paragraph.text).text
        hits = index.search(text, _NEGATIVES + len(paragraph.papers), ids=list(texts), documents=False)
        if negatives := [texts[id] for id in hits.ids if id not in paragraph.papers][:_NEGATIVES]:
            yield from ((text, texts[id], negatives) for id in paragraph.papers if id in texts)
