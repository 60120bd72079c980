import gzip

import pytest

from diskbm25 import Index
from diskbm25.sources import BadInput, load, read

from ..systems import not_on_windows

TREC = """<DOC>
<DOCNO> LA01-1 </DOCNO>
<DOCID> 1 </DOCID>
<HEADLINE>
<P>Oaks &amp; elms</P>
</HEADLINE>
<TEXT>
<!-- PJG 0012 frnewline -->
<F P=102>Café</F> of AT&T, well&hyph;known&blank;if 1 < 2 &odd; &#233;
</TEXT>
</DOC>
<doc><docno>LA01-2</docno><text></text></doc>
"""
DOCUMENTS = [
    {"id": "LA01-1", "title": "Oaks & elms", "text": "Café  of AT&T, well-known if 1 < 2 &odd; é"},
    {"id": "LA01-2", "title": "", "text": ""},
]
SMART = """.I 1
.T 
Oaks and
elms
.A
Lee, A.
.A
Berg, J.
.B
Trees, 1958
.W
 They grow .
.A note on roots
.B
And
.W
fall.
.X
1\t5\t1
.I 2
.W
.I 3
.K
ash, yew
"""  # noqa: W291


def compressed(data):
    """Writes Unix's .Z format with a code for each byte, clearing the table before its codes would widen."""
    codes = [code for at in range(0, len(data), 7) for code in (*data[at : at + 7], 256)][:-1]
    bits = sum(code << 9 * place for place, code in enumerate(codes))
    return b"\x1f\x9d\x90" + bits.to_bytes((9 * len(codes) + 7) // 8, "little")


@pytest.fixture
def saved(tmp_path):
    def saved(name, data):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    "name, data",
    [
        ("la010189", TREC),
        ("la.sgml", TREC.replace("\n", "\r\n").encode("latin-1")),
        ("la.xml", f'\ufeff<?xml version="1.0"?>\n<all>\n{TREC}</all>'),
        ("la.trec", TREC.encode("utf-16")),
        ("la.gz", gzip.compress(TREC.encode("latin-1"))),
        ("la.z", gzip.compress(TREC.encode())),
        pytest.param("fr940104.0z", compressed(TREC.encode("latin-1")), marks=not_on_windows("has no gzip")),
    ],
    ids=range(7),
)
def test_trec_is_known_by_its_start(saved, name, data):
    sizes = []
    assert list(read(path := saved(name, data), progress=sizes.append)) == DOCUMENTS
    assert sum(sizes) == path.stat().st_size


def test_a_crawled_page_and_an_id_in_the_tag(saved):
    page = "<html><title>Oak</title><script>hidden()</script><p>Tall<b>er</b></html>"
    header = "<DOCHDR>\nhttp://example.org/a 10.0.0.1\nHTTP/1.0 200 OK\n</DOCHDR>"
    text = f'<DOC>\n<DOCNO>W1</DOCNO>\n{header}\n{page}\n</DOC>\n<DOC id="G1" type="story"><TEXT>Elm</TEXT></DOC>'
    assert list(read(saved("web", text))) == [
        {"id": "W1", "title": "Oak", "text": "Taller", "url": "http://example.org/a"},
        {"id": "G1", "title": "", "text": "Elm"},
    ]


@pytest.mark.parametrize("lost, cause", [("</DOC>", "has no </DOC>"), ("<DOCNO> LA01-1 </DOCNO>", "needs one id")])
def test_a_bad_document_is_named_by_its_line(saved, lost, cause):
    errors = []
    assert list(read(saved("la", "\n" + TREC.replace(lost, "")), on_error=errors.append)) == DOCUMENTS[1:]
    assert len(errors) == 1 and f"line 2: the document {cause}" in str(errors[0])


def test_a_disk_of_trec(saved, tmp_path):
    saved("disk/a/la1.gz", gzip.compress(TREC.encode()))
    saved("disk/b/la2", TREC.replace("LA01", "LA02"))
    with pytest.warns(UserWarning, match="give --format trec"):
        assert [page["id"] for page in read(tmp_path / "disk")] == ["disk/b/la2"]
    saved("disk/dtds/la.dtd", "<!ELEMENT DOC - - (DOCNO, TEXT)>")
    with pytest.warns(UserWarning, match=r"no documents \(1\), such as dtds/la.dtd"):
        assert [each["id"] for each in read(tmp_path / "disk", format="trec")] == [
            "LA01-1",
            "LA01-2",
            "LA02-1",
            "LA02-2",
        ]
    with pytest.raises(BadInput, match="no file in the format smart"):
        read(tmp_path / "disk", format="smart")


@pytest.mark.parametrize("name, ending", [("cran.all.1400", "\n"), ("MED.ALL", "\r\n")])
def test_smart(saved, tmp_path, name, ending):
    corpus = read(saved(name, SMART.replace("\n", ending) + "\x1a"))
    first, empty, last = corpus
    assert first == {
        "id": "1",
        "title": "Oaks and elms",
        "text": "They grow .\n.A note on roots\nAnd\nfall.",
        "authors": ["Lee, A.", "Berg, J."],
        "keywords": "",
        "source": "Trees, 1958",
    }
    assert (empty["text"], last["keywords"]) == ("", "ash, yew")
    with Index.create(tmp_path / "index", fields=corpus.weighted_fields()) as index:
        assert load(index, corpus).added == 3
        assert [hit.id for hit in index.search("yew")] == ["3"]


@pytest.mark.parametrize("text, cause", [("Notes\n.I 1", "1: expected a record"), (".I 1\nOak", "2: expected a field")])
def test_text_outside_smart_fields_is_refused(saved, text, cause):
    with pytest.raises(BadInput, match=f"line {cause}"):
        list(read(saved("all", text), format="smart"))


def test_a_text_file_stays_one_document(saved):
    assert len(list(read(path := saved("cran.txt", SMART)))) == 1
    assert len(list(read(path, format="smart"))) == 3
