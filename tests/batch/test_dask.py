"""Real schedulers and workers, on loopback. Tasks are local functions, so they travel by value."""

import functools
import os
import socket
import subprocess
import sys

import pytest

from facevalue import threads
from facevalue.batch import run_batch
from facevalue.errors import FacevalueError

distributed = pytest.importorskip("distributed")


def run(task, items, **options):
    with run_batch(task, items, failed=lambda *why: why, label="Testing", **options) as results:
        return list(results)


@pytest.fixture
def cluster():
    """Workers in this process, which start at once."""
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, **options
    ) as cluster:
        yield cluster


def test_local_workers_survive_a_death_and_isolate_the_item_that_kills(tmp_path):
    import psutil

    def task(marker, item):
        if item == 5 and not marker.exists():
            marker.touch()
            os._exit(1)  # by chance
        if item == 150:
            os._exit(1)  # every time
        return [item, threads.count()]

    environment = dict(os.environ)
    task = functools.partial(task, tmp_path / "died")
    with run_batch(task, range(200), failed=lambda *why: why, label="", workers=2) as results:
        processes = [psutil.Process(), *psutil.Process().children()]
        links = [link for process in processes for link in process.net_connections()]
        assert {link.laddr.ip for link in links if link.status == "LISTEN"} == {"127.0.0.1"}
        results = list(results)
    assert results[150] == (150, "it crashed the worker each time it was tried")
    assert results[:150] + results[151:] == [[item, 1] for item in range(200) if item != 150]
    assert dict(os.environ) == environment


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from facevalue.batch import run_batch\n"
        "print('started')\n"
        "with run_batch(lambda x: -x, [1, 2], failed=None, label='', workers=1) as results:\n"
        "    print(list(results))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("started\n[-1, -2]\n", "")


def test_a_running_cluster_gives_what_threads_give_and_is_left_clean(cluster):
    def task(item):
        return {"sixth": 6 // item}

    items = range(-500, 500)
    assert run(task, items, scheduler=cluster.scheduler_address) == run(task, items)
    assert not [name for name in cluster.scheduler.worker_plugins if "facevalue" in name]


def test_a_facevalue_error_comes_back_from_a_worker(cluster):
    def task(item):
        raise FacevalueError("no model")

    with pytest.raises(FacevalueError, match="no model"):
        run(task, range(9), scheduler=cluster.scheduler_address)


def test_a_lost_scheduler_ends_the_run_and_the_next_resumes(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("facevalue.batch.connect.CONNECT_SECONDS", 2)
    options = {"failed": None, "label": "", "resume": tmp_path}

    def interrupted():
        with run_batch(abs, range(9999), scheduler=cluster.scheduler_address, **options) as results:
            next(results)
            cluster.close()
            list(results)

    with pytest.raises(FacevalueError, match="went away"):
        interrupted()
    with run_batch(lambda item: "new", range(9999), **options) as results:
        assert next(results) == 0


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("facevalue.batch.connect.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(FacevalueError, match=f"cannot reach a Dask scheduler at {address}"):
            run(abs, [1], scheduler=address)
