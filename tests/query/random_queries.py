"""Seeded documents, query trees and options, over a few words that share stems, prefixes and spellings."""

import pytest

from diskbm25 import VARIANTS
from diskbm25.analysis import Analyzer

from ..oracle import TOLERANCE
from .oracle import Collection, Search, clause_of

FIELDS = ["title", "text", "notes"]
_KNOWN = """oak the elm of red plant birch oaks plants to planting birck plan plantation willow wilow willows
plantations oaken it birches form from forms v2 v22 theory planet eclair Éclairs"""
_UNKNOWN = "pla plantat plantaiton plnatatoin brich wllow oa th bir zzz fomr planted willowy ecl v23 oakk"
WORDS, UNKNOWN = _KNOWN.split(), _UNKNOWN.split()
PLAIN_WORDS = [word for word in WORDS + UNKNOWN if word.isalpha()]  # Identifiers are cut at a digit.
CHINESE = ["中国", "历史", "中国历史", "国", "铁路", "中国铁路", "史中", "さくら", "東京さくら"]
COMPOUNDS = ["redOak", "OakPlant", "birch_form", "theOak", "redoak"]


def sizes(rng):
    return {
        "block_postings": rng.choice([1, 2, 5, 8, 128]),
        "page_bytes": rng.choice([16, 48, 256, 16320]),
        "window_documents": rng.choice([1, 3, 16, 100, 16320]),
        "sketched_documents": rng.choice([1, 1, 1024]),
        "merge_ratio": rng.choice([2, 4, 1000]),
        "recent_deletes": rng.choice([1, 4, 1024]),
    }


class Dice:
    def __init__(self, rng, fields, extra=()):
        self.rng, self.fields, self.words = rng, fields, [*WORDS[:3], *extra, *WORDS[3:]]
        self.odds = [1 / (rank + 2) for rank in range(len(self.words))]

    def text(self, least, most, unknown=0.0):
        words = self.rng.choices(self.words, self.odds, k=self.rng.randint(least, most))
        return " ".join(self.rng.choice(UNKNOWN) if self.rng.random() < unknown else word for word in words)

    def document(self, id):
        document = {"id": str(id), "year": self.rng.randrange(4)}
        for field in FIELDS:
            if self.rng.random() < 0.2:
                document[field] = [self.text(0, 4) for _ in range(self.rng.randrange(4))]
            else:
                document[field] = self.text(0, self.rng.choice([2, 6, 14]))
        return document

    def phrase(self):
        return "Phrase", self.text(1, 3, 0.03), self.rng.choice([0, 0, 1, 3, 1000])

    def tree(self, depth, in_field=False):
        rng = self.rng
        leaves, branches = ["Text", "Phrase", "Prefix", "Fuzzy", "AnyOf"], ["And", "Or", "Or", "Not", "Field"]
        kind = rng.choice(leaves if not depth or rng.random() < 0.25 else branches)
        if kind == "Phrase":
            return self.phrase()
        if kind == "Prefix":
            return kind, rng.choice(PLAIN_WORDS)[: rng.randint(1, 9)]
        if kind == "Fuzzy":
            return kind, rng.choice(PLAIN_WORDS), rng.choice([None, None, 0, 1, 2])
        if kind == "AnyOf":
            return kind, *(rng.choice([self.phrase(), self.text(1, 2, 0.1)]) for _ in range(rng.randint(1, 3)))
        if kind == "Not":
            return kind, self.tree(depth - 1, in_field)
        if kind == "Field" and not in_field:
            return kind, rng.choice(list(self.fields)), self.tree(depth - 1, True)
        if kind in ("And", "Or"):
            return kind, *(self.tree(depth - 1, in_field) for _ in range(rng.randint(1, 3)))
        return self.text(1, 3, 0.2)

    def query(self):
        roll = self.rng.random()
        if roll < 0.35:
            return None if roll < 0.02 else self.text(0, 5, 0.3) + self.rng.choice(["", "", "", " "])
        return self.tree(self.rng.randint(0, 3))

    def _some(self, chance, **options):
        return {name: value for name, value in options.items() if self.rng.random() < chance}

    def reading(self, query):
        rng = self.rng
        searched = rng.sample(list(self.fields), rng.randint(1, len(self.fields)))
        return self._some(
            0.3,
            typos=True,
            prefix=True,
            fields={field: rng.choice([1, 2, 0.25, 3.5, 0.1]) for field in searched},
            synonyms={self.text(1, 2): [self.text(1, 2, 0.1) for _ in range(rng.randint(1, 3))] for _ in range(3)},
        )

    def formula(self):
        choice = self.rng.choice
        return self._some(0.4, variant=choice(VARIANTS), k1=choice([0, 0.5, 3]), b=choice([0, 1, 0.3]), delta=1.0)

    def narrowing(self):
        return self._some(
            0.2,
            match=self.rng.choice(["all", "all", 2, 3]),
            exclude=self.text(1, 2, 0.2),
            where={"year": {"$gte": self.rng.randrange(4)}},
            ids=[str(id) for id in self.rng.sample(range(60), 30)],
        )


def collection_of(index, documents=()):
    settings = index.settings
    analyzer = Analyzer(settings.language, settings.stop_words, None, rules=2, identifiers=settings.identifiers)
    collection = Collection(analyzer, dict(settings.fields))
    for document in documents:
        collection.add(document)
    return collection


def close_to(expected):
    return pytest.approx(expected, rel=TOLERANCE, abs=1e-12)


def verify_hits(hits, expected, k, offset=0):
    """Hits may swap within the tolerance, but never where the reported scores are equal."""
    best = sorted(expected.values(), reverse=True)[offset : offset + k]
    assert set(hits.ids) <= expected.keys()
    assert len(set(hits.ids)) == len(hits) == len(best)
    assert hits.scores == close_to([expected[id] for id in hits.ids])
    assert hits.scores == close_to(best)
    age = {id: place for place, id in enumerate(expected)}
    order = [(-hit.score, age[hit.id]) for hit in hits]
    assert order == sorted(order)


def verify(readers, collection, dice, query, written=None, **extra):
    """Asks each reader all that can be asked of one query, under random options. `written` is sent in its place."""
    reading, formula, narrowing = dice.reading(query), dice.formula(), dice.narrowing()
    k, offset = dice.rng.choice([1, 2, 3, 10]), dice.rng.choice([0, 0, 0, 2])
    search = Search(collection, query, **reading, **formula)
    scores, expected = search.scores(), search.hits(**narrowing)
    sample = dice.rng.sample(list(scores), min(len(scores), 2))
    asked, reading = clause_of(query) if written is None else written, reading | extra
    options = reading | formula | narrowing
    for reader in readers:
        try:
            everything = reader.search(asked, len(scores) + 1, documents=False, **options)
            assert set(everything.ids) == expected.keys()
            verify_hits(everything, expected, len(scores) + 1)
            page = reader.search(asked, k, offset=offset, documents=False, **options)
            assert list(page) == list(everything)[offset : offset + k]
            assert reader.search_many([asked] * 2, k, offset=offset, documents=False, **options) == [page, page]
            assert reader.count(asked, **reading, **narrowing) == len(expected)
            if hasattr(reader, "score"):
                assert reader.score(asked, scores, **reading, **formula) == close_to(list(scores.values()))
            for id in sample:
                explanation = reader.explain(asked, id, **reading, **formula)
                assert explanation.score == close_to(scores[id])
                assert sum(term.share for term in explanation.terms) == close_to(scores[id])
        except Exception as error:
            raise AssertionError(f"{type(reader).__name__}: {asked!r} with {options}") from error


def verify_words(readers, collection, dice):
    start, text = dice.rng.choice(WORDS[:-1] + UNKNOWN)[: dice.rng.randint(1, 5)], dice.text(1, 4, 0.5)
    k = dice.rng.choice([1, 3, 100])
    for reader in readers:
        assert reader.complete(start, k) == collection.complete(start, k), start
        assert reader.suggest(text) == collection.suggest(text), text
