"""Making a FastAPI application around a folder of plain pages, and running it."""

import contextlib
import os
import socket
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from facevalue.errors import FacevalueError
from facevalue.web.guards import BodyLimit, SecurityHeaders, refusal

LOOPBACK = "127.0.0.1"
MAX_BODY = 200_000


def make_site(pages: Path, uploads: Mapping[str, int] | None = None) -> FastAPI:
    """An application that serves `pages`. `uploads` gives the paths that take larger bodies."""
    # FastAPI would hand requests to any OpenTelemetry provider that the process has set up.
    silent: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
    site = FastAPI(openapi_url=None, redirect_slashes=False, telemetry=silent)
    site.add_middleware(BodyLimit, limit=MAX_BODY, larger=uploads or {})
    site.add_middleware(SecurityHeaders)
    site.mount("/static", StaticFiles(directory=pages))
    site.mount("/shared", StaticFiles(directory=Path(__file__).with_name("static")))

    @site.get("/")
    async def index() -> FileResponse:
        return FileResponse(pages / "index.html")

    @site.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        return refusal(error.status_code, error.detail)

    @site.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:] or first["loc"]))
        return refusal(422, encodable(f"{place}: {first['msg']}"))

    @site.exception_handler(FacevalueError)
    async def impossible(request: Request, error: FacevalueError) -> JSONResponse:
        return refusal(422, encodable(str(error)))

    @site.exception_handler(ClientDisconnect)
    async def abandoned(request: Request, error: ClientDisconnect) -> JSONResponse:
        return refusal(400, "The request was cut off.")

    return site


def listen(host: str, port: int) -> socket.socket:
    """Take the port now, so that the address can be given out. Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else str(error)
        raise FacevalueError(
            f"cannot listen on {host}, port {port} ({cause}); choose another --port or --host"
        ) from error
    # Connections inherit this. Without it each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """The URL at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(site: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl+C. There is no access log, so no visitor's address is ever written."""
    config = uvicorn.Config(
        site,
        access_log=False,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a proxy's, which would otherwise meet closed sockets
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    # On a thread of its own, since in a notebook this one already has an event loop.
    with listener, ThreadPoolExecutor(1) as pool, contextlib.suppress(KeyboardInterrupt):
        serving = pool.submit(server.run, [listener])
        try:
            while not serving.done():
                time.sleep(0.2)  # on Windows, Ctrl+C does not end a wait on the future itself
            serving.result()
        finally:
            server.should_exit = True


def encodable(text: str) -> str:
    """Without the lone surrogates that JSON can carry and UTF-8 cannot, such as half an emoji."""
    return text.encode(errors="replace").decode()
