"""Who may ask what. Any page that the user visits can make their browser send requests to loopback."""

import hmac
import re
from collections.abc import Iterable

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .wire import failure

_PORT = re.compile(r"(?<!:):\d*\Z")
_LOOPBACK = "localhost", "127.0.0.1", "[::1]"
_POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = (
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
)


def in_url(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host


def _name(host: str) -> str:
    return _PORT.sub("", host).lower()


class Guard:
    def __init__(self, app: ASGIApp, hosts: Iterable[str], token: str | None) -> None:
        self._app = app
        self._hosts = {_name(in_url(host)) for host in (*_LOOPBACK, *hosts)}
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # A foreign name that has been pointed at this address would make its pages our own origin.
        if _name(host) not in self._hosts and _name(host) != in_url(scope["server"][0]):
            return failure(403, f"this server is not known as {host!r:.80}; start it with --allow-host if it should be")
        if scope["method"] not in ("GET", "HEAD") and _is_cross_site(headers, host):
            return failure(403, "another site's page may not send this request")
        if scope["path"].startswith("/api/") and not self._admits(headers.get("authorization", "")):
            advice = "this server needs its token, sent as Authorization: Bearer TOKEN"
            return failure(401, advice, {"WWW-Authenticate": "Bearer"})
        return None

    def _admits(self, authorization: str) -> bool:
        if self._token is None:
            return True
        scheme, _, given = authorization.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token.encode())


def _is_cross_site(headers: Headers, host: str) -> bool:
    """Browsers set these headers, and pages cannot. Other clients send neither."""
    origin = headers.get("origin")
    foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
    return foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
