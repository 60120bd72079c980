"""The common tokens, which every engine is given when search is timed."""

import re

import Stemmer

LUCENE_STOP_WORDS = """
    a an and are as at be but by for if in into is it no not of on or such that the their then there these
    they this to was will with
"""
WORD = re.compile(r"[a-z0-9]+")


class _Stems(dict[str, str]):
    """Each word's stem, worked out once; a stop word's is empty."""

    stemmer = Stemmer.Stemmer("english", 0)

    def __missing__(self, word: str) -> str:
        self[word] = self.stemmer.stemWord(word)
        return self[word]


_stems = _Stems.fromkeys(LUCENE_STOP_WORDS.split(), "")


def tokenize(text: str) -> list[str]:
    """Lower-case `[a-z0-9]+`, less Lucene's 33 stop words, stemmed by Snowball English."""
    return list(filter(None, map(_stems.__getitem__, WORD.findall(text.lower()))))
