"""Reads an index by docs/format.md alone. It shares no code with the engine, and asserts what the page promises."""

import io
import os
import struct
import zlib
from itertools import pairwise

import lmdb
import msgpack
import zstandard

SEGMENT_ITEMS = "id documents dead live_length recent page_size block length_shift a b streams field_lengths"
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
        segments = [[*segment, []] for segment in segments]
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
            padding, key = bytes(44 if length == 16320 else 0), page_key(shape["id"], name, number)
            page = values.get(key, bytes(length) + padding if name == "tombstones" else None)
            assert page[length:] == padding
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


def field_lengths(shape, streams):
    """Each document's, in a segment with positions and several fields."""
    table, layout = streams["lengths.fields"], "BHI"[shape["length_shift"]] * len(shape["field_lengths"])
    return list(map(list, struct.iter_unpack("<" + layout, table)))


def dead(shape, streams):
    return {n for n in range(shape["documents"]) if streams["tombstones"][n // 8] >> n % 8 & 1}


def recent(streams):
    return list(struct.iter_unpack("<II", streams["recent"]))


def filter_values(row):
    row, found = Bytes(row), []
    while row.has_more():
        found.append((row.varint(), row.read(row.varint())))
    return found


def sketch(shape, streams, key):
    """Each document's code, and each range's lower edge and whether it is exact."""
    data, ranges = Bytes(streams[f"sketch.{key}"]), []
    codes = list(data.read(shape["documents"]))
    while data.has_more():
        size, is_exact = divmod(*data.read(1), 2)
        ranges.append((data.read(size), bool(is_exact)))
    return codes, ranges


def spans(streams):
    """Each one's documents, as a range, and its dictionary."""
    firsts, ends = zip((0, 0), *struct.iter_unpack("<QQ", streams["dictionaries.index"]), strict=True)
    assert ends[-1] == len(streams["dictionaries"])
    ranges = [range(*pair) for pair in pairwise([*firsts, len(streams["documents.index"]) // 8 - 1])]
    dictionaries = [streams["dictionaries"][start:end] for start, end in pairwise([0, *ends])]
    return [(numbers, dictionary) for numbers, dictionary in zip(ranges, dictionaries, strict=True) if numbers]


def frames(streams):
    offsets = [offset for [offset] in struct.iter_unpack("<Q", streams["documents.index"])]
    assert (offsets[0], offsets[-1]) == (0, len(streams["documents"]))
    return [streams["documents"][start:end] for start, end in pairwise(offsets)]


def stored_documents(streams):
    if "dictionaries" not in streams:
        return bundled_documents(streams)
    stored, found = frames(streams), []
    for numbers, dictionary in spans(streams):
        decompress = zstandard.ZstdDecompressor(zstandard.ZstdCompressionDict(dictionary)).decompress
        found += [msgpack.unpackb(decompress(bytes.fromhex("28 b5 2f fd") + stored[number])) for number in numbers]
    return found


def bundled_documents(streams):
    frames, found = Bytes(streams["documents"]), []
    for [place] in struct.iter_unpack("<Q", streams["documents.index"]):
        frames.seek(place >> 8)
        size, count = frames.fixed("<IB")
        frame = msgpack.unpackb(zstandard.decompress(frames.read(size)))
        assert len(frame) == count
        found.append(msgpack.unpackb(frame[place & 255]))
    return found


def lexicon(shape, streams, name):
    """Each term's postings, as (document, frequency), and then its (field, position) pairs if it has any."""
    index, lists, found = list(struct.iter_unpack("<QQ", streams[f"{name}.index"])), Lists(shape, streams), {}
    positions = Positions(shape, streams) if name == "terms" and "positions" in streams else None
    for group, (prefix, _) in zip(groups(streams[name], [offset for _, offset in index]), index, strict=True):
        assert (group.varint(), group.varint()) == (lists.postings.tell(), lists.skips.tell() // 8)
        assert positions is None or group.varint() == positions.offset
        term, start = b"", len(found)
        while group.has_more():
            added, shared = divmod(group.varint(), 16)
            shared += group.varint() if shared == 15 else 0
            term = term[:shared] + group.read(added)
            found[term] = lists.read(group)
            if term.startswith(b"\xfd"):
                found[term] = word_postings(found[term], group.varint(), found[word_and_term(term)[1]])
            elif positions is not None:
                found[term] = positions.read(found[term], group.varint())
        assert len(found) - start <= 32
        assert list(found)[start][:8].ljust(8, b"\0") == prefix.to_bytes(8, "big")
    assert list(found) == sorted(found)
    assert positions is None or (positions.offset, positions.index.has_more()) == (len(streams["positions"]), False)
    return found


def word_postings(listed, majority, of_term):
    having = sorted({(document, 1) for document, *_ in of_term} - set(listed)) if majority else listed
    assert majority == (len(having) if 2 * len(having) > len(of_term) else 0)
    assert not majority or majority + len(listed) == len(of_term)
    return having


def word_and_term(key):
    word, _, link = key.removeprefix(b"\xfd").partition(b"\0")
    term = word[: link[0]] + link[1:]
    assert link[0] == len(word) or (link[0] < len(word) and word[link[0]] not in link[1:2])
    return word, term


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
        if count == 0:
            return []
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


class Positions:
    """Reads the positions of one list after another."""

    def __init__(self, shape, streams):
        self.data, self.index, self.offset = streams["positions"], Bytes(streams["positions.index"]), 0
        self.size, self.field_bits = shape["block"], (max(len(shape["field_lengths"]), 1) - 1).bit_length()

    def read(self, postings, size):
        blocks = [postings[start : start + self.size] for start in range(0, len(postings), self.size)]
        ends = self.index.fixed(f"<{len(blocks)}Q") if len(blocks) > 1 and size else [self.offset + size]
        extents, self.offset = pairwise([self.offset, *ends]), self.offset + size
        assert ends[-1] == self.offset
        if not size:
            return postings
        parts = (self.data[start:end] for start, end in extents)
        return [posting for block, part in zip(blocks, parts, strict=True) for posting in self.block(block, part)]

    def block(self, postings, data):
        counts, width, data = [frequency for _, frequency in postings], data[-1], data[:-1]
        if width != 0xFF:
            start = len(data) - (width * len(postings) + 7) // 8
            counts, data = [less + 1 for less in Bytes(data[start:]).packed(width, len(postings))], data[:start]
        runs, numbers = Bytes(data), []
        while len(numbers) < sum(counts):
            numbers += runs.packed(*runs.read(1), min(128, sum(counts) - len(numbers)))
        assert runs.tell() == len(data)
        for posting, count in zip(postings, counts, strict=True):
            yield (*posting, list(self.pairs(numbers[:count])))
            del numbers[:count]

    def pairs(self, numbers):
        latest = {}
        for number in numbers:
            step, field = divmod(number, 2**self.field_bits)
            latest[field] = latest.get(field, 0) + step
            yield field, latest[field]
