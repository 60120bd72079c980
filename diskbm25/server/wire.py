"""From URLs and bodies to requests, and from replies to JSON."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from .. import InvalidArgument
from ..frontend.helpers import spelt
from . import limits, messages

_Request = TypeVar("_Request", bound=messages.Request)
_TEXTS = "q", "id"  # any other parameter, left empty as forms leave them, is taken as absent
_LISTS = "ids", "fields", "sort", "keys"  # These may also be written with commas.
JSON_PARAMETERS = {  # Each has an example, for the message that refuses it.
    "where": '{"year": 2020}',
    "weights": '{"oak": 2.5}',
    "synonyms": '{"tv": ["television"]}',
    "ids": '["a", "b"]',
    "fields": '{"title": 2, "text": 1}',
    "sort": '["-year", "price"]',
    "keys": '{"tags": null, "price": [0, 10, 100]}',
}
_ENCODER = msgspec.json.Encoder(enc_hook=spelt)  # A value that JSON lacks, such as a path, is written as its text.


def from_url(sent: bytes, kind: type[_Request]) -> _Request:
    with _blaming("the URL's parameters"):
        pairs = parse_qsl(sent.decode(), keep_blank_values=True, errors="strict")
        given: dict[str, Any] = {name: value for name, value in pairs if value or name in _TEXTS}
        if len(dict(pairs)) < len(pairs):
            raise ValueError("one is given twice")
    for name in JSON_PARAMETERS:
        if name in given:
            given[name] = _structured(name, given[name])
    if "variant" in given:  # A URL turns the sign of bm25+ into a space.
        given["variant"] = given["variant"].replace(" ", "+")
    with _blaming("the URL's parameters"):
        if given.get("match", "").isdecimal():
            given["match"] = int(given["match"])
        return msgspec.convert(given, kind, strict=False)


def _structured(name: str, text: str) -> object:
    if name in _LISTS and text != "null" and not text.lstrip().startswith(("[", "{", '"')):
        return [item for item in map(str.strip, text.split(",")) if item]
    with _blaming(f"{name}, which takes JSON such as {JSON_PARAMETERS[name]}"):
        return msgspec.json.decode(text)


def from_body(sent: bytes, kind: type[_Request]) -> _Request:
    with _blaming("the body, which takes a JSON object"):
        return msgspec.json.decode(sent, type=kind)


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InvalidArgument(f"in {part}: it is nested too deeply; flatten it") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise InvalidArgument(f"in {part}: {error!s:.300}") from None


async def read_body(request: Request) -> bytes:
    """Reads a body. One that is too long is refused by its stated length, or else as soon as it passes the limit."""
    body = bytearray()
    if int(request.headers.get("content-length", 0)) <= limits.BODY_BYTES:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.BODY_BYTES:
                break
        else:
            return bytes(body)
    raise HTTPException(413, f"the body has over {limits.BODY_BYTES:,} bytes; split it")


def reply(message: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(_encode(message), status, headers, "application/json")


def pieces(message: object) -> Iterator[bytes]:
    """The message's JSON, in which no piece has more than one hit."""
    if isinstance(message, messages.Result | messages.FoundMany):
        for position, (name, field) in enumerate(_fields(message).items()):
            yield (b',"%s":' if position else b'{"%s":') % name.encode()
            yield from pieces(field)
        yield b"}"
    elif isinstance(message, Iterator):
        yield b"["
        for position, item in enumerate(message):
            if position:
                yield b","
            yield from pieces(item)
        yield b"]"
    else:
        yield _encode(message)


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply(messages.Failure(message), status, headers)


def _encode(value: object) -> bytes:
    try:
        return _ENCODER.encode(value)
    except (TypeError, UnicodeEncodeError):
        return _ENCODER.encode(_encodable(value))


def _fields(message: msgspec.Struct) -> dict[str, Any]:
    return {name: field for name, field in msgspec.structs.asdict(message).items() if field is not msgspec.UNSET}


def _encodable(value: Any) -> Any:
    """Python programs can store what msgspec will not write: lone surrogates, and keys of any type."""
    if isinstance(value, str | PurePath):
        return msgspec.Raw(json.dumps(spelt(value)))
    if isinstance(value, msgspec.Struct):
        value = _fields(value)
    if isinstance(value, dict):
        return {spelt(key).encode(errors="backslashreplace").decode(): _encodable(item) for key, item in value.items()}
    return [_encodable(item) for item in value] if isinstance(value, list | tuple | frozenset) else value
