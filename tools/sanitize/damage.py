"""Damage that no checksum finds: a value is changed and sealed again, so its bytes reach the decoders."""

from collections import defaultdict
from pathlib import Path
from random import Random

import lmdb
import msgpack

from diskbm25.storage import keys

EDGES = (0, 1, 0x1F, 0x20, 0x7F, 0x80, 0xFF)  # of widths and varints


def damage_bytes(rng: Random, payload: bytes) -> bytes:
    data, at = bytearray(payload), rng.randrange(len(payload))
    span = min(rng.choice([1, 1, 2, 4, 8, 40]), len(data) - at)
    match rng.choices(["flip", "nudge", "fill", "noise", "shift", "cut"], [6, 3, 5, 3, 2, 1])[0]:
        case "flip":
            data[at] ^= 1 << rng.randrange(8)
        case "nudge":
            data[at] = (data[at] + rng.choice([-2, -1, 1, 2])) % 256
        case "fill":
            data[at : at + span] = bytes([rng.choice(EDGES)]) * span
        case "noise":
            data[at : at + span] = rng.randbytes(span)
        case "shift":
            data[at:] = data[at + span :] + data[at : at + span]
        case "cut":
            del data[at:]
    return bytes(data)


def damage_manifest(rng: Random, payload: bytes) -> bytes:
    """Change one of the numbers that the kernel is told about a segment."""
    manifest = msgpack.unpackb(payload)
    segment = rng.choice(manifest["segments"])
    sizes, field_lengths = segment[-2:]
    places = [(segment, rng.randrange(1, len(segment) - 2)), (sizes, rng.choice(list(sizes)))]
    places += [(field_lengths, rng.randrange(len(field_lengths)))] if field_lengths else []
    holder, key = rng.choice(places)
    if rng.random() < 0.1:
        segment[-1] = rng.choice([[], field_lengths[1:], [*field_lengths, 1, 1]])  # another number of fields
    else:
        old = holder[key]
        holder[key] = type(old)(rng.choice([0, 1, old + 1, abs(old - 1), old + 16, old // 2, old * 2, old * 1000]))
    return bytes(msgpack.packb(manifest))


def damage_index(rng: Random, path: Path) -> str:
    """Damage one value of a closed index, and name it. Each kind of stream is as likely as the next."""
    with lmdb.open(str(path), sync=False, map_size=1 << 30, lib_version=0) as database, database.begin(write=True) as w:
        kinds = defaultdict(list, manifest=[keys.MANIFEST])
        for key in w.cursor().iternext(values=False):
            if key.startswith(keys.SEGMENTS):
                kinds[keys.stream_of(key)].append(key)
        key = rng.choice(rng.choice(list(kinds.values())))
        damage = damage_manifest if key == keys.MANIFEST else damage_bytes
        w.put(key, keys.seal(key, damage(rng, bytes(keys.unseal(key, w.get(key))))))
    return keys.describe(key)
