"""A text's terms with their places, for phrases, prefixes and all else that needs more than a bag of terms."""

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    """A word, a stop word and a character take one position each. A pair and a whole share another token's."""

    WORD = auto()
    STOP = auto()
    CHARACTER = auto()  # of text that is written without spaces
    PAIR = auto()  # of such characters, at the position of the first
    WHOLE = auto()  # a compound, whose parts follow as words or stop words, from its own position on


class Token(NamedTuple):
    term: str  # For a stop word, this is the same as `word`.
    word: str  # as written and folded, without accents and not stemmed
    position: int  # from 0, counting stop words
    start: int
    end: int
    kind: Kind


def term_of(token: Token) -> str | bytes:
    """A stop word gives its key in the lexicon, as bytes, which no term of the text can be."""
    return b"\xfc" + token.term.encode("utf-8", "surrogatepass") if token.kind is Kind.STOP else token.term


def has_position(token: Token) -> bool:
    """Whether it is one of a phrase's words."""
    return token.kind is not Kind.PAIR and token.kind is not Kind.WHOLE
