"""Analyses a query's clauses into a tree. It reads no index, so the application's analyzer can run here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from .. import limits
from ..analysis import Kind, Token, Tokens
from ..errors import InvalidArgument
from ..schema.schema import Schema
from .clauses import And, AnyOf, Boost, Field, Filter, Fuzzy, Juxtaposed, Not, Or, Part, Phrase, Prefix, Required
from .request import Request
from .synonyms import synonym_table
from .tree import NOTHING, Branch, Expansion, Leaf, Node, Test, Words, has_position, term_of

COMPLETIONS = 50  # that `prefix=True` keeps
_LONGEST_FUZZY = 64  # characters; a longer word is taken as it stands


class _Place(NamedTuple):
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


class TreeBuilder:
    """Builds one query's tree. A clause with no terms gives None, and is dropped."""

    def __init__(self, schema: Schema, request: Request) -> None:
        self._schema, self._request = schema, request
        self._synonyms = synonym_table(schema.analyzer, request.synonyms) if request.synonyms else None
        self._clauses = self._characters = 0

    def root(self, query: Part | None, exclusions: Iterable[Part]) -> Branch:
        """None is every document. `match=` applies here, and nowhere below."""
        if query is None:
            root = Branch()
        else:
            top = query if isinstance(query, Juxtaposed | Or | And) else Juxtaposed(query)
            built = self._node(top, _Place(), self._request.match)
            root = built if isinstance(built, Branch) else NOTHING
        self._request, self._synonyms = Request(), None  # The words of `exclude=` are taken as they stand.
        excluded = self._nodes(list(exclusions), _Place(is_excluded=True))
        return root._replace(excluded=(*root.excluded, *excluded))

    # Branches

    def _node(self, clause: Part, place: _Place, match: str | int = "any") -> Node | None:
        place = place._replace(depth=place.depth + 1)
        self._spend(clauses=1, depth=place.depth)
        if isinstance(clause, str | Tokens):
            return self._exclusion(clause, place) if place.is_excluded else _branch(*self._text(clause, place))
        arguments = clause._arguments
        match clause:
            case Juxtaposed():
                return self._juxtaposed(arguments, place, match)
            case Or():
                return _branch(self._nodes(arguments, place), match=match)
            case And():
                return _branch(required=self._nodes(arguments, place), match=match)
            case Not():
                return _branch(excluded=self._nodes(arguments, place._replace(is_excluded=True)))
            case Field():
                return self._node(arguments[1], place._replace(field=self._schema.field_number(arguments[0])))
            case Boost():
                least, most = limits.QUERY_WEIGHTS
                boost = place.boost * arguments[1]
                return self._node(arguments[0], place._replace(boost=boost and min(max(boost, least), most)))
            case Required():
                return self._node(arguments[0], place)
            case Filter():
                return Test(*arguments)
            case AnyOf():
                return self._leaf(self._alternatives(arguments), None, None, place)
            case Phrase():
                self._schema.require_positions("Phrase")
                return self._phrase(self._tokens(arguments[0]), arguments[1], place)
            case Prefix():
                return self._prefix(*arguments, place=place)
            case Fuzzy():
                return self._fuzzy(*arguments, place=place)
        raise InvalidArgument(f"{type(clause).__name__} is not a kind of clause")

    def _nodes(self, clauses: Sequence[Part], place: _Place) -> list[Node]:
        nodes = (self._node(clause, within) for clause, within in _placed(clauses, place))
        return [node for node in nodes if node is not None]

    def _juxtaposed(self, clauses: Sequence[Part], place: _Place, match: str | int) -> Node | None:
        optional: list[Node] = []
        extras: list[Node] = []
        required: list[Node] = []
        tests: list[Node] = []
        for clause, within in _placed(clauses, place):
            text, boost = clause._arguments if isinstance(clause, Boost) else (clause, 1)
            if isinstance(text, str | Tokens) and not place.is_excluded:
                words, others = self._text(text, within._replace(boost=within.boost * boost))
                optional, extras = _merged([*optional, *words]), [*extras, *others]
            elif (node := self._node(clause, within)) is not None:
                role = (
                    tests
                    if isinstance(clause, Not | Filter)
                    else required
                    if isinstance(clause, Required)
                    else optional
                )
                role.append(node)
        return _branch(optional, extras, required=required, tests=tests, match=match)

    # Leaves

    def _text(self, text: str | Tokens, place: _Place) -> tuple[list[Node], list[Node]]:
        """The text's words, which `match=` counts, and its pairs and whole compounds, which it does not."""
        tokens = self._tokens(text)
        words = [token for token in tokens if has_position(token)]
        is_open = place.is_last and self._request.prefix and bool(words) and _ends_in(text, words[-1])
        found = _merged(list(self._words(words, place, is_open)))
        others = Counter(token.term for token in tokens if not has_position(token))
        extras: list[Node] = [
            self._term(term, place._replace(boost=place.boost * times)) for term, times in others.items()
        ]
        self._spend(clauses=len(found) + len(extras))
        return (found, extras) if found else (extras, [])

    def _words(self, words: list[Token], place: _Place, is_open: bool) -> Iterator[Node]:
        terms, at = list(map(term_of, words)), 0
        while at < len(words):
            length, synonyms = self._synonyms.longest_at(terms, at) if self._synonyms else (0, ())
            token, end = words[at], at + max(length, 1)
            typed = None if token.kind is Kind.STOP and length < 2 else Words(tuple(terms[at:end]))
            expansion = self._expansion(token, is_open and end == len(words)) if length < 2 else None
            alternatives = self._alternatives(synonyms) | ({} if typed is None else {typed: 1})
            if (leaf := self._leaf(alternatives, typed, expansion, place)) is not None:
                yield leaf
            at = end

    def _expansion(self, token: Token, is_open: bool) -> Expansion | None:
        completions = COMPLETIONS if is_open and token.kind is not Kind.CHARACTER else 0
        edits = default_edits(token.word) if self._request.typos and token.kind is Kind.WORD else 0
        return Expansion(token.word, completions, edits, is_fallback=True) if completions or edits else None

    def _exclusion(self, text: str | Tokens, place: _Place) -> Node | None:
        """Any of the text's words. A run of unspaced text stands for all of its pairs, not for any character."""
        tokens = self._tokens(text)
        if not any(token.kind is Kind.PAIR for token in tokens):
            return _branch(*self._text(text, place))
        nodes: list[Node] = []
        for run in _unspaced_runs(tokens):
            pairs = dict.fromkeys(token.term for token in run if token.kind is Kind.PAIR)
            if pairs:
                nodes.append(Branch(required=tuple(self._term(pair, place) for pair in pairs)))
            else:
                nodes += [self._term(token.term, place) for token in run if token.kind is not Kind.STOP]
            self._spend(clauses=len(pairs) or 1)
        return _branch(nodes)

    def _phrase(self, tokens: list[Token], slop: int, place: _Place) -> Leaf | None:
        words = _phrase_words(tokens, slop)
        return None if words is None else self._leaf({words: 1}, words, None, place)

    def _prefix(self, text: str | Tokens, *, place: _Place) -> Leaf | None:
        """Unspaced text has no word that could be told to start there, so it is found wherever it stands."""
        self._schema.require_positions("Prefix")
        tokens = self._tokens(text)
        if tokens and tokens[0].kind is Kind.WHOLE and tokens[0].end == tokens[-1].end:
            tokens = [tokens[0]._replace(kind=Kind.WORD)]
        words = _phrase_words(tokens, 0)
        if words is None or tokens[-1].kind is Kind.CHARACTER:
            return self._phrase(tokens, 0, place)
        typed = None if tokens[-1].kind is Kind.STOP else words
        return self._leaf({}, typed, Expansion(tokens[-1].word, completions=None, lead=words.terms[:-1]), place)

    def _fuzzy(self, text: str | Tokens, edits: int | None, *, place: _Place) -> Node | None:
        self._schema.require_positions("Fuzzy")
        nodes: list[Node] = []
        for token in self._tokens(text):
            if token.kind is not Kind.STOP:
                most = default_edits(token.word) if edits is None else edits
                is_fuzzy = most and token.kind in (Kind.WORD, Kind.WHOLE) and len(token.word) <= _LONGEST_FUZZY
                expansion = Expansion(token.word, edits=most) if is_fuzzy else None
                nodes.append(self._term(token.term, place)._replace(expansion=expansion))
        self._spend(clauses=len(nodes))
        return _branch(nodes)

    def _alternatives(self, given: Iterable[str | Tokens | Phrase]) -> dict[Words, float]:
        """A lone stop word is dropped, unless it is given as a phrase."""
        found: dict[Words, float] = {}
        for each in given:
            text, slop = each._arguments if isinstance(each, Phrase) else (each, 0)
            words = _phrase_words(self._tokens(text), slop)
            self._spend(clauses=1)
            if words is not None and (isinstance(each, Phrase) or len(words.terms) > 1 or not words.needs_positions):
                found[words] = 1
        return found

    def _leaf(
        self, alternatives: dict[Words, float], typed: Words | None, expansion: Expansion | None, place: _Place
    ) -> Leaf | None:
        if any(words.needs_positions for words in alternatives):
            self._schema.require_positions("a phrase")
        return Leaf(alternatives, typed, expansion, place.field, place.boost) if alternatives or expansion else None

    @staticmethod
    def _term(term: str, place: _Place) -> Leaf:
        words = Words((term,))
        return Leaf({words: 1}, words, None, place.field, place.boost)

    def _tokens(self, text: str | Tokens) -> list[Token]:
        self._characters += len(text) if isinstance(text, str) else sum(map(len, text)) + len(text)
        if self._characters > 2 * limits.QUERY_CHARACTERS:  # A query and its `exclude=` may each be as long as allowed.
            raise InvalidArgument(f"the query has over {limits.QUERY_CHARACTERS:,} characters; shorten it")
        if isinstance(text, Tokens):
            return [Token(term, term, position, 0, 0, Kind.WORD) for position, term in enumerate(text)]
        tokens = list(islice(self._schema.analyzer.tokens(text), limits.QUERY_WORDS + 1))
        if len(tokens) > limits.QUERY_WORDS:
            raise InvalidArgument(f"a text in the query has over {limits.QUERY_WORDS:,} words; shorten it")
        return tokens

    def _spend(self, clauses: int, depth: int = 0) -> None:
        self._clauses += clauses
        if self._clauses > limits.QUERY_CLAUSES:
            raise InvalidArgument(f"the query has over {limits.QUERY_CLAUSES:,} clauses and terms; shorten it")
        if depth > limits.QUERY_DEPTH:
            raise InvalidArgument(f"the query is nested over {limits.QUERY_DEPTH} deep; flatten it")


def _branch(
    optional: Sequence[Node] = (),
    extras: Sequence[Node] = (),
    *,
    required: Sequence[Node] = (),
    excluded: Sequence[Node] = (),
    tests: Sequence[Node] = (),
    match: str | int = "any",
) -> Branch | None:
    """`tests` are needed as the required nodes are, but only narrow: beside them, "any" still needs an optional one."""
    if not (optional or required or excluded or tests):
        return None
    least = match if isinstance(match, int) else len(optional) if match == "all" else bool(optional and not required)
    return Branch((*required, *tests), tuple(excluded), tuple(optional), int(least), tuple(extras))


def _placed(clauses: Sequence[Part], place: _Place) -> Iterator[tuple[Part, _Place]]:
    earlier = place._replace(is_last=False)
    return ((clause, place if number == len(clauses) else earlier) for number, clause in enumerate(clauses, 1))


def _merged(nodes: list[Node]) -> list[Node]:
    """A word that is repeated is one clause, which weighs as much as all of its occurrences."""
    found: dict[object, Node] = {}
    for number, node in enumerate(nodes):
        key = (*node.alternatives, node.typed, node.expansion, node.field) if isinstance(node, Leaf) else number
        earlier = found.get(key)
        is_repeat = isinstance(node, Leaf) and isinstance(earlier, Leaf)
        found[key] = node._replace(boost=earlier.boost + node.boost) if is_repeat else node  # type: ignore[union-attr,call-arg]
    return list(found.values())


def _phrase_words(tokens: list[Token], slop: int) -> Words | None:
    terms = tuple(term_of(token) for token in tokens if has_position(token))
    if len(terms) > limits.PHRASE_WORDS:
        raise InvalidArgument(f"a phrase has at most {limits.PHRASE_WORDS:,} words; shorten it")
    return Words(terms, slop if len(terms) > 1 else 0) if terms else None


def _ends_in(text: str | Tokens, token: Token) -> bool:
    """Whether the word may still be being typed. An application's analyzer gives each word the whole text's span."""
    return isinstance(text, Tokens) or not any(map(str.isspace, text[token.end - 1 :]))


def _unspaced_runs(tokens: list[Token]) -> Iterator[list[Token]]:
    """Groups the tokens that pairs join. Any other token is a group of its own."""
    joined = {token.position + 1 for token in tokens if token.kind is Kind.PAIR}
    first = 0

    def run_of(token: Token) -> int:
        nonlocal first
        first = first if token.position in joined else token.position
        return first

    return (list(run) for _, run in groupby(tokens, run_of))
