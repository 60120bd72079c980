"""The first release had these here, and its pickles say so."""

from .maintenance.combine import MergeReport, merge

__all__ = ["MergeReport", "merge"]
