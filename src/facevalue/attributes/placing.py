"""Placing the template's 189 points on a face: tied to the mesh, then nudged by the pixels."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.attributes import template
from facevalue.attributes.nudges import PUPIL_DISTANCE, SIZE, Evidence, Nudges, fit_nudges
from facevalue.attributes.ties import Ties, fit_ties, head_pose, to_silhouette
from facevalue.files import PARAMETERS, StrPath
from facevalue.photos.face import Face
from facevalue.photos.frames import Frame, Pyramid, as_pyramid

SHIPPED = PARAMETERS / "attributes-points.npz"
_KIND = "delineator"
_HEAD_CENTRE = np.array([0, 0.1, 0.5])  # in the mean mesh


@dataclass(frozen=True)
class Delineator:
    ties: Ties
    nudges: Nudges

    def place(self, pixels: np.ndarray | Pyramid, face: Face) -> np.ndarray:
        """The face's points [189, 2] in the photo's pixels."""
        frame, evidence, tied = _look(self.ties, pixels, face)
        return frame.to_photo(_tidy(self.nudges.apply(evidence, tied)), SIZE)

    def save(self, path: StrPath) -> None:
        arrays = dataclasses.asdict(self.ties) | dataclasses.asdict(self.nudges)
        save_archive(path, _KIND, {name: a.astype(np.float32) for name, a in arrays.items()})


@functools.cache
def load_delineator() -> Delineator:
    arrays = load_archive(SHIPPED, _KIND).arrays
    weights = arrays["weights"].astype(float)
    return Delineator(
        Ties(arrays["mesh"], weights / weights.sum(axis=1, keepdims=True), arrays["offsets"]),
        Nudges(arrays["steps"], arrays["smoothing"], arrays["reach"]),
    )


def fit_delineator(examples: Sequence[tuple[np.ndarray, Face, np.ndarray]]) -> Delineator:
    """Learn from frontal photos: each one's pixels, its face and its delineation [189, 2]."""
    photos, faces, points = zip(*examples, strict=True)
    ties = fit_ties(np.array([face.landmarks for face in faces]), np.array(points))
    frames, evidence, tied = zip(*map(functools.partial(_look, ties), photos, faces), strict=True)
    wanted = [frame.from_photo(each, SIZE) for frame, each in zip(frames, points, strict=True)]
    return Delineator(ties, fit_nudges(evidence, np.array(tied), np.array(wanted)))


def _look(
    ties: Ties, pixels: np.ndarray | Pyramid, face: Face
) -> tuple[Frame, Evidence, np.ndarray]:
    """An upright view of the head: its frame, what it shows, and the tied points in it."""
    turn, shift = head_pose(ties.mesh, face.landmarks)
    x, y, _ = _HEAD_CENTRE @ turn + shift
    side = float(np.linalg.norm(turn[0])) * SIZE / PUPIL_DISTANCE
    frame = Frame(x, y, side, math.radians(face.roll))
    tied = frame.from_photo(ties.points(face.landmarks), SIZE)
    tied = to_silhouette(tied, frame.from_photo(face.landmarks, SIZE))
    return frame, Evidence.of(as_pyramid(pixels).cut(frame, SIZE), tied), tied


def _tidy(points: np.ndarray) -> np.ndarray:
    """Keep the template's conventions on upright points: only what can be seen is outlined."""
    x, y = points.T
    pairs = [(template.UPPER_LIP_BOTTOM, template.LOWER_LIP_TOP)]
    for upper, lower in pairs + list(zip(template.UPPER_LIDS, template.LOWER_LIDS, strict=True)):
        middle = (y[upper] + y[lower]) / 2
        y[upper], y[lower] = np.minimum(y[upper], middle), np.maximum(y[lower], middle)

    def height(line: list[int], at: np.ndarray) -> np.ndarray:
        return np.interp(at, *points[sorted(line, key=x.__getitem__)].T)

    for side, outwards in enumerate((-1, 1)):
        iris, ear, root = template.IRISES[side], template.EARS[side], template.EAR_ROOTS[side]
        lids = (height(lid[side], x[iris]) for lid in (template.UPPER_LIDS, template.LOWER_LIDS))
        y[iris] = np.clip(y[iris], *lids)
        edge = np.interp(y[ear], y[root], x[root])  # an ear behind the head lies on its edge
        x[ear] = outwards * np.maximum(outwards * x[ear], outwards * edge)
    return points
