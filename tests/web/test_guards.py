import socket

import pytest
from fastapi import Request
from fastapi.testclient import TestClient

import facevalue
from facevalue.web.guards import OwnPagesOnly
from facevalue.web.server import address, listen, make_site


@pytest.fixture
def client(tmp_path):
    (tmp_path / "index.html").write_text("hello")
    site = make_site(tmp_path, uploads={"/large": 10**6})
    site.add_middleware(OwnPagesOnly, host="127.0.0.1")

    @site.post("/small")
    @site.post("/large")
    async def length(request: Request):
        return len(await request.body())

    return TestClient(site, base_url="http://127.0.0.1:8050")


@pytest.mark.parametrize(("path", "limit"), [("/small", 200_000), ("/large", 10**6)])
def test_a_body_is_limited_whether_or_not_it_declares_its_length(client, path, limit):
    assert client.post(path, content=bytes(limit)).json() == limit
    for body in (bytes(limit + 1), iter([bytes(limit), b"x"])):
        reply = client.post(path, content=body)
        assert reply.status_code == 413
        assert "too large" in reply.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:8050", "sec-fetch-site": "same-origin"}, 200),
        ({"host": "localhost:8050"}, 200),
        ({"host": "[::1]:8050"}, 200),
        ({"origin": "https://site.example"}, 403),
        ({"origin": "http://127.0.0.1:9999"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"host": "site.example:8050", "origin": "http://site.example:8050"}, 403),
        ({"host": "[broken"}, 403),
    ],
)
def test_other_sites_are_refused(client, headers, status):
    assert client.post("/small", headers=headers).status_code == status


def test_a_link_from_elsewhere_opens_the_page_which_loads_nothing_foreign(client):
    page = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert page.text == "hello"
    assert page.headers["content-security-policy"].startswith("default-src 'self';")
    assert page.headers["cache-control"] == "no-store"


def test_a_port_in_use_gets_advice():
    with listen("127.0.0.1", 0) as first:
        port = first.getsockname()[1]
        assert address(first) == f"http://127.0.0.1:{port}/"
        assert first.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        with pytest.raises(facevalue.FacevalueError, match="choose another --port"):
            listen("127.0.0.1", port)
