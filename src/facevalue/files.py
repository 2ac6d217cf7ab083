"""Where facevalue keeps things, and how it writes them without ever leaving half a file."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from facevalue.errors import UsageError

StrPath = str | os.PathLike[str]

PARAMETERS = Path(__file__).with_name("parameters")
_DRAFT = ".facevalue-draft-"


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
    draft = target.with_name(f"{_draft_stem(target)}{uuid.uuid4().hex[:8]}{Path(path).suffix}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def discard_drafts(output: StrPath) -> None:
    """Delete what killed runs left of a file, or of all the files in a folder."""
    target = Path(output).resolve()
    if target.is_dir():
        drafts = target.rglob(f"{_DRAFT}*")
    else:
        drafts = target.parent.glob(f"{_draft_stem(target)}*")
    for draft in drafts:
        draft.unlink(missing_ok=True)


def _draft_stem(target: Path) -> str:
    return f"{_DRAFT}{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-"


def refuse_overwrite(output: StrPath | None, inputs: Iterable[StrPath | None]) -> None:
    """Stop if writing `output` would replace one of the inputs, under any of its names."""
    if output is None or not Path(output).exists():
        return
    for source in inputs:
        if source is not None and Path(source).exists() and Path(source).samefile(output):
            raise UsageError(f"{output} is one of the inputs; write to another place")
