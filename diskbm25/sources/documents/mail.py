"""A mail message: who wrote to whom, what they wrote, and the names of what they attached."""

import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timezone
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

from ..readers.content import Content, Line, Unreadable
from ..readers.text import decode
from .embedded import html_lines, plain_lines

_PEOPLE = "from", "to", "cc", "bcc"
_HEADER_CHARACTERS = 1 << 15  # The parser of headers takes quadratic time.
_SIGNATURES = "application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature"
_ARMOUR = re.compile(r"(?m)^-----BEGIN PGP (?:SIGNATURE|MESSAGE|PUBLIC KEY BLOCK)-----\s*\n(?:(?!-----).*\n)*(?:-.*)?")


def read(path: str) -> Iterator[Content]:
    with open(path, "rb") as file:
        data = file.read()
    yield read_message(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def read_message(data: bytes) -> Content:
    try:
        # The newer policies parse every header as it is touched, and raise on some that real mail has.
        message = email.message_from_bytes(data, policy=email.policy.compat32)
        if not any(name in message for name in (*_PEOPLE, "subject", "date", "content-type")):
            raise Unreadable("it is not a mail message")
        return Content(_text(_header(message, "subject")), list(_message_lines(message)), _keys(message))
    except (RecursionError, ValueError) as error:
        raise Unreadable("it is damaged") from error


def _keys(message: Message) -> dict[str, Any]:
    """People are given by their addresses in lower case, since that is what a filter can match."""
    keys: dict[str, Any] = {}
    for name in _PEOPLE:
        with suppress(RecursionError):  # An address's comments can nest.
            if addresses := [address.lower() for _, address in getaddresses([_header(message, name)]) if address]:
                keys[name] = addresses[0] if name == "from" else addresses
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(_header(message, "date"))
        keys["date"] = date.replace(tzinfo=date.tzinfo or timezone.utc).astimezone(timezone.utc)
    return keys


def _message_lines(message: Message) -> Iterator[Line]:
    for name in *_PEOPLE, "subject":
        if value := _text(_header(message, name)):
            yield Line(f"{name.capitalize()}: {value}")
    yield Line("")
    yield from _part_lines(message)


def _part_lines(part: Message) -> Iterator[Line]:
    kind = part.get_content_type()
    if kind in _SIGNATURES:
        return
    if name := part.get_filename():
        yield from plain_lines(f"Attachment: {_text(name)}")
    payload: Any = part.get_payload() if part.is_multipart() else None
    if kind == "multipart/alternative" and payload:
        # The last is the richest. The plain one is often only a note that says so.
        for alternative in reversed([each for each in payload if each.get_content_type() != "text/calendar"]):
            lines = list(_part_lines(alternative))
            if any(line.text for line in lines):
                yield from lines
                break
    elif payload is not None:
        for inner in payload:
            yield from _message_lines(inner) if kind.startswith("message/") else _part_lines(inner)
    elif kind == "text/html":
        yield from html_lines(_body(part))
    elif kind == "text/plain" or kind.startswith("multipart/"):  # The latter has lost its boundaries.
        yield from plain_lines(_ARMOUR.sub("", _body(part)))


def _body(part: Message) -> str:
    data: Any = part.get_payload(decode=True)
    try:
        text: str = data.decode(part.get_content_charset("ascii"))
    except (LookupError, ValueError):  # Mail is often not in the encoding that it names.
        text = decode(data)
    if str(part.get_param("delsp")).lower() == "yes":  # The sender may have broken its lines inside words.
        text = re.sub(r" \r?\n", "", text)
    return text


def _header(message: Message, name: str) -> str:
    """A header on one line, with its encoded words still encoded."""
    values = ", ".join(value for key, value in message.raw_items() if key.lower() == name)
    data = " ".join(values[:_HEADER_CHARACTERS].split()).encode("ascii", "surrogateescape")
    return data.decode() if data.isascii() else decode(data)


def _text(header: str) -> str:
    """Decodes words such as =?utf-8?q?caf=C3=A9?=."""
    header = " ".join(header[:_HEADER_CHARACTERS].split())
    with suppress(ValueError):
        header = str(email.policy.default.header_factory("subject", header)) if "=?" in header else header
    return " ".join(header.encode("utf-8", "replace").decode().split())
