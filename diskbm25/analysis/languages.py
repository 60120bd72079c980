"""What each language brings: a Snowball stemmer and stop words."""

import threading
import zlib

import Stemmer

from .words import fold

LANGUAGES: tuple[str, ...] = (*Stemmer.algorithms(), "none")
ENGLISH = ("english", "porter")

_LUCENE_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with"
)
# Words that Snowball's releases have stemmed differently, among others.
_PROBES = (
    "added biologist emergency evening international lateral organization paste skis university "
    "häuser haeuser sistemas acion lichamelijke élèves l'eau книгами"
)


def default_stop_words(language: str) -> list[str]:
    if language in ENGLISH:
        return _LUCENE_STOP_WORDS.split()
    import stop_words

    listed = language.removesuffix("_porter")
    if listed not in stop_words.AVAILABLE_LANGUAGES:
        return []
    return [fold(word) for word in stop_words.get_stop_words(listed)]


class Stemmers(threading.local):
    """One stemmer a thread, since they keep state."""

    def __init__(self, language: str) -> None:
        # Without its cache: callers ask for each distinct word once.
        self.stem_all = list if language == "none" else Stemmer.Stemmer(language, 0).stemWords


def stemmer_identity(language: str) -> str:
    """Snowball's release, and a digest of some stems in case the binding was built on another."""
    if language == "none":
        return "none"
    release = ".".join(Stemmer.version().split(".")[:2])
    stems = " ".join(Stemmers(language).stem_all(_PROBES.split()))
    return f"{release}/{zlib.crc32(stems.encode()):08x}"
