"""Completes a word, and corrects a text, from the words that live documents have."""

from collections import Counter
from collections.abc import Callable

from ..analysis import Kind
from ..arguments import whole_number
from ..errors import InvalidArgument
from ..schema.schema import Schema
from ..values import brief
from .leaves import default_edits
from .rewriting import Facts, commonest
from .terms import query_terms


def completing(text: str, k: int, schema: Schema) -> Callable[[Facts], list[str]]:
    """Analyses the text now, and gives what finds the commonest words that start as its last does."""
    _require_usable("complete", text, schema)
    count, tokens = whole_number("k", k), list(schema.analyzer.tokens(text))
    if not tokens or not count:
        return lambda _: []
    last = next(token for token in tokens if token.end == tokens[-1].end)  # It may be a compound, or a pair.
    start = (tokens[-1] if schema.settings.analyzer else last).word
    return lambda facts: commonest(facts.completions(start, count), count)


def correcting(text: str, schema: Schema) -> Callable[[Facts], str | None]:
    """Analyses the text now, and gives what replaces each unknown word by its nearest, commonest neighbour."""
    _require_usable("suggest", text, schema)
    words = [token for token in schema.analyzer.located(text) if token.kind is Kind.WORD and default_edits(token.word)]

    def correct(facts: Facts) -> str | None:
        frequencies = facts.frequencies(token.term for token in words)
        unknown = {token.word for token in words if not frequencies[token.term]}
        nearest = {word: _nearest(word, facts) for word in unknown}
        parts, done = [], 0
        for token in words:
            if (correction := nearest.get(token.word)) and token.start >= done:
                # Inside an identifier, only the capital separates this word from the one before.
                is_hump = text[token.start - 1 : token.start].isalpha() and text[token.start].isupper()
                keeps_capital = is_hump and schema.settings.identifiers
                parts += [text[done : token.start], correction.capitalize() if keeps_capital else correction]
                done = token.end
        return "".join([*parts, text[done:]]) if parts else None

    return correct


def _nearest(word: str, facts: Facts) -> str | None:
    totals: Counter[tuple[int, str]] = Counter()
    for found, documents in facts.neighbours(word, default_edits(word)).items():
        totals[found.edits, found.word] += documents
    return min(totals, key=lambda each: (each[0], -totals[each], each[1]))[1] if totals else None


def _require_usable(call: str, text: str, schema: Schema) -> None:
    if not isinstance(text, str):
        raise InvalidArgument(f"{call} takes a string, not {brief(text)}")
    schema.require_positions(call)
    query_terms(schema.analyzer, text)  # This refuses a text that is past a query's limits.
