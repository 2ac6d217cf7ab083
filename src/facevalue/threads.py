"""How many cores facevalue uses."""

import os


def count() -> int:
    """FACEVALUE_THREADS, else OMP_NUM_THREADS, else the cores that this process may run on."""
    for name in ("FACEVALUE_THREADS", "OMP_NUM_THREADS"):
        if (value := os.environ.get(name, "")).isdecimal() and int(value):
            return int(value)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
