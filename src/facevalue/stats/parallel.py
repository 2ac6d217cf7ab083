"""Many fits at once. A core for each is faster than sharing the cores within a decomposition."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from facevalue import threads

_Item, _Result = TypeVar("_Item"), TypeVar("_Result")
_WORTH_IT = range(200, 2001)  # rows: with fewer there is no work to share, with more no memory


def each_fit(
    fit: Callable[[_Item], _Result], items: Iterable[_Item], rows: int
) -> Iterator[_Result]:
    """`map`, for fits on about so many rows."""
    if rows not in _WORTH_IT:
        yield from map(fit, items)
        return
    with threadpool_limits(1), ThreadPoolExecutor(min(threads.count(), 8)) as pool:
        yield from pool.map(fit, items)
