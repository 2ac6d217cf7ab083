"""ASGI middleware that every request passes: limits on its size and on where it comes from."""

import ipaddress
from abc import ABC, abstractmethod
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),  # a study's address holds the participant's id
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),  # no face is left in a browser's cache on disk
]


def refusal(status: int, message: str, **more: object) -> JSONResponse:
    """The one shape of every error reply. The pages show `error` as it is."""
    return JSONResponse({"error": message, **more}, status)


class _Guard(ABC):
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.guard if scope["type"] == "http" else self.app)(scope, receive, send)

    @abstractmethod
    async def guard(self, scope: Scope, receive: Receive, send: Send) -> None: ...


class SecurityHeaders(_Guard):
    """Let pages load nothing from other hosts, and let other hosts embed nothing of ours."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await self.app(scope, receive, send_with_headers)


class BodyLimit(_Guard):
    """Refuse a body of over `limit` bytes (or `larger[path]`), declared or sent in chunks."""

    def __init__(self, app: ASGIApp, limit: int, larger: Mapping[str, int]) -> None:
        self.app, self.limit, self.larger = app, limit, larger

    async def guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = self.larger.get(scope["path"], self.limit)
        size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 1000} kB"
        too_large = f"This is too large to send: the limit is {size}."
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            await refusal(413, too_large)(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        await self.app(scope, receive_within_limit, send)


class OwnPagesOnly(_Guard):
    """Refuse requests that another site makes through the user's browser.

    A site can send them outright, which `Origin` and `Sec-Fetch-Site` show, or point its own name
    at this machine (DNS rebinding), which `Host` shows. An IP address cannot be rebound.
    """

    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app, self.names = app, {"localhost", host.lower()}

    async def guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        followed_link = scope["path"] == "/" and scope["method"] == "GET"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        foreign |= headers.get("origin") not in (None, f"http://{host}")
        if self._is_ours(host) and (followed_link or not foreign):
            await self.app(scope, receive, send)
        else:
            await refusal(403, "The app answers only its own pages.")(scope, receive, send)

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
