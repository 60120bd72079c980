"""Counts a query's parts while its tree is built, so that one past a limit is refused before the work is done."""

from itertools import islice

from .. import limits
from ..analysis import Analyzer, Kind, Token, Tokens
from ..errors import InvalidArgument


class Budget:
    """What one query has used. A clause that stands in several places counts in each."""

    def __init__(self) -> None:
        self._clauses = self._characters = 0

    def spend(self, clauses: int, depth: int = 0) -> None:
        self._clauses += clauses
        if self._clauses > limits.QUERY_CLAUSES:
            raise InvalidArgument(f"the query has over {limits.QUERY_CLAUSES:,} clauses and terms; shorten it")
        if depth > limits.QUERY_DEPTH:
            raise InvalidArgument(f"the query is nested over {limits.QUERY_DEPTH} deep; flatten it")

    def read(self, text: str | Tokens) -> None:
        self._characters += len(text) if isinstance(text, str) else sum(map(len, text)) + len(text)
        if self._characters > 2 * limits.QUERY_CHARACTERS:  # A query and its `exclude=` may each be as long as allowed.
            raise InvalidArgument(f"the query has over {limits.QUERY_CHARACTERS:,} characters; shorten it")

    def tokens(self, analyzer: Analyzer, text: str | Tokens) -> list[Token]:
        self.read(text)
        if isinstance(text, Tokens):
            terms = text[: limits.QUERY_WORDS + 1]
            tokens = [Token(term, term, position, 0, 0, Kind.WORD) for position, term in enumerate(terms)]
        else:
            tokens = list(islice(analyzer.tokens(text), limits.QUERY_WORDS + 1))
        if len(tokens) > limits.QUERY_WORDS:
            raise InvalidArgument(f"a text in the query has over {limits.QUERY_WORDS:,} words; shorten it")
        return tokens
