"""Many fits at once. A core for each is faster than sharing the cores within a decomposition."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from facevalue import threads

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_SMALL = 200  # rows: a smaller fit spends its time in Python, which threads cannot share
_LARGE = 2000  # a larger one keeps every core busy, and needs the memory


def each_fit(
    fit: Callable[[_Item], _Result], items: Iterable[_Item], rows: int
) -> Iterator[_Result]:
    """`map`, for fits on about so many rows."""
    if rows > _LARGE:
        yield from map(fit, items)
        return
    workers = 1 if rows < _SMALL else min(threads.count(), 8)
    with threadpool_limits(1), ThreadPoolExecutor(workers) as pool:
        yield from pool.map(fit, items)
