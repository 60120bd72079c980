"""Gives each marker a different paper."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from .recipes import Scores

_NO_CHOICE = -1e6  # far below any z-score


def assign(choices: Sequence[Mapping[str, float]]) -> list[str | None]:
    """A different paper for each marker, with the greatest sum of scores. Of markers alike, the first gets the best."""
    if len(choices) < 2:
        return [max(choice, key=choice.__getitem__, default=None) for choice in choices]
    papers: list[str | None] = list(dict.fromkeys(chain(*choices)))
    papers += [None] * (len(choices) - len(papers))
    scores = np.array(
        [[_NO_CHOICE if id is None else choice.get(id, _NO_CHOICE) for id in papers] for choice in choices]
    )
    assigned = [
        papers[at] if papers[at] in choice else None for at, choice in zip(_cheapest(-scores), choices, strict=True)
    ]
    for row, choice in enumerate(choices):
        alike = [other for other in range(row, len(choices)) if choices[other] == choice]
        best = max(alike, key=lambda other: choice.get(assigned[other] or "", _NO_CHOICE))
        assigned[row], assigned[best] = assigned[best], assigned[row]
    return assigned


def _cheapest(costs: Scores) -> list[int]:
    """A different column for each row, at the least cost in all, by the Hungarian method's shortest paths.

    SciPy has this too, and would double the size of the light extra.
    """
    rows, columns = costs.shape
    row_prices, column_prices = np.zeros(rows), np.zeros(columns)
    owners, held = np.full(columns, -1), [-1] * rows
    for start in range(rows):
        distances, reached_from, settled = np.full(columns, np.inf), np.zeros(columns, int), np.zeros(columns, bool)
        row, distance, column = start, 0.0, -1
        while row >= 0:
            through = distance + costs[row] - row_prices[row] - column_prices
            nearer = (through < distances) & ~settled
            distances[nearer], reached_from[nearer] = through[nearer], row
            column = int(np.where(settled, np.inf, distances).argmin())
            settled[column], distance, row = True, distances[column], owners[column]
        taken = settled & (owners >= 0)
        row_prices[start] += distance
        row_prices[owners[taken]] += distance - distances[taken]
        column_prices[settled] -= distance - distances[settled]
        while column >= 0:  # Each row on the path moves to the column that it reached.
            row = owners[column] = int(reached_from[column])
            held[row], column = column, held[row]
    return held
