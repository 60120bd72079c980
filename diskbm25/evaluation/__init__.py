"""Files of queries and judgments, runs, and their measures. docs/evaluation.md describes them."""

from ..testsets.judgments import Judgments, read_judgments
from ..testsets.queries import Query, read_queries
from ..testsets.runs import read_run
from .comparing import TESTS, Comparison, compare
from .measuring import MEASURES, Evaluation, Figures, GridPoint, evaluate, measure_queries, measure_run
from .plot import plot_grid, require_plottable
from .runs import search_queries, trec_lines

__all__ = [
    "MEASURES",
    "TESTS",
    "Comparison",
    "Evaluation",
    "Figures",
    "GridPoint",
    "Judgments",
    "Query",
    "compare",
    "evaluate",
    "measure_queries",
    "measure_run",
    "plot_grid",
    "read_judgments",
    "read_queries",
    "read_run",
    "require_plottable",
    "search_queries",
    "trec_lines",
]
