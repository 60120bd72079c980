"""LMDB's keys, and the checksum that ends every value."""

from zlib import crc32

from ..errors import CorruptIndex, InvalidArgument

FORMAT = b"format"
SETTINGS = b"settings"
MANIFEST = b"commit"
FORMAT_1_MANIFEST = b"manifest"  # Its absence is what stops an open handle of the first release.
RECORDS = b"record/"
SEGMENTS = b"segment/"

FORMAT_NAME = b"diskbm25 "
FORMAT_VERSION = 2

# A full page is padded to this, which with LMDB's header is 16 KiB. The padding is the kernel's slack.
FULL_PAGE = 16320
FULL_VALUE = 16368
_LONGEST_RECORD_NAME = 400


def segment_prefix(segment: int) -> bytes:
    return SEGMENTS + segment.to_bytes(8, "big")


def segment_of(key: bytes) -> int:
    return int.from_bytes(key[len(SEGMENTS) : len(SEGMENTS) + 8], "big")


def stream_of(key: bytes) -> str:
    return key[len(SEGMENTS) + 8 : -5].decode("ascii", "replace")


def page_of(key: bytes) -> int:
    return int.from_bytes(key[-4:], "big")


def page_key(segment: int, stream: str, number: int) -> bytes:
    return b"%b%b/%b" % (segment_prefix(segment), stream.encode(), number.to_bytes(4, "big"))


def record_key(name: str) -> bytes:
    if not isinstance(name, str):
        raise InvalidArgument(f"a record's name is a string, not {name!r:.80}")
    encoded = name.encode("utf-8", "surrogatepass")
    if len(encoded) <= _LONGEST_RECORD_NAME:
        return RECORDS + encoded
    from hashlib import sha256

    return RECORDS + encoded[:_LONGEST_RECORD_NAME] + sha256(encoded).digest()


def record_prefix(prefix: str) -> bytes:
    return record_key(prefix)[: len(RECORDS) + _LONGEST_RECORD_NAME]


def seal(key: bytes, payload: bytes) -> bytes:
    """The checksum covers the key too, so a value under the wrong key is caught."""
    return payload + crc32(payload, crc32(key)).to_bytes(4, "little")


def seal_page(key: bytes, page: bytes) -> bytes:
    return seal(key, page.ljust(FULL_VALUE - 4, b"\0") if len(page) == FULL_PAGE else page)


def is_sealed(key: bytes, value: bytes | memoryview) -> bool:
    return len(value) >= 4 and crc32(value[:-4], crc32(key)) == int.from_bytes(value[-4:], "little")


def unseal(key: bytes, value: bytes | memoryview | None) -> bytes | memoryview:
    if value is None:
        raise CorruptIndex(f"{describe(key)} is missing")
    if not is_sealed(key, value):
        raise CorruptIndex(f"{describe(key)} fails its checksum")
    return value[:-4]


def describe(key: bytes) -> str:
    if not key.startswith(SEGMENTS):
        return f"the value {key.decode('ascii', 'replace')!r}"
    return f"page {page_of(key)} of {stream_of(key)!r} in segment {segment_of(key)}"
