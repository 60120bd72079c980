"""From paragraphs to papers, and from markers to papers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from .. import Index, InvalidArgument, Reader
from .assigning import assign
from .averaging import WEIGHTINGS
from .folder import Folder, PathLike
from .markers import Paragraph, parse
from .recipes import METHODS, MOST_CANDIDATES, TRAINED, Scores, blend, choose, standard_blend
from .runtimes import has_pytorch
from .signals import Batch, Signals, Where

_PARAGRAPHS_A_BATCH = 256
_CONTEXT_SHARE = 0.6  # of a marker's score; the whole paragraph, which names the field, gives the rest
# A suggestion is weak below either of these, which were chosen on the train split in docs/citations.md.
LEAST_LEAD = 1.0  # over the second paper, in z-scores
_LEAST_COSINE = 0.3  # A z-score cannot tell that every candidate is off the subject.

_Answer = TypeVar("_Answer")


class Paper(NamedTuple):
    """A paper that was matched: its `id`, its `score` and its stored `document`."""

    id: str
    score: float
    document: dict[str, Any]


class Match(NamedTuple):
    """What was found for one paragraph.

    Attributes:
        papers: The best papers, in order.
        markers: A different paper for each marker, in order of appearance, or None where the candidates ran out.
        candidates: The ids of all the papers that were scored, best first.
    """

    papers: list[Paper]
    markers: dict[str, Paper | None]
    candidates: list[str]


class Suggestion(NamedTuple):
    """What is offered for one marker.

    Attributes:
        papers: The best papers, in order.
        weak: Whether even the first is doubtful, or there is none.
    """

    papers: list[Paper]
    weak: bool


class _Scored(NamedTuple):
    """One text's candidates, with a row of scores for each signal."""

    ids: list[str]
    signals: Scores

    def of(self, ids: Sequence[str]) -> Scores:
        columns = {id: column for column, id in enumerate(self.ids)}
        return self.signals[:, [columns[id] for id in ids]]


class _Weighed(NamedTuple):
    """A paragraph, and by each of its texts (the whole, and each context) the papers recalled and those scored."""

    paragraph: Paragraph
    recalled: dict[str, list[str]]
    scored: dict[str, _Scored]


class Matcher:
    """Matches paragraphs with an index's papers. It sees the index's later commits.

    Args:
        index: The library, which must store its documents.
        method: One of those that `available_methods` lists.
        recall: It replaces the method's signals that find candidates. Each maps to how many it gives.
        rerank: It replaces the method's signals that score them: one name, or a mapping from names to weights.
        models: For some signals, the hub name or folder of another model to use.
        folder: Where the library's vectors and models are kept, if not in the usual place.
        progress: Whether to show progress bars while models and vectors are made ready.

    Attributes:
        recipe: The signals that it uses.

    Raises:
        InvalidArgument: An argument is wrong, or the method needs something to be prepared or trained first.
        MissingExtra: The method needs a package that is not installed.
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
        # Where too few papers share a word with a paragraph, these methods add the nearest by word vectors.
        self._tops_up = method in ("default", "hybrid") and recall is None and kept.vectors.exists()
        self._signals = Signals(kept, models or {}, progress)
        with index.snapshot() as snapshot:
            self._signals.load(snapshot, [*self.recipe.recall, *self.recipe.rerank])

    def match(self, paragraph: str, k: int = 3) -> Match:
        """Find the papers that a paragraph cites.

        Args:
            paragraph: Its text, with any markers such as `[1]`.
            k: How many papers to return.

        Returns:
            The best papers, and a different paper for each marker.

        Raises:
            InvalidArgument: `k` is out of range, or the paragraph is past a limit.
        """
        return next(self.match_many([paragraph], k))

    def match_many(self, paragraphs: Iterable[str], k: int = 3) -> Iterator[Match]:
        """Stream what `match` gives for each of the `paragraphs`, with this `k`. Models are much faster this way."""
        if isinstance(paragraphs, str):
            raise InvalidArgument("match_many takes a list of paragraphs; use match for one")
        return self._answer(self._decide, map(parse, paragraphs), _checked(k), None)

    def suggest(
        self, paragraphs: Iterable[Paragraph], k: int = 5, *, where: Mapping[str, Any] | None = None
    ) -> Iterator[dict[str, Suggestion]]:
        """For each paragraph, the best `k` papers for each of its markers, streamed. Markers may share a paper.

        Args:
            paragraphs: Each has its `text`, and `contexts`, which maps a marker's name to its words.
            where: A filter, as `Index.search` takes it, that the papers must pass.

        Raises:
            InvalidArgument: `k` is out of range, or the filter is wrong.
        """
        self._index.search(None, 1, where=where, documents=False)  # A wrong filter is reported before any work.
        return self._answer(self._offer, iter(paragraphs), _checked(k), where)

    def _answer(
        self, answer: Callable[[Reader, _Weighed, int], _Answer], paragraphs: Iterator[Paragraph], k: int, where: Where
    ) -> Iterator[_Answer]:
        while some := list(islice(paragraphs, _PARAGRAPHS_A_BATCH)):
            with self._index.snapshot() as index:
                answers = [answer(index, each, k) for each in self._weigh(Batch(self._signals, index), some, k, where)]
            yield from answers

    def _weigh(self, batch: Batch, paragraphs: list[Paragraph], k: int, where: Where) -> list[_Weighed]:
        recalled = self._recall(batch, paragraphs, k, where)
        # A marker chooses among its context's candidates and the paragraph's, and both texts score all of these.
        wanted = [
            {text: _union(own.values() if text == whole else [own[whole], ids]) for text, ids in own.items()}
            for (whole, _), own in zip(paragraphs, recalled, strict=True)
        ]
        texts, ids = list(chain(*wanted)), [ids for own in wanted for ids in own.values()]
        signals = iter(batch.score(self.recipe.rerank, texts, ids))
        scored = [{text: _Scored(ids, next(signals)) for text, ids in own.items()} for own in wanted]
        return list(map(_Weighed, paragraphs, recalled, scored))

    def _recall(self, batch: Batch, paragraphs: list[Paragraph], k: int, where: Where) -> list[dict[str, list[str]]]:
        """For each paragraph, the candidates of its whole text and of each context: enough for all its markers."""
        groups: dict[int, list[str]] = {}  # Texts that need equally many papers share one scan of the vectors.
        for whole, contexts in paragraphs:
            groups.setdefault(max(k, len(contexts)), []).extend([whole, *contexts.values()])
        found = {
            needed: self._candidates(batch, list(dict.fromkeys(own)), needed, where) for needed, own in groups.items()
        }
        recalled = []
        for whole, contexts in paragraphs:
            needed = max(k, len(contexts))
            own = {text: found[needed][text] for text in (whole, *contexts.values())}
            if self._tops_up and len(own[whole]) < needed:
                own[whole] = _union([own[whole], *batch.recall({"sif": needed}, [whole], where)])
            recalled.append(own)
        return recalled

    def _candidates(self, batch: Batch, texts: list[str], needed: int, where: Where) -> dict[str, list[str]]:
        """Recalls by the recipe, whose deepest signal goes deeper if it would give fewer than are `needed`."""
        depths = dict(self.recipe.recall)
        if max(depths.values()) < needed:
            depths[max(depths, key=depths.__getitem__)] = needed
        return dict(zip(texts, batch.recall(depths, texts, where), strict=True))

    def _decide(self, index: Reader, weighed: _Weighed, k: int) -> Match:
        text = weighed.paragraph.text
        ids, choices = weighed.recalled[text], self._choices(weighed)
        scores = blend(self.recipe, weighed.scored[text].of(ids))
        ranked = sorted(zip(ids, scores, strict=True), key=lambda pair: -pair[1])
        markers = {
            name: None if id is None else _paper(index, id, choices[name][id])
            for name, id in zip(choices, assign(list(choices.values())), strict=True)
        }
        return Match([_paper(index, *pair) for pair in ranked[:k]], markers, [id for id, _ in ranked])

    def _offer(self, index: Reader, weighed: _Weighed, k: int) -> dict[str, Suggestion]:
        offered = {}
        for name, choice in self._choices(weighed).items():
            ranked = sorted(choice.items(), key=lambda pair: -pair[1])
            offered[name] = Suggestion(
                [_paper(index, *pair) for pair in ranked[:k]], self._is_weak(weighed, name, ranked)
            )
        return offered

    def _is_weak(self, weighed: _Weighed, marker: str, ranked: list[tuple[str, float]]) -> bool:
        if not ranked or (len(ranked) > 1 and ranked[0][1] - ranked[1][1] < LEAST_LEAD):
            return True
        rows = [row for row, name in enumerate(self.recipe.rerank) if name.endswith("bi-encoder")]
        texts = weighed.paragraph.text, weighed.paragraph.contexts[marker]
        cosines = [weighed.scored[text].of([ranked[0][0]])[row, 0] for text in texts for row in rows]
        return bool(max(cosines, default=1) < _LEAST_COSINE)

    def _choices(self, weighed: _Weighed) -> dict[str, dict[str, float]]:
        """Each marker's candidates, with their scores."""
        whole, choices = weighed.scored[weighed.paragraph.text], {}
        for name, text in weighed.paragraph.contexts.items():
            context = weighed.scored[text]
            own, shared = (standard_blend(self.recipe, each) for each in (context.signals, whole.of(context.ids)))
            choices[name] = dict(zip(context.ids, _CONTEXT_SHARE * own + (1 - _CONTEXT_SHARE) * shared, strict=True))
        return choices


def _checked(k: int) -> int:
    if not isinstance(k, int) or k not in range(1, MOST_CANDIDATES + 1):
        raise InvalidArgument(f"k must be from 1 to {MOST_CANDIDATES:,}, not {k!r:.80}")
    return k


def _paper(index: Reader, id: str, score: float) -> Paper:
    return Paper(id, float(score), index.get(id) or {})


def available_methods(index: Index, *, folder: PathLike | None = None) -> list[str]:
    """List the methods for which nothing remains to be prepared or trained.

    Args:
        index: The library.
        folder: Where its vectors and models are kept, if not in the usual place.
    """
    kept = Folder(index, folder)
    missing = {name for name, kind in TRAINED.items() if not (kept.models / kind).exists()}
    missing |= set(() if kept.vectors.exists() else WEIGHTINGS)
    if not has_pytorch():
        missing |= {"pair-classifier", *TRAINED}
    ready = [name for name, recipe in METHODS.items() if missing.isdisjoint([*recipe.recall, *recipe.rerank])]
    return [*ready, "default"]


def _union(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(chain(*lists)))
