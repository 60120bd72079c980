"""From paragraphs to papers, and from markers to papers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from .. import Index, InvalidArgument, Reader
from ..frontend.helpers import needs
from .averaging import WEIGHTINGS
from .folder import Folder, PathLike
from .markers import Paragraph, parse
from .recipes import METHODS, MOST_CANDIDATES, TRAINED, Scores, blend, choose, load_default, standard_blend
from .signals import Signals

_PARAGRAPHS_A_BATCH = 256
_CONTEXT_SHARE = 0.6  # of a marker's score; the whole paragraph, which names the field, gives the rest


class Paper(NamedTuple):
    id: str
    score: float
    document: dict[str, Any]


class Match(NamedTuple):
    papers: list[Paper]  # the best first
    markers: dict[str, Paper | None]  # in order of appearance; None where the candidates ran out
    candidates: list[str]  # the ids of all that were recalled for the paragraph, the best first


class _Scored(NamedTuple):
    """One text's candidates, with a row of scores for each signal."""

    ids: list[str]
    signals: Scores

    def of(self, ids: Sequence[str]) -> Scores:
        columns = {id: column for column, id in enumerate(self.ids)}
        return self.signals[:, [columns[id] for id in ids]]


class Matcher:
    """Matches paragraphs with an index's papers. It sees the index's later commits.

    `recall` and `rerank` replace those parts of `method`, and `models` maps a signal to a hub name or a folder.
    """

    def __init__(
        self,
        index: Index,
        method: str = "default",
        *,
        recall: Mapping[str, int] | None = None,
        rerank: str | Mapping[str, float] | None = None,
        models: Mapping[str, PathLike] | None = None,
        folder: PathLike | None = None,
        progress: bool = False,
    ) -> None:
        self._index, kept = index, Folder(index, folder)
        self.recipe = choose(kept, method, recall, rerank)
        self._tops_up = method in ("default", "hybrid") and recall is None and kept.vectors.exists()
        self._signals = Signals(kept, models or {}, progress)
        with index.snapshot() as snapshot:
            self._signals.load(snapshot, [*self.recipe.recall, *self.recipe.rerank])

    def match(self, paragraph: str, k: int = 3) -> Match:
        """The paragraph's best `k` papers, and a different paper for each of its markers."""
        return next(self.match_many([paragraph], k))

    def match_many(self, paragraphs: Iterable[str], k: int = 3) -> Iterator[Match]:
        """What `match` gives for each paragraph, streamed. Models are much faster this way."""
        if isinstance(paragraphs, str):
            raise InvalidArgument("match_many takes a list of paragraphs; use match for one")
        if not isinstance(k, int) or k not in range(1, MOST_CANDIDATES + 1):
            raise InvalidArgument(f"k must be from 1 to {MOST_CANDIDATES:,}, not {k!r:.80}")
        parsed = map(parse, paragraphs)
        batches = iter(lambda: list(islice(parsed, _PARAGRAPHS_A_BATCH)), [])
        return (match for batch in batches for match in self._match_batch(batch, k))

    def _match_batch(self, paragraphs: list[Paragraph], k: int) -> list[Match]:
        with self._index.snapshot() as index:
            recalled = self._recall(index, paragraphs, k)
            # A marker chooses among its context's candidates and the paragraph's, and both texts score all of these.
            wanted = [
                {text: _union(own.values() if text == whole else [own[whole], ids]) for text, ids in own.items()}
                for (whole, _), own in zip(paragraphs, recalled, strict=True)
            ]
            texts, ids = list(chain(*wanted)), [ids for own in wanted for ids in own.values()]
            signals = iter(self._signals.score(index, self.recipe.rerank, texts, ids))
            scored = [{text: _Scored(ids, next(signals)) for text, ids in own.items()} for own in wanted]
            return [self._decide(index, *each, k) for each in zip(paragraphs, recalled, scored, strict=True)]

    def _recall(self, index: Reader, paragraphs: list[Paragraph], k: int) -> list[dict[str, list[str]]]:
        """For each paragraph, the candidates of its whole text and of each context: enough for all its markers."""
        batches: dict[int, list[str]] = {}  # by how many papers are needed; one scan of the vectors serves a batch
        for whole, contexts in paragraphs:
            batches.setdefault(max(k, len(contexts)), []).extend([whole, *contexts.values()])
        found = {needed: self._candidates(index, list(dict.fromkeys(own)), needed) for needed, own in batches.items()}
        recalled = []
        for whole, contexts in paragraphs:
            needed = max(k, len(contexts))
            own = {text: found[needed][text] for text in (whole, *contexts.values())}
            if self._tops_up and len(own[whole]) < needed:  # too few papers share a word with it
                own[whole] = _union([own[whole], *self._signals.recall(index, {"sif": needed}, [whole])])
            recalled.append(own)
        return recalled

    def _candidates(self, index: Reader, texts: list[str], needed: int) -> dict[str, list[str]]:
        depths = dict(self.recipe.recall)
        if max(depths.values()) < needed:
            depths[max(depths, key=depths.__getitem__)] = needed
        return dict(zip(texts, self._signals.recall(index, depths, texts), strict=True))

    def _decide(
        self, index: Reader, paragraph: Paragraph, recalled: dict[str, list[str]], scored: dict[str, _Scored], k: int
    ) -> Match:
        def paper(id: str, score: float) -> Paper:
            return Paper(id, float(score), index.get(id) or {})

        whole, ids = scored[paragraph.text], recalled[paragraph.text]
        ranked = sorted(zip(ids, blend(self.recipe, whole.of(ids)), strict=True), key=lambda pair: -pair[1])
        choices = []
        for context in map(scored.__getitem__, paragraph.contexts.values()):
            own, shared = (standard_blend(self.recipe, each) for each in (context.signals, whole.of(context.ids)))
            choices.append(dict(zip(context.ids, _CONTEXT_SHARE * own + (1 - _CONTEXT_SHARE) * shared, strict=True)))
        assigned = assign(choices)
        markers = {
            name: None if id is None else paper(id, choice[id])
            for name, id, choice in zip(paragraph.contexts, assigned, choices, strict=True)
        }
        return Match([paper(*pair) for pair in ranked[:k]], markers, [id for id, _ in ranked])


def available_methods(index: Index, *, folder: PathLike | None = None) -> list[str]:
    """Those for which nothing remains to be prepared or trained."""
    kept = Folder(index, folder)
    missing = {name for name, kind in TRAINED.items() if not (kept.models / kind).exists()}
    missing |= set(() if kept.vectors.exists() else WEIGHTINGS)
    ready = [name for name, recipe in METHODS.items() if missing.isdisjoint([*recipe.recall, *recipe.rerank])]
    return ready if load_default(kept) == METHODS["hybrid"] else [*ready, "default"]


def assign(choices: Sequence[Mapping[str, float]]) -> list[str | None]:
    """A different paper for each marker, with the greatest sum of scores. Of markers alike, the first gets the best."""
    if len(choices) < 2:
        return [max(choice, key=choice.__getitem__, default=None) for choice in choices]
    with needs("citations"):
        from scipy.optimize import linear_sum_assignment

    ids = _union(choices)
    no_choice = -1e6  # far below any z-score
    scores = np.array([[choice.get(id, no_choice) for id in ids] for choice in choices])
    assigned: list[str | None] = [None] * len(choices)
    for row, column in zip(*linear_sum_assignment(scores, maximize=True), strict=True):
        assigned[row] = ids[column] if ids[column] in choices[row] else None
    for row, choice in enumerate(choices):
        alike = [other for other in range(row, len(choices)) if choices[other] == choice]
        best = max(alike, key=lambda other: choice.get(assigned[other] or "", no_choice))
        assigned[row], assigned[best] = assigned[best], assigned[row]
    return assigned


def _union(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(chain(*lists)))
