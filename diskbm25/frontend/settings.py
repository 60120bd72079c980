"""What front ends need to know of an index's settings, beyond their values."""

from ..analysis.languages import LANGUAGES
from ..reader import Reader
from ..schema.comparison import analysis_differences
from ..schema.keys import is_pattern
from ..schema.settings import RULES, Settings, has_own_stop_words, revised

__all__ = ["has_own_stop_words", "is_outdated", "pattern_prefixes", "require_analysis", "usual_stop_words"]


def is_outdated(settings: Settings) -> bool:
    """Whether a new index with the same choices would have other rules, or another stemmer or stop words."""
    if settings.rules < RULES:
        return True
    can_compare = settings.analyzer is None and settings.language in LANGUAGES
    return can_compare and bool(analysis_differences(settings, revised(settings, None, {})))


def pattern_prefixes(settings: Settings) -> dict[str, str]:
    """Maps each filter that is a pattern, such as `meta.*`, to the prefix of the names that it covers."""
    return {key: key[:-1] for key, kind in settings.filters.items() if is_pattern(key, kind)}


def usual_stop_words(settings: Settings) -> tuple[str, ...]:
    """Those that a new index in this language gets here, when it is given no list."""
    return revised(settings, None, {"stop_words": None}).stop_words


def require_analysis(reader: Reader) -> None:
    """Raises `SettingsMismatch` now, and not at the first text, if the index's analyzer or stemmer is missing."""
    reader.analyze("text")
