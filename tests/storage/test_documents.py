"""Stored documents: their dictionaries, what a merge does with them, and damage that passes its checksum."""

import random
import string
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from diskbm25 import CorruptIndex, Index
from diskbm25.kernel.base.streams import Sink, Stream
from diskbm25.storage import compression, documents
from diskbm25.storage.bundles import BundleWriter
from diskbm25.storage.compression import FrameWriter
from diskbm25.storage.packing import new_packer

from ..format import decoder

PAGE = 256


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for name, size in {"BATCH": 60_000, "SAMPLE": 15_000, "DICTIONARY": 1500, "LEAST_COPIED": 5000}.items():
        monkeypatch.setattr(compression, f"_{name}_BYTES", size)


def topic(name, count):
    """Documents in a vocabulary of their own."""
    rng = random.Random(name)
    words = ["".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(40)]
    return [{"id": f"{name}{n}", "text": " ".join(rng.choices(words, k=16))} for n in range(count)]


def written(fill, layout=FrameWriter):
    pages, sinks = {}, []

    def sink(name):
        pages[name] = []
        sinks.append(Sink(PAGE, lambda _, page: pages[name].append(page)))
        return sinks[-1]

    fill(writer := layout(sink))
    writer.flush()
    for each in sinks:
        each.close()
    return {name: b"".join(parts) for name, parts in pages.items()}


def stored(added, layout=FrameWriter):
    return written(lambda writer: [writer.add(new_packer().pack(document)) for document in added], layout)


def opened(streams):
    def stream(data):
        return Stream(len(data), PAGE, lambda number: data[number * PAGE : (number + 1) * PAGE])

    return documents.open_documents({name: stream(data) for name, data in streams.items()})


def merged(*sources, dead=()):
    def fill(writer):
        for streams in sources:
            live = [n for n in range(len(decoder.stored_documents(streams))) if n not in dead]
            writer.copy(opened(streams), live, dead)

    return written(fill)


def dictionaries(streams):
    return [dictionary for _, dictionary in decoder.spans(streams)]


def test_a_dictionary_lasts_until_the_corpus_drifts():
    steady, drifting = topic("oak", 900), topic("oak", 450) + topic("elm", 450)
    assert [len(dictionaries(stored(added))) for added in (steady, drifting)] == [1, 2]
    assert decoder.stored_documents(stored(drifting)) == drifting
    assert len(stored(drifting)["documents"]) < 1.2 * len(stored(steady)["documents"])


def test_small_commits_train_nothing_and_a_merge_pools_them():
    parts = [topic("oak", 200)[start : start + 20] for start in range(0, 200, 20)]
    sources = list(map(stored, parts))
    assert {source["dictionaries"] + source["dictionaries.index"] for source in sources} == {b""}
    pooled = merged(*sources)
    assert decoder.stored_documents(pooled) == topic("oak", 200)
    assert len(pooled["documents"]) < sum(len(source["documents"]) for source in sources) / 2


def test_a_merge_copies_long_spans_still_compressed(monkeypatch):
    huge = [{"id": "huge", "text": random.Random(1).randbytes(9000)}]
    sources = stored(topic("oak", 300)), stored(huge), stored(topic("elm", 300))
    monkeypatch.setattr(compression, "_compressor", pytest.fail)
    result = merged(*sources)
    assert list(map(bool, dictionaries(result))) == [True, False, True]
    assert decoder.stored_documents(result) == topic("oak", 300) + huge + topic("elm", 300)


def test_no_dictionary_quotes_a_deleted_document_after_a_merge():
    secret = "the combination of the safe is 4815162342"
    added = [each | {"note": secret} if n < 100 else each for n, each in enumerate(topic("oak", 220))]
    source = stored(added)
    assert secret.encode() in source["dictionaries"]
    result = merged(source, dead=range(100))
    assert decoder.stored_documents(result) == added[100:]
    assert b"4815162342" not in result["dictionaries"]


def test_the_bundles_of_format_1_merge_into_frames():
    added = topic("oak", 200)
    result = merged(stored(added, BundleWriter), dead=[0])
    assert (decoder.stored_documents(result), len(dictionaries(result))) == (added[1:], 1)


@pytest.mark.parametrize("text", ["", "a" * 3000, None])
def test_documents_that_teach_nothing(text):
    rng = random.Random(2)
    added = [{"text": rng.randbytes(300) if text is None else text} for _ in range(300 if text != "" else 3000)]
    assert list(map(opened(stored(added)).get, range(len(added)))) == added


def test_threads_share_a_bounded_number_of_decompressors(monkeypatch):
    monkeypatch.setattr(documents, "_KEPT_DECOMPRESSORS", 3)
    added = [document for name in ("oak", "elm", "ash", "yew") for document in topic(name, 225)]
    reader, numbers = opened(stored(added)), random.Random(3).sample(range(900), 900)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.get, numbers)) == [added[number] for number in numbers]
    assert len(documents._decompressors) < 3 + 4  # Each thread may add one after the others have made room.


@pytest.mark.parametrize("layout", [FrameWriter, BundleWriter])
def test_damage_raises_only_corrupt_index(layout):
    rng, sound = random.Random(4), stored(topic("oak", 225) + topic("elm", 100), layout)
    for name, data in sound.items():
        refused = 0
        for _ in range(60):
            damaged = bytearray(data)
            damaged[rng.randrange(min(len(data), 150))] = rng.randrange(256)
            reader, numbers = opened(sound | {name: bytes(damaged)}), [*range(20), 300]
            with suppress(CorruptIndex):
                reader.stored_bytes(numbers)
                written(lambda writer, reader=reader, numbers=numbers: writer.copy(reader, numbers, []), layout)
            try:
                assert all(type(reader.get(number)) is dict for number in numbers)
            except CorruptIndex:
                refused += 1
        assert refused, name


def test_a_frame_that_claims_to_be_vast_is_damage():
    frame = b"\xe0" + (1 << 60).to_bytes(8, "little") + b"\x01\0\0"
    streams = stored([]) | {"documents": frame, "documents.index": bytes(8) + len(frame).to_bytes(8, "little")}
    with pytest.raises(CorruptIndex, match="decompress"):
        opened(streams).get(0)


def test_an_index_keeps_its_documents_through_deletes_and_merges(tmp_path):
    oaks, elms = topic("oak", 500), topic("elm", 300)
    with Index.create(tmp_path) as index:
        for batch in oaks, elms, topic("ash", 3):
            index.add(batch)
        index.delete(["elm7", "ash0"])
        live = oaks + elms[:7] + elms[8:] + topic("ash", 3)[1:]
        assert list(index.documents()) == live
        index.optimize()
        assert index.check().documents == len(live)
        assert all(hit.document == elms[int(hit.id[3:])] for hit in index.search(elms[0]["text"]))
    [(_, streams)] = decoder.read_segments(decoder.read_values(tmp_path))
    assert (decoder.stored_documents(streams), len(dictionaries(streams))) == (live, 2)
