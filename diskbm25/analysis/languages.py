"""What each language brings: a Snowball stemmer and stop words."""

import threading
import zlib

import Stemmer

LANGUAGES: tuple[str, ...] = (*Stemmer.algorithms(), "none")
"""The values that an index's `language` may have."""
ENGLISH = ("english", "porter")

# These include words that Snowball's releases have stemmed differently, so their stems tell the releases apart.
_PROBES = (
    "added biologist emergency evening international lateral organization paste skis university "
    "häuser haeuser sistemas acion lichamelijke élèves l'eau книгами"
)


def default_stop_words(language: str) -> list[str]:
    from .stop_words import STOP_WORDS  # An index has its own list, so a search needs none of these.

    return STOP_WORDS.get(_listed_as(language), "").split()


def was_default(language: str, stop_words: tuple[str, ...]) -> bool:
    """Whether the first release gave a language these stop words, on any Python. They must be folded and sorted."""
    from .stop_words import OLDER_DIGESTS

    digest = zlib.crc32(" ".join(stop_words).encode(errors="surrogatepass"))
    return list(stop_words) == default_stop_words(language) or digest == OLDER_DIGESTS.get(_listed_as(language))


def _listed_as(language: str) -> str:
    return "english" if language in ENGLISH else language.removesuffix("_porter")


class Stemmers(threading.local):
    """One stemmer a thread, since they keep state."""

    def __init__(self, language: str) -> None:
        # Its cache is turned off, since callers ask for each distinct word once.
        self.stem_all = list if language == "none" else Stemmer.Stemmer(language, 0).stemWords


def stemmer_identity(language: str) -> str:
    """Snowball's release, and a digest of some stems in case the binding was built on another."""
    if language == "none":
        return "none"
    release = ".".join(Stemmer.version().split(".")[:2])
    stems = " ".join(Stemmers(language).stem_all(_PROBES.split()))
    return f"{release}/{zlib.crc32(stems.encode()):08x}"
