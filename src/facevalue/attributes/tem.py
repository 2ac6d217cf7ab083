"""Delineations as `.tem` files, which Psychomorph, WebMorph and webmorphR read and write."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facevalue.attributes import template
from facevalue.attributes.placing import load_delineator
from facevalue.errors import FacevalueError
from facevalue.files import StrPath, atomic
from facevalue.photos.face import Face
from facevalue.photos.find import find_faces
from facevalue.photos.read import Photo

_MAX_BYTES = 2**20  # real files are 4 kB
_UNLIKE = 0.2  # of a shape's spread that the best-fitting average face leaves unexplained
_FIRM = [*template.INNER, *template.JAW]  # points that delineators agree on and the mesh has too


class TemError(FacevalueError):
    """A `.tem` file cannot be used. The message names it."""


def read_tem(path: StrPath) -> np.ndarray:
    """The points [179 or 189, 2] of a delineation with the Psychomorph template."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_BYTES)
    except (OSError, UnicodeDecodeError) as error:
        raise TemError(f"{path} cannot be read as text ({error})") from error
    rows = [(n, row.split()) for n, row in enumerate(text.splitlines(), start=1) if row.strip()]
    if not rows or len(rows[0][1]) != 1 or not rows[0][1][0].isdecimal():
        raise TemError(f"{path} is not a delineation: its first row must be the number of points")
    count = rows[0][1][0]
    if count not in (str(template.PAPER_POINTS), str(template.POINTS)):
        raise TemError(
            f"{path} has another template, with {count[:20]} points; facevalue reads "
            "Psychomorph's 179 and WebMorph's 189 (FRL)"
        )
    points = []
    for number, cells in rows[1 : int(count) + 1]:
        if len(cells) == 1:  # the count of lines, come too soon
            break
        points.append(_point(cells, f"{path}, row {number}"))
    if len(points) < int(count):
        raise TemError(f"{path} announces {count} points but has only {len(points)}")
    if _unlikeness(np.array(points)) > _UNLIKE:
        raise TemError(
            f"{path} has {count} points, but they do not form a face in Psychomorph's order; "
            "it may have another template, or be mirrored"
        )
    return np.array(points)


def tem_text(points: np.ndarray) -> str:
    """The file's text for points [189, 2]."""
    rows = [str(len(points)), *(f"{x:.2f}\t{y:.2f}" for x, y in points), str(len(template.LINES))]
    for line in template.LINES:
        rows += ["0", str(len(line)), " ".join(map(str, line))]
    return "\n".join(rows) + "\n"


def write_tem(points: np.ndarray, path: StrPath) -> None:
    with atomic(path) as draft:
        draft.write_bytes(tem_text(points).encode())


def tem_beside(photo: Photo) -> Path | None:
    """The delineation that has the photo's name, if there is one."""
    if photo.path is None:
        return None
    return next(filter(Path.exists, map(photo.path.with_suffix, (".tem", ".TEM"))), None)


def read_for(path: Path, photo: Photo, faces: Sequence[Face]) -> tuple[np.ndarray, Face | None]:
    """A photo's delineation, and which of its faces that lies on (None if none was found)."""
    points = read_tem(path)
    height, width = photo.pixels.shape[:2]
    inner = points[template.INNER]
    off_photo = ((inner < 0) | (inner > (width, height))).any(axis=1).mean() > 0.5
    face = next((face for face in faces if _lies_on(points, face)), None)
    if off_photo or (faces and face is None):
        raise TemError(
            f"the points of {path} lie far off the {'photo' if off_photo else 'face'}, which is "
            f"{width} × {height} when upright; if the photo was resized, cropped or turned since, "
            "delineate it again or remove that file"
        )
    return points, face


def own_points(photo: Photo, face: Face) -> np.ndarray | None:
    """The points of the `.tem` beside the photo, unless there is none or it is of another face."""
    if (path := tem_beside(photo)) is None:
        return None
    points = read_tem(path)
    if _lies_on(points, face):
        return points
    read_for(path, photo, [face, *find_faces(photo.pixels)])  # refuses points that are nobody's
    return None


def corrected_face(photo: Photo, face: Face) -> Face:
    """The face with its mesh moved to agree with the `.tem` beside the photo.

    With no such file, or one of somebody else in the photo, this is the same face. A file that
    cannot be used raises `TemError`.
    """
    if (points := own_points(photo, face)) is None:
        return face
    delineator = load_delineator()
    changes = points[_FIRM] - delineator.place(photo.pixels, face)[_FIRM]
    return Face(delineator.ties.pull(face.landmarks, _FIRM, changes))


def completed(points: np.ndarray) -> np.ndarray:
    """All 189 points. The ten that a 179-point file lacks follow their nearest neighbours."""
    solid = np.pad(load_delineator().ties.solid, ((0, 0), (0, 1)), constant_values=1)
    known = len(points)
    average = solid @ np.linalg.lstsq(solid[:known], points)[0]
    nearest = np.linalg.norm(average[known:, None] - average[:known], axis=2).argsort()[:, :2]
    return np.vstack([points, average[known:] + (points - average[:known])[nearest].mean(axis=1)])


def _point(cells: list[str], place: str) -> tuple[float, float]:
    try:
        x, y = map(float, cells)
    except ValueError:
        x = y = math.nan
    if not abs(x) + abs(y) < 1e7:
        raise TemError(f"{place}: expected a point as two numbers, x and y")
    return x, y


def _unlikeness(points: np.ndarray) -> float:
    """How far the points are from any view of the average face, from 0 to 1."""
    mean = load_delineator().ties.solid[: len(points)]
    source, target = mean - mean.mean(axis=0), points - points.mean(axis=0)
    stretch = np.linalg.lstsq(source, target)[0]
    if np.linalg.det(stretch[:2]) <= 0:
        return 1.0
    return float(np.linalg.norm(target - source @ stretch) / np.linalg.norm(target))


def _lies_on(points: np.ndarray, face: Face) -> bool:
    apart = points[template.INNER] - load_delineator().ties.points(face.landmarks)[template.INNER]
    return bool(np.linalg.norm(apart, axis=1).mean() < 0.2 * face.size)
