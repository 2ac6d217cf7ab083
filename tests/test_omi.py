"""Downloading the data set, from a server on this machine that stands in for the authors'."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

import facevalue
from facevalue import FacevalueError, omi
from facevalue.download import sha256_of

CONTENT = {f"images/{n}.jpg": np.random.default_rng(n).bytes(200_000) for n in (1, 2, 3)}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `read(name)`, lists what was `asked` for, and can be told to misbehave."""
    state = SimpleNamespace(read=CONTENT.get, asked=[], ranges=True, break_after=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name, start = self.path[1:], int(re.search(r"\d+", self.headers["Range"])[0])
            state.asked.append((name, start))
            if (content := state.read(name)) is None:
                self.send_error(404)
                return
            body = content[start:] if state.ranges else content
            self.send_response(206 if state.ranges else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: state.break_after])

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(omi, "URL", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setattr(omi, "cache_folder", lambda: tmp_path)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FACEVALUE_DATA", raising=False)
        yield state
        running.shutdown()


@pytest.fixture
def made_up(monkeypatch):
    pins = {name: (len(each), hashlib.sha256(each).hexdigest()) for name, each in CONTENT.items()}
    monkeypatch.setattr(omi, "_checksums", lambda: pins)


def test_only_the_files_asked_for_are_fetched_and_only_once(server, made_up):
    for _ in range(2):
        paths = omi.images([3, 1, 3])
    assert [path.read_bytes() for path in paths] == [CONTENT[f"images/{n}.jpg"] for n in (3, 1, 3)]
    assert sorted(server.asked) == [("images/1.jpg", 0), ("images/3.jpg", 0)]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_resumes(server, made_up, ranges):
    server.break_after = 150_000
    with pytest.raises(FacevalueError, match="it resumes"):
        omi.images([1])
    assert not (omi.folder() / "images/1.jpg").exists()

    server.break_after, server.ranges = None, ranges
    assert omi.images([1])[0].read_bytes() == CONTENT["images/1.jpg"]
    assert server.asked[-1][1] > 0


def test_a_changed_file_is_discarded(server, made_up):
    server.read = lambda name: CONTENT["images/2.jpg"]
    with pytest.raises(FacevalueError, match="wrong checksum"):
        omi.images([1])
    server.read = CONTENT.get
    assert omi.images([1])[0].read_bytes() == CONTENT["images/1.jpg"]


def test_a_file_that_is_gone_names_the_way_round(server, made_up):
    server.read = lambda name: None
    with pytest.raises(FacevalueError, match=r"404.*FACEVALUE_DATA"):
        omi.images([1])


def test_a_named_folder_is_never_filled_from_the_network(server, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEVALUE_DATA", str(tmp_path))
    with pytest.raises(FacevalueError, match="must name a folder"):
        omi.images([1])
    assert not server.asked


def test_the_pinned_checksums_are_the_data_sets(data):
    assert len(omi._checksums()) > len(omi.STIMULI)
    for name, (size, digest) in omi._checksums().items():
        path = data / "omi" / name
        assert (path.stat().st_size, sha256_of(path)) == (size, digest)


def test_generate_downloads_only_the_donors_that_it_uses(data, server):
    server.read = lambda name: (data / "omi" / name).read_bytes()
    source = facevalue.generate(1, screen=False).manifest["source"][0]
    used = {f"images/{number}.jpg" for number in re.findall(r"\d+", source)}
    assert len(used) == 4
    assert {name for name, _ in server.asked} == used
