"""Where LMDB keeps its own bookkeeping in a sound file. It shares no code with the engine, which is on trial."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

KINDS = "header", "branch", "leaf", "overflow", "free list"

_PAGE_HEAD, _NODE_HEAD, _HEADER = 16, 8, 152
_PAGE_SIZE_AT, _FREE_ROOT_AT, _MAIN_ROOT_AT, _TRANSACTION_AT = 40, 80, 128, 144
_NO_PAGE = 2**64 - 1


class Span(NamedTuple):
    kind: str
    part: str
    start: int
    size: int


class Flip(NamedTuple):
    kind: str
    part: str
    bit: int

    def applied(self, data: bytes) -> bytes:
        flipped = bytearray(data)
        flipped[self.bit // 8] ^= 1 << self.bit % 8
        return bytes(flipped)


def flips(data: bytes, seed: int, kinds: tuple[str, ...] = KINDS) -> Iterator[Flip]:
    """The kinds take turns. Within one, each part is as likely as another, so long keys do not crowd out pointers."""
    rng, parts = Random(seed), defaultdict[str, dict[str, list[Span]]](dict)
    for span in spans(data):
        parts[span.kind].setdefault(span.part, []).append(span)
    while True:
        for kind in kinds:
            span = rng.choice(rng.choice(list(parts[kind].values())))
            yield Flip(kind, span.part, 8 * span.start + rng.randrange(8 * span.size))


def spans(data: bytes) -> Iterator[Span]:
    page_size, newer = _number(data, _PAGE_SIZE_AT, 4), _newer_header(data)
    for start in 0, page_size:
        yield Span("header", "any field", start, _HEADER)
        yield Span("header", "transaction", start + _TRANSACTION_AT, 1)
    for root in _FREE_ROOT_AT, _MAIN_ROOT_AT:
        yield Span("header", "root", newer + root, 2)
        if (number := _number(data, newer + root, 8)) != _NO_PAGE:
            yield from _below(data, page_size, number, root == _FREE_ROOT_AT)


def mimics_a_failed_commit(data: bytes, flip: Flip) -> bool:
    """Whether it takes two from the newer header's number. LMDB does just that when it cannot write a header."""
    field = _newer_header(data) + _TRANSACTION_AT
    return _number(flip.applied(data), field, 8) == _number(data, field, 8) - 2


def _newer_header(data: bytes) -> int:
    return max(0, _number(data, _PAGE_SIZE_AT, 4), key=lambda start: _number(data, start + _TRANSACTION_AT, 8))


def _below(data: bytes, page_size: int, number: int, is_free: bool) -> Iterator[Span]:
    page = number * page_size
    flags, offsets_end = struct.unpack_from("=HH", data, page + 10)
    is_branch = flags == 1
    kind = "free list" if is_free else "branch" if is_branch else "leaf"
    yield Span(kind, "page head", page, _PAGE_HEAD)
    yield Span(kind, "offsets", page + _PAGE_HEAD, offsets_end - _PAGE_HEAD)
    for [offset] in struct.iter_unpack("=H", data[page + _PAGE_HEAD : page + offsets_end]):
        node = page + offset
        size, node_flags, key_size = struct.unpack_from("=IHH", data, node)
        value = node + _NODE_HEAD + key_size
        yield Span(kind, "node head", node, _NODE_HEAD)
        if key_size:
            yield Span(kind, "key", node + _NODE_HEAD, key_size)
        if is_branch:
            yield Span(kind, "child", node, 2)
            yield from _below(data, page_size, size, is_free)
            continue
        if node_flags:
            first = _number(data, value, 8) * page_size
            yield Span(kind, "overflow size", node, 4)
            yield Span(kind, "overflow pointer", value, 8)
            yield Span(kind if is_free else "overflow", "overflow head", first, _PAGE_HEAD)
            value = first + _PAGE_HEAD
        if is_free:
            yield Span(kind, "list", value, size)
            for listed in range(value + 8, value + size, 8):
                yield Span(kind, "listed page", listed, 1)  # a near miss, which no test of range can find


def _number(data: bytes, start: int, size: int) -> int:
    return int(struct.unpack_from({4: "=I", 8: "=Q"}[size], data, start)[0])
