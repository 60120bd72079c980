"""The zip archives of XML that office files and books are."""

import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from lxml import etree

from ..readers.content import Unreadable

Element = etree._Element

UNPACKED_BYTES = 512 << 20
INFLATION = 200  # Real XML packs 5 to 50 times smaller, and a zip bomb 1,000 times.
_SMALL_BYTES = 8 << 20  # This much may be unpacked, however well it was packed.

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeError),
    etree.XMLSyntaxError,
)
_COMPOUND_FILE = bytes.fromhex("d0cf11e0")
_ENCRYPTED = 1  # This is a bit of a member's flags.

LOCKED = "it is locked with a password"


@contextmanager
def open_archive(path: str, kind: str) -> Iterator["Archive"]:
    """Damage that is met inside the block raises `Unreadable`. `kind` is what the file should be: "a Word file"."""
    with open(path, "rb") as file:
        if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:  # Office keeps an encrypted archive in its old format.
            raise Unreadable(f"{LOCKED}, or is in the format of Office 2003")
        try:
            with zipfile.ZipFile(file) as members:
                yield Archive(members)
        except (*_DAMAGE, OSError) as error:  # A damaged offset makes a seek fail.
            raise Unreadable(f"it is damaged, or is not {kind}") from error


class Archive:
    """Gives members by name, in any case, and refuses to unpack more than the limits allow."""

    def __init__(self, members: zipfile.ZipFile) -> None:
        self._zip = members
        self._members = {member.filename.replace("\\", "/").lower(): member for member in members.infolist()}
        self._unpacked = 0
        self._packed: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def admit(self, names: Iterable[str]) -> None:
        """Counts members that are about to be unpacked against the limits."""
        members = [self._member(name) for name in names]
        self._unpacked += sum(member.file_size for member in members)
        self._packed.update((member.filename, member.compress_size) for member in members)
        if self._unpacked > UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to over {UNPACKED_BYTES >> 20} MiB")
        if self._unpacked > _SMALL_BYTES and self._unpacked > INFLATION * sum(self._packed.values()):
            raise Unreadable(f"it unpacks to over {INFLATION} times its size, as a zip bomb does")

    def read(self, name: str) -> bytes:
        self.admit([name])
        member = self._member(name)
        with self._zip.open(member) as file:
            return file.read(member.file_size)  # With no size, all is inflated before a false header is noticed.

    def xml(self, name: str) -> Element:
        """A member's root element. Entities are not expanded, so a file cannot draw in another."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name), parser)

    def _member(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise zipfile.BadZipFile(f"{name} is missing")
        member = self._members[name.lower()]
        if member.flag_bits & _ENCRYPTED:
            raise Unreadable(LOCKED)
        return member


def resolve(source: str, link: str) -> str:
    """The name of the member that a link in the member `source` leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), unquote(link))).lstrip("/")


def local_name(element: Element) -> str:
    """A tag without its namespace, of which each format has several versions."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace, or nothing if it or the element is absent."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), "")
