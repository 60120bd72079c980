"""Word, PowerPoint and OpenDocument: files that LibreOffice saved, and markup that only Office writes."""

import pytest

from diskbm25.sources.readers.content import Unreadable

from .files import SAMPLES, read, texts, unzipped, write_zip

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT_WORD = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def read_body(tmp_path, body, namespace=WORD, prologue=""):
    """Reads a Word file that has only a body, and a style whose id is German."""
    link = '<Relationships><Relationship Id="a" Type="x/{}" Target="{}"/></Relationships>'.format
    members = {
        "_rels/.rels": link("officeDocument", "/word/document2.xml"),
        "word/_rels/document2.xml.rels": link("styles", "Styles.xml"),
        "word/styles.xml": '<styles><style styleId="Titel"><name val="Title"/></style></styles>',
        "word/document2.xml": f'{prologue}<document xmlns="{namespace}"><body>{body}</body></document>',
    }
    (content,) = read(write_zip(tmp_path / "a.docx", members))
    return content


@pytest.mark.parametrize("name", ["letter.docx", "letter.odt"])
def test_a_text_has_each_of_its_parts_once_and_no_deleted_words(name):
    (letter,) = read(SAMPLES / name)
    assert sorted(texts(letter)) == [
        "Also called ironwood.",
        "Ask about rowan.",
        "Boxed yew",
        "Hedges",
        "Mindful\tof the café.",
        "Nursery letterhead",
        "Oak\tQuercus",
        "Plant hazel in a hornbeam hedge.",
    ]
    assert [line.text for line in letter.lines if line.is_heading] == ["Hedges"]


@pytest.mark.parametrize("namespace", [WORD, STRICT_WORD])
@pytest.mark.parametrize(
    ("runs", "seen"),
    [
        ("<moveFrom><r><t>elm</t></r></moveFrom><moveTo><r><t>oak</t></r></moveTo>", ["oak"]),
        ("<ins><del><r><delText>elm</delText><tab/></r></del></ins><r><t>oak</t></r>", ["oak"]),
        ('<r><rPr><vanish/></rPr><t>elm</t></r><r><rPr><vanish val="0"/></rPr><t>oak</t></r>', ["oak"]),
        ("<r><instrText>HYPERLINK elm</instrText></r><hyperlink><r><t>oak</t></r></hyperlink>", ["oak"]),
        ("<sdt><sdtContent><r><t>oak</t></r></sdtContent></sdt>", ["oak"]),
        ("<r><t>horn</t><softHyphen/><t>beam</t><noBreakHyphen/><t>y</t><br/><t>oak</t></r>", ["hornbeam-y", "oak"]),
        ("<r><ruby><rt><r><t>とう</t></r></rt><rubyBase><r><t>東</t></r></rubyBase></ruby><t>京</t></r>", ["東京"]),
        ("<r><AlternateContent><Choice><symEx/></Choice><Fallback><t>🌲</t></Fallback></AlternateContent></r>", ["🌲"]),
    ],
)
def test_word_gives_what_a_reader_sees(tmp_path, namespace, runs, seen):
    assert texts(read_body(tmp_path, f"<p>{runs}</p>", namespace)) == seen


def test_the_title_is_found_by_its_style_in_any_language(tmp_path):
    body = '<p><r><t>Draft</t></r></p><p><pPr><pStyle val="Titel"/></pPr><r><t>Bäume</t></r></p>'
    assert read_body(tmp_path, body).title == "Bäume"


def test_an_entity_cannot_draw_in_another_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("elm")
    prologue = f'<!DOCTYPE document [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    assert texts(read_body(tmp_path, "<p><r><t>oak&other;</t></r></p>", prologue=prologue)) == ["oak"]


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp"])
def test_slides_have_their_numbers_titles_and_notes(name):
    assert [(slide.title, slide.keys, texts(slide)) for slide in read(SAMPLES / name)] == [
        ("Coppicing", {"page": 1}, ["Coppicing", "Cut in winter", "Mention the billhook"]),
        ("Pollards", {"page": 3}, ["Pollards"]),
    ]


def test_slides_come_in_the_order_shown_and_not_that_of_their_names(tmp_path):
    members, name = unzipped(SAMPLES / "talk.pptx"), "ppt/_rels/presentation.xml.rels"
    members[name] = members[name].replace(b"slide1.", b"@").replace(b"slide3.", b"slide1.").replace(b"@", b"slide3.")
    assert [slide.title for slide in read(write_zip(tmp_path / "a.pptx", members))] == ["Pollards", "Coppicing"]


def test_a_manifest_need_not_be_sound_but_tells_of_a_lock(tmp_path):
    members = unzipped(SAMPLES / "letter.odt") | {"META-INF/manifest.xml": "<manifest:manifest/>"}
    assert read(write_zip(tmp_path / "a.odt", members)) == read(SAMPLES / "letter.odt")
    members["META-INF/manifest.xml"] = "<manifest:manifest><manifest:encryption-data/></manifest:manifest>"
    with pytest.raises(Unreadable, match="locked"):
        read(write_zip(tmp_path / "a.odt", members))


def test_a_template_of_styles_alone_is_empty_and_not_damaged(tmp_path):
    with pytest.raises(Unreadable, match="no text"):
        read(write_zip(tmp_path / "a.ott", {"styles.xml": "<document-styles/>"}))


def test_an_encrypted_office_file_is_said_to_be_locked(tmp_path):
    (path := tmp_path / "a.docx").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1").ljust(512, b"\0"))
    with pytest.raises(Unreadable, match="locked"):
        read(path)
