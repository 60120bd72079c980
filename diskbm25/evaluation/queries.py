"""The first release's pickles look for queries' classes here."""

from ..testsets.queries import LineQuery, Query

__all__ = ["LineQuery", "Query"]
