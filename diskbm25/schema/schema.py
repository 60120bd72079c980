"""What an index's settings imply: its analyzer, its fields' numbers and its filters."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from ..analysis import Analyzer, AnalyzerFunction
from ..analysis.languages import LANGUAGES, stemmer_identity
from ..errors import InvalidArgument, SettingsMismatch, StemmerChanged
from ..kernel.segments.predicate import Predicate
from ..spelling import reindex_command
from ..values import brief
from .filters import Where
from .settings import RULES, Settings, analyzer_name

if TYPE_CHECKING:  # A process that uses no filter never loads what filters need.
    from .columns import Column
    from .filtering import Filtering


class Schema:
    """The settings of the index at `path`, with the analyzer that they describe.

    `function` is the analyzer that the application gave, if any. Without the right one, or without the stemmer,
    only what needs analysis is refused.
    """

    def __init__(self, path: str, settings: Settings, function: AnalyzerFunction | None) -> None:
        self.path, self.settings = path, settings
        self._filtering: Filtering | None = None
        self._function = function if settings.analyzer == analyzer_name(function) else None
        if obstacle := _obstacle(path, settings, function):
            self.analyzer = Analyzer("none", (), partial(_refuse, obstacle))
        else:
            self.analyzer = Analyzer(
                settings.language, settings.stop_words, self._function, settings.rules, settings.identifiers
            )

    def own_analyzer(self) -> AnalyzerFunction | None:
        """The application's function, or None if the index has none. Raises `SettingsMismatch` if it is missing."""
        if self.settings.analyzer is not None and self._function is None:
            raise SettingsMismatch(_needs_analyzer(self.path, self.settings))
        return self._function

    def require_positions(self, feature: str) -> None:
        if not self.settings.positions:
            advice = "call index.reindex(positions=True)"
            if self.settings.analyzer is None:  # The command line cannot give an application's analyzer.
                advice += f", or run: {reindex_command(self.path, positions=True)}"
            if not self.settings.store:
                advice = "it has no stored documents to reindex from, so build it again"
            raise InvalidArgument(f"{feature} needs positions, which this index lacks; {advice}")

    def field_number(self, name: str) -> int:
        self.require_positions("Field")
        if name not in self.settings.fields:
            raise InvalidArgument(f"{brief(name)} is not a searched field; use {', '.join(self.settings.fields)}")
        return list(self.settings.fields).index(name)

    def field_weights(self, weights: Mapping[str, float]) -> list[float] | None:
        """Each of the index's fields' weight in a search, or None if they are the index's own."""
        found = dict.fromkeys(range(len(self.settings.fields)), 0.0)
        found.update((self.field_number(name), weight) for name, weight in weights.items())
        return None if list(found.values()) == list(self.settings.fields.values()) else list(found.values())

    def filter_type(self, name: str) -> Any:
        """The type of the filter that covers a name, or None."""
        key = self._filters().keys.covering(name)
        return None if key is None else self.settings.filters[key]

    def column(self, name: str, option: str, operands: object = None) -> Column:
        """The values under a name. The option that asks, and what it compares them with, are for the error."""
        return self._filters().column(name, option, operands)

    def predicate(self, where: Where | None) -> Predicate | None:
        """Compiles a filter for the kernel, or gives None if every document passes it."""
        if where is None or where == {}:
            return None
        return self._filters().predicate(where)

    def _filters(self) -> Filtering:
        if self._filtering is None:
            from .filtering import Filtering

            self._filtering = Filtering(self.path, self.settings)
        return self._filtering


def require_fitting(path: str, settings: Settings, function: AnalyzerFunction | None) -> None:
    """Refuses an analyzer that is not the index's, and warns of a stemmer that has changed since it was built."""
    if function is not None and analyzer_name(function) != settings.analyzer:
        raise SettingsMismatch(_needs_analyzer(path, settings))
    if settings.language in LANGUAGES and (installed := stemmer_identity(settings.language)) != settings.stemmer:
        warnings.warn(
            f"{path} was built with stemmer {settings.stemmer}, and {installed} is installed, so some words may "
            "not be found; install the earlier PyStemmer, or reindex it",
            StemmerChanged,
            stacklevel=5,
        )


def _obstacle(path: str, settings: Settings, function: AnalyzerFunction | None) -> str | None:
    if settings.analyzer not in (None, analyzer_name(function)):
        return _needs_analyzer(path, settings)
    if settings.rules > RULES:
        return f"{path} follows version {settings.rules} of the rules of analysis; install a newer diskbm25"
    if settings.language not in LANGUAGES:
        return f"{path} is in {settings.language}, which this PyStemmer lacks; install a newer one"
    return None


def _needs_analyzer(path: str, settings: Settings) -> str:
    if settings.analyzer is None:
        return f"{path} was built with no function as its analyzer; open it without one"
    return (
        f"{path} was built with the function {settings.analyzer!r} as its analyzer; "
        f"to analyse text, open it in Python and pass analyzer={settings.analyzer}"
    )


def _refuse(obstacle: str, _text: str) -> NoReturn:
    raise SettingsMismatch(obstacle)
