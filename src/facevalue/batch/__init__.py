"""Many items through one task: in order, in flat memory, resumable, on threads or on Dask."""

from facevalue.batch.attempt import raise_if_stopped
from facevalue.batch.journal import piped_output
from facevalue.batch.runner import run_batch

__all__ = ["piped_output", "raise_if_stopped", "run_batch"]
