"""Many items through one task: in order, in flat memory, resumable, on threads or on Dask."""

from facevalue.batch.runner import run_batch

__all__ = ["run_batch"]
