import functools
import hashlib
import http.server
import logging
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import torch
from stylegan_support import random_tensors, save_rosinality

from facevalue.download import Remote
from facevalue.errors import FacevalueError, UsageError
from facevalue.spaces.stylegan import checkpoint, load_space
from facevalue.spaces.stylegan.checkpoint import locate, read_weights


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_the_three_formats_give_one_identity(tiny):
    assert read_weights(tiny).identity == read_weights(tiny.with_name("tiny-tf.pkl")).identity


@pytest.mark.parametrize("zipped", [True, False])
def test_both_of_pytorchs_formats_are_read(tmp_path, zipped):
    tensors = random_tensors()
    tensors["mapping.fc0.weight"] = np.asfortranarray(tensors["mapping.fc0.weight"])
    path = save_rosinality(tensors, tmp_path / "net.pt", _use_new_zipfile_serialization=zipped)
    np.testing.assert_equal(read_weights(path).tensors, tensors)


def test_numpy_2_names_are_read(data, tmp_path):
    original = data / "stylegan2" / "tiny-ada.pkl"
    renamed = original.read_bytes().replace(b"cnumpy.core.", b"cnumpy._core.")
    assert renamed != original.read_bytes()
    (tmp_path / "new.pkl").write_bytes(renamed)
    assert read_weights(tmp_path / "new.pkl").identity == read_weights(original).identity


@pytest.mark.parametrize("kind", ["2", "4", "zip", "nested"])
def test_any_other_global_is_named_and_never_run(tmp_path, kind):
    path, contents = tmp_path / "net.pkl", {"g_ema": MakesFolder(tmp_path / "ran")}
    if kind == "zip":
        torch.save(contents, path)
    elif kind == "nested":  # where PyTorch would hand an inner pickle to `torch.load`

        class Storage:
            def __reduce__(self):
                return torch.storage._load_from_bytes, (pickle.dumps(contents),)

        class Tensor:
            def __reduce__(self):
                return torch._utils._rebuild_tensor_v2, (Storage(), 0, (), (), False, {})

        path.write_bytes(pickle.dumps({"g_ema": {}, "latent_avg": Tensor()}))
    else:
        path.write_bytes(pickle.dumps(contents, int(kind)))
    with pytest.raises(FacevalueError, match=r"net\.pkl names '\w+\.mkdir'"):
        read_weights(path)
    assert not (tmp_path / "ran").exists()


def test_a_truncated_file_is_refused(tiny, tmp_path):
    whole = tiny.read_bytes()
    for length in (0, 1, 300, len(whole) // 2, len(whole) - 1):
        (tmp_path / "cut").write_bytes(whole[:length])
        with pytest.raises(FacevalueError, match=r"cut is (truncated|empty)"):
            read_weights(tmp_path / "cut")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda net: net.pop("to_rgbs.0.bias"), "it has no to_rgbs.0.bias"),
        (lambda net: net.update(skip=torch.ones(1)), "it also has 'skip'"),
        (lambda net: net.update({"x.kernel": torch.ones(4, 4)}), "resampling filter"),
        (lambda net: net.update({"style.1.bias": torch.ones(3)}), r"shape \[3\], not \[16\]"),
        (lambda net: net["style.1.bias"].fill_(np.nan), "not numbers"),
    ],
)
def test_another_architecture_is_refused_with_the_reason(faceless, tmp_path, change, reason):
    contents = torch.load(faceless, weights_only=True)
    change(contents["g_ema"])
    torch.save(contents, tmp_path / "other.pt")
    with pytest.raises(FacevalueError, match=reason):
        read_weights(tmp_path / "other.pt")


def test_a_zip_that_claims_a_huge_part_is_refused_before_it_is_read(faceless, tmp_path):
    content = bytearray(faceless.read_bytes())
    size_field = content.index(b"PK\1\2") + 20
    content[size_field : size_field + 4] = b"\xff\xff\xff\x7f"
    (tmp_path / "huge.pt").write_bytes(content)
    with pytest.raises(FacevalueError, match="more bytes than it has"):
        read_weights(tmp_path / "huge.pt")


def test_options_that_change_the_arithmetic_are_refused(data, tmp_path):
    original = (data / "stylegan2" / "tiny-ada.pkl").read_bytes()
    (tmp_path / "other.pkl").write_bytes(original.replace(b"\0skip", b"\0orig"))
    with pytest.raises(FacevalueError, match="its architecture is not skip"):
        read_weights(tmp_path / "other.pkl")


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_AS")
def test_mutated_files_are_read_or_refused_within_a_cap_on_time_and_memory(data):
    script = Path(__file__).parents[2] / "benchmarks" / "stylegan_fuzz.py"
    done = subprocess.run([sys.executable, script, "60"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("refused") == 4


@pytest.fixture
def published(faceless, tmp_path, monkeypatch):
    """A local server in NVIDIA's place."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=faceless.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(checkpoint, "cache_folder", lambda: tmp_path)

        def publish(content):
            url = f"http://127.0.0.1:{server.server_port}/{faceless.name}"
            remote = Remote(url, len(content), hashlib.sha256(content).hexdigest())
            monkeypatch.setattr(checkpoint, "FFHQ", remote)

        yield publish
        server.shutdown()


def test_ffhq_is_downloaded_with_its_licence_and_checked_each_time(published, faceless, caplog):
    published(faceless.read_bytes())
    with caplog.at_level(logging.INFO, "facevalue"):
        path = locate("ffhq")
    assert "non-commercial" in caplog.text
    assert path.read_bytes() == faceless.read_bytes()
    path.write_bytes(b"something else")
    with pytest.raises(FacevalueError, match="wrong checksum"):
        locate("ffhq")


def test_a_download_with_the_wrong_checksum_is_discarded(published, faceless, tmp_path):
    published(faceless.read_bytes()[::-1])
    with pytest.raises(FacevalueError, match="wrong checksum"):
        locate("ffhq")
    assert not list(tmp_path.rglob("*.pt"))


def test_a_missing_file_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="there is no file"):
        load_space(tmp_path / "absent.pkl")


def test_without_pytorch_the_message_says_what_to_install(faceless, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(FacevalueError, match=r"pip install .*\[stylegan\]"):
        load_space(faceless)
