"""Writes stored documents, a zstd frame each, and trains the dictionaries that make such small frames pay."""

import struct
from collections.abc import Callable, Iterable
from itertools import groupby

from ..kernel.base.streams import Sink
from .documents import MAGIC, SPAN, DocumentReader, FrameReader

_BATCH_BYTES = 4 << 20  # A dictionary is chosen for so much at a time, so that it follows a drifting corpus.
_OBJECT_BYTES = 40  # what a waiting document takes besides its own
_DICTIONARY_BYTES = 8000  # Four times as much saves nothing at zstd's quickest level.
_SAMPLE_BYTES = 128 << 10  # to train on; a smaller commit trains nothing
_PIECE_BYTES = 2048  # of a document in a sample: further on, its own text serves it better than a dictionary
_LEAST_GAIN = 0.06  # The fewer the dictionaries, the more often a hit's is at hand.
_LEAST_COPIED_BYTES = 256 << 10  # A merge pools shorter spans, so that small commits come to share a dictionary.
_OFFSET = struct.Struct("<Q")


class FrameWriter:
    """Documents wait on the heap until there are enough to train on, or until they take `most_waiting` bytes."""

    def __init__(self, sink: Callable[[str], Sink], most_waiting: float = _BATCH_BYTES) -> None:
        self._most_waiting = min(most_waiting, _BATCH_BYTES)
        self._frames, self._offsets = sink("documents"), sink("documents.index")
        self._dictionaries, self._spans = sink("dictionaries"), sink("dictionaries.index")
        self._offsets.write(_OFFSET.pack(0))
        self._dictionary = b""
        self._waiting: list[bytes] = []
        self._waiting_bytes = 0

    def add(self, packed: bytes) -> None:
        self._waiting.append(packed)
        self._waiting_bytes += len(packed) + _OBJECT_BYTES
        if self._waiting_bytes >= self._most_waiting:
            self.flush()

    def copy(self, source: DocumentReader, live: Iterable[int], dead: Iterable[int]) -> None:
        """Long spans are copied still compressed.

        A dictionary quotes its span's documents, so it is dropped with any of them: nothing deleted outlives a merge.
        """
        if not isinstance(source, FrameReader):
            return self._compress_again(source, live)
        with_dead = set(map(source.span_of, dead))
        for span, numbers in groupby(live, source.span_of):
            dictionary = source.dictionary(span)
            if source.span_bytes(span) < _LEAST_COPIED_BYTES or (dictionary and span in with_dead):
                self._compress_again(source, numbers)
            else:
                self.flush()
                self._use(dictionary)
                self._write(map(source.frame, numbers))

    def flush(self) -> None:
        if self._waiting:
            self._use(_best_dictionary(self._waiting, self._dictionary))
            self._write(frame[len(MAGIC) :] for frame in map(_compressor(self._dictionary), self._waiting))
            self._waiting, self._waiting_bytes = [], 0

    def _compress_again(self, source: DocumentReader, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.add(source.packed(number))

    def _use(self, dictionary: bytes) -> None:
        if dictionary != self._dictionary:
            self._dictionary = dictionary
            self._dictionaries.write(dictionary)
            self._spans.write(SPAN.pack(len(self._offsets) // _OFFSET.size - 1, len(self._dictionaries)))

    def _write(self, frames: Iterable[bytes]) -> None:
        for frame in frames:
            self._frames.write(frame)
            self._offsets.write(_OFFSET.pack(len(self._frames)))


def _compressor(dictionary: bytes) -> Callable[[bytes], bytes]:
    import zstandard

    prepared = zstandard.ZstdCompressionDict(dictionary) if dictionary else None
    return zstandard.ZstdCompressor(level=1, dict_data=prepared, write_dict_id=False).compress


def _best_dictionary(batch: list[bytes], current: bytes) -> bytes:
    """One trained on a sample of the batch, if a trial on other documents shows that it pays for itself."""
    import zstandard

    pieces = [packed[:_PIECE_BYTES] for packed in batch]
    size = sum(map(len, pieces))
    if size < _SAMPLE_BYTES:
        return current
    step = size // _SAMPLE_BYTES | 1  # An even step would see only one of two kinds of document that alternate.
    try:
        # Given the lengths `k` and `d` of what it picks and compares, zstd makes one pass and tries no others.
        trained = zstandard.train_dictionary(_DICTIONARY_BYTES, [*pieces[::step]], k=200, d=8, f=16, steps=1, level=1)
    except zstandard.ZstdError:  # It found nothing to pick.
        return current
    # The trial is of pieces that the sample lacks, a fifth as many, and its sizes are scaled up to the whole batch.
    fresh, trial = trained.as_bytes(), pieces[step // 2 :: 5 * step]
    before, after = (5 * step * sum(map(len, map(_compressor(each), trial))) for each in (current, fresh))
    return fresh if after + len(fresh) < before * (1 - _LEAST_GAIN) else current
