"""The features of the rated photos, cached by their contents so that a refit takes seconds."""

import functools
import hashlib
import math
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from facevalue.batch import run_batch
from facevalue.download import sha256_of
from facevalue.files import atomic, cache_folder
from facevalue.photos.collect import Source
from facevalue.photos.face import Face
from facevalue.photos.read import UnreadableError, read_photo
from facevalue.traits.backbone import IDENTITY


@dataclass(frozen=True, eq=False)
class Encoded:
    """A photo's face and its features, or else the `problem` that kept it from having any."""

    features: np.ndarray | None = None
    face: Face | None = None
    problem: str = ""


def encode_photos(
    sources: Sequence[Source],
    *,
    aligned: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Encoded]:
    """`aligned` says that the photos are FFHQ-aligned, so that a face need not be found."""
    with run_batch(
        functools.partial(_encode, aligned),
        sources,
        failed=lambda _, reason: Encoded(problem=reason),
        label="Reading faces",
        workers=workers,
        scheduler=scheduler,
    ) as results:
        return list(results)


def _encode(aligned: bool, source: Source) -> Encoded:
    place = _cache_file(source)
    if place and (cached := _load(place)):
        return cached

    from facevalue.photos.find import find_faces
    from facevalue.photos.frames import Pyramid
    from facevalue.traits.features import face_features

    try:
        pyramid = Pyramid(read_photo(source).pixels)
    except UnreadableError as error:
        return Encoded(problem=error.reason)
    faces = find_faces(pyramid)
    face = _subject(faces, pyramid.pixels.shape)
    if face is None and aligned:
        from facevalue.spaces.stylegan.frame import aligned_face

        face, place = aligned_face(pyramid.pixels.shape), None
    if face is None:
        return Encoded(problem="several faces; crop it to one" if faces else "no face found")
    encoded = Encoded(face_features(pyramid, face), face)
    if place:
        _store(place, encoded.features, face)
    return encoded


def _subject(faces: list[Face], shape: tuple[int, ...]) -> Face | None:
    """The face that was rated: any others must be much smaller, or off to the side."""

    def off_centre(face: Face) -> float:
        x, y = face.landmarks[:, :2].mean(axis=0)
        return math.hypot(x / shape[1] - 0.5, y / shape[0] - 0.5)

    def outshines(face: Face, other: Face) -> bool:
        central = off_centre(face) < 0.15 and off_centre(other) > 0.35
        return face is other or other.size < face.size * (1.0 if central else 0.6)

    return next((face for face in faces if all(outshines(face, o) for o in faces)), None)


def _cache_file(source: Source) -> Path | None:
    try:
        if source.path is None or not source.path.is_file():
            return None
        digest = sha256_of(source.path)
    except OSError:
        return None  # reading the photo will say why
    return cache_folder() / "features" / _edition() / digest[:2] / f"{digest}.npz"


@functools.cache
def _edition() -> str:
    """What the features depend on, besides the photo."""
    about = f"{IDENTITY} {version('facevalue')}"
    return hashlib.sha256(about.encode()).hexdigest()[:16]


def _load(place: Path) -> Encoded | None:
    try:
        with place.open("rb") as file, np.load(file) as arrays:
            return Encoded(arrays["features"], Face(arrays["landmarks"]))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _store(place: Path, features: np.ndarray | None, face: Face) -> None:
    try:
        with atomic(place) as draft:
            np.savez(draft, features=np.asarray(features), landmarks=face.landmarks)
    except OSError:
        return  # a full or read-only cache costs only time
