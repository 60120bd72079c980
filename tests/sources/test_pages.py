"""What a text, Markdown or HTML file gives: its text, keys, passages and lines."""

import os
import pickle
import re
from datetime import date, datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25 import Index, MissingExtra
from diskbm25.sources import line_of
from diskbm25.sources.options import make_options
from diskbm25.sources.readers import pages
from diskbm25.sources.readers.content import Content, Line, Unreadable
from diskbm25.sources.readers.markup import read_html
from diskbm25.sources.readers.passages import cut_passages
from diskbm25.textfiles.streams import BadLine

OWN_KEYS = {"id", "title", "text", "path", "line", "name", "ext", "folder", "modified"}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (file := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return pages.read_page(str(file), f"notes/{name}", make_options(options))

    return read


@pytest.fixture
def index(tmp_path):
    with Index.create(tmp_path / "index", fields=pages.FIELDS, filters=pages.FILTERS) as index:
        yield index


def extra_keys(document):
    return {key: value for key, value in document.items() if key not in OWN_KEYS}


def lines_of_words(documents, pattern=r"w(\d+)"):
    """Pairs the number in each word with the line that `line_of` gives for it."""
    return [
        (int(word[1]), line_of(each, word.start())) for each in documents for word in re.finditer(pattern, each["text"])
    ]


def test_a_file_is_found_by_its_name_and_filtered_by_its_keys(read, index, tmp_path):
    (file := tmp_path / "Dentist appointment.MD").write_text("---\ntags: [health]\n---\n# Tuesday\n")
    os.utime(file, (0, 86_400))
    [note] = pages.read_page(str(file), f"notes/2024/{file.name}", make_options({}))
    assert pickle.loads(pickle.dumps(note))["modified"] == datetime(1970, 1, 2, tzinfo=timezone.utc)
    index.add([note, *read("empty_dentist_bill.txt", "", passages=5), *read("other.txt", "Tuesday")])
    assert set(index.search("dentist").ids) == {note["id"], "notes/empty_dentist_bill.txt#1"}
    for where in {"ext": "md"}, {"folder": "notes/2024"}, {"tags": "health"}, {"modified": {"$lt": "1971-01-01"}}:
        assert index.search("tuesday", where=where).ids == ["notes/2024/Dentist appointment.MD"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Rendez-vous au café à côté de l’école.", name) for name in ("cp1252", "utf-8-sig", "utf-16", "utf-16-le")),
        ("The hornbeam costs 5 €", "cp1252"),
        ("Привет, это заметка о дубе", "cp1251"),
        ("これは日本語のメモです。", "shift_jis"),
        ("oak \x01 elm", "utf-8"),
        ("oak \x00 élm", "utf-8"),
        ("a +AGE- b ~{ab~}", "utf-8"),
        ("GIF89a is a format, café", "utf-8"),
        ("# coding: latin-1\ncafé", "utf-8"),
        pytest.param("oak " * 100_000 + "café", "utf-8", id="late"),
    ],
)
def test_encodings(read, text, encoding):
    assert read("a.txt", text.encode(encoding))[0]["text"] == text


def test_a_log_is_text_without_its_colours(read):
    assert read("a.log", "\x1b[1;31mred\x1b[m oak\x07\x08")[0]["text"] == "red oak\x07\x08"


def test_a_named_encoding_is_obeyed(read):
    assert read("a.txt", "café", encoding="cp1252")[0]["text"] == "cafÃ©"
    with pytest.raises(BadLine) as raised:
        read("a.txt", b"oak\ncaf\xe9", encoding="utf-8")
    assert raised.value.number == 2


@pytest.mark.parametrize(
    "content", [b"\x89PNG\0", bytes(range(256)) * 4, bytes(20) + b"oak " * 5000, b"%PDF-1.4 oak"], ids=len
)
def test_binary_files_give_nothing(read, content):
    assert read("a.bin", content) is None


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("---\ntitle: >-\n  Old\n  oaks\n---\n# Elms", "Old oaks"),
        ("\ufeff---\r\ntitle: 'It''s \"oak\"'\r\n...\r\n", 'It\'s "oak"'),
        ('+++\ntitle = "Oaks"\n+++\n', "Oaks"),
        ("---\nTitle: 1.10\n---", "1.10"),
        ("---\ntitle: No\n---", "No"),
        ("---\ntitle: Oaks: a history\n---", "Oaks: a history"),
        ('---\ntitle: "\\ud83c\\udf32"\n---', "🌲"),
        ("---\ntitle:\nseo:\n  title: Elms\n---\n# Oaks", "Oaks"),
        ("---\ntags: a\n---\n```\ntitle: Elms\n# comment\n```\n", "a"),
        ("~~~\n# comment\n~~~\n\n    # code\n\n> # quoted\n\n#tag\n\n## Section", "a"),
        ("[![badge](b.svg)](c)\n\nOld\noaks\n===\n", "Old oaks"),
        ("  # The *old* [`oak`](x) &amp; ~~elm~~ ![logo](y) ##", "The old oak & elm"),
        ("---\n\nA rule, and no front matter\n\n---\n# Oaks", "Oaks"),
    ],
)
def test_markdown_titles(read, source, title):
    assert read("a.md", source)[0]["title"] == title


def test_only_real_headings_start_passages(read):
    source = "a\n```\n\n# comment\n```\n## B\nb\n\nC\n-\n\nc\n"
    assert [each["text"] for each in read("a.md", source, passages=50)] == [
        "a\n```\n\n# comment\n```",
        "## B\nb",
        "C\n-\n\nc",
    ]


def test_embedded_files_and_the_names_of_keys_are_not_text(read):
    source = "---\ntags:\n  - oak\nabout: >\n  Note: old\n---\n![elm](data:image/png;base64,iVBOR+/w0==) ash"
    assert read("a.md", source)[0]["text"] == "\n\noak\n\nNote: old\n\n![elm]() ash"


@pytest.mark.parametrize(
    ("front", "keys"),
    [
        ("tags: [a, b]\ndraft: true\nrank: 1.50", {"tags": ["a", "b"], "draft": True, "rank": 1.5}),
        ("tags: a, b", {"tags": ["a", "b"]}),
        ("lang: no\nat: 12:30\nzip: 01234\nn: '7'", {"lang": "no", "at": "12:30", "zip": "01234", "n": "7"}),
        ("day: 2024-05-31\nbad: 2024-13-45\n7:", {"day": date(2024, 5, 31), "bad": "2024-13-45", "7": None}),
        ("run: !!python/name:os.system x", {"run": "x"}),
        ("\n".join(f"{key}: x" for key in [*sorted(OWN_KEYS - {"title"}), "page", "line_map"]), {}),
    ],
)
def test_front_matter_keys(read, front, keys):
    [note] = read("a.md", f"---\n{front}\n---\noak")
    assert extra_keys(note) == keys
    assert "x" not in [note[key] for key in OWN_KEYS]


@pytest.mark.parametrize(
    "front",
    [
        "---\na: " + "[" * 600 + "]" * 600 + "\n---",
        "---\na: " + "[" * 150 + "]" * 150 + "\n---",
        "---\na: &a [*a]\n---",
        "---\nk0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(30)) + "---",
        "---\n" + "".join(f"k{n}: {n}\n" for n in range(20_000)) + "---",
        "---\n? " + "k" * 2000 + "\n: " + "9" * 5000 + '\n"": 1\n$and: 1\n"\\ud800": "\\udc00"\n---',
        "---\n? [a]\n: b\n---",
        '---\na: "\\UFFFFFFFF"\n---',
        "---\nwhen: 0001-01-01T00:00+14:00\nname.x: 1\ntext.y: {a: b}\n---",
        "+++\na = 0x" + "f" * 5000 + "\nb = 09:30:00\nc = nan\nd = -inf\ne = " + "9" * 400 + "\n+++",
        "+++\n" + "a." * 2000 + "a = 1\n+++",
    ],
    ids=lambda front: f"{front[4:16]}{len(front)}",
)
def test_no_front_matter_gets_a_file_refused(read, index, front):
    index.add(read("a.md", f"{front}\noak"))
    assert index.search("oak").ids == ["notes/a.md"]


def test_keys_give_way_to_the_settings_of_an_existing_index(read, tmp_path):
    fields = ["text", "author", "about", "place.town", "born"]
    filters = {"year": int, "tags": str, "seo.rank": int, "folder": int, "modified": str, "day": date}
    front = (
        "year: soon\ntags: [2024, a]\nseo: {rank: x}\nday: 2024-05-31\nauthor: {a: b}\nborn: 1900-01-02\nabout: [[a]]"
    )
    [note] = read("a.md", f"---\n{front}\nplace: {{town: 7}}\n---\noak", fields=fields, filters=filters)
    kept = {"tags": ["2024", "a"], "day": date(2024, 5, 31), "born": "1900-01-02", "place": {"town": "7"}}
    assert extra_keys(note) == kept
    with Index.create(tmp_path / "old", fields=fields, filters=filters) as index:
        index.add([note])
        assert index.search("oak", where={"tags": "2024"}).ids == ["notes/a.md"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("hornbeam<sup>2</sup> and H<sub>2</sub>O on the 1<sup>st</sup>", "hornbeam 2 and H2O on the 1st"),
        ("the x<sup><i>n</i>th</sup> oak<sup>caf&eacute;st</sup>", "the x nth oak cafést"),
        ("horn&shy;beam horn<wbr>beam<img alt=elm>oak", "hornbeam hornbeam oak"),
        ("o<span hidden>elm<b>yew</b></span>ak<p style='DISPLAY : none'>fir<p hidden=until-found>ash", "oak\n\nash"),
        ("<template><p>elm</template><noscript>yew</noscript>oak<br>ash", "oak\nash"),
        ("<svg><title>elm</title><desc>yew</desc><text>oak</text></svg>", "oak"),
        ("<embed hidden>oak</body></html>ash", "oak\n\nash"),
        ("<ruby>漢<rt>kan</rt>字<rt>ji</rt></ruby>", "漢字"),
        ("<?xml version='1.0' encoding='koi8-r'?><title/>café", "café"),
        ('<meta charset="windows-1252">it’s é'.encode("cp1252"), "it’s é"),
        ('<meta charset="koi8-r">дуб'.encode("koi8-r"), "дуб"),
        ('<meta charset="iso-8859-2">łódź'.encode("iso-8859-2"), "łódź"),
        ("", ""),
    ],
)
def test_html_is_what_a_reader_sees(source, text):
    content = read_html(source)
    assert (content.title, "\n".join(line.text for line in content.lines)) == ("", text)


@pytest.mark.parametrize("piece", ["<y a='", "<!--", "<script>"])
def test_html_that_is_left_open_is_scanned_once(piece):
    """Each ">" is fed to the parser by itself, so scanning again from the start would take minutes."""
    assert [line.text for line in read_html("<p>oak</p>" + piece + "x>" * 200_000).lines] == ["oak"]


def test_a_drawing_does_not_title_a_page():
    assert read_html("<svg><title>elm</title></svg><title>Old\n oak</title><title>yew</title>").title == "Old oak"


@pytest.mark.parametrize(("start", "end"), [("<b>", "</i>"), ("<div>", "<body>"), ("<b><script>elm</script>", "")])
def test_deep_html_is_read_whole(start, end):
    """Without a bound on the open elements, the first two would take minutes."""
    assert [line.text for line in read_html(start * 100_000 + end * 100_000 + "oak").lines] == ["oak"]


@pytest.mark.parametrize("passages", [0, 1, 3, 50])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.txt", "\nw2\r\n\r\n\r\n  \nw6 w6 w6 w6 w6\rw7\n"),
        ("a.md", "\n---\ntags:\n  - w4\n---\n\n\n# w8\n![w9](data:image/png;base64,AAAA)\n\n\nw12"),
        ("a.html", "<!doctype\nhtml>\n<p\n>w4<p>w4\nw5 > w5\n<!--\n>\n-->w8<script>\n</script>\n\n<a\nb='>'>w12\nw13"),
    ],
)
def test_each_word_knows_its_line(read, index, name, source, passages):
    index.add(read(name, source, passages=passages))
    expected = [(int(number), int(number)) for number in re.findall(r"w(\d+)", source)]
    assert lines_of_words(index.documents()) == expected


@pytest.mark.parametrize(
    ("word", "size"), [("铁", 1), ("の", 1), ("ภาษาไ", 5), ("oak,", 4), ("x" * 64, 64), ("나무 ", 3)], ids=str
)
def test_passages_have_about_their_size_in_any_script(read, word, size):
    passages = [each["text"] for each in read("a.txt", word * 500, passages=50)]
    assert len(passages) == 10
    assert all(45 * size <= len(passage) <= 55 * size for passage in passages)


def test_text_without_spaces_is_cut_between_clauses(read):
    assert {each["text"] for each in read("a.txt", "中国铁路历史很长。" * 12, passages=30)} == {
        "中国铁路历史很长。" * 3
    }


@given(st.lists(st.builds(Line, st.text("ab ,。铁ก\n", max_size=40), is_heading=st.booleans())), st.integers(1, 9))
def test_passages_lose_nothing_and_keep_their_size(lines, most):
    passages = [" ".join(line.text for line in passage).split() for passage in cut_passages(lines, most)]
    assert "".join(map("".join, passages)) == "".join("".join(line.text.split()) for line in lines)
    assert all(0 < len(words) <= most for words in passages)


@pytest.fixture
def parts(monkeypatch):
    """Makes a kind of file whose reader gives what is put in this list, or raises it."""
    parts = []

    def reader(path):
        for part in parts:
            if isinstance(part, Exception):
                raise part
            yield part

    monkeypatch.setattr(pages, "reader_for", {".parts": reader}.get)
    return parts


@pytest.mark.parametrize(
    ("content", "passages", "ends", "line"),
    [(bytes(9), 0, ["#1", "#2"], None), ("x", 0, ["", "#2"], 1), ("x", 1, ["#1", "#2", "#3"], 1)],
)
def test_each_part_of_a_file_is_a_document(read, parts, content, passages, ends, line):
    parts += Content("", [Line("oak"), Line("elm")], {"page": 1}), Content("", [Line("ash")], {"page": 3, "id": 7})
    documents = read("a.parts", content, passages=passages)
    assert [each["id"] for each in documents] == [f"notes/a.parts{end}" for end in ends]
    assert (documents[-1]["page"], documents[-1]["line"]) == (3, line)
    assert {line_of(each, 0) for each in documents} == {None}


@pytest.mark.parametrize("error", [MissingExtra("install it"), Unreadable("it is damaged")])
def test_text_is_never_dropped_for_want_of_its_reader(read, parts, error):
    parts += Content("", [Line("elm")]), error
    assert [(each["id"], each["text"]) for each in read("a.parts", "oak")] == [("notes/a.parts", "oak")]
    with pytest.raises(type(error)):
        read("a.parts", bytes(9))
