"""From any mix of files, folders, lists, images and arrays to named sources, in a stable order."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp"),
    *(".heic", ".heif", ".avif", ".gif"),
)


@dataclass(frozen=True, eq=False)
class Source:
    """A photo not yet read. `name` is its path as the user gave it, or `image-1`, `image-2`, ..."""

    name: str
    content: Path | bytes | Image.Image | np.ndarray

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None


@dataclass(frozen=True)
class PhotoList:
    """A UTF-8 text file that names one photo a line, relative to the working folder."""

    path: StrPath


PhotoLike = StrPath | bytes | Image.Image | np.ndarray | Source
Photos = PhotoLike | PhotoList | Iterable[PhotoLike | PhotoList]


class Sources:
    """Photos that can be counted and walked again and again without being held in memory."""

    def __init__(self, entries: list[PhotoLike | PhotoList]) -> None:
        self._entries = entries
        self._count = sum(1 for _ in self)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Source]:
        for number, entry in enumerate(self._entries, start=1):
            yield from _expand(entry, number)

    def files(self) -> Iterator[StrPath]:
        """Every file that is read, the lists included."""
        yield from (entry.path for entry in self._entries if isinstance(entry, PhotoList))
        yield from (source.path for source in self if source.path)


def collect(photos: Photos) -> Sources:
    """All the photos named. Folders are searched to any depth, with `2.jpg` before `10.jpg`."""
    if isinstance(photos, Sources):
        return photos
    if isinstance(photos, np.ndarray) and (photos.ndim == 4 or photos.dtype.kind in "OU"):
        photos = list(photos)
    if isinstance(photos, str | bytes | np.ndarray) or not isinstance(photos, Iterable):
        photos = [photos]
    entries = list(photos)
    sources = Sources(entries)
    if not len(sources):
        places = [os.fspath(entry) for entry in entries if isinstance(entry, str | os.PathLike)]
        raise FacevalueError(
            f"no photos were found{' in ' + ', '.join(places) if places else ''}; "
            "facevalue reads JPEG, PNG, WebP, TIFF, BMP, HEIC, AVIF and GIF files"
        )
    return sources


def one_source(photo: PhotoLike) -> Source:
    """The source of a command that takes a single photo."""
    sources = collect(photo)
    if len(sources) > 1:
        raise UsageError(f"this takes one photo, but {len(sources)} were given; name one file")
    return next(iter(sources))


def _expand(entry: PhotoLike | PhotoList, number: int) -> Iterator[Source]:
    if isinstance(entry, Source):
        yield entry
    elif isinstance(entry, PhotoList):
        yield from _listed(entry.path)
    elif isinstance(entry, bytes | Image.Image | np.ndarray):
        yield Source(f"image-{number}", entry)
    elif not isinstance(entry, str | os.PathLike):
        raise UsageError(f"a photo is a path, a PIL image or an array, not {type(entry).__name__}")
    elif not os.fspath(entry) or not Path(entry).exists():
        raise UsageError(f"'{entry}' does not exist")
    elif Path(entry).is_dir():
        yield from _walk(os.fspath(entry), frozenset())
    else:
        yield _file(os.fspath(entry))


def _file(name: str) -> Source:
    return Source(name, Path(name).absolute())  # a worker may have another working folder


def _listed(path: StrPath) -> Iterator[Source]:
    try:
        with Path(path).open(encoding="utf-8-sig") as lines:
            yield from (_file(line.rstrip("\n")) for line in lines if line.strip())
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read the list {path} as UTF-8 text ({error})") from error


def _walk(folder: str, above: frozenset[Path]) -> Iterator[Source]:
    real = Path(folder).resolve()
    if real in above:  # a link that leads back up
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: _natural(entry.name))
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry.is_dir():
            yield from _walk(entry.path, above | {real})
        elif entry.name.lower().endswith(SUFFIXES):
            yield _file(entry.path)


def _natural(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
