"""Positions, stop words, words and field lengths, decoded by docs/format.md, are those of the documents."""

from collections import defaultdict
from contextlib import nullcontext
from random import Random

import pytest

from diskbm25 import Index, MixedRules, Tokens, merge

from ..support import tuned
from . import decoder

LONG = "é" * 128  # too long to be listed as a word
STOP = None

# Each piece of text, and the (term, word, offset) that it gives.
PIECES = {
    "oak": [("oak", "oak", 0)],
    "Oaks,": [("oak", "oaks", 0)],
    "ponies": [("poni", "ponies", 0)],
    "pony": [("poni", "pony", 0)],
    "the": [(STOP, "the", 0)],
    "Of": [(STOP, "of", 0)],
    "дуб": [("дуб", "дуб", 0)],
    "elm+the+oak": [("elm", "elm", 0), (STOP, "the", 1), ("oak", "oak", 2)],
    "elmTrees": [("elmtre", "elmtrees", 0), ("elm", "elm", 0), ("tree", "trees", 1)],
    "东京都": [("东", "东", 0), ("东京", "东京", 0), ("京", "京", 1), ("京都", "京都", 1), ("都", "都", 2)],
}
FIELDS = [{"text": 1}, {"text": 3}, {"title": 2, "text": 1}, {"a": 1, "b": 1, "c": 1, "d": 100, "text": 1}]
SIZES = [
    {"block_postings": 1, "page_bytes": 16, "merge_ratio": 2},
    {"block_postings": 5, "page_bytes": 48, "flush_documents": 7, "batch_characters": 300},
    {"block_postings": 128, "page_bytes": 256},
]


def random_field(rng):
    def text():
        return " ".join(rng.choices(list(PIECES), k=rng.choices([1, 3, 12, 400], [9, 9, 9, 1])[0]))

    terms = Tokens(rng.choices(["oak", "the", "", "a\0b", LONG], k=rng.randrange(4)))
    return rng.choice([text(), text(), [text(), text(), text()], terms, ""])


def random_documents(rng, fields, count):
    return [{"id": str(rng.randrange(90)), **{field: random_field(rng) for field in fields}} for _ in range(count)]


def tokens_of(field):
    """Each (term, word, position)."""
    if isinstance(field, Tokens):
        yield from ((term, term, position) for position, term in enumerate(field))
        return
    position = 0
    for value in field if isinstance(field, list) else [field]:
        for piece in map(PIECES.get, value.split()):
            yield from ((term, word, position + offset) for term, word, offset in piece)
            position += piece[-1][2] + 1
        position += 1024


def expected_of(document, fields):
    """Its postings by key, its (word, term) pairs, and its fields' lengths."""
    places, words, lengths, weights = defaultdict(list), set(), [0] * len(fields), list(fields.values())
    for field, name in enumerate(fields):
        for term, word, position in tokens_of(document[name]):
            places[b"\xfc" + word.encode() if term is STOP else term.encode()].append((field, position))
            lengths[field] += term is not STOP
            if term is not STOP and 0 < len(word.encode()) <= 255 and "\0" not in word:
                words.add((word.encode(), term.encode()))
    postings = {key: (sum(weights[field] for field, _ in found), found) for key, found in places.items()}
    return postings, words, lengths


def decoded(path, fields):
    """The same for each live document, by id."""
    live = {}
    for shape, streams in decoder.read_segments(decoder.read_values(path)):
        if len(fields) > 1:
            lengths = decoder.field_lengths(shape, streams)
        else:
            lengths = [[length // fields["text"]] for length in decoder.lengths(shape, streams)]
        documents = [({}, set(), each) for each in lengths]
        for key, postings in decoder.lexicon(shape, streams, "terms").items():
            for number, *posting in postings:
                if key.startswith(b"\xfd"):
                    assert posting == [1]
                    documents[number][1].add(decoder.word_and_term(key))
                else:
                    documents[number][0][key] = tuple(posting)
        numbers = sorted(set(range(shape["documents"])) - decoder.dead(shape, streams))
        totals = [sum(lengths[number][field] for number in numbers) for field in range(len(fields))]
        assert shape["field_lengths"] == (totals if len(fields) > 1 else [])
        ids = decoder.rows(streams, "ids")
        live.update((ids[number].decode(), documents[number]) for number in numbers)
    return live


@pytest.mark.parametrize("sizes", SIZES, ids=lambda sizes: f"blocks of {sizes['block_postings']}")
@pytest.mark.parametrize("fields", FIELDS, ids=str)
def test_through_flushes_deletes_and_merges(tmp_path, fields, sizes):
    rng, live = Random(str((fields, sizes))), {}
    with tuned(**sizes):
        with Index.create(tmp_path, fields=fields, identifiers=True, store=False) as index:
            for count in (25, 8, 1, 3):
                index.add(documents := random_documents(rng, fields, count))
                live.update((document["id"], expected_of(document, fields)) for document in documents)
                index.delete(gone := rng.choice(list(live)))
                del live[gone]
            index.check()
        assert decoded(tmp_path, fields) == live
        with Index.open(tmp_path) as index:
            index.optimize()
            index.check()
    assert decoded(tmp_path, fields) == live


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.parametrize("kept", [(True, True), (True, False), (False, True), (False, False)], ids=str)
def test_a_merge_of_indexes_keeps_the_positions_that_it_can(tmp_path, kept, store):
    """Stored documents give positions to a source that lacks them. Without those, one such source loses them all."""
    rng, fields, documents = Random(1), FIELDS[2], []
    settings = {"fields": fields, "identifiers": True, "store": store}
    for number, positions in enumerate(kept):
        with Index.create(tmp_path / str(number), positions=positions, **settings) as index:
            index.add(batch := random_documents(rng, fields, 15))
            documents += batch
    with pytest.warns(MixedRules, match="no positions") if kept[0] != kept[1] and not store else nullcontext():
        merge([tmp_path / "0", tmp_path / "1"], tmp_path / "merged")
    with Index.create(tmp_path / "fresh", positions=any(kept) if store else all(kept), **settings) as index:
        index.add(documents)
        index.optimize()
    with Index.open(tmp_path / "merged") as index:
        index.check()

    [merged], [fresh] = (decoder.read_segments(decoder.read_values(tmp_path / name)) for name in ("merged", "fresh"))
    assert decoder.lexicon(*merged, "terms") == decoder.lexicon(*fresh, "terms")
    assert merged[1].get("lengths.fields") == fresh[1].get("lengths.fields")
    assert merged[0]["field_lengths"] == fresh[0]["field_lengths"]
