"""What is asked of an index: the clauses of a query, and a search's options. docs/queries.md teaches them."""

from .clauses import And, AnyOf, Clause, Field, Fuzzy, Not, Or, Phrase, Prefix
from .request import Counting, Narrowing, Options, Ranking, Reading, Request
from .statistics import Statistics

__all__ = [
    "And",
    "AnyOf",
    "Clause",
    "Counting",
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
    "Statistics",
]
