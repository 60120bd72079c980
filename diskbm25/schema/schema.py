"""An index's settings, put to work."""

from ..analysis import Analyzer, AnalyzerFunction
from ..kernel.segments.predicate import Predicate
from .settings import Settings
from .where import Where, compile_where


class Schema:
    """The settings, with the analyzer that they describe. `function` is the application's own, if it has one."""

    def __init__(self, settings: Settings, function: AnalyzerFunction | None) -> None:
        self.settings = settings
        self.analyzer = Analyzer(settings.language, settings.stop_words, function)

    def predicate(self, where: Where | None) -> Predicate | None:
        """None stands for a filter that every document passes."""
        return None if where is None or where == {} else compile_where(self.settings.filters, where)
