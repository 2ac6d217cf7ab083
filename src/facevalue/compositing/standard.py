"""A photo's face in the standard place: eyes level, and at the same two points of a square."""

import logging
import math
import numbers
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from facevalue.attributes.tem import corrected_face
from facevalue.errors import FacevalueError, UsageError
from facevalue.photos.align import cut_padded
from facevalue.photos.collect import Source
from facevalue.photos.face import PROFILE, Face
from facevalue.photos.find import choose_face
from facevalue.photos.frames import Frame
from facevalue.photos.read import Photo, read_photo
from facevalue.spaces.protocol import Picture

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# In fractions of the side, where FFHQ's alignment puts them on average.
EYE_HEIGHT, EYE_DISTANCE = 0.47, 0.24
SIZES = range(32, 4097)


def check_size(size: int) -> int:
    if not isinstance(size, numbers.Integral) or size not in SIZES:
        raise UsageError(f"the size must be from {SIZES[0]} to {SIZES[-1]} pixels, not {size!r}")
    return int(size)


def open_face(source: Source, number: int | None = None) -> tuple[Photo, Face]:
    """The photo and its face, with the points of a `.tem` beside it if there is one."""
    photo = read_photo(source)
    face = choose_face(photo, number)
    if abs(face.yaw) >= PROFILE:
        raise FacevalueError(f"the face in {photo.name} is in profile; both eyes must be in view")
    return photo, corrected_face(photo, face)


def standard_picture(photo: Photo, face: Face, size: int) -> Picture:
    pixels = cut_padded(photo.pixels, _frame(face), size)
    return Picture(pixels, Face(standard_shape(face, size)))


def standard_shape(face: Face, size: int) -> np.ndarray:
    return _frame(face).from_photo(face.landmarks, size)


def successes(results: Iterable[Result | str], verb: str) -> list[Result]:
    """The results that are not the message of a photo's failure. Those are reported."""
    done: list[Result] = []
    errors: list[str] = []
    for result in results:
        if isinstance(result, str):
            errors.append(result)
        else:
            done.append(result)
    if len(errors) == 1 and not done:
        raise FacevalueError(errors[0])
    for error in errors:
        log.warning("%s", error)
    if not done:
        raise FacevalueError(f"none of the {len(errors)} photos could be {verb}")
    if errors:
        log.warning("%d of %d photos could not be %s", len(errors), len(errors) + len(done), verb)
    return done


def _frame(face: Face) -> Frame:
    side, angle = math.dist(*face.eyes) / EYE_DISTANCE, math.radians(face.roll)
    down = np.array([-math.sin(angle), math.cos(angle)])
    x, y = face.eyes.mean(axis=0) + (0.5 - EYE_HEIGHT) * side * down
    return Frame(float(x), float(y), side, angle)
