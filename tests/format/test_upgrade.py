"""Indexes of the first release beside today's, and indexes of a later release in today's hands."""

import warnings
from contextlib import suppress
from unittest import mock

import msgpack
import pytest

from diskbm25 import Index, MixedRules, SettingsMismatch, Shards, UnsupportedFormat, merge
from diskbm25.storage import keys, manifest

from ..storage.support import in_child, store, stored_values
from .make_format_1 import FILTERS
from .released.answers import read
from .released.cases import CASES, ENGLISH
from .test_released import unpack

pytestmark = pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")

NEW = [{"id": f"new{n}", "text": text, "n": n} for n, text in enumerate(ENGLISH)]
STREAMS = manifest.SegmentInfo._fields.index("streams")
UNSTORED = {"fields": {"title": 2, "text": 1}, "language": "none", "filters": FILTERS, "k1": 0.9, "b": 0.4}


def everything(reader):
    return reader.settings, list(reader.documents()), list(reader.terms()), list(reader.search(" ".join(ENGLISH), 99))


@pytest.fixture
def old(tmp_path):
    with Index.open(unpack("english", tmp_path)) as index:
        yield index


@pytest.fixture
def new(make_index):
    index = make_index(filters={"n": int})
    index.add(NEW)
    return index


@pytest.mark.parametrize("name", [name for name in CASES if "unstored" not in name])
def test_after_a_reindex_it_answers_as_a_fresh_index(name, tmp_path):
    analyzer = CASES[name].analyzer
    with Index.open(unpack(name, tmp_path), analyzer=analyzer) as index:
        kept = {key: getattr(index.settings, key) for key in ("fields", "language", "filters", "k1", "b")}
        with Index.create(tmp_path / "fresh", **kept, analyzer=analyzer) as fresh:
            with fresh.writer() as writer:
                writer.add(index.documents())
                for record in index.records("note"):
                    writer.set_record(*record)
            assert index.stats().format == 1
            index.reindex()
            assert index.stats().format == 2
            assert read(name, index) == read(name, fresh)


def test_a_folder_that_the_release_synced_goes_on_after_a_reindex(tmp_path):
    outcomes = []
    for folder in "as it was", "reindexed":
        with Index.open(unpack("synced", tmp_path / folder)) as index:
            if folder == "reindexed":
                index.reindex()
            outcomes.append((CASES["synced"].change(index), list(index)))
    assert outcomes[0] == outcomes[1]


def test_exist_ok_accepts_it_as_it_is_unless_a_choice_differs(old):
    with Index.create(old.path, filters={"n": int}, exist_ok=True) as index:
        assert index.stats().format == 1
    for choice in {"identifiers": True}, {"stop_words": ["oak"]}, {"language": "german"}:
        with pytest.raises(SettingsMismatch, match=f"{min(choice)}.*reindex"):
            Index.create(old.path, filters={"n": int}, exist_ok=True, **choice)


@pytest.mark.parametrize("step", [1, -1])
def test_a_merge_analyses_its_stored_documents_again(old, new, make_index, tmp_path, step):
    sources, fresh, before = [old, new][::step], make_index(filters={"n": int}), everything(old)
    fresh.add(document for source in sources for document in source.documents())
    with warnings.catch_warnings():
        warnings.simplefilter("error", MixedRules)
        merge([source.path for source in sources], tmp_path / "both")
    with Index.open(tmp_path / "both") as both:
        assert everything(both) == everything(fresh)
        both.check()
    assert everything(old) == before
    assert not [path for path in (tmp_path / "both").iterdir() if path.is_dir()]


@pytest.mark.parametrize("step", [1, -1])
def test_a_merge_with_no_stored_documents_keeps_the_first_rules_and_warns(make_index, tmp_path, step):
    with Index.open(unpack("unstored", tmp_path)) as old:
        sources = [old, make_index(["w2 oak"], store=False, **UNSTORED)][::step]
        with pytest.warns(MixedRules, match="inexact") as warned:
            merge([source.path for source in sources], tmp_path / "both")
        assert [each.filename for each in warned if each.category is MixedRules] == [__file__]
        with Index.open(tmp_path / "both") as both:
            assert both.settings == sources[0].settings._replace(positions=False)
            assert (both.check().documents, both.count("w2")) == (len(old) + 1, old.count("w2") + 1)


def test_shards_each_use_their_own_rules_and_warn_until_a_reindex(old, new, make_index):
    with pytest.warns(MixedRules, match="reindex"):
        shards = Shards([old, new])
    for query in CASES["english"].queries:
        assert set(shards.search(query, 99).ids) == {*old.search(query, 99).ids, *new.search(query, 99).ids}
    old.reindex()
    fresh = make_index(filters={"n": int})
    fresh.add([*old.documents(), *NEW])
    with warnings.catch_warnings():
        warnings.simplefilter("error", MixedRules)
        assert list(shards.search(" ".join(ENGLISH), 99)) == everything(fresh)[-1]


def test_open_shards_refuse_one_that_is_reindexed_to_other_settings(make_index):
    one, other = make_index(["oak"]), make_index()
    shards = Shards([one, other])
    other.reindex(language="german")
    with pytest.raises(SettingsMismatch, match="language"):
        shards.search("oak")
    one.reindex(language="german")
    assert shards.search("oak").ids == ["0"]


# What a later release might write


def rewrite(path, key, change):
    record = msgpack.unpackb(keys.unseal(key, stored_values(path)[key]))
    change(record)
    store(path, key, keys.seal(key, msgpack.packb(record)))


@pytest.mark.parametrize(
    ("key", "change", "named"),
    [
        (keys.MANIFEST, lambda record: record["requires"].append("vectors"), "vectors"),
        (keys.SETTINGS, lambda record: record.update(synonyms=[]), "synonyms"),
        (keys.SETTINGS, lambda record: record.update(rules=99), "rules 99"),
        (keys.SETTINGS, lambda record: record.update(filters={"at": "point"}), "point"),
    ],
)
def test_what_this_release_lacks_is_named(forest, key, change, named):
    forest.close()
    rewrite(forest.path, key, change)
    before = stored_values(forest.path)
    with pytest.raises(UnsupportedFormat, match=f"{named}.*upgrade"):
        Index.open(forest.path)
    assert stored_values(forest.path) == before


def test_an_open_handle_stops_when_a_commit_requires_more(forest):
    def write_as_a_later_release():
        def pack(value):
            return msgpack.packb({**value, "requires": ["vectors"]} if "requires" in value else value)

        with mock.patch.object(manifest, "_packed", pack), suppress(UnsupportedFormat):
            forest.delete(0)

    forest.search("oak")
    in_child(write_as_a_later_release)
    for call in lambda: forest.search("oak"), lambda: forest.delete(1), forest.optimize, forest.reindex, forest.check:
        with pytest.raises(UnsupportedFormat, match="vectors"):
            call()
    forest.close()


def test_an_unknown_stream_is_read_past_but_never_dropped(forest, tmp_path):
    forest.add([{"id": "more", "text": "oak"}])
    forest.close()
    rewrite(forest.path, keys.MANIFEST, lambda record: record["segments"][0][STREAMS].update(vectors=0))
    with Index.open(forest.path) as index:
        commit = index.commit
        for call in index.optimize, index.reindex, lambda: merge([index.path], tmp_path / "merged"):
            with pytest.raises(UnsupportedFormat, match=r"'vectors'.*upgrade"):
                call()
        assert (index.commit, index.search("oak").ids) == (commit, ["more", "0"])
