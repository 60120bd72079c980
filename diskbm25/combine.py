"""The first release had these names here, so its pickles look for them here."""

from .maintenance.combine import MergeReport, merge

__all__ = ["MergeReport", "merge"]
