"""With analysis off, phrases and Boolean queries match the same documents as in SQLite's FTS5."""

import gzip
import json
import random
import re
import sqlite3
from contextlib import closing

from .oracle import clause_of

FIELDS = ["title", "text"]


def random_query(rng, documents, depth):
    """The same query as a tree and in FTS5's syntax."""
    if depth:
        (one, first), (other, second) = (random_query(rng, documents, rng.randrange(depth)) for _ in range(2))
        kind = rng.choice(["And", "Or", "Not"])
        tree = ("And", one, ("Not", other)) if kind == "Not" else (kind, one, other)
        return tree, f"({first} {kind.upper()} {second})"
    field = rng.choice(FIELDS)
    words = rng.choice(documents)[field].split()
    at = rng.randrange(len(words))
    text = " ".join(words[at : at + rng.randint(1, 4)])
    start = text[: rng.randint(2, 16)].strip()
    tree, written = rng.choice(
        [(("Phrase", text), f'"{text}"'), (words[at], f'"{words[at]}"'), (("Prefix", start), f'"{start}"*')]
    )
    return (("Field", field, tree), f"({field}: {written})") if rng.random() < 0.3 else (tree, written)


def test_the_same_documents_match(data, make_index):
    with gzip.open(data / "scifact/corpus.jsonl.gz") as lines:
        documents = [
            {"id": id} | {field: " ".join(re.findall("[a-z0-9]+", record[field].lower())) for field in FIELDS}
            for id, record in enumerate(map(json.loads, lines))
        ]
    index, rng, with_hits = make_index(fields=FIELDS, language="none", stop_words=[], store=False), random.Random(0), 0
    index.add(documents)
    with closing(sqlite3.connect(":memory:")) as peer:
        peer.execute("CREATE VIRTUAL TABLE papers USING fts5(title, text, tokenize=ascii)")
        peer.executemany("INSERT INTO papers(rowid, title, text) VALUES (:id, :title, :text)", documents)
        for _ in range(150):
            tree, written = random_query(rng, documents, rng.randrange(4))
            expected = {str(id) for (id,) in peer.execute("SELECT rowid FROM papers(?)", [written])}
            assert set(index.search(clause_of(tree), len(documents), documents=False).ids) == expected, written
            with_hits += bool(expected)
    assert with_hits > 100
