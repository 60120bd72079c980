import pytest

from diskbm25.sources.readers.content import Unreadable

from .files import NEW_CALAMINE, SAMPLES, read, texts, unzipped, write_zip

pytest.importorskip("python_calamine")


@pytest.mark.parametrize("name", ["stock.xlsx", "stock.xls", "stock.ods"])
def test_cells_give_their_values_and_dates(name):
    assert [(sheet.keys, texts(sheet)) for sheet in read(SAMPLES / name)] == [
        ({"sheet": "Saplings"}, ["Saplings", "Érable\t4006381333931\t0.3\t2024-05-31\t2024-05-31 09:30:00\t0"]),
        ({"sheet": "Tools"}, ["Tools", "Spade"]),
    ]


@pytest.mark.parametrize(("name", "saved_as"), [("stock.xlsx", "a.xls"), ("stock.xls", "a.xlsx")])
def test_the_wrong_one_of_excels_suffixes_does_no_harm(tmp_path, name, saved_as):
    (path := tmp_path / saved_as).write_bytes((SAMPLES / name).read_bytes())
    assert read(path) == read(SAMPLES / name)


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
def test_a_zip_bomb_is_refused(tmp_path, name):
    members = unzipped(SAMPLES / "stock.xlsx")
    members["xl/sharedStrings.xml"] += b" " * (16 << 20)
    with pytest.raises(Unreadable, match="zip bomb"):
        read(write_zip(tmp_path / name, members))


@NEW_CALAMINE
def test_a_cell_in_the_far_corner_is_refused_in_plain_words(tmp_path):
    members, name = unzipped(SAMPLES / "stock.xlsx"), "xl/worksheets/sheet1.xml"
    members[name] = members[name].replace(b'r="G1"', b'r="XFD1048576"')
    with pytest.raises(Unreadable, match="too large a range"):
        read(write_zip(tmp_path / "a.xlsx", members))
