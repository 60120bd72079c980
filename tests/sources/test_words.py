import pytest

from diskbm25.sources import BadInput, read_words


@pytest.mark.parametrize(
    "text", ["für\nit's\n", "\ufefffür\r\n\r\nit's", "für, it's", '"für";"it\'s"', "# mine\rfür | for\rit's\r"]
)
def test_lists_as_people_write_them(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    assert read_words(str(tmp_path / "words")) == ["für", "it's"]


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "words").write_bytes("und\nfür".encode("latin-1"))
    with pytest.raises(BadInput, match="words, line 2: this is not UTF-8"):
        read_words(str(tmp_path / "words"))
