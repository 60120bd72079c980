"""Searches one commit's words as written, and remembers the latest searches.

Someone who is typing asks for the same earlier words again at each keystroke, and so does each hit's snippet.
"""

from collections import Counter
from collections.abc import Mapping
from weakref import WeakKeyDictionary

from .. import limits
from ..kernel.segments.words import WordFinder
from ..query.rewriting import Word, too_many_words
from ..schema.ids import decode
from ..storage.segment import View
from .running import encode_term

_KEPT_BYTES = 2 << 20  # for each commit that is being read
_WORD_BYTES = 200  # that a word takes beyond its text

_Search = tuple[str, int | None, int]  # the word, its edits or None for completions, and how many of those


class _Recent(dict[_Search, Mapping[Word, int]]):
    size = 0


recent: WeakKeyDictionary[View, _Recent] = WeakKeyDictionary()


def find_words(view: View, sought: str, edits: int | None, best: int = 0) -> Mapping[Word, int]:
    """The word's neighbours or, with no `edits`, its completions. With `best`, rarer completions may be left out."""
    known = recent.setdefault(view, _Recent())
    words = known.get((sought, edits, best))
    if words is None:
        words = _search(view, sought, edits, best)
        size = _WORD_BYTES * (len(words) + 1) + len(sought) + sum(len(word) + len(term) for word, term, _ in words)
        if size <= _KEPT_BYTES // 8:
            if known.size + size > _KEPT_BYTES:
                known = recent[view] = _Recent()
            known[sought, edits, best] = words
            known.size += size
    return words


def _search(view: View, sought: str, edits: int | None, best: int) -> Mapping[Word, int]:
    finder = WordFinder(view.kernels, limits.QUERY_EXPANSIONS)
    found = finder.completions(encode_term(sought), best) if edits is None else finder.neighbours(sought, edits)
    if found is None:
        raise too_many_words(sought)
    words: Counter[Word] = Counter()
    for word, term, documents, distance in found:
        words[Word(decode(word), decode(term), distance)] += documents
    return words
