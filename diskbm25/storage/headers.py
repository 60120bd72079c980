"""LMDB's two headers, read from the file's bytes. Transaction n writes header n % 2."""

import struct
from typing import NamedTuple

from ..errors import CorruptIndex
from ..kernel.base.nodes import read_now
from ..kernel.base.streams import file_size

HEADER_PAGES = 2
NO_PAGE = 2**64 - 1

# These follow MDB_meta, after its page's head, and MDB_db in LMDB's mdb.c.
_LAYOUT = struct.Struct("=10xH4xII16x48s48sQQ")
_SHAPE = struct.Struct("=4xHHQQQQQ")
_PAGE_SIZE = struct.Struct("=40xI")  # LMDB keeps this in a spare field of the free list's shape.
_IS_HEADER, _MAGIC, _VERSION = 8, 0xBEEFC0DE, 1
_PAGE_SIZES = {1 << shift for shift in range(9, 17)}


class Shape(NamedTuple):
    """What a header says of one tree."""

    flags: int
    depth: int
    branch_pages: int
    leaf_pages: int
    overflow_pages: int
    entries: int
    root: int


class Header(NamedTuple):
    transaction: int
    page_size: int
    last_page: int
    free: Shape
    main: Shape


def read_headers(descriptor: int) -> tuple[Header, Header]:
    """Gives the even header and the odd one. A writer may be replacing one, so they are read until they repeat."""
    before, now = None, _header_bytes(descriptor)
    while now != before:
        before, now = now, _header_bytes(descriptor)
    even, odd = _parse(now[0]), _parse(now[1])
    are_neighbours = even.transaction % 2 == 0 and abs(even.transaction - odd.transaction) == 1
    if even.page_size != odd.page_size or not (are_neighbours or even == odd):  # A new file's are the same.
        raise CorruptIndex("LMDB's two headers disagree")
    return even, odd


def latest_header(descriptor: int) -> Header:
    """Safe to call before LMDB has opened the file, which it would map at whatever size a header says."""
    header = max(read_headers(descriptor))
    if file_size(descriptor) < (header.last_page + 1) * header.page_size:
        raise CorruptIndex(f"its file is truncated to {file_size(descriptor):,} bytes, or LMDB's header is wrong")
    return header


def _header_bytes(descriptor: int) -> tuple[bytes, bytes]:
    first = _read(descriptor, 0)
    return first, _read(descriptor, _parse(first).page_size)


def _read(descriptor: int, offset: int) -> bytes:
    data = read_now(descriptor, _LAYOUT.size, offset)
    if len(data) < _LAYOUT.size:
        raise CorruptIndex(f"its file is truncated to {file_size(descriptor):,} bytes")
    return data


def _parse(data: bytes) -> Header:
    flags, magic, version, free, main, last_page, transaction = _LAYOUT.unpack(data)
    [page_size] = _PAGE_SIZE.unpack_from(data)
    if not flags & _IS_HEADER or (magic, version) != (_MAGIC, _VERSION) or page_size not in _PAGE_SIZES:
        raise CorruptIndex("one of LMDB's two headers is unreadable")
    return Header(transaction, page_size, last_page, Shape(*_SHAPE.unpack(free)), Shape(*_SHAPE.unpack(main)))
