"""The format marker of the folder that holds vectors and models."""

import pytest

from diskbm25 import StorageError, UnsupportedFormat
from diskbm25.citations import Matcher, available_methods, prepare, train


def test_a_folder_is_marked_and_loads_without_its_marker(prepared, tmp_path):
    marker = tmp_path / "library.idx/citations/format"
    assert marker.read_text() == "1\n"
    expected = Matcher(prepared, "sif").match("machine translation")
    marker.unlink()
    assert Matcher(prepared, "sif").match("machine translation") == expected


@pytest.mark.parametrize(
    "use", [Matcher, available_methods, prepare, lambda index, folder: train(index, [], folder=folder)]
)
@pytest.mark.parametrize(
    ("content", "error", "message"),
    [("2\n", UnsupportedFormat, "has format 2.*upgrade diskbm25"), ("oak", StorageError, "cannot be read")],
)
def test_a_newer_or_damaged_marker_is_refused_and_nothing_is_written(forest, tmp_path, use, content, error, message):
    (folder := tmp_path / "kept").mkdir()
    (folder / "format").write_text(content)
    with pytest.raises(error, match=message):
        use(forest, folder=folder)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("format", content)]
