import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25 import sources
from diskbm25.sources import BadInput, opening
from diskbm25.sources.readers import jsonarray, jsonlines
from diskbm25.textfiles.streams import total_bytes

from ..systems import needs_links

CLEAN = '{"id": "a", "text": "é\u2028"}\n{"id": 2, "text": "elm"}\n'.encode()
RECORDS = [{"id": "a", "text": "é\u2028"}, {"id": 2, "text": "elm"}]


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.jsonl", **options):
        (tmp_path / name).write_bytes(content)
        return list(sources.read(tmp_path / name, **options))

    return read


@pytest.mark.parametrize(
    "content",
    [CLEAN.rstrip(), b"\xef\xbb\xbf" + CLEAN, CLEAN.replace(b"\n", b"\r\n"), CLEAN.replace(b"\n", b"\n \t\n\n")],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == RECORDS


def test_gzip_with_progress_in_the_files_own_bytes(read, tmp_path):
    sizes = []
    assert read(gzip.compress(CLEAN) * 2, "in.GZ", progress=sizes.append) == RECORDS * 2
    assert sum(sizes) == total_bytes([str(tmp_path / "in.GZ")])
    assert total_bytes([str(tmp_path / "in.GZ"), "-"]) is None


@pytest.mark.parametrize(
    "content", [CLEAN, gzip.compress(CLEAN)[:-9], gzip.compress(CLEAN)[:10] + b"\xff" * 20], ids=len
)
def test_damaged_gzip(read, content):
    with pytest.raises(BadInput, match=r"cannot read .*in\.gz: "):
        read(content, "in.gz")


@pytest.mark.parametrize(
    "value",
    [str(2**64), str(-(2**63) - 1), "9" * 400, "NaN", "-Infinity", "1e999", "-0.0", '"\\ud800"', '{"a":1,"a":2}'],
)
def test_awkward_values_read_as_the_standard_library_reads_them(read, value):
    line = f'{{"id": 1, "value": {value}}}'
    assert repr(read(line.encode())) == repr([json.loads(line)])


@given(st.lists(st.integers() | st.floats() | st.text(st.characters())), st.booleans())
def test_any_value_reads_as_the_standard_library_reads_it(tmp_path_factory, values, ensure_ascii):
    line = json.dumps({"id": 1, "values": values}, ensure_ascii=ensure_ascii).encode("utf-8", "surrogatepass")
    (file := tmp_path_factory.getbasetemp() / "values.jsonl").write_bytes(line)
    assert repr(list(sources.read(file))) == repr([json.loads(line)])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": 1', "not valid JSON .* column 9"),
        (b'{"id": 1} {"id": 2}', "Extra data"),
        (b'{"id": 1}\r{"id": 2}', "carriage return"),
        (b'[{"id": 1},', "JSON array"),
        (b"12", "12 is not an object"),
        (b'{"id": "caf\xe9"}', "byte 12 is not UTF-8"),
        ('{"id": 1}'.encode("utf-16"), "not UTF-8"),
        (b'{"id":' * 200_000, "nested too deeply"),
        (b'{"id": %s}' % (b"1" * 5000), "too many digits"),
        (b'{"ID": 1}', r"no 'id' or '_id'.* --id.*\['ID'\]"),
        (b'{"ID": 1, "id": null}', r"id is empty.* --id.*\['ID', 'id'\]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_with_its_cause(read, line, cause):
    with pytest.raises(BadInput, match=rf"in\.jsonl, line 4: .*{cause}"):
        read(CLEAN + b"\n" + line + b"\n" + CLEAN)


def test_an_overlong_line_is_refused(read, monkeypatch):
    for module in opening, jsonlines:
        monkeypatch.setattr(module, "RECORD_BYTES", 20)
    with pytest.raises(BadInput, match="line 1: the line has over 20 bytes"):
        read(CLEAN, on_error=print)


def test_ids_lose_nothing(read):
    assert read(b'{"_id": 0}\n{"id": 0, "_id": 1}') == [{"_id": 0, "id": 0}, {"id": 0, "_id": 1}]
    assert read(b'{"url": "u", "id": 1}', id="url") == [{"url": "u", "id": "u", "original_id": 1}]
    with pytest.raises(BadInput, match="'original_id', which is taken"):
        read(b'{"url": "u", "id": 1, "original_id": 2}', id="url")
    with pytest.raises(BadInput, match="has no 'url'"):
        read(CLEAN, id="url")


def test_numbers_run_on_through_the_inputs(tmp_path):
    (file := tmp_path / "in").write_text('{"text": "oak"}\n\n{"id": "a"}\n')
    documents = list(sources.read(file, file, number=True, number_prefix="n"))
    assert [document["id"] for document in documents] == ["n1", "n2", "n3", "n4"]
    assert documents[1] == {"id": "n2", "original_id": "a"}


def test_bad_lines_can_be_passed_over(read):
    errors = []
    assert read(b'{"id": \n\xff\n{"text": ""}\n' + CLEAN, on_error=errors.append) == RECORDS
    assert [str(error).split(", ")[1][:6] for error in errors] == ["line 1", "line 2", "line 3"]


@pytest.mark.parametrize("text", [CLEAN.decode(), json.dumps(RECORDS, ensure_ascii=False)])
def test_another_encoding(read, text):
    assert read(text.encode("utf-16"), encoding="utf-16") == read(text.encode("utf-16")) == RECORDS
    with pytest.raises(BadInput, match=r"line 1: .*--encoding"):
        read(text.replace("\u2028", "").encode("cp1252"))


@pytest.mark.parametrize("piece", [1, 2, 7, 1 << 16])
@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_is_read_wherever_its_pieces_end(read, monkeypatch, piece, indent):
    for module in opening, jsonarray:
        monkeypatch.setattr(module, "PIECE", piece)
    records = [{"id": n, "text": '"],é😀' * n, "values": [-1.5e300, True, None, float("-inf")]} for n in range(30)]
    assert read(gzip.compress(json.dumps(records, indent=indent).encode("utf-8-sig")), "in.json.gz") == records
    assert read("\n".join(json.dumps(record, indent=indent) for record in records).encode()) == records


def test_an_array_is_streamed(tmp_path):
    (file := tmp_path / "in.json").write_text(json.dumps([{"id": n, "text": "oak " * 100} for n in range(10_000)]))
    sizes = []
    assert next(iter(sources.read(file, progress=sizes.append)))["id"] == 0
    assert sum(sizes) < file.stat().st_size / 8


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b'{"id": 2} {"id": 3}]', "expected ','"),
        (b'{"id": 2}', "the end of the file"),
        (b'{"id": oak}]', "not valid JSON"),
        (b"12]", "12 is not an object"),
        (b'{"id": "\xe9"}]', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_array_is_named_with_its_line(read, rest, cause):
    with pytest.raises(BadInput, match=f"line 3: .*{cause}"):
        read(b'[\n{"id": 1},\n' + rest)


@pytest.mark.parametrize(
    ("others", "options"),
    [
        (["README.md", "LICENSE", "_metadata", "_SUCCESS", ".a.crc"], {}),
        (["queries.jsonl", "notes.txt"], {"exclude": ["queries.*", "*.txt"]}),
        (["notes.txt", "sub/notes.txt"], {"include": "*.jsonl"}),
    ],
)
def test_a_folder_of_parts_may_hold_other_files(tmp_path, others, options):
    (tmp_path / "a.jsonl").write_bytes(CLEAN)
    for name in others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(CLEAN)
    assert list(sources.read(tmp_path, **options)) == RECORDS


@pytest.mark.parametrize("options", [{}, {"include": "*.jsonl"}])
@needs_links
def test_parts_may_be_links_in_folders_below_and_a_beir_corpus_stands_alone(tmp_path, options):
    (tmp_path / "blob").write_bytes(CLEAN)
    (tmp_path / "set" / "data").mkdir(parents=True)
    (tmp_path / "set" / "data" / "0.jsonl").symlink_to(tmp_path / "blob")
    assert list(sources.read(tmp_path / "set", **options)) == RECORDS
    (tmp_path / "set" / "corpus.jsonl").write_bytes(CLEAN)
    assert list(sources.read(tmp_path / "set", **options)) == RECORDS


def test_a_folder_that_is_mostly_parts_is_ambiguous(tmp_path):
    for name in "a.jsonl", "b.jsonl", "c.txt":
        (tmp_path / name).write_bytes(CLEAN)
    with pytest.raises(BadInput, match=r"as in a\.jsonl, and other files, such as c\.txt"):
        list(sources.read(tmp_path))
    assert list(sources.read(tmp_path, format="json")) == RECORDS * 3
    assert len(list(sources.read(tmp_path, format="text"))) == 3
