"""The default pool: a thread for each core, which share one copy of the models."""

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from facevalue import threads
from facevalue.batch.attempt import Pool, Task, attempt, one_blas_thread


@contextmanager
def thread_pool(task: Task, total: int | None) -> Iterator[Pool]:
    pool = _Threads(task, 1 if total == 1 else threads.count())
    with one_blas_thread(), closing(pool):
        yield pool


class _Threads:
    def __init__(self, task: Task, count: int) -> None:
        self._task, self._count = task, count
        self._stop = threading.Event()
        self._executor = ThreadPoolExecutor(count, thread_name_prefix="facevalue-batch")

    def chunk_size(self) -> int:
        return 1

    def window(self) -> int:
        return 1 if self._count == 1 else 4 * self._count

    def submit(self, items: Sequence[Any]) -> Callable[[], list[Any]]:
        work = functools.partial(attempt, self._task, items, self._stop)
        # Work with nothing beside it stays on the caller's thread, where Ctrl-C reaches it.
        return work if self._count == 1 else self._executor.submit(work).result

    def close(self) -> None:
        self._stop.set()
        self._executor.shutdown(cancel_futures=True)
