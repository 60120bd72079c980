"""Every way to recall or score papers, behind two calls. Vectors and models are loaded when first needed."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from .. import InvalidArgument, Reader
from .averaging import WEIGHTINGS
from .folder import Folder, PathLike
from .lexical import Lexicals
from .papers import paper_text, require_stored
from .recipes import RECALLERS, TRAINED, Scores
from .runtimes import DEFAULT_BI_ENCODER, Model, load_model
from .vectors import Vectors
from .words import Matrix

Where = Mapping[str, Any] | None

PRETRAINED = {
    "bi-encoder": DEFAULT_BI_ENCODER,
    "pair-classifier": "cross-encoder/ms-marco-MiniLM-L6-v2",
}


class Signals:
    """Holds the vectors and models, which outlast any one commit."""

    def __init__(self, folder: Folder, models: Mapping[str, PathLike], progress: bool) -> None:
        if unknown := models.keys() - {*PRETRAINED, *TRAINED}:
            raise InvalidArgument(f"no model is called {min(unknown)!r:.80}; use {', '.join([*PRETRAINED, *TRAINED])}")
        self._folder, self._named, self._progress = folder, {**PRETRAINED, **models}, progress
        self._models: dict[str, Model] = {}
        self._vectors: Vectors | None = None

    def load(self, index: Reader, names: Iterable[str]) -> None:
        for name in names:
            if name in WEIGHTINGS:
                self.current_vectors(index)
            elif name not in RECALLERS:
                self.model(index, name)

    def current_vectors(self, index: Reader) -> Vectors:
        if self._vectors is None or self._vectors.was_rebuilt():
            self._vectors = Vectors(self._folder.vectors)
        self._vectors.follow(index, self._progress)
        return self._vectors

    def model(self, index: Reader, name: str) -> Model:
        if name not in self._models:
            require_stored(index)
            kind = TRAINED.get(name, name)
            if name not in self._named and not (self._folder.models / kind).exists():
                raise InvalidArgument(f"{name} has not been trained; run `diskbm25 cite train --model {kind}` first")
            location = self._named.get(name, self._folder.models / kind)
            self._models[name] = load_model(kind, location, self._folder.cache, self._progress)
        return self._models[name]


class Batch:
    """Recalls and scores papers for some texts. `index` is a snapshot, so scores from the recall stay good."""

    def __init__(self, signals: Signals, index: Reader) -> None:
        self._signals, self._index, self._lexicals = signals, index, Lexicals(index)

    def recall(self, depths: Mapping[str, int], texts: Sequence[str], where: Where = None) -> list[list[str]]:
        """Each text's candidates, without repeats."""
        found = [self._recall(name, depth, texts, where) for name, depth in depths.items()]
        return [list(dict.fromkeys(chain(*lists))) for lists in zip(*found, strict=True)]

    def score(self, names: Iterable[str], texts: Sequence[str], ids: Sequence[Sequence[str]]) -> list[Scores]:
        """For each text, a row for each signal and a column for each of its candidates."""
        found = [self._score(name, texts, ids) for name in names]
        return [np.array(rows, np.float64) for rows in zip(*found, strict=True)]

    def _recall(self, name: str, depth: int, texts: Sequence[str], where: Where) -> Sequence[Sequence[str]]:
        index = self._index
        if name == "bm25":
            return [hits.ids for hits in index.search_many(texts, depth, where=where, documents=False)]
        if name == "lexical":
            return [self._lexicals[text].recall(depth, where) for text in texts]
        vectors, among = self._signals.current_vectors(index), None if where is None else index.ids(where)
        found = vectors.nearest(name, _embed(index, vectors, name, texts), depth, among)
        # Another process may have brought the vectors up to a later commit, which has other papers.
        return [[id for id in ids if id in index] for ids in found]

    def _score(self, name: str, texts: Sequence[str], ids: Sequence[Sequence[str]]) -> Sequence[Any]:
        index = self._index
        if name == "bm25":
            return [index.score(text, own) if own else [] for text, own in zip(texts, ids, strict=True)]
        if name == "lexical":
            return [self._lexicals[text].score(own) for text, own in zip(texts, ids, strict=True)]
        if name in WEIGHTINGS:
            vectors = self._signals.current_vectors(index)
            return vectors.cosines(name, _embed(index, vectors, name, texts), ids)
        papers = {id: paper_text(index.get(id) or {}, index.settings.fields) for id in set(chain(*ids))}
        return self._signals.model(index, name).score(texts, [[papers[id] for id in own] for own in ids])


def _embed(index: Reader, vectors: Vectors, weighting: str, texts: Sequence[str]) -> Matrix:
    return np.array([vectors.averager.embed(index.analyze(text))[WEIGHTINGS.index(weighting)] for text in texts])
