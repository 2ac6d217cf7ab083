"""From a photo to its faces' points and attributes, and what the batches share on the way."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from facevalue.attributes.colours import colour_attributes
from facevalue.attributes.detecting import detect
from facevalue.attributes.geometry import Shape, geometric_attributes, level
from facevalue.attributes.placing import load_delineator
from facevalue.attributes.tem import TemError, own_points, read_for, tem_beside
from facevalue.attributes.template import HEAD, INNER
from facevalue.photos.collect import Source
from facevalue.photos.face import Face
from facevalue.photos.find import find_faces
from facevalue.photos.frames import Pyramid, as_pyramid
from facevalue.photos.read import Photo, UnreadableError, read_photo

log = logging.getLogger(__name__)

Row = dict[str, Any]
COLUMNS = {"file": str, "face": int, "status": str, "notes": str, "delineation": str}

_VIEW_SIDE, _VIEW_SIZE = 2.2, 320  # head sizes, and pixels
_SMALL, _TURNED = 40, 35  # pixels between the pupils, and degrees


@dataclass(frozen=True, eq=False)
class Delineation:
    points: np.ndarray  # [179 or 189, 2] in the photo's pixels
    face: Face | None  # None when only a .tem tells of the face
    own: bool  # whether the points are from the user's .tem


def delineation_of(photo: Photo, face: Face) -> Delineation:
    """The points of the `.tem` beside the photo, or else automatic ones."""
    if (points := own_points(photo, face)) is not None:
        return Delineation(points, face, own=True)
    return Delineation(load_delineator().place(photo.pixels, face), face, own=False)


def delineations(photo: Photo, pyramid: Pyramid) -> list[Delineation]:
    """One for each face, from left to right."""
    faces, path = find_faces(pyramid), tem_beside(photo)
    own = Delineation(*read_for(path, photo, faces), own=True) if path else None
    if own and not faces:
        return [own]
    place = load_delineator().place
    return [
        own if own and own.face is face else Delineation(place(pyramid, face), face, own=False)
        for face in faces
    ]


def level_view(pixels: np.ndarray | Pyramid, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The head at a fixed size and upright, and its points in that picture's pixels."""
    view = as_pyramid(pixels).cut(shape.frame(_VIEW_SIDE), _VIEW_SIZE)
    return view, (shape.points / _VIEW_SIDE + 0.5) * _VIEW_SIZE


def attributes_of(pixels: np.ndarray | Pyramid, points: np.ndarray) -> np.ndarray:
    """The 65 attributes of the face with these points, before scaling to −1 to 1."""
    shape = level(points)
    seen = level_view(pixels, shape)
    return np.concatenate([geometric_attributes(shape), colour_attributes(*seen), detect(*seen)])


def face_rows(source: Source, describe: Callable[[Pyramid, Delineation, str], Row]) -> list[Row]:
    """A row for each face of the photo, or one row that says why there is none.

    `describe` gives a row's own columns. Its last argument tells a group's faces apart.
    """
    try:
        photo = read_photo(source)
        pyramid = Pyramid(photo.pixels)
        found = delineations(photo, pyramid)
    except UnreadableError as error:
        return failure(source, error.reason)
    except TemError as error:
        return failure(source, str(error), "bad-tem")
    rows = [
        {"file": source.name, "face": number, "status": "ok", "notes": _notes(photo.pixels, each)}
        | {"delineation": "tem" if each.own else "automatic"}
        | describe(pyramid, each, f".face{number}" if len(found) > 1 else "")
        for number, each in enumerate(found, start=1)
    ]
    return rows or failure(source, "no face was found", "no-face")


def failure(source: Source, reason: str, status: str = "unreadable") -> list[Row]:
    return [{"file": source.name, "status": status, "notes": reason}]


def tallied(results: Iterable[list[Row]], counts: Counter[str]) -> Iterator[Row]:
    """The photos' rows, counted by status. Files that need the user's hand are named."""
    for row in (row for rows in results for row in rows):
        counts[row["status"]] += 1
        if row["status"] not in ("ok", "no-face", "unreadable"):
            log.warning("%s", row["notes"])
        yield row


def _notes(pixels: np.ndarray, delineation: Delineation) -> str:
    points, face = delineation.points, delineation.face
    across, size = math.dist(*points[:2]), pixels.shape[1::-1]
    turn = abs(face.yaw) if face and not delineation.own else 0
    x, y = points[INNER].astype(int).clip(0, np.subtract(size, 1)).T
    checks = {
        f"small face ({across:.0f} px between the pupils)": across < _SMALL,
        f"turned away ({turn:.0f}°)": turn > _TURNED,
        "cut off by the photo's edge": ((points[HEAD] < 0) | (points[HEAD] > size)).any(),
        "greyscale": np.ptp(pixels[y, x], axis=1).mean() < 2,
    }
    return "; ".join(note for note, applies in checks.items() if applies)
