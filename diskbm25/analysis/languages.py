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
# The stop-words package's lists for these hold function words alone. Most others run on to words such as "tiempo"
# and "человек", which could then never be found. Keeping a common word costs little, since its idf is low, so
# of those lists only the shortest words are dropped, less those that also name things.
_WHOLE_LISTS = ("danish", "dutch", "german", "norwegian")
_MOST_LETTERS = {"arabic": 2, "persian": 2}  # they write no short vowels; elsewhere, 3
_CONTENT_WORDS = {
    "czech": "čau cz den moc",
    "dutch": "haar",
    "finnish": "apu jää nro",
    "french": "amp bon dos été mot nom or rez sub",
    "german": "weg würde würden",
    "hindi": "घर",
    "hungarian": "jó új",
    "persian": "بد پی جا حق دم رو سر لب",
    "polish": "dr hab ii iii inż iv ix lat mgr nr pan pl tel ul vi vii vol www xi xii xiv xv zł",
    "portuguese": "bom fim usa",
    "romanian": "fel mod nou",
    "russian": "год дел имя лет мор",
    "spanish": "fin usa uso vez vía",
    "swedish": "bra dag del fin god hög kr nr sex små",
    "turkish": "yüz",
}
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
    words = {fold(word).removesuffix("'") for word in stop_words.get_stop_words(listed)}  # l'eau is l and eau
    if listed not in _WHOLE_LISTS:
        words = {word for word in words if len(word) <= _MOST_LETTERS.get(listed, 3) and not word.isdigit()}
    return sorted(words - set(_CONTENT_WORDS.get(listed, "").split()))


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
