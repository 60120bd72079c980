"""Files of queries and judgments, runs, and their measures. docs/evaluation.md describes them."""

from ..testsets.judgments import Judgments, read_judgments
from ..testsets.queries import Query, read_queries
from .measuring import MEASURES, Evaluation, GridPoint, evaluate
from .plot import plot_grid, require_plottable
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
