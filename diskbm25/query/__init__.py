"""What is asked of an index: the clauses of a query, and a search's options. docs/queries.md teaches them."""

from .clauses import And, AnyOf, Clause, Field, Fuzzy, Not, Or, Phrase, Prefix
from .request import Counting, Expanded, Narrowing, Options, Ranking, Reading, Request, Searching
from .statistics import Statistics

__all__ = [
    "And",
    "AnyOf",
    "Clause",
    "Counting",
    "Expanded",
    "Field",
    "Fuzzy",
    "Narrowing",
    "Not",
    "Options",
    "Or",
    "Phrase",
    "Prefix",
    "Ranking",
    "Reading",
    "Request",
    "Searching",
    "Statistics",
]
