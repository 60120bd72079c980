"""Prefixes and neighbours in a lexicon of many groups, against testing every word."""

from random import Random

import pytest

from diskbm25 import Tokens
from diskbm25.query import Fuzzy, Prefix

from ..query.oracle import distance

# Each has a start that all its words share, and the letters of their ends.
VOCABULARIES = {
    "dense": ("", "abcd"),
    "one to four bytes a character": ("", "a\x7f\x80é\u07ff\u0800語\uffff\U00010000\U0010ffff"),
    "ties in the index": ("document", "abz"),
    "long shared starts": ("語" * 6, "aé語"),
}


@pytest.mark.parametrize(("start", "letters"), VOCABULARIES.values(), ids=list(VOCABULARIES))
def test_an_expansion_finds_just_its_words(make_index, start, letters):
    rng = Random(0)
    ends = sorted({"".join(rng.choices(letters, k=rng.randint(1, 6))) for _ in range(600)})
    rng.shuffle(ends)
    index = make_index(store=False)
    for part in ends[:-40], ends[-40:]:
        index.add([{"id": str(ends.index(end)), "text": Tokens([start + end])} for end in part])

    def found(clause):
        return {ends[int(id)] for id in index.search(clause, len(ends), documents=False).ids}

    for _ in range(8):
        sought = "".join(rng.choices(letters, k=rng.randint(1, 5)))
        for edits in 1, 2:
            near = {end for end in ends if distance(sought, end) <= edits}
            assert found(Fuzzy(Tokens([start + sought]), edits)) == near, sought
        assert found(Prefix(Tokens([start + sought[:2]]))) == {end for end in ends if end.startswith(sought[:2])}
