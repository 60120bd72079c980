"""Made format-1.mdb.xz, by `python -m tests.format.make_format_1`.

That file stands for the indexes that users have. If it stops passing, mend the engine; do not make it again.
"""

import lzma
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path

from diskbm25 import Index, Tokens

STORED = Path(__file__).with_name("format-1.mdb.xz")
FILTERS = {"day": date, "even": bool, "moment": datetime, "number": int, "share": float, "tags": str}
RECORD = {"words": Tokens(["a", "b"]), "pair": (1, 2), "huge": -(2**70), "set": frozenset([3])}


def id_of(number):
    return f"document-{number}"


def document(number, edition=0):
    """Word n is in every nth document, so lists come in all lengths."""
    words = [f"w{n}" for n in range(1, 60) if (number + edition) % n == 0 for _ in range(1 + number * n % 3)]
    words += [f"a0prefix0that0many0share{number % 50}"] + ["дуб"] * (300 if number == 4 else number % 2)
    return {
        "id": id_of(number),
        "title": f"w{number % 7}",
        "text": " ".join(words),
        "day": date(2020, 1, 1) + timedelta(days=number % 10),
        "even": number % 2 == 0,
        "moment": datetime(1969, 12, 31, 23) + timedelta(hours=number % 3),
        "number": number % 20 - 5,
        "share": number % 8 / 4 - 1,
        "tags": ["red", "green"][: number % 3],
    }


ADDS = [
    [document(number) for number in range(400)],
    [document(number, edition=1) for number in range(390, 540)],
    [document(number) for number in range(540, 560)] + [document(541, edition=2)],
]
DELETES = [id_of(number) for number in range(3, 560, 17)]


def write(path, **settings):
    with Index.create(path, fields={"title": 2, "text": 1}, language="none", filters=FILTERS, **settings) as index:
        for documents in ADDS:
            index.add(documents)
        with index.writer() as writer:
            writer.delete(DELETES)
            writer.set_record("note", RECORD)
        index.compact()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(folder)
        STORED.write_bytes(lzma.compress(Path(folder, "data.mdb").read_bytes()))
