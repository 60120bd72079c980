"""Query trees answered by brute force, from the manual's rules. It shares only the analyzer with the engine.

A query is written here as text, None, or a tuple such as `("And", "oak", ("Not", ("Phrase", "red oak", 0)))`.
"""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from diskbm25 import query as clauses
from diskbm25.analysis.tokens import Kind

from ..oracle import passes, term_score

COMPLETIONS = 50
UNSPACED_RUN = re.compile(r"([\u3040-\u9fff]{2,})")
POSITIONED = (Kind.WORD, Kind.STOP, Kind.CHARACTER)


def clause_of(query):
    """The query as the engine takes it."""
    if not isinstance(query, tuple):
        return query
    return getattr(clauses, query[0])(*map(clause_of, query[1:]))


@cache
def distance(one, other):
    """Edits by optimal string alignment."""
    if not one or not other:
        return len(one) + len(other)
    ways = [distance(one[1:], other) + 1, distance(one, other[1:]) + 1]
    ways.append(distance(one[1:], other[1:]) + (one[0] != other[0]))
    if len(one) > 1 and one[:2] == other[1::-1]:
        ways.append(distance(one[2:], other[2:]) + 1)
    return min(ways)


def usual_edits(word):
    return 0 if any(map(str.isdigit, word)) else (len(word) >= 4) + (len(word) >= 9)


def key_of(token):
    """A stop word is not the term that is spelt like it."""
    return token.term, token.kind is Kind.STOP


class Pattern(NamedTuple):
    """A phrase, or with one key a term."""

    keys: tuple
    slop: int = 0


class Leaf(NamedTuple):
    alternatives: tuple  # of patterns with their weights
    typed: Pattern | None = None
    field: str | None = None
    boost: float = 1
    counted: bool = True  # by `match`


class Branch(NamedTuple):
    kind: str
    children: list


class Collection:
    """The live documents, in the order of adding."""

    def __init__(self, analyzer, fields):
        self.analyzer, self.fields = analyzer, fields
        self.documents, self.values = {}, {}

    def add(self, document):
        id = str(document["id"])
        self.delete(id)
        self.documents[id] = document
        self.values[id] = [
            (field, self.tokens(text))
            for field in self.fields
            for given in [document.get(field, [])]
            for text in (given if isinstance(given, list) else [given])
        ]

    def delete(self, id):
        self.documents.pop(str(id), None)
        self.values.pop(str(id), None)

    def tokens(self, text):
        return list(self.analyzer.tokens(text))

    def words(self):
        """How many documents have each word as written, and the terms that it leads to."""
        counts, terms = Counter(), {}
        for values in self.values.values():
            found = [token for _, tokens in values for token in tokens if token.kind is not Kind.STOP]
            counts.update({token.word for token in found})
            for token in found:
                terms.setdefault(token.word, set()).add(token.term)
        return counts, terms

    def complete(self, start, k):
        counts, _ = self.words()
        return sorted((word for word in counts if word.startswith(start)), key=lambda word: (-counts[word], word))[:k]

    def suggest(self, text):
        counts, terms = self.words()
        known, corrected = set().union(*terms.values()), text
        for token in reversed(self.tokens(text)):
            if token.kind is Kind.WORD and token.term not in known:
                edits, _, nearest = min(((distance(token.word, w), -counts[w], w) for w in counts), default=(9, 0, ""))
                if edits <= usual_edits(token.word):
                    if text[: token.start][-1:].isascii() and text[: token.start][-1:].isalpha():
                        nearest = nearest.capitalize() if text[token.start].isupper() else nearest
                    corrected = corrected[: token.start] + nearest + corrected[token.end :]
        return None if corrected == text else corrected


class Search:
    """One query with its ranking options, over so many `copies` of a collection."""

    def __init__(self, collection, query, fields=None, typos=False, prefix=False, synonyms=None, copies=1, **formula):
        self.collection, self.tokens, self.copies = collection, collection.tokens, copies
        self.formula = {"variant": "bm25", "k1": 1.5, "b": 0.75, "delta": 0.5} | formula
        fields = fields or collection.fields
        self.weights = fields if isinstance(fields, dict) else dict.fromkeys(fields, 1)
        self.typos, self.synonyms = typos, synonyms or {}
        self.counts, self.terms = collection.words()
        self.lengths = {
            id: sum(self.weights.get(field, 0) * sum(t.kind is not Kind.STOP for t in tokens) for field, tokens in own)
            for id, own in collection.values.items()
        }
        self.average = sum(self.lengths.values()) / (len(self.lengths) or 1)
        self.frequencies = cache(self._frequencies)
        self.query = query
        self.tree = None if query is None else self._read(query, None, False, prefix)

    # What a query means.

    def _read(self, query, field, negated, prefix):
        """The tree of branches and leaves, or None for a clause with no terms."""
        if isinstance(query, str):
            return (self._unwanted if negated else self._text)(query, field, prefix)
        kind, *parts = query
        if kind == "Field":
            return self._read(parts[1], parts[0], negated, prefix)
        if kind == "Boost":
            return _boosted(self._read(parts[0], field, negated, prefix), parts[1])
        if kind == "Phrase":
            return _leaf({self._phrase(*parts): 1}, None, field)
        if kind == "AnyOf":
            patterns = [self._phrase(*part[1:]) if isinstance(part, tuple) else self._words(part) for part in parts]
            return _leaf(dict.fromkeys(patterns, 1), None, field)
        if kind in ("Prefix", "Fuzzy"):
            [token] = self.tokens(parts[0])
            found = self._near(token, parts[1]) if kind == "Fuzzy" else self._completed(token, self.counts)
            has_terms = kind == "Prefix" or (usual_edits(token.word) if parts[1] is None else parts[1])
            return _leaf(found, _own(token), field) or (Leaf(()) if has_terms else None)
        negated = negated or kind == "Not"
        last = self._read(parts[-1], field, negated, prefix)
        return _branch(kind, [*(self._read(part, field, negated, False) for part in parts[:-1]), last])

    def _words(self, text):
        """As a phrase, but a stop word alone is no term."""
        pattern = self._phrase(text)
        return pattern if pattern and (len(pattern.keys) > 1 or not pattern.keys[0][1]) else None

    def _phrase(self, text, slop=0):
        keys = tuple(key_of(token) for token in self.tokens(text) if token.kind in POSITIONED)
        return Pattern(keys, slop if len(keys) > 1 else 0) if keys else None

    def _weighed(self, weights):
        """Words' weights become their terms', of which the greatest counts."""
        ascending = sorted(weights, key=weights.get)
        return {Pattern(((term, False),)): weights[word] for word in ascending for term in self.terms[word]}

    def _near(self, token, edits=None):
        edits = usual_edits(token.word) if edits is None else edits
        near = {word: 0.5**far for word in self.counts if (far := distance(token.word, word)) <= edits}
        return self._weighed(near) | {_own(token): 1}

    def _completed(self, token, words):
        return self._weighed({word: 1 if word == token.word else 0.5 for word in words if word.startswith(token.word)})

    def _text(self, text, field, prefix=False):
        tokens, leaves = self.tokens(text), Counter()
        words = [token for token in tokens if token.kind in POSITIONED]
        last = words[-1] if prefix and words and not text[-1].isspace() else None
        table = {}
        for key, others in self.synonyms.items():
            table.setdefault(self._phrase(key), []).extend(map(self._words, others))
        at = 0
        while at < len(words):
            spans = (Pattern(tuple(map(key_of, words[at:end]))) for end in range(len(words), at, -1))
            key = next((span for span in spans if span in table), None)
            size = len(key.keys) if key else 1
            typed = key if size > 1 else _own(words[at])
            given = dict.fromkeys(filter(None, [typed, *table.get(key, [])]), 1)
            found = self._spellings(words[at], words[at] is last) if size == 1 else {}
            if given or words[at] is last:
                leaf = _leaf(found | given, typed, field) or Leaf(())
                spelling = words[at].word if size == 1 and self._is_loose(words[at], last) else None
                leaves[leaf._replace(counted=bool(given)), spelling, bool(spelling) and words[at] is last] += 1
            at += size
        for token in tokens:
            if token.kind not in POSITIONED:
                leaves[Leaf(((_own(token), 1),), _own(token), field, counted=False), None, False] += 1
        return _branch("Or", [leaf._replace(boost=times) for (leaf, *_), times in leaves.items()])

    def _is_loose(self, token, last):
        """Words that may be completed or corrected repeat one another only if they are spelt alike."""
        is_fuzzy = self.typos and token.kind is Kind.WORD and usual_edits(token.word)
        return is_fuzzy or (token is last and token.kind is not Kind.CHARACTER)

    def _spellings(self, token, unfinished):
        own = {_own(token): 1} if _own(token) else {}
        if token.kind is Kind.CHARACTER:
            return own
        longer = [word for word in self.counts if word.startswith(token.word) and word != token.word]
        if unfinished and (longer or token.word in self.counts):
            commonest = sorted(longer, key=lambda word: (-self.counts[word], word))[:COMPLETIONS]
            return self._completed(token, commonest) | own
        return self._near(token) if self.typos and own and not self.frequencies(_own(token), None) else own

    def _unwanted(self, text, field, prefix):
        """Any of the words, or all the pairs of any run of characters."""
        *earlier, last = UNSPACED_RUN.split(text)
        found = [self._text(last, field, prefix), *(self._text(words, field) for words in earlier[::2])]
        for run in earlier[1::2]:
            pairs = [_own(token) for token in self.tokens(run) if token.kind is Kind.PAIR]
            found.append(_branch("And", [_leaf({pair: 1}, None, field) for pair in pairs]))
        return _branch("Or", found)

    # What it matches and scores.

    def _frequencies(self, pattern, only):
        found = Counter()
        for id, values in self.collection.values.items():
            for field, tokens in values:
                if field in self.weights and only in (None, field) and (starts := _starts(pattern, tokens)):
                    found[id] += self.weights[field] * starts
        return found

    def _holds(self, node, id):
        if isinstance(node, Leaf):
            return any(id in self.frequencies(pattern, node.field) for pattern, _ in node.alternatives)
        held = [self._holds(child, id) for child in node.children]
        return not any(held) if node.kind == "Not" else any(held) if node.kind == "Or" else all(held)

    def _holds_side_by_side(self, id, match):
        """The top of a query in the syntax, whose clauses are each marked "+", "Not" or "?" for optional."""
        held = {"+": [], "Not": [], "?": []}
        for marked in self.tree.children:
            held[marked.kind].append(self._holds(marked, id))
        least = {"any": bool(held["?"] and not held["+"]), "all": len(held["?"])}.get(match, match)
        return all(held["+"] + held["Not"]) and sum(held["?"]) >= least

    def _idf(self, pattern):
        """None if the index lacks one of the words. Each variant's score is its idf where k1 and delta are 0."""
        having = [len(self.frequencies(Pattern((key,)), None)) for key in pattern.keys]
        if not all(having):
            return None
        documents = len(self.lengths) * self.copies
        return sum(term_score(self.formula["variant"], documents, n * self.copies, 1, 1, 0, 0, 0) for n in having)

    def _saturation(self, f, id):
        relative = self.lengths[id] / self.average if self.average else 1
        if self.formula["k1"] == 0 or not (relative or self.formula["b"] < 1):
            relative = relative or 1e-30  # A document of stop words alone has no length.
        scored = term_score(documents=9, containing=1, f=f, relative_length=relative, **self.formula)
        return scored / term_score(self.formula["variant"], 9, 1, 1, 1, 0, 0, 0)

    def _scores(self, node):
        if node is None or (isinstance(node, Branch) and node.kind == "Not"):
            return dict.fromkeys(self.lengths, 0)
        if isinstance(node, Branch):
            parts = [self._scores(child) for child in node.children]
            return {id: sum(part[id] for part in parts) for id in self.lengths}
        idfs = {pattern: idf for pattern, _ in node.alternatives if (idf := self._idf(pattern)) is not None}
        cap = self._idf(node.typed) if node.typed else None
        cap = min(idfs.values(), default=0) if cap is None else cap
        worth = {each: node.boost * weight * min(idfs[each], cap) for each, weight in node.alternatives if each in idfs}
        scores = {}
        for id in self.lengths:
            constant = self._saturation(0, id)
            having = {each: f for each in worth if (f := self.frequencies(each, node.field)[id])}
            gains = [worth[each] * (self._saturation(f, id) - constant) for each, f in having.items()]
            scores[id] = max(gains, default=0) + constant * max(worth.values(), default=0)
        return scores

    def scores(self):
        """Every document's, whether or not it matches."""
        return self._scores(self.tree)

    def _is_hit(self, id, match):
        if self.tree is None:
            return self.query is None
        top = self.query if isinstance(self.query, str) else self.query[0]
        if top == "Side":
            return self._holds_side_by_side(id, match)
        if top in ("And", "Not"):
            return self._holds(self.tree, id) and match in ("any", "all")
        optional = self.tree.children if top == "Or" or isinstance(self.query, str) else [self.tree]
        counted = [child for child in optional if isinstance(child, Branch) or child.counted]
        counted = counted or optional
        if match == "any":
            return self._holds(self.tree, id)
        return sum(self._holds(child, id) for child in counted) >= max(1, len(counted) if match == "all" else match)

    def hits(self, match="any", exclude="", where=None, ids=None):
        """The scores of the documents that match, in the order of adding."""
        unwanted = Search(self.collection, None, self.weights)._unwanted(exclude, None, False)
        return {
            id: score
            for id, score in self.scores().items()
            if self._is_hit(id, match)
            and not (unwanted and self._holds(unwanted, id))
            and passes(self.collection.documents[id], where or {})
            and (ids is None or id in ids)
        }


def _own(token):
    return None if token.kind is Kind.STOP else Pattern((key_of(token),))


def _leaf(alternatives, typed, field):
    kept = tuple(sorted((pattern, weight) for pattern, weight in alternatives.items() if pattern))
    return Leaf(kept, typed, field) if kept else None


def _branch(kind, children):
    kept = [child for child in children if child is not None]
    return Branch(kind, kept) if kept else None


def _boosted(node, factor):
    if isinstance(node, Branch):
        return node._replace(children=[_boosted(child, factor) for child in node.children])
    return node and node._replace(boost=node.boost * factor)


def _starts(pattern, tokens):
    """How many places in one value the pattern starts at. A whole compound stands at the place of its first part."""
    first, *rest = pattern.keys
    starts = [token.position for token in tokens if key_of(token) == first]
    if not rest:
        return len(starts)
    held = {(token.position, key_of(token)) for token in tokens}
    windows = (iter(range(at + 1, min(at + 1 + len(rest) + pattern.slop, len(tokens)))) for at in starts)
    # Each word uses up the window as far as its own place.
    return sum(all(any((at, key) in held for at in window) for key in rest) for window in windows)
