"""The one batch runner, which `rate`, `measure`, `delineate`, `edit` and `generate` share."""

import itertools
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from facevalue.batch.attempt import Failure, Pool, Task
from facevalue.batch.fingerprint import item_key, settings_key
from facevalue.batch.in_process import thread_pool
from facevalue.batch.journal import Done, Journal, open_journal
from facevalue.errors import UsageError, import_extra
from facevalue.files import StrPath
from facevalue.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class _Entry:
    item: Any
    key: bytes = b""
    done: Done | None = None


@contextmanager
def run_batch(
    task: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    failed: Callable[[Item, str], Result],
    label: str,
    total: int | None = None,
    resume: StrPath | None = None,
    settings: Any = None,
    wrote: Callable[[Result], Iterable[StrPath]] = lambda result: (),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Iterator[Result]]:
    """Give an iterator of `task(item)` for each item, in the items' order.

    An item that crashes the task or its worker gives `failed(item, reason)`, but a FacevalueError
    stops the batch. The items may be endless. For Dask, the task and the items must pickle.

    `resume` is the output's path. With it, results pass through JSON into a journal that lasts
    until the `with` block ends well, so write the output inside the block. A later run does an item
    again only if its photo, the `settings`, or a file that `wrote(result)` lists has changed.
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    with ExitStack() as stack:
        opening = _pool(task, total, workers, scheduler)
        journal = None if resume is None else stack.enter_context(open_journal(resume))
        pool = stack.enter_context(opening)
        bar = stack.enter_context(progress_bar(label=label, total=total))

        def results() -> Iterator[Result]:
            entries = _entries(items, journal, label, settings)
            for chunk, outcomes in _in_order(pool, _chunks(pool, entries, total)):
                finished = [
                    entry.done.result if entry.done else finish(entry, next(outcomes))
                    for entry in chunk
                ]
                if journal:
                    journal.commit()
                bar.update(len(chunk))
                yield from finished

        def finish(entry: _Entry, outcome: Any) -> Result:
            if isinstance(outcome, Failure):  # not kept, so that a later run tries again
                return failed(entry.item, outcome.reason)
            return journal.record(entry.key, outcome, wrote(outcome)) if journal else outcome

        yield results()


def _pool(
    task: Task, total: int | None, workers: int | None, scheduler: Any
) -> AbstractContextManager[Pool]:
    if workers is None and scheduler is None:
        return thread_pool(task, total)
    if workers is not None and scheduler is not None:
        raise UsageError("give --workers or --scheduler, not both")
    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise UsageError(f"--workers must be a whole number from 1 up, not {workers!r}")
    import_extra("distributed", "cluster")
    from facevalue.batch import connect, dask_pool

    if workers is None:
        return dask_pool.dask_pool(task, connect.join_cluster(scheduler))
    return dask_pool.dask_pool(task, connect.local_cluster(min(workers, total or workers)))


def _entries(
    items: Iterable[Any], journal: Journal | None, label: str, settings: Any
) -> Iterator[_Entry]:
    if journal is None:
        yield from map(_Entry, items)
        return
    shared = settings_key(label, settings)
    for item in items:
        key = item_key(item, shared)  # before the work, so that a change during it counts
        yield _Entry(item, key, journal.recall(key))


def _chunks(pool: Pool, entries: Iterator[_Entry], total: int | None) -> Iterator[list[_Entry]]:
    """They get shorter toward the end, so that the workers finish together."""
    left = sys.maxsize if total is None else total
    while True:
        size = min(pool.chunk_size(), max(left // pool.window(), 1))
        if not (chunk := list(itertools.islice(entries, size))):
            return
        left -= len(chunk)
        yield chunk


def _in_order(pool: Pool, chunks: Iterator[list[_Entry]]) -> Iterator[tuple[list[_Entry], Any]]:
    """Each chunk, with an iterator of the outcomes of those of its entries that were not done."""
    window: deque[tuple[list[_Entry], Callable[[], list[Any]]]] = deque()
    while True:
        for chunk in itertools.islice(chunks, max(pool.window() - len(window), 0)):
            todo = [entry.item for entry in chunk if not entry.done]
            window.append((chunk, pool.submit(todo) if todo else list))
        if not window:
            return
        chunk, wait = window.popleft()
        yield chunk, iter(wait())
