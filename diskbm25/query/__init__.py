"""What is asked of an index. docs/search.md describes it."""

from .request import Narrowing, Options, Ranking, Request
from .statistics import Statistics

__all__ = ["Narrowing", "Options", "Ranking", "Request", "Statistics"]
