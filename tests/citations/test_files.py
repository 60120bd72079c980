import pytest

from diskbm25 import InvalidArgument
from diskbm25.citations import read_labelled


def test_paragraphs_that_a_title_has_shifted_are_not_given_other_papers(tmp_path):
    (tmp_path / "q.txt").write_text("Paragraphs\nOaks grow slowly [1].\nElms fall [1].\n")
    (tmp_path / "qrels").write_text("1 0 oak 1\n2 0 elm 1\n")
    with pytest.raises(InvalidArgument, match="do not fit the judgments"):
        read_labelled(tmp_path / "q.txt", tmp_path / "qrels")
