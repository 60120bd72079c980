import tempfile
from pathlib import Path

import pytest

from .support import generation


@pytest.fixture
def public_folder():
    """A path that other users can reach, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder, "index")


@pytest.fixture
def live(make_index):
    index = make_index()
    index.add(generation(0))
    return index
