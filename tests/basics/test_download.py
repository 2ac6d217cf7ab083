import hashlib
import http.server
import threading

import pytest

from facevalue import FacevalueError
from facevalue.download import Remote, fetch

CONTENT = bytes(range(256)) * 2000
PART = CONTENT[1000:400_000]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        self.server.starts.append(first)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = CONTENT if fault == "no ranges" else CONTENT[first : last + 1]
        self.send_response({"no ranges": 200, "missing": 404}.get(fault, 206))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"broken off": body[:200_000], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.starts, server.faults = [], []
        url = f"http://127.0.0.1:{server.server_port}/file"
        server.remote = Remote(url, len(PART), hashlib.sha256(PART).hexdigest(), 1000)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("faults", [[], ["no ranges"]])
def test_a_range_is_fetched_once(server, tmp_path, faults):
    server.faults = faults
    for _ in range(2):
        assert fetch(server.remote, tmp_path / "a").read_bytes() == PART
    assert server.starts == [1000]


@pytest.mark.parametrize(
    ("fault", "message", "resumes"),
    [("broken off", "again", True), ("garbled", "checksum", False), ("missing", "404", False)],
)
def test_a_failure_leaves_nothing_broken(server, tmp_path, fault, message, resumes):
    server.faults = [fault]
    with pytest.raises(FacevalueError, match=message):
        fetch(server.remote, tmp_path / "a")
    assert not (tmp_path / "a").exists()
    assert fetch(server.remote, tmp_path / "a").read_bytes() == PART
    assert (server.starts[1] > 1000) == resumes
