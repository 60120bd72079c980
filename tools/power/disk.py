"""What a disk may hold after a power cut, given the calls that came before it.

Only what POSIX promises is assumed. A sync of a file settles its bytes and its length, `fsync` its mode too, and a
sync of a folder settles the names in it. A write to an O_DSYNC descriptor settles its own bytes alone. Every other
change may or may not have happened, sector by sector and in no order, except that a rename within a folder is atomic.
"""

import math
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tools.power.shim import Event, Kind

SECTOR = 512


@dataclass
class Node:
    """A file or a folder."""

    mode: int = 0
    length: int = 0
    content: bytearray = field(default_factory=bytearray)  # may be longer or shorter than `length`
    names: dict[str, int | None] = field(default_factory=dict)

    def write(self, offset: int, data: bytes) -> None:
        self.content.extend(bytes(max(0, offset - len(self.content))))
        self.content[offset : offset + len(data)] = data


@dataclass
class Change:
    """A change to one node, which is sure to survive any cut that comes after the event `settled`."""

    made: int
    node: int
    what: Literal["bytes", "length", "truncation", "mode", "names"]
    number: int = 0  # the offset, the length or the mode
    data: bytes = b""
    names: dict[str, int | None] = field(default_factory=dict)
    settled: float = math.inf


class Disk:
    """Starts as the folder `root` is now, with all of it synced."""

    def __init__(self, root: Path) -> None:
        self._changes: list[Change] = []
        self._modes: list[int] = []  # each node's first
        self._nodes: dict[int, int] = {}  # by inode number, which the system reuses
        self._lengths: dict[int, int] = defaultdict(int)
        self._unsettled: dict[int, list[Change]] = defaultdict(list)
        self._now = -1
        self._scan(root)

    def replay(self, events: Iterable[Event]) -> None:
        for self._now, event in enumerate(events):
            self._take(event)

    def rebuild(self, folder: Path, cut: int, survives: Callable[[], bool]) -> None:
        """Makes `folder` as a cut after `cut` events could leave it. `survives` decides each unsettled piece."""
        nodes = [Node(mode) for mode in self._modes]
        for change in self._changes:
            if change.made >= cut:
                break
            node, settled = nodes[change.node], change.settled < cut
            if change.what == "bytes" and not settled:
                for offset, sector in _sectors(change.number, change.data):
                    if survives():
                        node.write(offset, sector)
            elif settled or survives():
                _apply(change, node)
        _materialize(nodes, nodes[0], folder)

    def _scan(self, path: Path) -> int:
        status = path.stat()
        node = self._add_node(status.st_ino, status.st_mode)
        if path.is_dir():
            self._change(node, "names", names={child.name: self._scan(child) for child in path.iterdir()})
        else:
            self._write(node, 0, path.read_bytes())
        self._settle(node)
        return node

    def _take(self, event: Event) -> None:
        if event.kind == Kind.CREATE:
            self._add_node(event.inode, event.number)
        node = self._nodes[event.inode]
        match event.kind:
            case Kind.WRITE:
                self._write(node, event.number, event.payload)
            case Kind.WRITE_SYNC:  # It follows the write to an O_DSYNC descriptor, so that a cut can come between them.
                self._unsettled[node].pop().settled = self._now
            case Kind.TRUNCATE:
                self._lengths[node] = event.number
                self._change(node, "truncation", event.number)
            case Kind.CHMOD:
                self._change(node, "mode", event.number)
            case Kind.SYNC:
                self._settle(node)
            case Kind.DATA_SYNC:
                self._settle(node, but="mode")
            case Kind.FAILED_SYNC:  # Linux marks the pages clean, so that no later sync writes them.
                self._unsettled[node] = [change for change in self._unsettled[node] if change.what != "bytes"]
            case Kind.CREATE:
                self._name(event.folder, {event.payload.decode(): node})
            case Kind.REMOVE:
                self._name(event.folder, {event.payload.decode(): None})
            case Kind.RENAME:
                old, new = event.payload.decode().split("/")
                if event.number == event.folder:
                    self._name(event.folder, {old: None, new: node})
                else:
                    self._name(event.number, {old: None})
                    self._name(event.folder, {new: node})

    def _add_node(self, inode: int, mode: int) -> int:
        self._nodes[inode] = len(self._modes)
        self._modes.append(mode)
        return self._nodes[inode]

    def _change(self, node: int, *details: Any, **named: Any) -> None:
        change = Change(self._now, node, *details, **named)
        self._changes.append(change)
        self._unsettled[node].append(change)

    def _name(self, folder: int, names: dict[str, int | None]) -> None:
        self._change(self._nodes[folder], "names", names=names)

    def _write(self, node: int, offset: int, data: bytes) -> None:
        if offset + len(data) > self._lengths[node]:
            self._lengths[node] = offset + len(data)
            self._change(node, "length", self._lengths[node])
        self._change(node, "bytes", offset, data)

    def _settle(self, node: int, but: str | None = None) -> None:
        for change in self._unsettled.pop(node, []):
            if change.what == but:
                self._unsettled[node].append(change)
            else:
                change.settled = self._now


def _sectors(offset: int, data: bytes) -> Iterable[tuple[int, bytes]]:
    for boundary in range(-(offset % SECTOR), len(data), SECTOR):
        start = max(boundary, 0)
        yield offset + start, data[start : boundary + SECTOR]


def _apply(change: Change, node: Node) -> None:
    match change.what:
        case "bytes":
            node.write(change.number, change.data)
        case "length":
            node.length = change.number
        case "truncation":
            node.length = change.number
            del node.content[change.number :]
        case "mode":
            node.mode = change.number
        case "names":
            node.names.update(change.names)


def _materialize(nodes: list[Node], node: Node, path: Path) -> None:
    if stat.S_ISDIR(node.mode):
        path.mkdir()
        for name, child in node.names.items():
            if child is not None:
                _materialize(nodes, nodes[child], path / name)
    else:
        with path.open("wb") as file:
            file.write(node.content)
            file.truncate(node.length)
    path.chmod(stat.S_IMODE(node.mode))
