"""A pool of Dask workers, any of which may die."""

import functools
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.metadata import version
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker, Worker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from facevalue.batch.attempt import Failure, Pool, Task, attempt, one_blas_thread
from facevalue.errors import FacevalueError

log = logging.getLogger(__name__)

_CHUNK_SECONDS = 0.5  # long beside Dask's few milliseconds a task, short enough to lose
_CHUNKS_A_SECOND = 200  # from a whole cluster: a large one gets longer chunks
_MAX_CHUNK = 1000
_CHUNKS_PER_THREAD = 4
_DEATHS = 2  # how many workers must die of an item alone before it is given up


@contextmanager
def dask_pool(task: Task, connection: AbstractContextManager[Client]) -> Iterator[Pool]:
    job = _Job(task)
    with connection as client:
        try:
            client.register_plugin(job)
        except ImportError as error:
            raise FacevalueError(
                f"the cluster cannot run facevalue ({error}); install it on the scheduler "
                "and on every worker, in the same version as here"
            ) from error
        try:
            yield _Workers(client, job.name)
        finally:
            with suppress(Exception):  # a cluster that has gone needs no tidying
                client.unregister_worker_plugin(job.name)


class _Job(WorkerPlugin):
    """The task, which the scheduler hands once to each worker, present or to come."""

    def __init__(self, task: Task) -> None:
        self.name = f"facevalue-{uuid.uuid4().hex}"
        self._pickled = cloudpickle.dumps(task)
        self._version = version("facevalue")

    def setup(self, worker: Worker) -> None:
        self.stop = threading.Event()
        self._limits = one_blas_thread()

    def teardown(self, worker: Worker) -> None:
        self.stop.set()
        self._limits.restore_original_limits()

    @functools.cached_property
    def task(self) -> Task:
        if version("facevalue") != self._version:
            raise FacevalueError(
                f"a worker has facevalue {version('facevalue')}, not {self._version}; "
                "install the same version everywhere"
            )
        return pickle.loads(self._pickled)


def _work(name: str, items: bytes) -> tuple[bytes, float]:
    """On a worker: the outcomes, and the seconds an item. As bytes, Dask does not look inside."""
    job = get_worker().plugins[name]
    assert isinstance(job, _Job)
    start = time.perf_counter()
    outcomes = attempt(job.task, pickle.loads(items), job.stop)
    return cloudpickle.dumps(outcomes), (time.perf_counter() - start) / len(outcomes)


class _Workers:
    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name = client, name
        self._under_way: set[Future] = set()
        self._chunk_size = 1
        self._threads, self._counted_at = 1, -1.0

    def chunk_size(self) -> int:
        return self._chunk_size

    def window(self) -> int:
        if time.monotonic() > self._counted_at + 1:  # workers come and go
            with _connected():
                threads = sum(self._client.nthreads().values())
            if self._threads and not threads and self._client.cluster is None:
                log.info("The cluster has no workers at the moment; waiting for some.")
            self._threads, self._counted_at = threads, time.monotonic()
        return _CHUNKS_PER_THREAD * max(self._threads, 1)

    def submit(self, items: Sequence[Any]) -> Callable[[], list[Any]]:
        future = self._start(items)

        def outcomes() -> list[Any]:
            try:
                return self._finish(future)
            except KilledWorker:
                # Dask blames all that a dead worker had been given. To find the cause, let the
                # cluster fall idle and give it these items one at a time.
                for other in self._under_way:
                    self._wait(other)
                return [self._alone(item) for item in items]

        return outcomes

    def _alone(self, item: Any) -> Any:
        deaths = 0
        while deaths < _DEATHS:
            try:
                return self._finish(self._start([item]))[0]
            except KilledWorker as error:
                deaths += error.allowed_failures + 1
        return Failure("it crashed the worker each time it was tried")

    def _start(self, items: Sequence[Any]) -> Future:
        key = f"facevalue-{uuid.uuid4().hex}"
        with _connected():
            future = self._client.submit(_work, self._name, cloudpickle.dumps(items), key=key)
        self._under_way.add(future)
        return future

    def _finish(self, future: Future) -> list[Any]:
        self._under_way.remove(future)
        self._wait(future)
        with _connected():
            outcomes, seconds = future.result()
        future.release()
        fitting = int(max(_CHUNK_SECONDS, self._threads / _CHUNKS_A_SECOND) / max(seconds, 1e-9))
        self._chunk_size = max(1, min(fitting, 2 * self._chunk_size, _MAX_CHUNK))
        return pickle.loads(outcomes)

    def _wait(self, future: Future) -> None:
        while not future.done():
            with _connected(), suppress(TimeoutError):
                future.exception(timeout=2)
            self.window()  # says so if no worker is left


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise FacevalueError(
            "the Dask scheduler went away; run the same command again to resume"
        ) from error
