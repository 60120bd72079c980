"""Searches one commit's words as written, and remembers the latest searches.

Someone who is typing asks for the same earlier words again at each keystroke, and so does each hit's snippet.
"""

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from .. import limits
from ..kernel.segments.words import WordFinder
from ..query.rewriting import COMPLETION_WEIGHT, EDIT_WEIGHT, Word, commonest, too_many_words
from ..query.tree import encode_term
from ..schema.ids import decode
from ..storage.segment import View

_KEPT_SEARCHES = 256  # So many are kept for each commit that is being read.
_KEPT_CHARACTERS = 2048  # A search that finds more than this is not kept, so the bytes are bounded too.

_Search = tuple[str, int | None, int | None]  # the word, its edits or None, and how many completions or None for terms
_Found = TypeVar("_Found")

recent: WeakKeyDictionary[View, OrderedDict[_Search, Any]] = WeakKeyDictionary()


def find_words(view: View, sought: str, edits: int | None, best: int = 0) -> Mapping[Word, int]:
    """The word's neighbours or, with no `edits`, its completions: all of them, or the `best` commonest."""
    words: Mapping[Word, int] | None = _recall(view, (sought, edits, best))
    if words is None:
        words = _search(view, sought, edits, best)
        _remember(view, (sought, edits, best), words, sum(len(word) + len(term) for word, term, _ in words))
    return words


def find_terms(view: View, sought: str, edits: int | None) -> dict[bytes, float]:
    """Gives the `weighed_terms` of what `find_words` would find, with no object made for each. The caller owns it."""
    if edits is None:
        return _within_limit(sought, _finder(view).terms(encode_term(sought), 1, COMPLETION_WEIGHT))
    terms: dict[bytes, float] | None = _recall(view, (sought, edits, None))
    if terms is None:
        terms = {}
        for _, term, _, distance in _within_limit(sought, _finder(view).neighbours(sought, edits)):
            terms[term] = max(EDIT_WEIGHT**distance, terms.get(term, 0))
        _remember(view, (sought, edits, None), terms, sum(map(len, terms)))
    return terms.copy()


def _recall(view: View, search: _Search) -> Any:
    known = recent.get(view)
    found = known.pop(search, None) if known else None
    if known is not None and found is not None:
        known[search] = found
    return found


def _remember(view: View, search: _Search, found: object, characters: int) -> None:
    if len(search[0]) + characters <= _KEPT_CHARACTERS:
        known = recent.setdefault(view, OrderedDict())
        known[search] = found
        while len(known) > _KEPT_SEARCHES:
            known.popitem(last=False)


def _finder(view: View) -> WordFinder:
    return WordFinder(view.kernels, limits.QUERY_EXPANSIONS)


def _within_limit(sought: str, found: _Found | None) -> _Found:
    if found is None:
        raise too_many_words(sought)
    return found


def _search(view: View, sought: str, edits: int | None, best: int) -> Mapping[Word, int]:
    finder = _finder(view)
    found = finder.completions(encode_term(sought), best) if edits is None else finder.neighbours(sought, edits)
    words: dict[Word, int] = {}
    for word, term, documents, distance in _within_limit(sought, found):
        key = Word(decode(word), decode(term), distance)
        words[key] = words.get(key, 0) + documents
    if not best:
        return words
    kept = {*commonest(words, best), sought}
    return {word: documents for word, documents in words.items() if word.word in kept}
