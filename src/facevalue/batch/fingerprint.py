"""A digest of all that a result depends on, so that a stale result is never taken for fresh."""

import dataclasses
import hashlib
import json
import os
import pickle
from collections.abc import Mapping, Set
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.files import StrPath
from facevalue.photos.collect import Source


def settings_key(label: str, settings: Any) -> bytes:
    """The digest of what holds for a whole batch. A path there stands for its file's contents."""

    def describe(value: Any) -> Any:
        if isinstance(value, os.PathLike) and Path(value).is_file():
            return [os.fspath(value), stamp(value)]
        return _describe(value)

    return _digest(json.dumps([version("facevalue"), label, settings], default=describe).encode())


def item_key(item: Any, settings: bytes) -> bytes:
    """The digest of one item. A source stands for its photo and the delineation beside it."""
    return _digest(settings + json.dumps(item, default=_describe).encode())


def stamp(path: StrPath) -> list[int] | None:
    """What changes when a file does. A copy can keep a size and a date, but not its `ctime`."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more to make than the call does)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _describe(value: Any) -> Any:
    if isinstance(value, Source) and value.path:
        photo = os.fspath(value.path)
        stem = photo.removesuffix(value.path.suffix)
        return [value.name, photo, stamp(photo), stamp(f"{stem}.tem"), stamp(f"{stem}.TEM")]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return [value.dtype.str, value.shape, _digest(value.tobytes()).hex()]
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    try:
        return _digest(pickle.dumps(value)).hex()
    except (OSError, ValueError):  # a PIL image that cannot be decoded, which the task will report
        return None


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
