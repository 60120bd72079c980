import pytest

from diskbm25.sources.readers.content import Unreadable

from .files import read, texts, write_zip

BOOK = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>',
    "OPS/book.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/">
        <metadata><dc:title>Woods</dc:title></metadata>
        <manifest><item id="a" href="text/a%20b.xhtml"/><item id="z" href="../z.xhtml"/>
        <item id="cover" href="cover.png" media-type="image/png"/><item id="lost" href="lost.xhtml"/></manifest>
        <spine><itemref idref="cover"/><itemref idref="z"/><itemref idref="lost"/><itemref idref="a"/></spine>
        </package>""",
    "OPS/cover.png": b"\x89PNG",
    "OPS/text/a b.xhtml": '<html><head><title/><script src="a.js"/></head><body><p>Érable</p></body></html>',
    "z.xhtml": '<?xml version="1.0"?><html><body><h1>Oaks</h1><p>horn<i>beam</i>&nbsp;tree</p></body></html>',
}


def encrypting(name):
    return BOOK | {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{name}"/></encryption>'}


def test_chapters_come_in_reading_order(tmp_path):
    chapters = read(write_zip(tmp_path / "a.epub", BOOK))
    assert [(chapter.title, chapter.keys, " ".join(texts(chapter)).split()) for chapter in chapters] == [
        ("Woods: Oaks", {"chapter": 1}, ["Oaks", "hornbeam", "tree"]),
        ("Woods", {"chapter": 2}, ["Érable"]),
    ]
    assert {line.number for chapter in chapters for line in chapter.lines} == {None}


def test_a_book_is_locked_if_its_chapters_are_encrypted_and_not_if_its_fonts_are(tmp_path):
    assert len(read(write_zip(tmp_path / "a.epub", encrypting("OPS/font.otf")))) == 2
    with pytest.raises(Unreadable, match="DRM"):
        read(write_zip(tmp_path / "a.epub", encrypting("OPS/text/a%20b.xhtml")))
