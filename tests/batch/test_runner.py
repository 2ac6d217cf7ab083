import errno
import itertools
import threading
import time

import pytest
from threadpoolctl import ThreadpoolController

from facevalue.batch import raise_if_stopped, run_batch
from facevalue.errors import FacevalueError, UsageError


def run(task, items, **options):
    with run_batch(task, items, failed=lambda *why: why, label="Testing", **options) as results:
        return list(results)


@pytest.fixture(autouse=True, params=["1", "3"])
def _threads(request, monkeypatch):
    monkeypatch.setenv("FACEVALUE_THREADS", request.param)


def test_results_keep_the_order_of_the_items():
    def task(item):
        time.sleep(item % 3 / 500)
        return item * 2

    assert run(task, range(30)) == list(range(0, 60, 2))
    assert run(task, []) == []


def test_a_task_has_one_blas_thread_as_it_would_on_a_worker():
    def task(_):
        return ThreadpoolController().select(user_api="blas").info()

    assert {library["num_threads"] for library in run(task, [0])[0]} == {1}


def test_an_exception_spoils_only_its_own_item():
    assert run(lambda item: 6 // item, [1, 0, 2]) == [
        6,
        (0, "ZeroDivisionError: integer division or modulo by zero"),
        3,
    ]


@pytest.mark.parametrize("error", [FacevalueError("no model"), OSError(errno.ENOSPC, "full")])
def test_an_error_that_every_item_would_meet_stops_the_batch(error):
    tried = []

    def task(item):
        tried.append(item)
        raise error

    with pytest.raises(type(error)):
        run(task, range(1000))
    assert len(tried) <= 12


def test_endless_items_are_read_only_a_little_ahead():
    items = itertools.count()
    with run_batch(abs, items, failed=None, label="Testing") as results:
        assert list(itertools.islice(results, 100)) == list(range(100))
    assert next(items) <= 112


def test_giving_up_ends_a_task_that_would_never_finish():
    def task(item):
        while item:
            raise_if_stopped()
            time.sleep(0.001)

    def interrupt():
        with run_batch(task, range(50), failed=None, label="Testing") as results:
            next(results)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupt()
    assert not [thread for thread in threading.enumerate() if "batch" in thread.name]


@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 2, "scheduler": "x"}])
def test_a_wrong_way_to_spread_is_refused(options):
    with pytest.raises(UsageError, match="--workers"):
        run(abs, [1], **options)
