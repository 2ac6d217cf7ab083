"""Finding every face in a photo, at any size and any turn, and landmarking it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from facevalue.errors import FacevalueError, UsageError
from facevalue.photos import networks
from facevalue.photos.face import Face
from facevalue.photos.frames import Frame, Pyramid, as_pyramid
from facevalue.photos.opencv import cv2
from facevalue.photos.read import Photo

_REACH = 15  # the detector finds faces down to 1/15 of the view that it is given
_FINEST_VIEW = 1300  # pixels, so that a face of 100 is found in a photo of any size
_SURE = 0.9  # a detector score that needs no second look
_LEAST_MERIT, _CLEAR_MERIT = 0.55, 0.82
_DRIFT_COST = 5.0  # per face height that the mesh moves when it is fitted again
_TURN_COST = 0.03  # most photos are the right way up
_MESH_MARGIN = 1.5  # the mesh was trained on crops of this many face widths
_TURNS = (0.0, math.pi / 2, -math.pi / 2, math.pi)


class NoFaceError(FacevalueError):
    """The photo shows no face."""


@dataclass(frozen=True)
class _Detection:
    score: float
    frame: Frame


def find_faces(pixels: np.ndarray | Pyramid) -> list[Face]:
    """Every face, from left to right."""
    pyramid = as_pyramid(pixels)
    faces: list[Face] = []
    for turn in _TURNS:
        for candidate in sorted(_scan(pyramid, turn), key=lambda found: -found.score):
            if _is_known(candidate.frame, faces):
                continue
            face = _landmark(pyramid, candidate)
            if face and not _is_known(_mesh_frame(face), faces):
                faces.append(face)
        if any(math.cos(math.radians(face.roll) - turn) > 0.5 for face in faces):
            break  # the photo was searched the right way up
    return sorted(faces, key=lambda face: face.landmarks[:, 0].mean())


def refind_face(pixels: np.ndarray | Pyramid, near: Face) -> Face | None:
    """Landmark a face whose place is roughly known, such as in an edit of its photo."""
    return _mesh(as_pyramid(pixels), _mesh_frame(near))


def choose_face(photo: Photo, number: int | None = None) -> Face:
    """The photo's only face, or the one with this number, counted from 1 at the left."""
    faces = find_faces(photo.pixels)
    if not faces:
        raise NoFaceError(f"no face was found in {photo.name}")
    count = len(faces)
    choices = {1: "1", 2: "1 or 2", 3: "1, 2 or 3"}.get(count, f"1 to {count}")
    if number is None and count > 1:
        raise FacevalueError(f"{photo.name} has {count} faces; choose one with --face {choices}")
    if number is not None and number < 1:
        raise UsageError(f"faces are counted from 1 at the left, so there is no face {number}")
    if number is not None and number > count:
        raise FacevalueError(f"{photo.name} has no face {number}; choose --face {choices}")
    return faces[(number or 1) - 1]


def _scan(pyramid: Pyramid, turn: float) -> list[_Detection]:
    """Candidates from the whole photo, then from ever smaller tiles."""
    height, width = pyramid.pixels.shape[:2]
    whole = Frame(width / 2, height / 2, 1.15 * max(height, width), turn)
    found = _detect(pyramid, whole)
    if not found:  # a face that fills the photo needs room around it
        found = _detect(pyramid, replace(whole, side=2 * whole.side))

    side = whole.side
    while side > 1.25 * _FINEST_VIEW:
        coarser, side = side, max(side / 4, _FINEST_VIEW)
        found += _detect_in_tiles(pyramid, side, coarser, turn)
    # Faces near the detector's limit suggest smaller ones beyond it.
    if any(each.frame.side < side / 9 for each in found) or (not found and side == whole.side):
        found += _detect_in_tiles(pyramid, side / 2.5, side, turn)
    return found


def _detect_in_tiles(
    pyramid: Pyramid, side: float, coarser: float, turn: float
) -> list[_Detection]:
    """Tiles overlap by the largest face that the coarser views could have missed."""
    height, width = pyramid.pixels.shape[:2]
    step = side - 1.2 * coarser / _REACH

    def centres(length: int) -> Iterator[float]:
        count = max(math.ceil((length - side) / step), 0) + 1
        yield from np.linspace(side / 2, length - side / 2, count) if count > 1 else [length / 2]

    tiles = (Frame(x, y, side, turn) for y in centres(height) for x in centres(width))
    return [found for tile in tiles for found in _detect(pyramid, tile)]


def _detect(pyramid: Pyramid, view: Frame) -> list[_Detection]:
    found = []
    for score, points in networks.detect(
        pyramid.cut(view, networks.INPUT_SIZE, cv2.BORDER_CONSTANT)
    ):
        corner, opposite, left, right = view.to_photo(points)
        x, y = (corner + opposite) / 2
        side = math.dist(corner, opposite) / math.sqrt(2)
        angle = math.atan2(right[1] - left[1], right[0] - left[0])
        found.append(_Detection(score, Frame(x, y, side, angle)))
    return found


def _landmark(pyramid: Pyramid, candidate: _Detection) -> Face | None:
    """Confirm a candidate, settle which way is up, and fit the mesh.

    The detector also fires, a little more weakly, on a face that is upside down, and the mesh then
    tends to wander. So the candidate competes with its opposite and, in doubt, with quarter turns.
    """
    frame = candidate.frame
    base = round(frame.angle / (math.pi / 4)) * math.pi / 4
    same = [candidate] if candidate.score >= _SURE else _look(pyramid, frame, base)
    best, merit = None, _LEAST_MERIT
    for turns in ([math.pi], [math.pi / 2, -math.pi / 2]):
        rivals = same + [each for turn in turns for each in _look(pyramid, frame, base + turn)]
        for found in sorted(rivals, key=lambda found: -found.score):
            if found.score > merit and (fitted := _fit(pyramid, found)) and fitted[1] > merit:
                best, merit = fitted
        if merit >= _CLEAR_MERIT:
            break
        same = []
    return best


def _look(pyramid: Pyramid, frame: Frame, angle: float) -> list[_Detection]:
    """What the detector finds at this place in a roomy view from this angle."""
    found = _detect(pyramid, replace(frame, side=5.5 * frame.side, angle=angle))
    near = 0.6 * frame.side
    return [each for each in found if math.dist(each.frame.centre, frame.centre) < near]


def _fit(pyramid: Pyramid, found: _Detection) -> tuple[Face, float] | None:
    """The face and its merit: the detector's score, less what makes the fit doubtful."""
    first = _mesh(pyramid, replace(found.frame, side=found.frame.side * _MESH_MARGIN))
    # A second fit, framed by the first, hardly depends on where the detector put its box.
    if first is None or (face := refind_face(pyramid, first)) is None:
        return None
    drift = np.linalg.norm((face.landmarks - first.landmarks)[:, :2], axis=1).mean() / face.size
    return face, found.score - _DRIFT_COST * drift - (_TURN_COST if abs(face.roll) > 60 else 0)


def _mesh(pyramid: Pyramid, frame: Frame) -> Face | None:
    points = networks.mesh(pyramid.cut(frame, networks.INPUT_SIZE))
    return None if points is None else Face(frame.to_photo(points))


def _mesh_frame(face: Face) -> Frame:
    level = Frame(0, 0, 1, math.radians(face.roll))
    points = level.from_photo(face.landmarks[:, :2])
    low, high = points.min(axis=0), points.max(axis=0)
    x, y = level.to_photo((low + high)[None] / 2)[0]
    return Frame(x, y, _MESH_MARGIN * (high - low).max(), level.angle)


def _is_known(frame: Frame, faces: list[Face]) -> bool:
    """Whether the frame's centre lies on a face already found."""
    return any(
        math.dist(frame.centre, face.landmarks[:, :2].mean(axis=0)) < 0.4 * face.size
        for face in faces
    )
