"""What differs between systems. Those of macOS are shown on any POSIX system, by standing in for its one call."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from diskbm25 import Index, merge, system
from diskbm25.sources import sync_folder

from .storage.support import ballast, generation, in_child, whole_generation
from .systems import WINDOWS, die, not_on_windows

on_windows = pytest.mark.skipif(not WINDOWS, reason="it is about Windows alone")


def command(*arguments, **options):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONUTF8", "PYTHONIOENCODING")}
    return subprocess.run(
        [sys.executable, "-m", "diskbm25", *arguments], capture_output=True, env=environment, **options
    )


@not_on_windows("has no fcntl")
@pytest.mark.parametrize("copy", [Index.backup, lambda index, path: merge([index.path], path), None])
def test_macos_empties_the_drives_cache_on_each_side_of_a_rename(forest, tmp_path, copy):
    steps, rename = [], os.replace
    folder = tmp_path / "copy" if copy else Path(forest.path)
    with (
        mock.patch.object(system, "sys", mock.Mock(platform="darwin")),
        mock.patch("fcntl.F_FULLFSYNC", 51, create=True),
        mock.patch("fcntl.fcntl", lambda descriptor, call: steps.append((call, os.fstat(descriptor).st_ino))),
        mock.patch("os.replace", lambda source, target: (rename(source, target), steps.append(target))),
    ):
        copy(forest, folder) if copy else forest.compact()
    at = steps.index(str(folder / "data.mdb"))
    assert (steps[at - 1], steps[at + 1]) == ((51, (folder / "data.mdb").stat().st_ino), (51, folder.stat().st_ino))


def test_a_map_makes_no_huge_file_however_often_it_is_opened(tmp_path):
    data = tmp_path / "data.mdb"
    Index.create(tmp_path).close()
    for number in range(8):
        with Index.open(tmp_path) as index:
            index.add(generation(number) + ballast(50))
            assert index.stats().file_bytes < 2 << 20
            assert data.stat().st_size <= 256 << 20
        assert data.stat().st_size < 2 << 20


def test_what_a_killed_process_added_to_the_file_is_taken_back(tmp_path):
    with Index.create(tmp_path) as index:
        index.add(generation(0))
    with pytest.raises(EOFError):
        in_child(lambda: (Index.open(tmp_path), die()))
    with Index.open(tmp_path) as index:
        assert whole_generation(index) == 0
    assert (tmp_path / "data.mdb").stat().st_size < 1 << 20


def test_ids_have_forward_slashes_and_paths_any_letters(tmp_path):
    notes = tmp_path / "дом 家" / "notes"
    (notes / "sub").mkdir(parents=True)
    (file := notes / "sub" / "a.txt").write_text("oak")
    with Index.create(notes.parent / "índice") as index:
        sync_folder(index, notes)
        file.write_text("elm tree")
        sync_folder(index, notes, [str(file)])
        assert (list(index), index.count("elm")) == (["notes/sub/a.txt"], 1)


def test_a_path_is_the_same_value_on_every_system(make_index):
    index, path = make_index(filters={"file": str}), Path("notes", "a.txt")
    index.add({"id": path, "text": path, "file": path})
    [hit] = index.search("notes", where={"file": "notes/a.txt"})
    assert (hit.id, hit.document["file"]) == ("notes/a.txt", Path("notes/a.txt"))


@on_windows
def test_an_open_index_cannot_be_removed_and_goes_on_working(forest):
    shutil.rmtree(forest.path, ignore_errors=True)
    assert forest.delete(0) == 1
    assert in_child(lambda: len(forest)) == 2


@on_windows
def test_one_index_is_reached_by_any_spelling_of_its_path(forest, monkeypatch):
    monkeypatch.chdir(Path(forest.path).anchor)  # A path with no drive is on the current one.
    for path in forest.path.upper(), forest.path.replace("\\", "/"), forest.path[2:]:
        with Index.open(path) as index:
            assert index._environment is forest._environment


@on_windows
def test_wildcards_are_expanded_and_a_pipe_gets_utf_8(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": f"{name}家", "text": "oak"}))
    assert command("index", "it", "*.jsonl", cwd=tmp_path).returncode == 0
    shown = command("search", "it", "oak", cwd=tmp_path).stdout.decode()
    assert ("a家" in shown, "b家" in shown, "\r" in shown) == (True, True, False)


@on_windows
def test_workers_are_refused(forest):
    pytest.importorskip("uvicorn")
    done = command("serve", forest.path, "--port", "0", "--workers", "2")
    assert (done.returncode, done.stderr.startswith(b"Error: Windows cannot fork --workers")) == (1, True)


def test_a_command_that_we_spell_passes_its_words_as_they_are():
    words = ["C:\\my files\\", 'say "oak"', "it's", "a,b", "", 'a\\"b']
    line = system.shell_command([sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))", *words])
    assert subprocess.check_output(line, shell=not WINDOWS, text=True).strip() == ascii(words)


@on_windows
def test_ctrl_break_stops_a_server_cleanly(forest):
    pytest.importorskip("uvicorn")
    script = (
        "import signal, threading; from diskbm25.cli import main; import diskbm25.server.running as running\n"
        "run = running._Server.run\n"
        "press = threading.Timer(0.5, signal.raise_signal, [signal.SIGBREAK]).start\n"
        "running._Server.run = lambda *arguments: (press(), run(*arguments))\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "serve", forest.path, "--port", "0"], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
