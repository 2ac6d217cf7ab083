"""Running the task on some items, wherever that happens."""

import errno
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from facevalue.errors import FacevalueError

Task = Callable[[Any], Any]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@dataclass(frozen=True)
class Failure:
    """What an item gives in place of a result when it crashes its task or its worker."""

    reason: str


class Pool(Protocol):
    """Where the attempts run."""

    def chunk_size(self) -> int:
        """How many items to submit together."""

    def window(self) -> int:
        """How many chunks to keep under way."""

    def submit(self, items: Sequence[Any]) -> Callable[[], list[Any]]:
        """Start on the items. What it returns waits for their outcomes."""


def attempt(task: Task, items: Sequence[Any], stop: threading.Event) -> list[Any]:
    """Each item's result or `Failure`. An error that every later item would meet too is raised."""
    outcomes = []
    token = _stop.set(stop)
    try:
        for item in items:
            raise_if_stopped()
            try:
                outcomes.append(task(item))
            except (FacevalueError, CancelledError):
                raise
            except Exception as error:
                if isinstance(error, OSError) and error.errno in _NO_ROOM:
                    raise
                outcomes.append(Failure(f"{type(error).__name__}: {error}".removesuffix(": ")))
    finally:
        _stop.reset(token)
    return outcomes


def one_blas_thread() -> threadpool_limits:
    """Hold NumPy's matrix routines to one thread, since their rounding depends on how many."""
    import numpy  # noqa: F401 (only a library that is loaded can be limited)

    return threadpool_limits(1, user_api="blas")


def raise_if_stopped() -> None:
    """End a task whose batch has been given up, as by Ctrl-C. A long task calls this often."""
    if (stop := _stop.get()) and stop.is_set():
        raise CancelledError
