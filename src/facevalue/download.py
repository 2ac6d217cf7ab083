"""Downloads that are pinned by checksum, resume after a break and never leave a broken file."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import filelock

from facevalue.errors import FacevalueError
from facevalue.progress import progress_bar


@dataclass(frozen=True)
class Remote:
    """The `size` bytes at `url` from `offset` on, and their SHA-256."""

    url: str
    size: int
    sha256: str
    offset: int = 0


def hub_url(repository: str, revision: str, name: str) -> str:
    """The address of a file on the Hugging Face hub, or on the mirror that HF_ENDPOINT names."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return f"{hub}/{repository}/resolve/{revision}/{name}"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(remote: Remote, path: Path, *, label: str | None = None, advice: str = "") -> Path:
    """Download to `path` unless it is there. `label` names a progress bar; `advice` ends errors."""
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    with filelock.FileLock(path.with_name(f".{path.name}.lock")):
        if path.exists():  # another process fetched it while we waited
            return path
        try:
            _complete(remote, partial, label)
        except OSError as error:  # which every error of requests is
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"status {status}" if status else error.strerror or type(error).__name__
            raise FacevalueError(
                f"could not download {remote.url} ({cause}). Check the connection and the free "
                f"disk space, then run the same command again: it resumes. {advice}".strip()
            ) from error
        if sha256_of(partial) != remote.sha256:
            partial.unlink()
            raise FacevalueError(
                f"the download of {remote.url} has the wrong checksum and was discarded. "
                f"Run the same command again; a proxy may have changed it. {advice}".strip()
            )
        partial.replace(path)
    return path


def _complete(remote: Remote, partial: Path, label: str | None) -> None:
    """Append the bytes that `partial` lacks."""
    import requests

    have = partial.stat().st_size if partial.exists() else 0
    if have >= remote.size:
        return
    start, end = remote.offset + have, remote.offset + remote.size
    headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
    with requests.get(remote.url, headers=headers, stream=True, timeout=(15, 300)) as response:
        response.raise_for_status()
        position = start if response.status_code == 206 else 0  # a server may ignore the range
        bar = progress_bar(
            label=label or "", total=remote.size, initial=have, unit="B", unit_scale=True
        )
        bar.disable = bar.disable or label is None
        with bar, partial.open("ab") as file:
            for chunk in response.iter_content(2**16):
                bar.update(file.write(chunk[max(start - position, 0) : end - position]))
                position += len(chunk)
                if position >= end:
                    return
    raise ConnectionError("it broke off early")
