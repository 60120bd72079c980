"""Made format-2.zip, by `python -m tests.format.make_format_2`.

It has the indexes of `released/cases.py` in format 2, with their answers, and one index that has every stream.
That file stands for the indexes that users have. If it stops passing, mend the engine; do not make it again.
"""

import tempfile
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

from diskbm25 import Index

from .released.__main__ import record_indexes

STORED = Path(__file__).with_name("format-2.zip")
EVERYTHING = "everything"
FIELDS = {"title": 2, "text": 1}
FILTERS = {"day": date, "meta.*": "any", "number": int, "tags": str}
# Every allowed PyStemmer stems these alike.
PIECES = ["oak", "oaks", "the", "elm", "of the", "running", "runs", "rivers", "café", "fetchRemote", "东京都", "C++"]


def document(number, edition=0):
    """Piece n is in every nth document, so lists come in all lengths. One text is too long for a byte to measure."""
    turn = number + edition
    pieces = [piece for n, piece in enumerate(PIECES, 1) if turn % n == 0 for _ in range(1 + turn * n % 3)]
    return {
        "id": f"document-{number}",
        "title": f"{PIECES[turn % 7]} w{turn % 50}",
        "text": [" ".join(pieces + ["yew"] * 300 * (number == 4)), "a box of yews"][: 1 + turn % 2],
        "day": date(2020, 1, 1) + timedelta(days=turn % 400),
        "meta": {"mixed": [turn % 5 + 2, 2.5, "red", True, 2**53 + 1][turn % 5], "since": date(2024, 5, 1 + turn % 9)},
        "number": turn % 20 - 5,
        "tags": ["red", "green"][: turn % 3],
    }


ADDS = [[document(number) for number in range(1100)], [document(number, edition=1) for number in range(1090, 1120)]]
DELETES = [f"document-{number}" for number in range(3, 1120, 37)]


def write(path):
    with Index.create(path, fields=FIELDS, filters=FILTERS, identifiers=True) as index:
        for documents in ADDS:
            index.add(documents)
        index.delete(DELETES)
        index.compact()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ZipFile(STORED, "w", ZIP_LZMA) as archive:
        record_indexes(archive, Path(folder))
        write(Path(folder, EVERYTHING))
        archive.write(Path(folder, EVERYTHING, "data.mdb"), f"{EVERYTHING}/data.mdb")
