"""Files of queries and judgments, runs, and their measures. docs/evaluation.md describes them."""

from .judgments import Judgments, read_judgments
from .measuring import MEASURES, Evaluation, GridPoint, evaluate
from .plot import plot_grid, require_plottable
from .queries import Query, read_queries
from .runs import search_queries, trec_lines

__all__ = [
    "MEASURES",
    "Evaluation",
    "GridPoint",
    "Judgments",
    "Query",
    "evaluate",
    "plot_grid",
    "read_judgments",
    "read_queries",
    "require_plottable",
    "search_queries",
    "trec_lines",
]
