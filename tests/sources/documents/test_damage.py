"""What holds for every kind: a file is read, or refused in plain words."""

import random
import struct
import subprocess
import sys
import tracemalloc

import pytest

from diskbm25 import MissingExtra
from diskbm25.sources.documents import reader_for
from diskbm25.sources.readers.content import Unreadable

from .files import NEW_CALAMINE, SAMPLES, read, unzipped, write_zip

NAMES = [
    pytest.param(path.name, marks=[NEW_CALAMINE] if path.suffix == ".xls" else []) for path in sorted(SAMPLES.iterdir())
]


def refusal(path):
    """The reason why a file is refused, or None if it is read."""
    try:
        read(path)
    except Unreadable as error:
        return str(error)
    except MissingExtra as error:
        pytest.skip(str(error))
    return None


@pytest.mark.parametrize("suffix", [".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".odt", ".epub", ".ipynb", ".eml"])
@pytest.mark.parametrize("data", [b"", b"oak", b"PK\5\6" + bytes(18)])
def test_a_file_of_another_kind_is_refused(tmp_path, suffix, data):
    (path := tmp_path / f"a{suffix}").write_bytes(data)
    assert "is not a" in refusal(path)


@pytest.mark.parametrize("name", NAMES)
def test_changed_bytes_raise_nothing_but_unreadable(tmp_path, name):
    rng, path, reasons = random.Random(0), tmp_path / name, set()
    for _ in range(40):
        data = bytearray((SAMPLES / name).read_bytes())
        for _ in range(4):
            data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data[: rng.choice([None, None, None, len(data) // 2])])
        reasons.add(refusal(path))
    assert any(reason and "damaged" in reason for reason in reasons)


@pytest.mark.parametrize("is_honest", [True, False])
def test_a_zip_bomb_is_refused_without_being_unpacked(tmp_path, is_honest):
    members = unzipped(SAMPLES / "letter.docx")
    members["word/document.xml"] += b" " * (32 << 20)
    path = write_zip(tmp_path / "a.docx", members)
    if not is_honest:
        size = struct.pack("<I", len(members["word/document.xml"]))
        path.write_bytes(path.read_bytes().replace(size, struct.pack("<I", 1000)))
    read(SAMPLES / "letter.docx")  # This keeps the imports out of what is measured.
    tracemalloc.start()
    try:
        assert ("zip bomb" if is_honest else "damaged") in refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()


def test_a_missing_library_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    monkeypatch.delitem(sys.modules, "diskbm25.sources.documents.pdf", raising=False)
    with pytest.raises(MissingExtra, match=r"pip install .*\[documents\]"):
        reader_for(".pdf")("a.pdf")


def test_choosing_a_reader_imports_no_library():
    script = """import sys
from diskbm25.sources.documents import reader_for
assert reader_for(".pdf") and reader_for(".xlsx") and not reader_for(".txt")
assert not {"pypdfium2", "python_calamine"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
