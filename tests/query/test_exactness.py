"""Random query trees over random histories give what brute force gives. DISKBM25_SEEDS asks for a longer run."""

import os
import random

import pytest

from diskbm25 import Index, merge
from diskbm25.shards import Shards

from ..support import tuned
from .oracle import Search, clause_of
from .random_queries import CHINESE, COMPOUNDS, FIELDS, Dice, collection_of, sizes, verify, verify_hits, verify_words

SEEDS = range(int(os.environ.get("DISKBM25_SEEDS", "16")))
EXTRA_WORDS = [[], [], CHINESE, COMPOUNDS]


def random_fields(rng):
    return {field: rng.choice([1, 1, 2, 3]) for field in rng.sample(FIELDS, rng.randint(1, 3))}


def live_through(index, dice, ids):
    """Adds, replaces, deletes and merges, and returns the documents that are left, in order."""
    rng, live = dice.rng, {}
    for _ in range(rng.randint(1, 6)):
        for document in (batch := [dice.document(rng.choice(ids)) for _ in range(rng.randint(1, 15))]):
            live.pop(document["id"], None)
            live[document["id"]] = document
        index.add(batch)
        gone = rng.sample(list(live), rng.randint(0, len(live) // 3))
        index.delete(gone)
        live = {id: document for id, document in live.items() if id not in gone}
        if rng.random() < 0.15:
            index.optimize()
    return list(live.values())


def start(seed):
    rng = random.Random(seed)
    extra = EXTRA_WORDS[seed % len(EXTRA_WORDS)]
    settings = {"fields": random_fields(rng), "store": rng.random() < 0.7, "identifiers": extra is COMPOUNDS}
    return Dice(rng, settings["fields"], extra), settings | {"filters": {"year": int}}


@pytest.mark.parametrize("seed", SEEDS)
def test_one_index_after_any_history(make_index, seed):
    dice, settings = start(seed)
    with tuned(**sizes(dice.rng)):
        index = make_index(**settings)
        documents = live_through(index, dice, range(60))
        if settings["store"] and dice.rng.random() < 0.3:
            dice.fields = random_fields(dice.rng)
            index.reindex(fields=dice.fields)
        collection = collection_of(index, documents)
        for _ in range(25):
            verify([index], collection, dice, dice.query())
            verify_words([index], collection, dice)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_shards_and_their_merge(make_index, tmp_path, seed):
    dice, settings = start(seed + 10**6)
    with tuned(**sizes(dice.rng)):
        parts = [make_index(**settings) for _ in range(4)]  # The last stays empty.
        documents = [each for n, part in enumerate(parts[:3]) for each in live_through(part, dice, range(n, 60, 3))]
        merge([part.path for part in parts], tmp_path / "merged")
        with Shards(parts) as shards, Index(tmp_path / "merged") as merged:
            collection = collection_of(merged, documents)
            for _ in range(15):
                verify([merged, shards], collection, dice, dice.query())
                verify_words([merged, shards], collection, dice)
            merged.check()


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 16])
def test_long_documents_and_wide_trees(make_index, seed):
    """Frequencies, lengths, positions and the numbers of values and clauses all outgrow one byte or two."""
    dice = Dice(random.Random(seed), {"title": 100, "text": 1})
    documents = [dice.document(id) for id in range(20)]
    documents[3]["title"], documents[7]["text"] = dice.text(1200, 1500), [dice.text(0, 3) for _ in range(300)]
    documents[9]["title"] = "oak " * 700
    with tuned(**sizes(dice.rng)):
        index = make_index(fields=dice.fields, filters={"year": int})
        index.add(documents)
        collection = collection_of(index, documents)
        for _ in range(8):
            verify([index], collection, dice, dice.query())
        wide = "Or", *(dice.rng.choice(["oak", "elm", ("Not", "red")]) for _ in range(600))
        for match in 200, 300, "all":
            verify_hits(index.search(clause_of(wide), match=match), Search(collection, wide).hits(match=match), 10)


def in_syntax(tree):
    match tree:
        case "Side", *parts:
            return " ".join(map(in_syntax, parts))
        case "And" | "Or" as kind, *parts:
            return "(" + f" {kind.upper()} ".join(map(in_syntax, parts)) + ")"
        case "Phrase", text, slop:
            return f'"{text}"~{slop}'
        case "Fuzzy", word, edits:
            return f"{word}~{'' if edits is None else edits}"
        case "Prefix", start:
            return f"{start}*"
        case "Field", name, part:
            return f"{name}:({in_syntax(part)})"
        case "Boost", part, factor:
            return f"({in_syntax(part)})^{factor}"
        case mark, part:
            return {"Not": "-", "+": "+", "?": ""}[mark] + f"({in_syntax(part)})"
    return f"({tree})"


def has_syntax(tree):
    return not isinstance(tree, tuple) or (tree[0] != "AnyOf" and all(map(has_syntax, tree[1:])))


def only_narrows(tree):
    """The syntax takes such a clause for an exclusion, wherever it stands."""
    kind, *parts = tree if isinstance(tree, tuple) else [None]
    return kind == "Not" or (kind in ("And", "Or", "Field") and all(map(only_narrows, parts[kind == "Field" :])))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_trees_written_in_the_syntax(make_index, seed):
    dice, settings = start(4 * seed + 2 * 10**6)
    with tuned(**sizes(dice.rng)):
        index = make_index(**settings)
        collection = collection_of(index, live_through(index, dice, range(60)))
        for _ in range(60):
            trees = [dice.tree(dice.rng.randint(0, 3)) for _ in range(dice.rng.randint(1, 3))]
            trees = [tree for tree in trees if has_syntax(tree) and not only_narrows(tree)]
            marks = dice.rng.choices(["?", "?", "+", "Not"], k=len(trees))
            # The `Or`, whose phrase has no words, keeps a clause from being taken for a repeat of another.
            boosted = [("Or", ("Phrase", ".", 0), ("Boost", tree, dice.rng.choice([1, 2, 0.5]))) for tree in trees]
            if trees:
                query = "Side", *zip(marks, boosted, strict=True)
                verify([index], collection, dice, query, written=in_syntax(query), syntax=True)


def test_pruning_over_several_windows_of_the_real_size(make_index):
    """The documents are copies of a few, so the oracle need score only those, in the same proportions."""
    dice, settings = start(1)
    dice.fields = settings["fields"] = {"title": 2, "text": 1}
    originals, copies = [dice.document(id) for id in range(250)], 140
    index = make_index(**settings)
    order = originals * copies
    dice.rng.shuffle(order)
    order.sort(key=lambda document: int(document["id"]) // 25)  # Windows then differ in their bounds.
    index.add(document | {"id": id} for id, document in enumerate(order))
    collection = collection_of(index, originals)
    for _ in range(2 * len(SEEDS)):
        query, k = dice.query(), dice.rng.choice([1, 10, 300])
        ranking = dice.reading(query) | dice.formula()
        narrowing = {name: value for name, value in dice.narrowing().items() if name != "ids"}
        scores = Search(collection, query, copies=copies, **ranking).hits(**narrowing)
        expected = {str(id): scores[document["id"]] for id, document in enumerate(order) if document["id"] in scores}
        hits = index.search(clause_of(query), k, documents=False, **ranking, **narrowing)
        verify_hits(hits, expected, k)
        assert list(hits) == list(index.search(clause_of(query), 2000, documents=False, **ranking, **narrowing))[:k]
        assert index.count(clause_of(query), **_reading(ranking), **narrowing) == len(expected)


def _reading(options):
    return {name: value for name, value in options.items() if name in ("typos", "prefix", "fields", "synonyms")}
