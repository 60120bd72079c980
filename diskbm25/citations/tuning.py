"""Learns how much each signal should count, and whether that beats the untrained default."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from .. import Reader
from ..frontend.helpers import needs
from .labels import Labelled
from .markers import parse
from .measuring import average_precision
from .recipes import UNTRAINED, Recipe, Scores, standardised
from .signals import Batch, Signals

_FOLDS = 5
_LEAST_SHARE = 0.05  # a signal that would count for less is not worth its time
_PARAGRAPHS_A_BATCH = 128


class Case(NamedTuple):
    candidates: list[str]
    signals: Scores  # z-scores: a row a signal
    papers: tuple[str, ...]


class Tuned(NamedTuple):
    """What `train` chose.

    Attributes:
        recipe: The new default method.
        paragraphs: How many paragraphs it was chosen on.
        hybrid_map3: The untrained default's MAP@3 on those, or None if there were too few to choose by.
        blend_map3: The tuned blend's, by cross-validation, or None likewise.
    """

    recipe: Recipe
    paragraphs: int
    hybrid_map3: float | None
    blend_map3: float | None


def gather(
    index: Reader, signals: Signals, names: Sequence[str], labelled: Sequence[Labelled], progress: bool
) -> list[Case]:
    cases: list[Case] = []
    with tqdm(desc="Tuning", total=len(labelled), unit=" paragraphs", disable=not progress) as bar:
        for start in range(0, len(labelled), _PARAGRAPHS_A_BATCH):
            paragraphs, batch = labelled[start : start + _PARAGRAPHS_A_BATCH], Batch(signals, index)
            texts = [parse(paragraph.text).text for paragraph in paragraphs]
            ids = batch.recall(UNTRAINED.recall, texts)
            scores = map(standardised, batch.score(names, texts, ids))
            cases += map(Case, ids, scores, (paragraph.papers for paragraph in paragraphs))
            bar.update(len(paragraphs))
    return cases


def tune(names: Sequence[str], cases: Sequence[Case]) -> Tuned:
    """`names` are the cases' signals, and include the untrained default's."""
    before = np.mean(_precisions(cases, np.array([UNTRAINED.rerank.get(name, 0.0) for name in names])))
    fold_of = {paper: number % _FOLDS for number, paper in enumerate(sorted({case.papers[0] for case in cases}))}
    precisions: list[float] = []
    for fold in range(_FOLDS):
        weights = fit_weights([case for case in cases if fold_of[case.papers[0]] != fold], len(names))
        precisions += _precisions([case for case in cases if fold_of[case.papers[0]] == fold], weights)
    after, weights = np.mean(precisions), fit_weights(cases, len(names))
    blend = {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True) if weight}
    return Tuned(
        Recipe(UNTRAINED.recall, blend) if after > before else UNTRAINED, len(cases), float(before), float(after)
    )


def fit_weights(cases: Sequence[Case], signals: int) -> Scores:
    """Shares of 1, under which a softmax over each case's candidates gives its cited papers the most likelihood."""
    with needs("citations"):
        from scipy.optimize import minimize
        from scipy.special import log_softmax

    answered = [(case.signals, right) for case in cases if (right := _is_cited(case)).any()]

    def loss(weights: Scores) -> tuple[float, Scores]:
        total, gradient = weights @ weights / 2, weights.copy()  # a weak prior, which keeps the weights finite
        for scores, right in answered:
            likelihoods = log_softmax(weights @ scores)
            total -= likelihoods[right].mean()
            gradient += scores @ np.exp(likelihoods) - scores[:, right].mean(axis=1)
        return float(total), gradient

    weights = minimize(loss, np.ones(signals), jac=True, bounds=[(0, None)] * signals).x
    weights[weights < _LEAST_SHARE * weights.sum()] = 0
    return np.asarray(weights / weights.sum()) if weights.any() else np.full(signals, 1 / signals)


def _is_cited(case: Case) -> NDArray[np.bool_]:
    return np.array([id in case.papers for id in case.candidates], bool)


def _precisions(cases: Sequence[Case], weights: Scores) -> list[float]:
    orders = (np.argsort(-(weights @ case.signals), kind="stable")[:3] for case in cases)
    return [
        average_precision([case.candidates[column] for column in order], case.papers)
        for case, order in zip(cases, orders, strict=True)
    ]
