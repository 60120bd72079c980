"""A method is a recipe: where candidates come from, and which signals rank them."""

import json
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import InvalidArgument, StorageError
from .averaging import WEIGHTINGS
from .folder import Folder, replacing

Scores = NDArray[np.float64]

RECALLERS = "bm25", "lexical", *WEIGHTINGS
TRAINED = {"infersent": "infersent", "trained-bi-encoder": "bi-encoder", "trained-pair-classifier": "pair-classifier"}
SIGNALS = *RECALLERS, "bi-encoder", "pair-classifier", *TRAINED
DEPTH = 50
MOST_CANDIDATES = 10_000


class Recipe(NamedTuple):
    """A method of matching, in two stages.

    Attributes:
        recall: The signals that find candidates, each with how many it gives.
        rerank: The signals that score the candidates, each with its weight.
    """

    recall: Mapping[str, int]
    rerank: Mapping[str, float]


def blend(recipe: Recipe, signals: Scores) -> Scores:
    """Gives each candidate, or column, one score from the rows of its signals. A lone signal keeps its own scale."""
    return signals[0] if len(signals) == 1 else standard_blend(recipe, signals)


def standard_blend(recipe: Recipe, signals: Scores) -> Scores:
    weights = np.array(list(recipe.rerank.values()))
    return np.asarray(weights @ standardised(signals) / weights.sum())


def standardised(signals: Scores) -> Scores:
    """Each row's z-scores, which put BM25, cosines and log-odds on one scale."""
    if not signals.size:
        return signals
    spread = signals.std(axis=1, keepdims=True)
    return np.asarray((signals - signals.mean(axis=1, keepdims=True)) / np.where(spread > 1e-9, spread, np.inf))


METHODS = {
    **{name: Recipe({name: DEPTH}, {name: 1}) for name in RECALLERS},
    "classic": Recipe({"sif": 3, "bm25-vectors": 3}, {"bi-encoder": 1}),
    # A pair classifier reads every pair anew, so it is given fewer.
    **{name: Recipe({"bm25": 10 if "pair" in name else DEPTH}, {name: 1}) for name in SIGNALS if name not in RECALLERS},
    "hybrid": Recipe({"bm25": DEPTH}, {"bm25": 1, "bi-encoder": 2}),
}
UNTRAINED = Recipe({"lexical": DEPTH}, {"lexical": 2, "bi-encoder": 3})  # the default, until training finds a better


def choose(
    folder: Folder, method: str, recall: Mapping[str, int] | None, rerank: str | Mapping[str, float] | None
) -> Recipe:
    if method not in ("default", *METHODS):
        raise InvalidArgument(f"there is no method {method!r:.80}; choose from default, {', '.join(METHODS)}")
    usual = load_default(folder) if method == "default" else METHODS[method]
    rerank = {rerank: 1} if isinstance(rerank, str) else rerank
    recipe = Recipe(usual.recall if recall is None else recall, usual.rerank if rerank is None else rerank)
    for part, given, known in ("recall", recipe.recall, RECALLERS), ("rerank", recipe.rerank, SIGNALS):
        if not isinstance(given, Mapping) or not given or not given.keys() <= set(known):
            raise InvalidArgument(f"{part} gives a number to some of {', '.join(known)}; {given!r:.80} does not")
    for name, depth in recipe.recall.items():
        if depth not in range(1, MOST_CANDIDATES + 1):
            raise InvalidArgument(f"{name} can recall from 1 to {MOST_CANDIDATES:,} papers, not {depth!r:.80}")
    for name, weight in recipe.rerank.items():
        if not isinstance(weight, int | float) or not 0 < weight < math.inf:
            raise InvalidArgument(f"the weight of {name} must be a positive number, not {weight!r:.80}")
    return Recipe({name: int(depth) for name, depth in recipe.recall.items()}, dict(recipe.rerank))


def load_default(folder: Folder) -> Recipe:
    """What training chose, if it chose a blend."""
    path = folder.default / "recipe.json"
    try:
        saved = Recipe(**json.loads(path.read_bytes())) if path.exists() else UNTRAINED
    except (ValueError, TypeError) as error:
        raise StorageError(f"{path} is damaged ({error}); delete it, or run `diskbm25 cite train` again") from None
    return UNTRAINED if saved == METHODS["hybrid"] else saved  # The first release saved the hybrid if it found none.


def save_default(folder: Folder, recipe: Recipe) -> None:
    with replacing(folder.default) as new:
        (new / "recipe.json").write_text(json.dumps(recipe._asdict(), indent=2) + "\n")
