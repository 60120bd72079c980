import pytest

from diskbm25.sources.documents.typesetting import as_written
from diskbm25.sources.readers.content import Unreadable

from .files import SAMPLES, read, texts

pytest.importorskip("pypdfium2")

FONT = "<</Subtype/Type1/BaseFont/Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[64/ffi]>>>>"
PICTURE = "100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI"


def write_pdf(path, pages, title=""):
    """A page is a list of lines, in which @ is the ffi ligature, or a picture if it is None."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    objects.append(f"<</Title({title})>>")
    for lines in pages:
        shown = "".join(f"({line})'" for line in lines or ())
        drawing = PICTURE if lines is None else f"BT /F 12 Tf 14 TL 72 720 Td {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F{FONT}>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF", encoding="cp1252")
    return path


def test_pages_keep_their_numbers_and_blank_ones_are_left_out(tmp_path):
    pages = read(write_pdf(tmp_path / "a.pdf", [["Oak", "café"], [], None, ["Elm"]], "Trees"))
    assert [(page.title, page.keys, texts(page)) for page in pages] == [
        ("Trees", {"page": 1}, ["Oak", "café"]),
        ("Trees", {"page": 4}, ["Elm"]),
    ]


def test_broken_words_and_ligatures_are_whole(tmp_path):
    (page,) = read(write_pdf(tmp_path / "a.pdf", [["A tall horn-", "beam by the o@ce"]]))
    assert texts(page) == ["A tall hornbeam by the office"]


@pytest.mark.parametrize(
    ("typeset", "written"),
    [
        ("horn\ufffebeam, HORN\ufffeBEAM", "hornbeam, HORNBEAM"),
        ("horn\u2010\r\nbeam, horn\xad\r\nbeam, horn\xadbeam, бере-\r\nза", "hornbeam, hornbeam, hornbeam, береза"),
        ("well\ufffeknown and well-known", "well-known and well-known"),
        ("co\ufffeoperate, cooperate, co-operate", "cooperate, cooperate, co-operate"),
        ("Anglo\ufffeSaxon UTF\ufffe8 up-to\ufffedate", "Anglo-Saxon UTF-8 up-to-date"),
        ("1990-\r\n1995 -\r\nthen", "1990-\n1995 -\nthen"),
        ("o\ufb03ce, o\x1ece, \x1cr, sta\x1b", "office, office, fir, staff"),
        ("B¨uche, J´erˆome, na¨ıve, it´s", "Büche, Jérôme, naïve, it´s"),
        ("5.1 Oaks . . . . . . . 24\r\nElms........25, and so on...", "5.1 Oaks … 24\nElms … 25, and so on..."),
        ("oak\x00elm", "oak elm"),
        ("見出し\r\n" + "木" * 20 + "パッ\r\nケージ", "見出し\n" + "木" * 20 + "パッケージ"),
    ],
)
def test_typesetting_is_undone(typeset, written):
    assert as_written([typeset]) == [written]


@pytest.mark.parametrize("title", ["untitled", "Microsoft Word - Document1", "paper.dvi", " "])
def test_a_made_up_title_is_dropped(tmp_path, title):
    assert read(write_pdf(tmp_path / "a.pdf", [["Oak"]], title))[0].title == ""


def test_a_scan_and_a_locked_file_are_named_as_such(tmp_path):
    with pytest.raises(Unreadable, match="scan"):
        read(write_pdf(tmp_path / "a.pdf", [None, None]))
    with pytest.raises(Unreadable, match="locked"):
        read(SAMPLES / "locked.pdf")
