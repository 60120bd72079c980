"""What an index makes of its documents. The settings belong to a commit, and only `reindex` changes them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from .. import limits
from ..analysis import AnalyzerFunction
from ..analysis.languages import LANGUAGES, default_stop_words, stemmer_identity, was_default
from ..analysis.repertoire import UNICODE
from ..analysis.words import fold
from ..errors import InvalidArgument
from ..frozen import FrozenDict
from ..scoring import formula
from .filters import TYPES

RULES = 2  # the version of the rules that new indexes get


class Settings(NamedTuple):
    """An index's settings. `Index.create` describes those that can be chosen.

    The defaults here are what is meant by an index of the first release, which did not record those settings.

    Attributes:
        fields: The searched keys, with their weights.
        language: The language of the stemmer and the stop words, or "none".
        filters: The keys that `where=` may test, with their types.
        store: Whether the documents are kept.
        k1: BM25's k1, for a search that gives none.
        b: BM25's b, likewise.
        stop_words: The stop words, folded and sorted.
        analyzer: The name of the application's own analyzer, if there is one.
        stemmer: What identifies the stemmer that the index was built with.
        identifiers: Whether identifiers are also found by their parts.
        rules: The version of the rules of analysis.
        unicode: The version of Unicode that those follow.
        own_stop_words: Whether the application gave the list of stop words.
        positions: Whether the index has what phrases, prefixes, typos and fields need.
    """

    fields: Mapping[str, int]
    language: str
    filters: Mapping[str, type]
    store: bool
    k1: float
    b: float
    stop_words: tuple[str, ...]
    analyzer: str | None
    stemmer: str
    identifiers: bool = False
    rules: int = 1
    unicode: str | None = None
    own_stop_words: bool | None = None
    positions: bool = False


class Choices(TypedDict, total=False):
    """The settings that a user chooses, as `Index.create` takes them."""

    fields: Iterable[str] | Mapping[str, int]
    language: str
    filters: Mapping[str, type | str] | None
    store: bool
    k1: float
    b: float
    stop_words: Iterable[str] | None
    analyzer: AnalyzerFunction | None
    identifiers: bool
    positions: bool


def has_own_stop_words(settings: Settings) -> bool:
    """The first release did not record this, so a list that is none of its defaults is taken for the user's."""
    if settings.own_stop_words is None:
        return not was_default(settings.language, settings.stop_words)
    return settings.own_stop_words


def revised(settings: Settings, function: AnalyzerFunction | None, changes: Choices) -> Settings:
    """The settings with some changes, under today's rules. `function` is the index's own analyzer, if it has one."""
    if unknown := changes.keys() - Choices.__annotations__.keys():
        raise TypeError(f"there is no setting {min(unknown)!r}; use {', '.join(Choices.__annotations__)}")
    kept: dict[str, Any] = {name: getattr(settings, name) for name in Choices.__annotations__}
    kept["positions"] = settings.positions or settings.rules == 1  # Format 1 lacks them by no choice of its maker.
    kept["analyzer"] = changes.get("analyzer", function)
    if kept["analyzer"] is not None:  # It does all of the analysis, so nothing of the built-in one is kept.
        kept["identifiers"] = False
    if kept["analyzer"] is not None or not has_own_stop_words(settings):
        kept["stop_words"] = None
    return make_settings(**{**kept, **changes})


def to_record(settings: Settings) -> dict[str, Any]:
    filters = {key: kind.__name__ for key, kind in settings.filters.items()}
    return {**settings._asdict(), "fields": dict(settings.fields), "filters": filters}


def from_record(record: dict[str, Any]) -> Settings:
    return Settings(**record)._replace(
        fields=FrozenDict(record["fields"]),
        filters=FrozenDict({key: TYPES[name] for key, name in record["filters"].items()}),
        stop_words=tuple(record["stop_words"]),
    )


def analyzer_name(function: AnalyzerFunction | None) -> str | None:
    """Names a function without its module, which is `__main__` in the script that defines it and differs elsewhere."""
    if function is not None and not callable(function):
        raise InvalidArgument(f"analyzer must be a function from text to terms, not {function!r:.80}")
    return None if function is None else getattr(function, "__name__", type(function).__name__)


def make_settings(
    fields: Iterable[str] | Mapping[str, int],
    language: str,
    filters: Mapping[str, type | str] | None,
    store: bool,
    k1: float,
    b: float,
    stop_words: Iterable[str] | None,
    analyzer: AnalyzerFunction | None,
    identifiers: bool,
    positions: bool,
) -> Settings:
    """Check what a user gave, and fill in the defaults."""
    formula("bm25", k1, b)
    language = str(language).lower()
    if language not in LANGUAGES:
        raise InvalidArgument(
            f"there is no stemmer for {language!r:.80}; choose from {', '.join(LANGUAGES)}. "
            "Chinese, Japanese, Korean and Thai work under any of them"
        )
    if analyzer is not None:
        if stop_words is not None:
            raise InvalidArgument("an analyzer function does all of the analysis; drop stop words in it")
        if identifiers:
            raise InvalidArgument("an analyzer function does all of the analysis; split identifiers in it")
        language = "none"
    return Settings(
        fields=_fields(fields),
        language=language,
        filters=_filters(filters or {}),
        store=bool(store),
        k1=float(k1),
        b=float(b),
        stop_words=_stop_words(default_stop_words(language) if stop_words is None else stop_words),
        analyzer=analyzer_name(analyzer),
        stemmer=stemmer_identity(language),
        identifiers=bool(identifiers),
        positions=bool(positions),
        rules=RULES,
        unicode=UNICODE,
        own_stop_words=stop_words is not None,
    )


def _stop_words(given: Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        words = list(given)
        if all(isinstance(word, str) for word in words):
            return tuple(sorted({fold(word.strip()) for word in words} - {""}))
    raise InvalidArgument(f"stop_words must be a list of words, not {given!r:.80}")


def _fields(fields: Iterable[str] | Mapping[str, int]) -> dict[str, int]:
    names = list(fields) if isinstance(fields, Iterable) and not isinstance(fields, str) else [fields]
    if not names or not all(isinstance(name, str) and name for name in names):
        raise InvalidArgument(f'fields must name one or more fields, such as ["title", "text"], not {fields!r:.80}')
    weights = {str(name): fields[name] if isinstance(fields, Mapping) else 1 for name in names}
    for name, weight in weights.items():
        if weight not in range(1, limits.FIELD_WEIGHT + 1):
            raise InvalidArgument(
                f"the weight of {name!r} must be a whole number from 1 to {limits.FIELD_WEIGHT}, not {weight!r}"
            )
    return {name: int(weight) for name, weight in weights.items()}


def _filters(filters: Mapping[str, type | str]) -> dict[str, type]:
    """Checks the filters, and sorts them: a key's position is stored with its values, so merged indexes must agree."""
    if not isinstance(filters, Mapping):
        raise InvalidArgument(f'filters must map keys to types, such as {{"year": int}}, not {filters!r:.80}')
    for key, kind in filters.items():
        if not isinstance(key, str) or not key or key.startswith("$"):
            raise InvalidArgument(f"a filter's key must be a name that does not start with $, not {key!r}")
        if kind not in (*TYPES, *TYPES.values()):
            raise InvalidArgument(f"filter {key!r} cannot be of type {kind!r}; choose from {', '.join(TYPES)}")
    return {key: TYPES[kind] if isinstance(kind, str) else kind for key, kind in sorted(filters.items())}
