"""A network's own samples, each described once and kept: they cost minutes at full size."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress

import filelock
import numpy as np
from torch import Tensor

from facevalue.archive import load_archive, save_archive
from facevalue.batch import raise_if_stopped
from facevalue.errors import FacevalueError
from facevalue.progress import progress_bar
from facevalue.spaces.stylegan.checkpoint import cached
from facevalue.spaces.stylegan.generator import Generator

_FIRST_SEED = 3_000_000_000  # far from any that a user would generate
_KIND = "table of samples"
_SAVE_SECONDS = 30


def described_samples(
    generator: Generator,
    describe: Callable[[Tensor], np.ndarray],
    count: int,
    *,
    psi: float,
    name: str,
    label: str,
) -> tuple[np.ndarray, np.ndarray]:
    """The first samples' latents [count, width], and what `describe` makes of their images.

    `name` stands for `describe` and `psi` in the cache. Work that is cut short is taken up again.
    """
    ws = generator.mapping(generator.draw(range(_FIRST_SEED, _FIRST_SEED + count)), psi)[:, 0]
    key = hashlib.sha256(name.encode()).hexdigest()[:16]
    path = cached(generator.identity, f"samples-{key}.npz")
    path.parent.mkdir(parents=True, exist_ok=True)
    together = max(1, 512 // generator.resolution)
    with filelock.FileLock(path.with_suffix(".lock")):
        rows: list[np.ndarray] = []
        with suppress(FacevalueError, KeyError):  # absent or damaged
            rows = list(load_archive(path, _KIND).arrays["rows"])
        saved_at = time.monotonic()
        with progress_bar(label=label, total=count, initial=min(len(rows), count)) as bar:
            while len(rows) < count:
                raise_if_stopped()
                described = describe(generator.render(ws[len(rows) : len(rows) + together]))
                rows += list(described.astype(np.float32))
                bar.update(len(described))
                if len(rows) == count or time.monotonic() > saved_at + _SAVE_SECONDS:
                    save_archive(path, _KIND, {"rows": np.array(rows)})
                    saved_at = time.monotonic()
    return ws.cpu().numpy(), np.array(rows[:count])
