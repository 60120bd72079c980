"""Reads an index by docs/format.md alone. It shares no code with the engine, and asserts what the page promises."""

import io
import os
import struct
import zlib
from itertools import pairwise

import lmdb
import msgpack
import zstandard

SEGMENT_ITEMS = "id documents dead live_length recent page_size block length_shift a b streams"
RANKS = (1, 10, 30, 100, 300, 1000, 3000)


class Bytes(io.BytesIO):
    def varint(self):
        [byte] = self.read(1)
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def packed(self, width, count):
        bits = int.from_bytes(self.read((width * count + 7) // 8), "little")
        return [(bits >> width * place) % 2**width for place in range(count)]

    def fixed(self, layout):
        return struct.unpack(layout, self.read(struct.calcsize(layout)))

    def has_more(self):
        return self.tell() < len(self.getbuffer())


def without_checksum(key, value):
    assert zlib.crc32(key + value[:-4]) == int.from_bytes(value[-4:], "little")
    return value[:-4]


def read_values(path):
    """Of an index that nothing has open."""
    with lmdb.open(os.fspath(path), readonly=True, lock=False, lib_version=0) as database, database.begin() as read:
        return {key: without_checksum(key, value) for key, value in read.cursor()}


def page_key(segment, stream, page):
    return b"segment/" + struct.pack(">Q", segment) + stream.encode() + b"/" + struct.pack(">I", page)


def read_segments(values):
    """Each one's record in the manifest, and its streams."""
    if values[b"format"] == b"diskbm25 1":
        _, _, segments = msgpack.unpackb(values[b"manifest"])
    else:
        segments = msgpack.unpackb(values[b"commit"])["segments"]
    shapes = [dict(zip(SEGMENT_ITEMS.split(), segment, strict=True)) for segment in segments]
    return [(shape, read_streams(values, shape)) for shape in shapes]


def read_streams(values, shape):
    sizes = {**shape["streams"], "tombstones": -(-shape["documents"] // 64) * 8, "recent": 8 * shape["recent"]}
    streams = dict.fromkeys(sizes, b"")
    for name, size in sizes.items():
        for number, start in enumerate(range(0, size, shape["page_size"])):
            length = min(shape["page_size"], size - start)
            page = values.get(page_key(shape["id"], name, number), bytes(length) if name == "tombstones" else None)
            assert page[length:] == bytes(44 if length == 16320 else 0)
            streams[name] += page[:length]
    if waste := values.get(page_key(shape["id"], "waste", 0)):
        streams["waste"] = waste
    return streams


def groups(data, offsets):
    return [Bytes(data[start:end]) for start, end in pairwise([*offsets, len(data)])]


def rows(streams, name):
    found = []
    for group in groups(streams[name], [offset for [offset] in struct.iter_unpack("<Q", streams[f"{name}.index"])]):
        ends = group.packed(*group.read(1), 16)
        found += [group.read(end - start) for start, end in pairwise([0, *ends])]
    return found


def lengths(shape, streams):
    found = [length for [length] in struct.iter_unpack("<" + "BHI"[shape["length_shift"]], streams["lengths"])]
    if "lengths.short" in streams:
        assert list(streams["lengths.short"]) == [min(length, 255) for length in found]
    return found


def dead(shape, streams):
    return {n for n in range(shape["documents"]) if streams["tombstones"][n // 8] >> n % 8 & 1}


def recent(streams):
    return list(struct.iter_unpack("<II", streams["recent"]))


def filter_values(row):
    row, found = Bytes(row), []
    while row.has_more():
        found.append((row.varint(), row.read(row.varint())))
    return found


def stored_documents(streams):
    frames, found = Bytes(streams["documents"]), []
    for [place] in struct.iter_unpack("<Q", streams["documents.index"]):
        frames.seek(place >> 8)
        size, count = frames.fixed("<IB")
        frame = msgpack.unpackb(zstandard.decompress(frames.read(size)))
        assert len(frame) == count
        found.append(msgpack.unpackb(frame[place & 255]))
    return found


def lexicon(shape, streams, name):
    """Each term's postings, as (document, frequency)."""
    index, lists, found = list(struct.iter_unpack("<QQ", streams[f"{name}.index"])), Lists(shape, streams), {}
    for group, (prefix, _) in zip(groups(streams[name], [offset for _, offset in index]), index, strict=True):
        assert (group.varint(), group.varint()) == (lists.postings.tell(), lists.skips.tell() // 8)
        term, start = b"", len(found)
        assert start % 32 == 0
        while group.has_more():
            added, shared = divmod(group.varint(), 16)
            shared += group.varint() if shared == 15 else 0
            term = term[:shared] + group.read(added)
            found[term] = lists.read(group)
        assert list(found)[start][:8].ljust(8, b"\0") == prefix.to_bytes(8, "big")
    assert list(found) == sorted(found)
    return found


def float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


class Lists:
    """Reads posting lists one after another, given their lexicon entries."""

    def __init__(self, shape, streams):
        self.postings, self.skips = Bytes(streams["postings"]), Bytes(streams["skips"])
        self.shape, self.lengths = shape, lengths(shape, streams)

    def read(self, entry):
        count, is_single = divmod(entry.varint(), 2)
        if is_single:
            return [(count, 1)]
        first, form = entry.varint(), entry.varint()
        if count <= self.shape["block"]:
            found = self.block(first, count, form & 31, form >> 5)
        else:
            start = self.postings.tell()
            found = self.long_list(first, count)
            assert self.postings.tell() - start == form
        ranks = [rank for rank in RANKS if count >= max(rank, 10)]
        dampings = sorted(map(self.damping, found))
        assert list(entry.fixed(f"<{len(ranks)}H")) == [dampings[rank - 1] for rank in ranks]
        return found

    def long_list(self, start, count):
        found = []
        while len(found) < count:
            last, least, *widths = self.skips.fixed("<IHBB")
            block = self.block(start, min(self.shape["block"], count - len(found)), *widths)
            assert (last, least) == (block[-1][0], min(map(self.damping, block)))
            found, start = found + block, last + 1
        return found

    def block(self, start, count, gap_width, frequency_width):
        gaps, frequencies = self.postings.packed(gap_width, count), self.postings.packed(frequency_width, count)
        return [(start + place + sum(gaps[: place + 1]), frequencies[place] + 1) for place in range(count)]

    def damping(self, posting):
        document, frequency = posting
        norm = float32(float32(self.shape["a"]) + float32(float32(self.shape["b"]) * self.lengths[document]))
        return int.from_bytes(struct.pack("<f", norm / frequency)[2:], "little")
