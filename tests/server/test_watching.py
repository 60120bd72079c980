"""A server that keeps its index in step with a folder."""

import shutil

import pytest

from .support import eventually, found, serving


def shows(client, query, *ids):
    eventually(lambda: found(client, query) == list(ids))


@pytest.mark.parametrize("workers", ["1", "2"])
def test_edits_renames_and_removals_show(tmp_path, workers):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.md").write_text("oak")
    with serving(notes / "inside.idx", "--watch", notes, "--workers", workers) as client:
        assert found(client, "oak") == ["notes/a.md"]
        (notes / "a.md").write_text("elm")
        shows(client, "elm", "notes/a.md")
        assert found(client, "oak") == []
        (notes / "new" / "deep").mkdir(parents=True)
        (notes / "a.md").rename(notes / "new" / "deep" / "b.md")
        shows(client, "elm", "notes/new/deep/b.md")
        (notes / "new").rename(notes / "old")
        shows(client, "elm", "notes/old/deep/b.md")
        (notes / "old" / "deep" / "b.md").write_text("ash")
        shows(client, "ash", "notes/old/deep/b.md")
        shutil.rmtree(notes / "old")
        shows(client, "ash")
        client.process.terminate()
        assert client.process.wait(30) == 0


def test_it_catches_up_at_start_and_outlasts_bad_files_and_a_new_folder(tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.md").write_text("oak")
    (notes / "b.md").write_text("elm")
    with serving(tmp_path / "i", "--watch", notes) as client:
        assert found(client, "elm") == ["notes/b.md"]
    (notes / "a.md").write_text("ash")
    (notes / "b.md").unlink()
    (notes / "bad.txt").write_bytes(b"caf\xe9")
    with serving(tmp_path / "i", "--watch", notes) as client:
        assert (found(client, "ash"), found(client, "oak elm")) == (["notes/a.md"], [])
        assert "bad.txt" in client.process.stderr.readline()
        for word in "yew", "fir":
            shutil.rmtree(notes)
            notes.mkdir()
            (notes / f"{word}.md").write_text(word)
            shows(client, "ash yew fir", f"notes/{word}.md")
