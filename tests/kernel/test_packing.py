"""Bit packing at every width. Real corpora reach only the narrow ones, so these blocks are made by hand."""

from collections import defaultdict
from itertools import accumulate
from random import Random

import pytest

from diskbm25 import CorruptIndex
from diskbm25.kernel.base.streams import Sink
from diskbm25.kernel.codec.blocks import LOOPS, use_loops
from diskbm25.kernel.codec.rows import RowWriter
from diskbm25.kernel.segments.reader import SegmentReader
from diskbm25.kernel.writing.encoder import Encoder
from diskbm25.kernel.writing.merger import Merger

from .support import PAGE, segment_of

MOST_DOCUMENTS = 2**31 - 1
COUNTS = (2, 7, 8, 9, 16, 17, 63, 127, 128)  # around the vectors' eight and sixteen lanes


@pytest.fixture(autouse=True, params=LOOPS)
def loops(request):
    assert use_loops(request.param)
    yield
    use_loops()


def packed(numbers, width):
    bits = sum(number << width * place for place, number in enumerate(numbers))
    return bits.to_bytes((width * len(numbers) + 7) // 8, "little")


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def one_list(gaps, gap_width, frequencies, frequency_width):
    """The streams of a segment whose one term is `t`."""
    entry = varint(len(gaps) << 1) + varint(0) + varint(frequency_width << 5 | gap_width)
    ranked = bytes(2 * sum(len(gaps) >= least for least in (10, 10, 30, 100)))
    return {
        "terms": b"\0\0\x10t" + entry + ranked,
        "terms.index": b"t".rjust(8, b"\0") + bytes(8),
        "postings": packed(gaps, gap_width) + packed([frequency - 1 for frequency in frequencies], frequency_width),
    }


def random_frequencies(rng, width, count):
    """One of them needs every bit."""
    frequencies = [rng.getrandbits(width) + 1 for _ in range(count)]
    frequencies[rng.randrange(count)] = 2**width
    return frequencies


@pytest.mark.parametrize("width", range(32))
def test_blocks_unpack(width):
    rng = Random(width)
    for count in COUNTS:
        gaps = [rng.getrandbits(min(width, 22)) for _ in range(count)]  # their sum must stay in the segment
        gaps[rng.randrange(count)] |= 2**width // 2 | rng.getrandbits(min(width, 29))
        documents = [total + place for place, total in enumerate(accumulate(gaps))]
        frequencies = random_frequencies(rng, 31 - width, count)
        reader = SegmentReader(segment_of(MOST_DOCUMENTS, one_list(gaps, width, frequencies, 31 - width)))

        assert list(map(list, reader.postings(b"t", 0))) == [documents, frequencies]
        assert [reader.frequency(b"t", document) for document in documents] == frequencies


@pytest.mark.parametrize("width", range(32))
def test_blocks_pack(width):
    """A merge is the way to hand the encoder any numbers."""
    rng = Random(width)
    for count in COUNTS:
        frequencies = random_frequencies(rng, width, count)
        empty_ids = {"ids": bytes(8), "ids.index": packed(range(8), 64)}
        source = segment_of(count, one_list([0] * count, 0, frequencies, 31) | empty_ids)
        assert merged_postings(source) == packed([frequency - 1 for frequency in frequencies], width)


def merged_postings(source):
    pages, sinks = defaultdict(list), {}

    def sink(name):
        return sinks.setdefault(name, Sink(PAGE, lambda _, page: pages[name].append(page)))

    Merger([source]).write(Encoder(sink, 128, 1, 1, 1, 1), RowWriter(sink("ids"), sink("ids.index")), None)
    sinks["postings"].close()
    return b"".join(pages["postings"])


@pytest.mark.parametrize("width", range(24, 32))
def test_gaps_that_wrap_round_are_damage(width):
    reader = SegmentReader(segment_of(MOST_DOCUMENTS, one_list([2**width - 1] * 128, width, [1] * 128, 0)))
    with pytest.raises(CorruptIndex):
        reader.postings(b"t", 0)
