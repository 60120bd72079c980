"""Damage to LMDB's own pages gives the right answer or `CorruptIndex`, and `check` finds it."""

import struct
import subprocess
import sys
from contextlib import suppress
from itertools import islice
from random import Random

import pytest

from diskbm25 import CorruptIndex, Index, merge
from diskbm25.kernel.base.nodes import Nodes
from diskbm25.storage import files, keys
from diskbm25.storage.headers import NO_PAGE, read_headers
from tools.flips.__main__ import fault
from tools.flips.places import KINDS, Flip, flips, mimics_a_failed_commit, spans
from tools.flips.trials import RECORDS, REFUSED, RIGHT, USES, build, trial, use

from ..storage.support import Child, ballast, generation, raw, stored_values
from ..support import tuned


def key_span(data, wanted):
    leaves = (span for span in spans(data) if (span.kind, span.part) == ("leaf", "key"))
    return next(span for span in leaves if data[span.start : span.start + span.size] == wanted)


class Subject:
    """A sound data file, and what becomes of damaged copies of it."""

    def __init__(self, folder):
        self.sound, self.path = folder / "sound", folder / "damaged"
        self.data = build(self.sound)
        self.spans = list(spans(self.data))
        self.right = {name: use(name, self.data, self.path) for name in USES}
        with open(self.sound / "data.mdb", "rb") as file:
            self.older, self.newer = sorted(read_headers(file.fileno()))

    def outcomes(self, data, *uses):
        return trial(data, self.path, {name: self.right[name] for name in uses})

    def flipped(self, byte, bit):
        return Flip("", "", 8 * byte + bit).applied(self.data)

    def with_number(self, start, number):
        return self.data[:start] + struct.pack("=Q", number) + self.data[start + 8 :]

    def header_start(self, header):
        return header.transaction % 2 * header.page_size


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return Subject(tmp_path_factory.mktemp("pages"))


def test_a_flip_in_each_kind_of_page(subject):
    for flip in islice(flips(subject.data, seed=1), len(KINDS)):
        assert fault(flip, subject.outcomes(flip.applied(subject.data), *USES)) is None


@pytest.mark.parametrize("fillers", [2, 3])
def test_a_segment_key_that_is_out_of_order_does_not_make_the_sweep_endless(subject, tmp_path, fillers):
    """With one of these counts the key starts a leaf, where LMDB would return it without comparing it."""
    padding = [keys.page_key(2, "zz", number) for number in range(fillers)]
    values = stored_values(subject.sound) | {key: keys.seal(key, bytes(1995)) for key in padding}
    files.create(str(tmp_path / "it"), sorted(values.items()))
    data, first = (tmp_path / "it" / "data.mdb").read_bytes(), min(key for key in values if key > padding[-1])
    last_byte_of_id = key_span(data, first).start + len(keys.SEGMENTS) + 7
    damaged = Flip("leaf", "key", 8 * last_byte_of_id).applied(data)  # segment 3 becomes segment 2
    assert subject.outcomes(damaged, "write") == {"write": REFUSED}


@pytest.mark.parametrize("byte", [-1, -6], ids=["page number", "stream"])
def test_a_page_of_deletes_under_a_damaged_key_is_not_taken_for_absent(subject, byte):
    span = key_span(subject.data, keys.page_key(2, "tombstones", 1))
    damaged = subject.flipped(span.start + span.size + byte, 2)  # the keys are still in order
    assert set(subject.outcomes(damaged, "check", "search", "listing", "backup", "merge").values()) == {REFUSED}


def test_a_page_that_seems_to_be_of_no_segment_is_neither_swept_nor_left_out_of_a_copy(subject):
    span = key_span(subject.data, keys.page_key(3, "terms", 0))
    damaged = subject.flipped(span.start + len(keys.SEGMENTS), 7)
    assert set(subject.outcomes(damaged, "backup", "compact", "write").values()) == {REFUSED}
    assert (subject.path / "data.mdb").read_bytes() == damaged


def test_a_record_under_a_damaged_key_is_not_taken_for_absent(subject):
    span = key_span(subject.data, keys.record_key(RECORDS[-1]))
    damaged = subject.flipped(span.start + 1, 3)  # "rmcord/", which is still in order and outside every listing
    assert set(subject.outcomes(damaged, "record", "merge").values()) == {REFUSED}


def test_a_value_that_claims_to_outrun_the_file(subject):
    for span in islice((span for span in subject.spans if (span.kind, span.part) == ("leaf", "overflow size")), 2):
        outcomes = subject.outcomes(subject.flipped(span.start + 3, 0), "check", "search")
        assert outcomes == {"check": REFUSED, "search": REFUSED}


def test_a_page_that_is_both_free_and_in_use_is_found_and_backup_rescues_the_index(subject):
    first = next(span for span in subject.spans if span.part == "listed page")
    damaged = subject.with_number(first.start, subject.newer.main.root)  # the list is still in order
    outcomes = subject.outcomes(damaged, "check", "compact", "search", "backup")
    assert outcomes == {"check": REFUSED, "compact": REFUSED, "search": RIGHT, "backup": RIGHT}
    with pytest.raises(CorruptIndex, match=r"also in use.*`backup`"):
        use("check", damaged, subject.path)


def test_an_entry_of_the_free_list_that_is_longer_than_its_count(subject):
    span = next(span for span in subject.spans if (span.kind, span.part) == ("free list", "overflow size"))
    damaged = subject.flipped(span.start + 1, 0)
    assert subject.outcomes(damaged, "check", "backup") == {"check": REFUSED, "backup": RIGHT}


def test_a_pointer_to_an_old_version_of_a_page_is_found(subject):
    damaged = subject.with_number(subject.header_start(subject.newer) + 128, subject.older.main.root)
    assert subject.outcomes(damaged, "check", "compact") == {"check": REFUSED, "compact": REFUSED}


@pytest.mark.parametrize("commits", range(4))
def test_a_flip_in_a_header_s_number_does_not_bring_back_the_commit_before(tmp_path, commits):
    with Index.create(tmp_path) as index:
        for number in range(commits):
            index.add(generation(number))
    sound = (tmp_path / "data.mdb").read_bytes()
    for span in (span for span in spans(sound) if span.part == "transaction"):
        for flip in (Flip(span.kind, span.part, 8 * span.start + bit) for bit in (0, 1, 2, 40)):
            if not mimics_a_failed_commit(sound, flip):
                (tmp_path / "data.mdb").write_bytes(flip.applied(sound))
                with suppress(CorruptIndex), Index.open(tmp_path) as index:
                    assert index.commit == commits


def test_the_command_survives_damage_on_the_way_to_the_settings(subject, tmp_path):
    root = subject.newer.main.root * subject.newer.page_size
    (tmp_path / "data.mdb").write_bytes(subject.data[: root + 12] + struct.pack("=H", 18) + subject.data[root + 14 :])
    done = subprocess.run([sys.executable, "-m", "diskbm25", "check", tmp_path], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has only one child" in done.stderr


def test_no_bytes_lead_the_reader_of_nodes_off_its_page(subject):
    """The sanitizers give this test its teeth. Without them it shows that most damage to a page's head is refused."""
    rng, size, refused = Random(0), subject.newer.page_size, 0
    heads = [span for span in subject.spans if span.part == "page head" and span.kind != "free list"]
    for span in rng.choices(heads, k=2000):
        page = bytearray(subject.data[span.start : span.start + size])
        page[rng.choice([rng.randrange(10, 20), rng.randrange(size)])] ^= rng.randrange(1, 256)
        try:
            nodes = Nodes(bytes(page), span.start // size, span.kind == "leaf", False)
        except CorruptIndex:
            refused += 1
        else:
            for position in range(nodes.is_leaf and len(nodes)):
                assert nodes.position(nodes.entry(position)[0]) == position
    assert refused > 900


@pytest.mark.parametrize("page_size", [4096, 8192, 16384, 32768])
def test_sound_indexes_pass_at_any_page_size(tmp_path, page_size):
    """LMDB takes the size from a file's headers, so an empty file made here stands for another machine's."""
    Index.create(tmp_path / "model").close()
    empty = [struct.pack("=IHH32xQ", pad, flags, 0, NO_PAGE) for pad, flags in ((page_size, 8), (0, 0))]
    (path := tmp_path / "it").mkdir()
    with open(path / "data.mdb", "wb") as file:
        for number in 0, 1:
            head = struct.pack("=Q2xH4xII8xQ48s48sQQ", number, 8, 0xBEEFC0DE, 1, 1 << 20, *empty, 1, 0)
            file.write(head.ljust(page_size, b"\0"))
    with raw(path) as database, database.begin(write=True) as transaction:
        assert database.stat()["psize"] == page_size
        transaction.cursor().putmulti(stored_values(tmp_path / "model").items())
    with tuned(page_bytes=1024), Index.open(path) as index:
        for number in range(4):
            index.add(generation(number) + ballast(200))
            assert index.check().documents == 40
        index.backup(tmp_path / "backup")
        index.compact()
        assert index.check().documents == 40
    merge([path, tmp_path / "backup"], tmp_path / "merged")
    for name in "model", "backup", "merged":
        with Index.open(tmp_path / name) as index:
            index.check()


def test_check_raises_no_false_alarm_beside_a_writer(tmp_path):
    def write(pipe):
        with tuned(page_bytes=512, transaction_bytes=20_000), Index.open(tmp_path) as index:
            for number in range(sys.maxsize):
                index.add(generation(number) + ballast(number % 5 * 20, str(number % 3)))

    with Index.create(tmp_path) as index, Child(write) as writer:
        while index.commit < 20:
            index.check()
            assert not writer.pipe.poll()  # It would hold the writer's failure, or tell of its death.
