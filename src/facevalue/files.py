"""Where facevalue keeps things, and how it writes them without ever leaving half a file."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from facevalue.errors import UsageError

StrPath = str | os.PathLike[str]

PARAMETERS = Path(__file__).with_name("parameters")


def cache_folder() -> Path:
    """The folder for downloads and for all that can be computed again."""
    return Path(os.environ.get("FACEVALUE_CACHE") or platformdirs.user_cache_dir("facevalue"))


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Give a hidden path with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(path).resolve()
    if target.is_dir():
        raise UsageError(f"{path} is a folder; name a file to write")
    if target.exists() and not target.is_file():
        raise UsageError(f"{path} is a device or a pipe; name a file to write")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part{Path(path).suffix}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def refuse_overwrite(output: StrPath | None, inputs: Iterable[StrPath | None]) -> None:
    """Stop if writing `output` would replace one of the inputs, under any of its names."""
    if output is None or not Path(output).exists():
        return
    for source in inputs:
        if source is not None and Path(source).exists() and Path(source).samefile(output):
            raise UsageError(f"{output} is one of the inputs; write to another place")
