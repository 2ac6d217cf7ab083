"""Names for the files made from many photos, which never collide and never replace an input."""

import csv
import itertools
import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from facevalue.errors import UsageError
from facevalue.files import StrPath
from facevalue.photos.collect import Source
from facevalue.photos.provenance import history
from facevalue.photos.write import ANIMATION_SUFFIXES, IMAGE_SUFFIXES

log = logging.getLogger(__name__)

_LONGEST_NAME = 255  # bytes, on every common file system
_UNWRITTEN = (".bmp", ".heic", ".heif", ".avif", ".svg", ".pdf", ".csv", ".mov", ".avi", ".webm")


def check_folder(folder: StrPath) -> Path:
    """The folder to write into, which need not exist yet."""
    path = Path(folder)
    looks_like_a_file = path.suffix.lower() in (*IMAGE_SUFFIXES, *ANIMATION_SUFFIXES, *_UNWRITTEN)
    if not path.is_dir() and (path.exists() or looks_like_a_file):
        raise UsageError(f"{folder} names a file, but these results need a folder")
    return path


def name_outputs(
    sources: Iterable[Source], folder: StrPath, endings: Sequence[str] = (".png",)
) -> list[tuple[Source, str]]:
    """Each source with a stem of its own, so that it may write `folder / (stem + ending)`.

    The stem is the photo's, with `-2`, `-3`, ... where that is taken, even if only in another
    letter case or Unicode form. The same sources in the same order get the same stems. All the
    sources are listed here, before anything is written, since the folder may lie among them.
    """
    folder, sources = check_folder(folder), list(sources)
    present = {_key(path.name): path for path in folder.iterdir()} if folder.exists() else {}
    inputs = {_identity(each.path) for each in sources if each.path} if present else set()
    inputs.discard(None)
    taken = {key for key, path in present.items() if _identity(path) in inputs}
    room = _LONGEST_NAME - max(len(ending.encode()) for ending in endings) - len("-1000000")
    tries: Counter[str] = Counter()
    named = []
    for source in sources:
        wanted = _shorten(Path(source.name).stem.lstrip(".") or "image", room)
        while True:
            tries[_key(wanted)] += 1
            number = tries[_key(wanted)]
            stem = wanted if number == 1 else f"{wanted}-{number}"
            keys = [_key(stem + ending) for ending in endings]
            if taken.isdisjoint(keys):
                break
        taken.update(keys)
        named.append((source, stem))
    return named


def without_earlier_results(sources: Iterable[Source], folder: Path, command: str) -> list[Source]:
    """The sources but for what this command wrote to `folder` before, if that lies among them."""
    refuse_other_manifest(folder, command)
    sources, real = list(sources), folder.resolve()
    inside = [each for each in sources if each.path and each.path.parent.resolve() == real]
    earlier = {each for each in inside if _made_by(each) == command}
    if len(earlier) == len(sources):
        raise UsageError(f"{folder} holds the photos and their manifest; write to another folder")
    if earlier:
        log.info("Left out %d earlier results in %s", len(earlier), folder)
    return [each for each in sources if each not in earlier]


def refuse_other_manifest(folder: Path, command: str) -> None:
    """Stop if the folder's `manifest.csv` is the user's own, or describes another command's set."""
    if not (folder / "manifest.csv").is_file():
        return
    with (folder / "manifest.csv").open(encoding="utf-8-sig", errors="replace") as file:
        names = [row.get("file") or "" for row in itertools.islice(csv.DictReader(file), 1)]
    for name in names:
        first = Source(name, folder / name)
        if not name or ((folder / name).exists() and _made_by(first) != command):
            raise UsageError(
                f"{folder} has a manifest.csv that {command} did not write, which would be lost; "
                "write to another folder"
            )


def portable(file: Any) -> Any:
    """A file's path as a worker in another folder can open it; anything else as it is."""
    is_file = isinstance(file, str | os.PathLike) and Path(file).is_file()
    return Path(file).absolute() if is_file else file


def _made_by(source: Source) -> str | None:
    provenance = history(source).provenance
    return provenance.command if provenance else None


def _key(name: str) -> str:
    """What macOS and Windows take a name to be."""
    return unicodedata.normalize("NFC", name).casefold()


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _shorten(stem: str, room: int) -> str:
    while len(stem.encode(errors="surrogateescape")) > room:
        stem = stem[:-1]
    return stem
