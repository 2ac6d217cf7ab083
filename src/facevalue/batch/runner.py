"""The one batch runner, which `rate`, `measure`, `delineate`, `edit` and `generate` share."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from facevalue import threads
from facevalue.errors import FacevalueError
from facevalue.files import StrPath
from facevalue.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
    wrote: Callable[[Result], Iterable[StrPath]] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Iterator[Result]]:
    """Give an iterator of `task(item)` for each item, in the items' order."""
    if total is None and isinstance(items, Sized):
        total = len(items)

    def attempt(item: Item) -> Result:
        try:
            return task(item)
        except FacevalueError:
            raise
        except Exception as error:
            return failed(item, f"{type(error).__name__}: {error}")

    def results() -> Iterator[Result]:
        futures = (pool.submit(attempt, item) for item in items)
        window = deque(itertools.islice(futures, 2 * threads.count()))
        while window:
            result = window.popleft().result()
            window.extend(itertools.islice(futures, 1))
            bar.update()
            yield result

    pool = ThreadPoolExecutor(threads.count())
    try:
        with progress_bar(label=label, total=total) as bar:
            yield results()
    finally:
        pool.shutdown(cancel_futures=True)
