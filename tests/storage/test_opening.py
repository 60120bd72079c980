"""Creating and opening, and what is said of a path that holds no index of ours."""

import itertools
import os
import re
import shutil
import sys
import warnings
from contextlib import ExitStack

import lmdb
import pytest

from diskbm25 import (
    Closed,
    Index,
    IndexExists,
    IndexNotFound,
    NotAnIndex,
    ReadOnly,
    SettingsMismatch,
    StemmerChanged,
    UnsupportedFormat,
)
from diskbm25.storage import keys

from ..support import numbered
from ..systems import WINDOWS, needs_links, removes_open_files
from .support import Child, contents, in_child, raw, store, stored_values


def plain_file(path):
    path.write_text("notes")


def other_folder(path):
    path.mkdir()
    (path / "notes.txt").write_text("notes")


def foreign_lmdb(path):
    with raw(path) as database, database.begin(write=True) as transaction:
        transaction.put(b"format", b"theirs")


def foreign_lmdb_without_its_lock(path):
    foreign_lmdb(path)
    (path / "lock.mdb").unlink()


@pytest.mark.parametrize("make", [plain_file, other_folder, foreign_lmdb, foreign_lmdb_without_its_lock])
@pytest.mark.parametrize("attempt", [Index.open, Index.create, lambda path: Index.create(path, exist_ok=True)])
def test_something_else_is_refused_and_left_alone(tmp_path, make, attempt):
    make(tmp_path / "it")
    before = contents(tmp_path)
    with pytest.raises(NotAnIndex, match=re.escape(str(tmp_path))):
        attempt(tmp_path / "it")
    assert contents(tmp_path) == before


def test_open_never_creates(tmp_path):
    with pytest.raises(IndexNotFound, match="missing"):
        Index.open(tmp_path / "missing")
    with pytest.raises(NotAnIndex):
        Index.open(tmp_path)
    assert not contents(tmp_path)


@removes_open_files
@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_index_that_goes_while_it_is_being_opened_leaves_nothing(tmp_path, monkeypatch, is_replaced):
    path, other = tmp_path / "it", tmp_path / "other"
    with Index.create(path) as index, Index.create(other):
        for _ in range(3):
            index.add(numbered(["oak"]))

    def late_open(*arguments, **options):
        monkeypatch.undo()
        for file in path.iterdir():
            file.unlink()
        if is_replaced:
            other.replace(path)
        return lmdb.open(*arguments, **options)

    monkeypatch.setattr(lmdb, "open", late_open)
    with pytest.raises(IndexNotFound, match="deleted, moved or replaced"):
        Index.open(path, readonly=True)
    assert bool(os.listdir(path)) == is_replaced
    with Index.open(path) if is_replaced else Index.create(path) as index:
        assert index.check().documents == 0


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    Index.create(tmp_path).close()
    store(tmp_path, keys.FORMAT, keys.seal(keys.FORMAT, b"diskbm25 3"))
    before = set(contents(tmp_path)), (tmp_path / "data.mdb").read_bytes()
    for attempt in Index.open, lambda path: Index.create(path, exist_ok=True):
        with pytest.raises(UnsupportedFormat, match=r"format 3.*upgrade"):
            attempt(tmp_path)
    assert (set(contents(tmp_path)), (tmp_path / "data.mdb").read_bytes()) == before


def test_create_opens_an_existing_index_only_when_asked_and_alike(tmp_path):
    path = tmp_path / "new" / "folders"
    with Index.create(path, fields=["text"], k1=0.9) as index:
        index.add(numbered(["oak"]))
    with pytest.raises(IndexExists):
        Index.create(path, k1=0.9)
    with pytest.raises(SettingsMismatch, match=r"k1 \(0.9 against 1.5\)"):
        Index.create(path, exist_ok=True)
    with Index.create(path, k1=0.9, exist_ok=True) as index:
        assert list(index) == ["0"]


def test_create_clears_what_a_killed_creator_left(tmp_path):
    for name in "data.new", "writer.lock", "lock.mdb":
        (tmp_path / name).write_bytes(b"half")
    with Index.create(tmp_path) as index:
        assert index.check().documents == 0


@pytest.mark.parametrize("exist_ok", [False, True])
def test_racing_creators_make_one_index(tmp_path, exist_ok):
    def race(pipe):
        pipe.recv()
        try:
            return Index.create(tmp_path / "it", exist_ok=exist_ok).add({"id": os.getpid(), "text": "oak"})
        except IndexExists:
            return 0

    with ExitStack() as stack:
        children = [stack.enter_context(Child(race)) for _ in range(5)]
        for child in children:
            child.pipe.send("go")
        added = sum(child.receive() for child in children)
    with Index.open(tmp_path / "it") as index:
        assert index.check().documents == added == (5 if exist_ok else 1)


def test_another_stemmer_is_reported(forest, monkeypatch):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        Index.open(forest.path).close()
    monkeypatch.setattr("diskbm25.schema.schema.stemmer_identity", lambda language: "9.9/feedface")
    with pytest.warns(StemmerChanged, match="9.9/feedface") as caught, Index.open(forest.path) as index:
        assert index.search("oak").ids == ["0"]
    assert caught[0].filename == __file__


@needs_links
def test_one_path_opened_twice_survives_either_close(tmp_path):
    first = Index.create(tmp_path / "it")
    (tmp_path / "link").symlink_to(tmp_path / "it")
    with Index.open(tmp_path / "link") as second:
        first.add(numbered(["oak"]))
        first.close()
        first.close()
        second.add(numbered(["oak oak"], first=1))
        assert second.search("oak").ids == ["1", "0"]
        with pytest.raises(Closed):
            first.search("oak")


def test_readonly_belongs_to_the_handle(forest):
    with Index.open(forest.path, readonly=True) as reader:
        for write in lambda: reader.add([]), lambda: reader.delete(0), reader.writer, reader.optimize, reader.compact:
            with pytest.raises(ReadOnly):
                write()
        forest.delete(0)
        assert len(reader) == 2


@pytest.mark.parametrize("lock_file", [True, False])
@pytest.mark.parametrize("readonly", [True, False])
def test_a_folder_that_cannot_be_written_can_be_searched(public_folder, lock_file, readonly):
    with Index.create(public_folder) as index:
        index.add(numbered(["oak elm", "ash"]))
    if not lock_file:
        (public_folder / "lock.mdb").unlink()
    for file in public_folder.iterdir():
        file.chmod(0o444)
    public_folder.chmod(0o555)
    before = contents(public_folder)

    def as_a_stranger():
        Index.create(public_folder.parent / "warm").search("oak")  # the stranger may be unable to import
        if not WINDOWS and os.geteuid() == 0:
            os.setuid(65534)
        with Index.open(public_folder, readonly) as index:
            with pytest.raises(ReadOnly):
                index.delete(0)
            return index.search("oak").ids, index.check().documents

    assert in_child(as_a_stranger) == (["0"], 2)
    assert contents(public_folder) == before


@pytest.mark.parametrize("keep_folder", [False, True])
@removes_open_files
def test_an_index_made_again_at_one_path_is_another_index(tmp_path, keep_folder):
    path = tmp_path / "it"
    with Index.create(path) as old:
        old.add(numbered(["oak"]))
        (path / "data.mdb").unlink() if keep_folder else shutil.rmtree(path)
        with pytest.raises(IndexNotFound, match="deleted"):
            old.delete(0)
        with Index.create(path) as new:
            new.add(numbered(["elm", "elm"]))
            for write in lambda: old.add(numbered(["yew"])), old.compact:
                with pytest.raises(IndexNotFound, match="open it again"):
                    write()
            assert old.search("oak elm").ids == ["0"]

            def in_a_fork():
                with pytest.raises(IndexNotFound):
                    len(old)
                return len(new)

            assert in_child(in_a_fork) == new.check().documents == 2


@removes_open_files
def test_a_write_to_an_index_deleted_meanwhile_is_not_acknowledged(tmp_path):
    with Index.create(tmp_path / "it") as index, pytest.raises(IndexNotFound), index.writer() as writer:
        writer.add(numbered(["oak"]))
        shutil.rmtree(tmp_path / "it")


@removes_open_files
def test_a_moved_index_opens_at_its_new_path_beside_an_old_handle(tmp_path):
    with Index.create(tmp_path / "new") as old:
        os.rename(tmp_path / "new", tmp_path / "live")
        with Index.open(tmp_path / "live") as moved:
            moved.add(numbered(["oak"]))
            assert (os.path.basename(moved.path), moved.stats().documents, len(old)) == ("live", 1, 1)
            with pytest.raises(IndexNotFound, match="new has since been"):
                old.delete(0)


def test_a_language_that_the_stemmer_lacks_is_named(forest, monkeypatch):
    monkeypatch.setattr("diskbm25.schema.schema.LANGUAGES", ("none",))
    with Index.open(forest.path) as index, pytest.raises(SettingsMismatch, match="english, which this PyStemmer lacks"):
        index.search("oak")


def test_reading_changes_no_value(forest):
    forest.close()
    before = stored_values(forest.path)
    with Index.open(forest.path) as index:
        index.search("oak")
        index.check()
    assert stored_values(forest.path) == before


def test_opening_and_closing_take_no_more_steps_beside_many_open_indexes(tmp_path):
    def steps():
        counter = itertools.count()

        def count(*_):
            next(counter)
            return count

        sys.settrace(count)
        try:
            Index.open(tmp_path / "one").close()
        finally:
            sys.settrace(None)
        return next(counter)

    Index.create(tmp_path / "one").close()
    alone = min(steps(), steps())
    with ExitStack() as others:
        for number in range(20):
            others.enter_context(Index.open(shutil.copytree(tmp_path / "one", tmp_path / str(number))))
        assert min(steps(), steps()) == alone
