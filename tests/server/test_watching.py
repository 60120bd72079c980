"""A server that keeps its index in step with a folder."""

import errno
import os
import shutil
import subprocess
import threading

import pytest
import watchfiles

from diskbm25 import Index, server, system
from diskbm25.cli.commands.serve import serve
from diskbm25.cli.progress import ProgressBar
from diskbm25.frontend.following import Followed
from diskbm25.frontend.watching import Watcher

from ..format.released.cases import FILES, write_notes
from ..format.test_released import unpack
from ..systems import WINDOWS, forks, needs_links, needs_terminal, removes_open_files
from .support import SERVE, eventually, found, ok, search, serving


def shows(client, query, *ids):
    eventually(lambda: found(client, query) == list(ids))


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=forks)])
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
        assert client.process.wait(30) == (1 if WINDOWS else 0)  # There, it is a kill.


def test_it_catches_up_at_start_and_outlasts_bad_files_and_a_new_folder(tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.md").write_text("oak")
    (notes / "b.md").write_text("elm")
    with serving(tmp_path / "i", "--watch", notes) as client:
        assert found(client, "elm") == ["notes/b.md"]
    (notes / "a.md").write_text("ash")
    (notes / "b.md").unlink()
    (notes / "bad.pdf").write_bytes(b"%PDF-1.4\0")
    with serving(tmp_path / "i", "--watch", notes) as client:
        assert (found(client, "ash"), found(client, "oak elm")) == (["notes/a.md"], [])
        assert "bad.pdf" in client.process.stderr.readline()
        for word in "yew", "fir":
            shutil.rmtree(notes)
            eventually(lambda: "notes" not in os.listdir(tmp_path))  # On Windows, a watch keeps its name for a moment.
            notes.mkdir()
            (notes / f"{word}.md").write_text(word)
            shows(client, "ash yew fir", f"notes/{word}.md")


@needs_links
def test_it_takes_the_reading_flags_and_follows_ignore_files_and_folders_beside_links(tmp_path):
    (sub := (notes := tmp_path / "notes") / "sub").mkdir(parents=True)
    for name in "a-link", "z-link":
        (notes / name).symlink_to("sub")
    for name in "a.md", "b.txt", "sub/c.md":
        (notes / name).write_text("oak")
    (notes / ".gitignore").write_text("sub/")
    flags = "--gitignore", "--exclude", "*.txt", "--passages", "9", "--filters", "year:int"
    with serving(tmp_path / "i", "--watch", notes, *flags) as client:
        assert found(client, "oak") == ["notes/a.md#1"]
        assert len(search(client, "oak", where='{"ext": "md", "year": {"$exists": false}}')["hits"]) == 1
        (notes / ".gitignore").write_text("a.md")
        shows(client, "oak", "notes/sub/c.md#1")
        for word in "elm", "ash":
            (sub / "c.md").write_text(word)
            shows(client, word, "notes/sub/c.md#1")


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=forks)])
@removes_open_files
def test_it_follows_an_index_that_is_rebuilt(tmp_path, workers):
    def everywhere(query, *ids):  # Each new connection may reach another worker.
        replies = (client.get("/api/search", params={"q": query}, headers={"Connection": "close"}) for _ in range(10))
        assert all([hit["id"] for hit in ok(reply)["hits"]] == list(ids) for reply in replies)

    with Index.create(path := tmp_path / "i") as index:
        index.add([{"id": "old", "text": "oak", "body": "elm"}])
    with serving(path, "--workers", workers) as client:
        with Index.open(path) as index:
            index.reindex(fields=["body"])
        everywhere("elm", "old")
        for id in "new", "newer":
            shutil.rmtree(path)
            assert client.get("/api/search?q=elm").status_code == 200
            with Index.create(path, fields=["title"]) as index:
                index.add([{"id": id, "title": "elm"}])
            everywhere("elm", id)


@removes_open_files
def test_a_rebuilt_index_is_filled_by_the_same_flags(tmp_path):
    (notes := tmp_path / "notes").mkdir()
    for name in "a.md", "private.md":
        (notes / name).write_text("oak")
    with serving(path := tmp_path / "i", "--watch", notes, "--exclude", "private*", "--workers", "2") as client:
        shutil.rmtree(path)
        Index.create(path).close()
        (notes / "b.md").write_text("oak")
        shows(client, "oak", "notes/a.md", "notes/b.md")


@pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")
def test_a_folder_that_the_release_indexed_keeps_its_ids_and_flags_and_gains_new_kinds_of_file(tmp_path):
    with Index.open(path := unpack("synced", tmp_path)) as index:
        notes, ids = write_notes(index, FILES), set(index)
    with serving(path, "--watch", notes) as client:
        assert {hit["id"] for hit in ok(client.get("/api/search?all=true&k=100"))["hits"]} == ids
        (notes / "draft-box.txt").write_text("saplings")
        (notes / "order.eml").write_text("Subject: Box\nContent-Transfer-Encoding: base64\n\nc2FwbGluZ3M=\n")
        shows(client, "saplings", "notes/order.eml#1")
        (notes / "elm.txt").unlink()
        shows(client, "beetle")
        assert ok(client.get("/api/stats"))["format"] == 1


@forks
def test_workers_outlast_an_index_that_goes_as_soon_as_the_address_is_given(tmp_path):
    with Index.create(path := tmp_path / "i") as index:
        index.add({"id": "a", "text": "oak"})
    with subprocess.Popen([*SERVE, path, "--port", "0", "--workers", "8"], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            path.rename(tmp_path / "gone")
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
        finally:
            process.terminate()
    assert process.returncode == 0


@needs_terminal
def test_a_terminal_sees_the_first_pass_go_on(tmp_path, monkeypatch):
    (tmp_path / "a.md").write_text("oak")
    shown = []
    monkeypatch.setattr(ProgressBar, "start", lambda _, total: shown.append(total))
    monkeypatch.setattr(ProgressBar, "advance", lambda _, amount: shown.append(amount))
    monkeypatch.setattr(server, "serve", lambda index, *_, **__: shown.append(list(index)))
    serve.main([str(tmp_path / "i"), "--watch", str(tmp_path), "--port", "0"], standalone_mode=False)
    assert (shown[0], sum(shown[1:-1]), shown[-1]) == (3, 3, [f"{tmp_path.name}/a.md"])


def test_reading_flags_need_a_folder(tmp_path):
    done = subprocess.run([*SERVE, tmp_path, "--no-gitignore"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "--no-gitignore goes with --watch" in done.stderr) == (2, True)


def test_with_no_watches_left_it_says_so_and_polls(tmp_path, monkeypatch):
    def exhausted(*paths, ignore_permission_denied, **options):
        assert not ignore_permission_denied or system.WATCHES_TREES  # With it, watchfiles would hide this error.
        raise OSError(errno.ENOSPC, "OS file watch limit reached")
        yield

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    (notes := tmp_path / "notes").mkdir()
    warnings = []
    with Index.create(tmp_path / "i") as index, Watcher(Followed(index), str(notes), warnings.append, {}).running():
        for word in "oak", "elm":
            (notes / "a.md").write_text(word)
            eventually(lambda word=word: index.count(word) == 1)
    assert ["watch limit" in warning for warning in warnings] == [True]


def test_an_interrupt_while_its_thread_starts_ends_the_watch(tmp_path, monkeypatch):
    started, start = [], threading.Thread.start

    def interrupted(thread):
        start(thread)
        started.append(thread)
        raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "start", interrupted)
    (notes := tmp_path / "notes").mkdir()
    with Index.create(tmp_path / "i") as index:
        with pytest.raises(KeyboardInterrupt), Watcher(Followed(index), str(notes), print, {}).running():
            pass
        assert [thread.is_alive() for thread in started] == [False]
