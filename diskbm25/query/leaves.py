"""Analyses the text of a query's clauses into leaves, and notes where the index's words are still to be consulted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from .. import limits
from ..analysis import Kind, Token, Tokens
from ..analysis.tokens import has_position, term_of
from ..errors import InvalidArgument
from ..schema.schema import Schema
from .budget import Budget
from .clauses import Phrase
from .request import Request
from .synonyms import synonym_table
from .tree import Branch, Expansion, Leaf, Node, Term, Words, branch

COMPLETIONS = 50  # `prefix=True` keeps so many of the commonest.
_LONGEST_FUZZY = 63  # A word of more characters is taken as it stands.
_Node = TypeVar("_Node", bound=Node)


class Place(NamedTuple):
    """What a clause inherits from those around it."""

    field: int = -1
    boost: float = 1
    depth: int = 0
    is_last: bool = True  # It ends the query.
    is_excluded: bool = False


def default_edits(word: str) -> int:
    if len(word) > _LONGEST_FUZZY or any(map(str.isdigit, word)):
        return 0
    return (len(word) >= 4) + (len(word) >= 9)


class LeafBuilder:
    """Has a method for each kind of clause that holds text. A clause with no terms gives None."""

    def __init__(self, schema: Schema, request: Request, budget: Budget) -> None:
        self._schema, self._request, self._budget = schema, request, budget
        self._synonyms = synonym_table(schema.analyzer, request.synonyms) if request.synonyms else None

    def text(self, text: str | Tokens, place: Place) -> tuple[list[Leaf], list[Leaf]]:
        """The leaves that `match=` counts, and those that it does not."""
        tokens = self._tokens(text)
        return self._leaves(tokens, self._open_word(text, tokens, place), place)

    def exclusion(self, text: str | Tokens, place: Place) -> Branch | None:
        """Matches any of the text's words. A run of unspaced text needs all of its pairs, and not any character."""
        tokens = self._tokens(text)
        open_word = self._open_word(text, tokens, place)
        nodes: list[Node] = []
        for is_run, stretch in _stretches(tokens):
            if is_run:
                pairs = dict.fromkeys(token.term for token in stretch if token.kind is Kind.PAIR)
                self._budget.spend(len(pairs))
                nodes.append(Branch(required=tuple(_term(pair, place) for pair in pairs)))
            else:
                words, extras = self._leaves(stretch, open_word, place)
                nodes += words + extras
        return branch(nodes)

    def phrase(self, text: str | Tokens, slop: int, *, place: Place) -> Leaf | None:
        self._schema.require_positions("Phrase")
        words = self._words_of(text, slop)
        return None if words is None else self._leaf({words: 1}, words, None, place)

    def prefix(self, text: str | Tokens, *, place: Place) -> Leaf | None:
        self._schema.require_positions("Prefix")
        tokens = self._tokens(text)
        if tokens and tokens[0].kind is Kind.WHOLE and tokens[0].end == tokens[-1].end:
            tokens = [tokens[0]._replace(kind=Kind.WORD)]
        if (words := _phrase_words(_terms_of(tokens), 0)) is None:
            return None
        last = tokens[-1]
        if last.kind is Kind.CHARACTER:  # Nothing tells where a word of unspaced text starts, so any place will do.
            return self._leaf({words: 1}, words, None, place)
        expansion = Expansion(last.word, completions=None, lead=words.terms[:-1])
        if last.kind is Kind.STOP and expansion.lead:  # It is no completion, but a phrase may end in it.
            return self._leaf({words: 1}, words, expansion, place)
        return self._leaf({}, None if last.kind is Kind.STOP else words, expansion, place)

    def fuzzy(self, text: str | Tokens, edits: int | None, *, place: Place) -> Branch | None:
        """Gives a leaf for each word. Even a stop word gets one, since it may be a slip for another word."""
        self._schema.require_positions("Fuzzy")
        nodes = []
        for token in self._tokens(text):
            most = default_edits(token.word) if edits is None else edits
            is_fuzzy = most and token.kind not in (Kind.CHARACTER, Kind.PAIR) and len(token.word) <= _LONGEST_FUZZY
            expansion = Expansion(token.word, edits=most) if is_fuzzy else None
            if token.kind is not Kind.STOP:
                nodes.append(_term(token.term, place, expansion))
            elif expansion:
                nodes.append(Leaf({}, None, expansion, place.field, place.boost))
        self._budget.spend(len(nodes))
        return branch(nodes)

    def any_of(self, alternatives: Iterable[str | Tokens | Phrase], place: Place) -> Leaf | None:
        return self._leaf(self._alternatives(alternatives), None, None, place)

    def _tokens(self, text: str | Tokens) -> list[Token]:
        return self._budget.tokens(self._schema.analyzer, text)

    def _words_of(self, text: str | Tokens, slop: int) -> Words | None:
        """A short text is within every limit, so its terms can be taken without making its tokens."""
        if isinstance(text, str) and len(text) <= limits.PHRASE_WORDS:
            self._budget.read(text)
            return _phrase_words(self._schema.analyzer.phrase_terms(text), slop)
        return _phrase_words(_terms_of(self._tokens(text)), slop)

    def _open_word(self, text: str | Tokens, tokens: list[Token], place: Place) -> Token | None:
        """Finds the last word, if `prefix=True` is to complete it, which it does unless white space follows.

        An application's analyzer gives each word the whole text's span, so the test starts at the span's last
        character.
        """
        last = next(filter(has_position, reversed(tokens)), None)
        if last is None or not (self._request.prefix and place.is_last):
            return None
        return last if isinstance(text, Tokens) or not any(map(str.isspace, text[last.end - 1 :])) else None

    def _leaves(self, tokens: list[Token], open_word: Token | None, place: Place) -> tuple[list[Leaf], list[Leaf]]:
        """Gives the leaves that `match=` counts, and the rest: pairs, whole compounds and stop words' completions."""
        found = merged(list(self._words(list(filter(has_position, tokens)), open_word, place)))
        others = Counter(token.term for token in tokens if not has_position(token))
        words = [leaf for leaf in found if leaf.alternatives]
        extras = [leaf for leaf in found if not leaf.alternatives]
        extras += (_term(term, place._replace(boost=place.boost * times)) for term, times in others.items())
        self._budget.spend(len(words) + len(extras))
        return words, extras

    def _words(self, words: list[Token], open_word: Token | None, place: Place) -> Iterator[Leaf]:
        """A leaf for each word, or for each phrase that has synonyms."""
        terms, at = list(map(term_of, words)), 0
        while at < len(words):
            length, synonyms = self._synonyms.longest_at(terms, at) if self._synonyms else (0, ())
            token, end = words[at], at + max(length, 1)
            typed = None if token.kind is Kind.STOP and length < 2 else Words(tuple(terms[at:end]))
            expansion = self._expansion(token, token is open_word) if length < 2 else None
            alternatives = self._alternatives(synonyms) | ({} if typed is None else {typed: 1})
            if (leaf := self._leaf(alternatives, typed, expansion, place)) is not None:
                yield leaf
            at = end

    def _expansion(self, token: Token, is_open: bool) -> Expansion | None:
        completions = COMPLETIONS if is_open and token.kind is not Kind.CHARACTER else 0
        edits = default_edits(token.word) if self._request.typos and token.kind is Kind.WORD else 0
        return Expansion(token.word, completions, edits, is_fallback=True) if completions or edits else None

    def _alternatives(self, given: Iterable[str | Tokens | Phrase]) -> dict[Words, float]:
        """Analyses alternatives, each with the full weight. A lone stop word is dropped, unless it is a `Phrase`."""
        found: dict[Words, float] = {}
        for each in given:
            text, slop = each._arguments if isinstance(each, Phrase) else (each, 0)
            words = self._words_of(text, slop)
            self._budget.spend(1)
            if words is not None and (isinstance(each, Phrase) or len(words.terms) > 1 or not words.needs_positions):
                found[words] = 1
        return found

    def _leaf(
        self, alternatives: dict[Words, float], typed: Words | None, expansion: Expansion | None, place: Place
    ) -> Leaf | None:
        if not self._schema.settings.positions and any(words.needs_positions for words in alternatives):
            self._schema.require_positions("a phrase")
        return Leaf(alternatives, typed, expansion, place.field, place.boost) if alternatives or expansion else None


def merged(nodes: Sequence[_Node]) -> list[_Node | Leaf]:
    """A word that is repeated is one clause, which weighs as much as all of its occurrences."""
    found: dict[object, _Node | Leaf] = {}
    for number, node in enumerate(nodes):
        if isinstance(node, Leaf):
            key = frozenset(node.alternatives), node.typed, node.expansion, node.field
            earlier = found.get(key)
            found[key] = earlier._replace(boost=earlier.boost + node.boost) if isinstance(earlier, Leaf) else node
        else:
            found[number] = node
    return list(found.values())


def _term(term: str, place: Place, expansion: Expansion | None = None) -> Leaf:
    words = Words((term,))
    return Leaf({words: 1}, words, expansion, place.field, place.boost)


def _terms_of(tokens: list[Token]) -> Iterator[Term]:
    return map(term_of, filter(has_position, tokens))


def _phrase_words(given: Iterable[Term], slop: int) -> Words | None:
    terms = tuple(given)
    if len(terms) > limits.PHRASE_WORDS:
        raise InvalidArgument(f"a phrase has at most {limits.PHRASE_WORDS:,} words; shorten it")
    return Words(terms, slop if len(terms) > 1 else 0) if terms else None


def _stretches(tokens: list[Token]) -> Iterator[tuple[bool, list[Token]]]:
    """Cuts the tokens into the runs that pairs join and the stretches between them, and tells which each is."""
    first_of_run: dict[int, int] = {}
    for token in tokens:
        if token.kind is Kind.PAIR:
            first_of_run[token.position + 1] = first_of_run.setdefault(token.position, token.position)
    for first, stretch in groupby(tokens, lambda token: first_of_run.get(token.position)):
        yield first is not None, list(stretch)
