"""Saved models and shipped parameters: arrays and JSON in one `.npz`, versioned, with no pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from facevalue.errors import FacevalueError
from facevalue.files import StrPath, atomic

MAX_BYTES = 2**30  # unpacked; real files are a thousand times smaller
_HEADER = "header.json"


@dataclass(frozen=True)
class Archive:
    arrays: dict[str, np.ndarray]
    info: dict[str, Any]


def save_archive(
    path: StrPath,
    kind: str,
    arrays: Mapping[str, np.ndarray],
    info: Mapping[str, Any] | None = None,
    *,
    version: int = 1,
) -> None:
    """Write the archive. The same contents always give the same bytes."""
    header = {"kind": kind, "version": version, "info": dict(info or {})}
    with atomic(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, indent=1).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_archive(path: StrPath, kind: str, *, version: int = 1) -> Archive:
    """Read an archive of this kind, written in this format version or an earlier one."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise FacevalueError(f"{path} unpacks to over 1 GB, so it is no {kind}")
            header = json.loads(archive.read(_HEADER))
            if header["kind"] != kind:
                raise FacevalueError(f"{path} holds a {header['kind']}, not a {kind}")
            if header["version"] > version:
                raise FacevalueError(
                    f"{path} was saved by a newer facevalue (format {header['version']}; "
                    f"this one reads up to {version}); upgrade facevalue"
                )
            names = [name for name in archive.namelist() if name != _HEADER]
            arrays = {name.removesuffix(".npy"): np.load(archive.open(name)) for name in names}
            return Archive(arrays, dict(header["info"]))
    except FileNotFoundError:
        raise FacevalueError(f"{path} does not exist") from None
    except (
        *(zipfile.BadZipFile, zlib.error, OSError, EOFError, MemoryError),
        *(KeyError, TypeError, ValueError, RuntimeError),
    ) as error:
        raise FacevalueError(
            f"{path} is damaged, or is not a facevalue {kind} ({error}); copy or make it again"
        ) from error
