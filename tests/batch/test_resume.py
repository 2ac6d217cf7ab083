import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from facevalue.batch import fingerprint, piped_output, run_batch
from facevalue.batch.journal import journal_path
from facevalue.errors import FacevalueError
from facevalue.photos.collect import collect


class Job:
    """Copies each photo to a folder, and notes which it did."""

    def __init__(self, folder):
        self.photos, self.output = folder / "photos", folder / "out"
        self.photos.mkdir()
        for name in "abc":
            (self.photos / f"{name}.jpg").write_text(name)

    def task(self, source):
        self.did.append(source.path.stem)
        copy = self.output / source.path.name
        copy.write_text(source.path.read_text())
        return {"file": str(copy), "text": (copy.read_text(), np.float32(0.5))}

    def run(self, *, finish, settings=None):
        self.did = []
        options = {"resume": self.output, "settings": settings, "wrote": lambda r: [r["file"]]}
        try:
            with run_batch(
                self.task, collect(self.photos), failed=None, label="Copying", **options
            ) as results:
                texts = [result["text"] for result in results]
                if not finish:
                    raise KeyboardInterrupt
        except KeyboardInterrupt:
            pass
        return texts


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path)
    job.first = job.run(finish=False)
    return job


def test_nothing_is_done_twice_and_the_journal_goes_at_the_end(job):
    assert job.run(finish=True) == job.first == [["a", 0.5], ["b", 0.5], ["c", 0.5]]
    assert job.did == []
    assert sorted(path.name for path in job.output.iterdir()) == ["a.jpg", "b.jpg", "c.jpg"]


def test_a_photo_is_redone_when_it_changes_under_the_same_size_and_date(job):
    photo = job.photos / "b.jpg"
    before = photo.stat()
    while photo.stat().st_ctime_ns == before.st_ctime_ns:  # a file system's clock is coarse
        photo.write_text("B")
        os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert job.run(finish=True)[1] == ["B", 0.5]
    assert job.did == ["b"]


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        (lambda job: (job.photos / "b.tem").write_text("189"), ["b"]),
        (lambda job: (job.output / "c.jpg").unlink(), ["c"]),
        (lambda job: (job.output / "a.jpg").write_text("scribbled"), ["a"]),
        (lambda job: (job.photos / "0.jpg").write_text("new"), ["0"]),
        (lambda job: (job.photos / "a.jpg").unlink(), []),
        (lambda job: journal_path(job.output).write_text("no database" * 99), ["a", "b", "c"]),
    ],
)
def test_just_what_has_changed_is_redone(job, change, redone):
    change(job)
    job.run(finish=True)
    assert sorted(job.did) == redone


def test_other_settings_or_another_version_redo_everything(job, monkeypatch, tmp_path):
    model = tmp_path / "model.npz"
    model.write_text("one")
    for settings in ({"w": np.zeros(3)}, {"w": np.ones(3)}, model):
        job.run(finish=False, settings=settings)
        assert len(job.did) == 3
    model.write_text("another")
    job.run(finish=False, settings=model)
    assert len(job.did) == 3
    monkeypatch.setattr(fingerprint, "version", lambda name: "99")
    job.run(finish=False, settings=model)
    assert len(job.did) == 3


def test_images_in_memory_are_told_apart_by_their_pixels():
    def key(content):
        return fingerprint.item_key(next(iter(collect([content]))), b"")

    black, white = (np.full((4, 4, 3), level, np.uint8) for level in (0, 255))
    for kind in (np.copy, Image.fromarray, np.ndarray.tobytes):
        assert key(kind(black)) == key(kind(black)) != key(kind(white))


def test_a_journal_that_cannot_be_opened_just_now_is_not_lost(job, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("facevalue.batch.journal._SETUP", "SELECT * FROM trouble")
        with run_batch(abs, [-1], failed=None, label="", resume=job.output) as results:
            assert list(results) == [1]
    assert "cannot resume" in caplog.text
    job.run(finish=True)
    assert job.did == []


def test_a_failure_is_tried_again(tmp_path):
    def run(task):
        with run_batch(task, [0, 1], failed=lambda *_: None, label="", resume=tmp_path) as results:
            raise FacevalueError(list(results))

    with pytest.raises(FacevalueError, match=r"\[None, 1\]"):
        run(lambda item: 1 // item)
    with pytest.raises(FacevalueError, match=r"\[5, 1\]"):
        run(lambda item: 5)


def test_a_second_run_to_the_same_output_is_refused_and_harms_nothing(tmp_path):
    options = {"failed": None, "label": "", "resume": tmp_path / "table.csv"}
    with run_batch(abs, [-1], **options) as results:
        with pytest.raises(FacevalueError, match="another run"), run_batch(abs, [], **options):
            pass
        assert journal_path(options["resume"]).exists()
        assert list(results) == [1]
    assert not list(tmp_path.iterdir())


def test_two_runs_may_print_the_same_table_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEVALUE_CACHE", str(tmp_path))
    options = {"failed": None, "label": "", "resume": piped_output()}
    with run_batch(abs, [-1], **options) as first, run_batch(abs, [-1], **options) as second:
        assert list(first) == list(second) == [1]
    assert not list(tmp_path.glob("journals/*"))


SCRIPT = """
import os, signal, sys
from facevalue.batch import run_batch
from facevalue.tables import write_rows

def task(item):
    if item == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    os.write(1, b"%d " % item)
    return {"square": item * item}

with run_batch(task, range(100), failed=None, label="", resume="squares.csv") as rows:
    write_rows(rows, {"square": int}, "squares.csv")
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_process_leaves_no_table_and_the_next_one_finishes(tmp_path):
    def run(fatal):
        command = [sys.executable, "-c", SCRIPT, fatal]
        environment = os.environ | {"FACEVALUE_THREADS": "1"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    assert run("60").returncode == -signal.SIGKILL
    assert not (tmp_path / "squares.csv").exists()
    assert run("-1").stdout.split() == [b"%d" % item for item in range(60, 100)]
    assert (tmp_path / "squares.csv").read_text().split()[1:] == [str(i * i) for i in range(100)]
    assert [path.name for path in tmp_path.iterdir()] == ["squares.csv"]
