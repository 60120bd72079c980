"""Checks documents as a writer would, where there is no index to write to."""

from collections.abc import Callable

from ..analysis import AnalyzerFunction
from ..indexing.intake import Document, Intake
from ..schema.schema import Schema
from ..schema.settings import Settings


def document_checker(settings: Settings, analyzer: AnalyzerFunction | None) -> Callable[[Document], None]:
    """The result raises `InvalidDocument` for just the documents that an index with these settings refuses."""
    intake = Intake(settings, Schema("the index", settings, analyzer).analyzer)

    def check(document: Document) -> None:
        intake.take(document)
        intake.clear()

    return check
