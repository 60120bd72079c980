"""`BM25Retriever`'s arguments about analysis, as an index's settings."""

from tempfile import TemporaryDirectory
from typing import Any

import Stemmer

from ... import Index, InvalidArgument

TOKEN_PATTERN = r"(?u)\b\w\w+\b"
_LANGUAGES = {
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
    "tr": "turkish",
    **dict.fromkeys(["zh", "chinese", "ko", "korean"], "none"),
}
# A stemmer does not tell its language, but these words show it.
_PROBES = "generously häusern lichamelijke élèves canciones informações abitazione flickorna kitapları книгами"


def analysis_settings(language: str | None, stemmer: Any, skip_stemming: bool, token_pattern: str) -> dict[str, Any]:
    """Gives no settings if all are at their defaults, so that an index that exists keeps its own."""
    if token_pattern != TOKEN_PATTERN:
        raise InvalidArgument("token_pattern cannot be changed; give analyzer=, a function from text to its terms")
    if not isinstance(language, str | None):
        raise InvalidArgument(f"language takes a name such as 'german', not {language!r:.80}; a list is stop_words=")
    name = _LANGUAGES.get(language or "en", language or "").lower()
    if skip_stemming:
        with TemporaryDirectory() as folder, Index.create(folder, language=name) as stemmed:
            return {"language": "none", "stop_words": stemmed.settings.stop_words}
    if stemmer is not None and not _stems_as(stemmer, name):
        raise InvalidArgument(
            f"the stemmer is not that of the language, {name}; language= chooses both the stemmer and the stop words"
        )
    return {} if language is None else {"language": name}


def _stems_as(stemmer: Any, language: str) -> bool:
    if not hasattr(stemmer, "stemWords") or language not in Stemmer.algorithms():
        return False
    return bool(stemmer.stemWords(_PROBES.split()) == Stemmer.Stemmer(language).stemWords(_PROBES.split()))
