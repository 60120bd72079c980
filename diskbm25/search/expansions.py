"""Searches one commit's words as written, and remembers the latest searches.

Someone who is typing asks for the same earlier words again at each keystroke, and so does each hit's snippet.
"""

from collections import OrderedDict
from collections.abc import Mapping
from operator import itemgetter
from weakref import WeakKeyDictionary

from .. import limits
from ..kernel.segments.words import WordFinder
from ..query.rewriting import COMPLETION_WEIGHT, Word, commonest, too_many_words
from ..schema.ids import decode
from ..storage.segment import View
from .running import encode_term

_KEPT_SEARCHES = 256  # for each commit that is being read
_KEPT_CHARACTERS = 2048  # A search that finds more than this is not kept, so the bytes are bounded too.

_Search = tuple[str, int | None, int]  # the word, its edits or None for completions, and how many of those

recent: WeakKeyDictionary[View, OrderedDict[_Search, Mapping[Word, int]]] = WeakKeyDictionary()


def find_words(view: View, sought: str, edits: int | None, best: int = 0) -> Mapping[Word, int]:
    """The word's neighbours or, with no `edits`, its completions: all of them, or the `best` commonest."""
    known = recent.setdefault(view, OrderedDict())
    words = known.pop((sought, edits, best), None)
    if words is None:
        words = _search(view, sought, edits, best)
        if len(sought) + sum(len(word) + len(term) for word, term, _ in words) > _KEPT_CHARACTERS:
            return words
    known[sought, edits, best] = words
    while len(known) > _KEPT_SEARCHES:
        known.popitem(last=False)
    return words


def find_terms(view: View, prefix: str) -> dict[bytes, float]:
    """As `weighed_terms` of all the prefix's completions, with no object made for each word."""
    sought = encode_term(prefix)
    found = WordFinder(view.kernels, limits.QUERY_EXPANSIONS).completions(sought, 0)
    if found is None:
        raise too_many_words(prefix)
    terms = dict.fromkeys(map(itemgetter(1), found), COMPLETION_WEIGHT)
    for word, term, _, _ in found:  # The word itself comes first.
        if word != sought:
            break
        terms[term] = 1
    return terms


def _search(view: View, sought: str, edits: int | None, best: int) -> Mapping[Word, int]:
    finder = WordFinder(view.kernels, limits.QUERY_EXPANSIONS)
    found = finder.completions(encode_term(sought), best) if edits is None else finder.neighbours(sought, edits)
    if found is None:
        raise too_many_words(sought)
    words: dict[Word, int] = {}
    for word, term, documents, distance in found:
        key = Word(decode(word), decode(term), distance)
        words[key] = words.get(key, 0) + documents
    if not best:
        return words
    kept = {*commonest(words, best), sought}
    return {word: documents for word, documents in words.items() if word.word in kept}
