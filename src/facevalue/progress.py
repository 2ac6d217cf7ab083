"""One progress bar for every long job: on stderr, on a terminal or in a notebook only."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm


def progress_bar(items: Iterable[Any] | None = None, *, label: str, **options: Any) -> tqdm:
    """A tqdm bar that appears once the job has taken a second, and clears itself."""
    hidden = not (sys.stderr.isatty() or "ipykernel" in sys.modules)
    return tqdm(items, desc=label, disable=hidden, delay=1, leave=False, **options)
