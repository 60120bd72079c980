from datetime import date

import pytest

from diskbm25 import InvalidArgument, limits


def test_records_land_with_their_commit_or_not_at_all(forest):
    value = {"line": 7, "seen": (date(2020, 1, 2), b"\xff"), "big": 1 << 80}
    with forest.snapshot() as before:
        with forest.writer() as writer:
            writer.set_record("position", value)
            assert forest.record("position") is None
        assert (before.record("position"), forest.commit) == (None, before.commit + 1)
    with pytest.raises(KeyError), forest.writer() as writer:
        writer.set_record("position", 8)
        raise KeyError
    assert forest.record("position") == value
    with forest.writer() as writer:
        writer.set_record("position", None)
    assert list(forest.records()) == []


def test_records_are_listed_by_prefix_whatever_their_names(forest):
    long = "x" * 600
    names = [f"file/{n:03}" for n in range(600)] + ["", "é\udc80", long + "a", long + "b"]
    with forest.writer() as writer:
        for name in names:
            writer.set_record(name, [name])
    forest.compact()
    assert dict(forest.records()) == {name: [name] for name in names}
    assert [name for name, _ in forest.records("file/")] == names[:600]
    assert list(forest.records(long + "b")) == [(long + "b", [long + "b"])]


@pytest.mark.parametrize(
    "name, value", [(1, 1), ("it", object()), ("it", bytes(limits.RECORD_BYTES))], ids=["name", "type", "size"]
)
def test_a_bad_record_is_refused_and_the_writer_goes_on(forest, name, value):
    with forest.writer() as writer:
        with pytest.raises(InvalidArgument, match="record"):
            writer.set_record(name, value)
        writer.delete(0)
    assert len(forest) == 2
