"""How each index is made, what it is asked, and how it is then changed.

The release ran this very code to record its answers, so it may use only what the release has. Its words are ones that
every allowed PyStemmer stems alike.
"""

import shutil
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from diskbm25 import Index, Tokens, TokenWeights
from diskbm25.sources import sync_folder

from .. import make_format_1 as numbers


class Case(NamedTuple):
    create: Callable  # makes the index at a path
    change: Callable  # adds and replaces documents in the open index
    queries: list
    wheres: list
    analyzer: Callable | None = None


def split_at_commas(text):
    """An application's own analyzer. A stored pickle names this function, so it must stay here."""
    return [part.strip().upper() for part in text.split(",") if part.strip()]


def of_texts(texts, queries, analyzer=None, **settings):
    """The texts go into two segments, of which the first has a replaced and a deleted document."""

    def documents(prefix, ordered):
        return [{"id": f"{prefix}{n}", "text": text, "n": n} for n, text in enumerate(ordered)]

    def create(path):
        first = documents("a", [f"{text}, {other}" for text in texts for other in texts[:3]])
        with Index.create(path, filters={"n": int}, analyzer=analyzer, **settings) as index:
            index.add(first)
            index.add([*documents("b", texts), {**first[0], "text": texts[-1]}])
            index.delete("a1")

    def change(index):
        return index.add(documents("b", texts[::-1])[1:] + documents("c", queries))

    return Case(create, change, queries, [{"n": {"$gte": 2}}], analyzer)


# Filters of every type, weighted fields, records and lists of every length

WHERES = [
    {"day": {"$lt": date(2020, 1, 3)}},
    {"day": "2020-01-05"},
    {"even": False},
    {"moment": {"$gte": datetime(1970, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))}},
    {"number": {"$in": [-5, 0, 14]}},
    {"number": {"$nin": [1, 2], "$gt": -1, "$lte": 4}},
    {"share": {"$ne": 0.0, "$lt": 0.5}},
    {"tags": "green"},
    {"tags": {"$exists": False}},
    {"$or": [{"tags": None}, {"$and": [{"even": True}, {"number": 3}]}]},
]
NUMBER_QUERIES = ["w2 w3 w59", "дуб w0 w0", Tokens(["a0prefix0that0many0share7", "w5"]), TokenWeights(w7=2.5, w11=0.5)]


def create_unstored(path):
    settings = {"fields": {"title": 2, "text": 1}, "language": "none", "filters": numbers.FILTERS, "k1": 0.9, "b": 0.4}
    with Index.create(path, store=False, **settings) as index:
        for documents in numbers.ADDS:
            index.add(documents)
        with index.writer() as writer:
            writer.delete(numbers.DELETES)
            writer.set_record("note", numbers.RECORD)
            writer.set_record("note/дата", [date(2024, 2, 29), b"\xff", 0.5, None])


def change_numbers(index):
    with index.writer() as writer:
        writer.add(numbers.document(number, edition=3) for number in range(530, 590, 2))
        writer.set_record("note", None)
        writer.set_record("note/later", numbers.RECORD)
    return writer.added, writer.replaced


# A synced folder

FILES = {
    "oak.txt": "The oak drops acorns in the autumn.\n\nJays bury the acorns, and forget some of them.\n",
    "elm.txt": "Elms lined the roads.\n\nA beetle spread the disease that killed them.\n",
    "conifers/yew.txt": "The yew lives for a thousand years.\n\nIts wood made bows.\n",
    "conifers/fir.txt": "Fir cones stand upright.\n",
    "draft-ash.txt": "The ash is left out, as acorns are not its fruit.\n",
}


def write_notes(index, files):
    folder = Path(index.path).with_name("notes")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def create_synced(path):
    with Index.create(path, filters={"path": str}) as index:
        folder = write_notes(index, FILES)
        sync_folder(index, folder, exclude=["draft-*"], passages=8)
    shutil.rmtree(folder)


def sync_again(index):
    """The folder has moved, and its files have gone, shrunk and come. The index must remember how it read them."""
    files = {**FILES, "oak.txt": "The oak drops acorns.\n", "box.txt": "Box wood is hard.\n\nIt sinks in cold water.\n"}
    del files["conifers/yew.txt"]
    folder = write_notes(index, files)
    return [sync_folder(index, folder), sync_folder(index, folder)]


# Text that other rules of analysis would treat differently

ENGLISH = [
    "The C handbook, the C# handbook and the C++ handbook",
    "Made in the U.S.A. for .NET and node.js",
    "A 🌲 today: the café's naïve cœur, Straße and Øresund",
    "She was running by the rivers, and runs there still",
    "fetchRemoteAccount calls HTTPServer v2.3.1 on AB-1234/X",
    "To be or not to be, it isn’t ﬁne at ２０２４ or ٢٠٢٤",
    "де́рево and شَجَرَة are trees",
]
ENGLISH_QUERIES = [
    "C++ handbook",
    "USA U.S.A. .net",
    "🌲 cafe coeur cœur strasse oresund",
    "running river",
    "remote httpserver v2.3.1 ab-1234",
    "to be",
    "isn't fine 2024",
    "дерево شجرة trees",
]

CASES = {
    "stored": Case(numbers.write, change_numbers, NUMBER_QUERIES, WHERES),
    "unstored": Case(create_unstored, change_numbers, NUMBER_QUERIES, WHERES),
    "synced": Case(create_synced, sync_again, ["acorns jays", "wood bows", "ash"], [{"path": "notes/oak.txt"}]),
    "own-analyzer": of_texts(
        ["red oak, white elm", "white elm, C++, the", "Red Oak, yew", "café, oak"],
        ["red oak", "c++, the, café", "oak, elm"],
        analyzer=split_at_commas,
    ),
    "english": of_texts(ENGLISH, ENGLISH_QUERIES),
    "english-unstored": of_texts(ENGLISH, ENGLISH_QUERIES, store=False, stop_words=["handbook", "Café"]),
    "french": of_texts(
        ["La sécurité des forêts", "Le cœur de l'arbre", "Un été très chaud", "securite et coeur sans accents"],
        ["sécurité", "securite forets", "coeur", "cœur de l’arbre", "ÉTÉ"],
        language="french",
    ),
    "german": of_texts(
        ["Die Bäume an der Straße", "Ein Baum würde wachsen", "Größere Wälder", "STRASSE und Walder"],
        ["bäume", "die strasse", "würde wälder"],
        language="german",
    ),
    "portuguese": of_texts(
        ["A educação das crianças", "Árvores e informações", "educacao sem acentos", "O coração da floresta"],
        ["educação", "educacao criancas", "arvores coracao", "informações"],
        language="portuguese",
    ),
    "turkish": of_texts(
        ["SAVAŞ YILLARI", "savaş yılları ve ağaçlar", "İstanbul'un ışıkları", "ISPARTA gülleri"],
        ["yılları", "YILLARI savas", "istanbul IŞIKLARI", "ısparta agaclar"],
        language="turkish",
    ),
    "arabic": of_texts(
        ["شَجَرَة كبيرة في الحديقة", "أحمد يزرع شجرة", "عام ٢٠٢٤ مع احمد", "كتـــاب على 2024"],
        ["شجرة", "شَجَرَة أحمد", "احمد 2024", "٢٠٢٤ كتاب"],
        language="arabic",
    ),
    "chinese": of_texts(
        ["中国铁路的历史", "中国历史很长", "美国的铁路，2024年", "東京タワーとﾀﾜｰ", "한국어를 배웁니다", "ต้นไม้ใหญ่"],
        ["铁路", "中国历史", "国 2024年", "タワー 한국어", "ต้นไม้"],
    ),
}
