"""Starting a private Dask cluster on this machine, or joining one that runs elsewhere."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec

import dask
from distributed import Client, LocalCluster

from facevalue.errors import FacevalueError, UsageError, import_extra
from facevalue.files import StrPath

MAX_WORKERS = 1024
CONNECT_SECONDS = 10
_LOOPBACK = "127.0.0.1"
_ONE_THREAD = dict.fromkeys(
    ("FACEVALUE_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"
)
_SET_BY_DASK = ("PYTHONHASHSEED", "__DASK_PARENT_PID")
# Dask would keep its last thousand messages for debugging, with all the items in them.
_NO_MESSAGE_LOG = {"distributed.admin.low-level-log-length": 0}
_CONFIG = {
    **_NO_MESSAGE_LOG,
    "distributed.scheduler.allowed-failures": 1,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # With a worker on every core, Dask's watch on itself would take its time from them.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.active-memory-manager.start": False,
    # In place of Dask's own, which make every large array cost fresh pages from the system.
    "distributed.nanny.pre-spawn-environ": _ONE_THREAD,
}
# Ctrl-C reaches every process on the terminal. The coordinator alone should act on it.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"


@contextmanager
def local_cluster(workers: int) -> Iterator[Client]:
    """One-thread workers on loopback.

    Whoever reaches a Dask port can run code as its owner, and on a shared machine every user can
    reach loopback. So each link needs a TLS certificate that only this run has.
    """
    if workers > MAX_WORKERS:
        raise UsageError(f"--workers is limited to {MAX_WORKERS}; for more, use --scheduler")
    import_extra("cryptography", "cluster")
    with (
        _spawning_plainly(),
        dask.config.set(_CONFIG),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            security=True,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # the models are memory that Dask cannot spill; it would pause for good
            silence_logs=logging.CRITICAL,
            preload=[_IGNORE_CTRL_C],
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def join_cluster(scheduler: StrPath | Client) -> Iterator[Client]:
    """A running cluster: by its address, by its `--scheduler-file`, or by the caller's client."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not (address := os.fspath(scheduler).strip()):
        raise UsageError("--scheduler needs an address, such as tcp://node1:8786")
    where = {"scheduler_file" if os.path.isfile(address) else "address": address}  # noqa: PTH113
    try:
        with dask.config.set(_NO_MESSAGE_LOG):
            client = Client(**where, set_as_default=False, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        raise FacevalueError(
            f"cannot reach a Dask scheduler at {address} ({error}); "
            "check that it is running, and give the address that it prints"
        ) from error
    with client:
        yield client


@contextmanager
def _spawning_plainly() -> Iterator[None]:
    """Start workers without running the caller's script again, and leave its environment as it was.

    A spawned process imports the main module unless that module's own name is `__main__`. Workers
    need nothing from it, and a script with no main guard would start a cluster in each.
    """
    main = sys.modules["__main__"]
    spec = getattr(main, "__spec__", None)
    before = {name: os.environ.get(name) for name in (*_ONE_THREAD, *_SET_BY_DASK)}
    main.__spec__ = ModuleSpec("__main__", None)
    os.environ.update(_ONE_THREAD)
    try:
        yield
    finally:
        main.__spec__ = spec
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
