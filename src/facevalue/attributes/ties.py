"""The template's points, tied to the face mesh in three dimensions.

A point is a weighted mean of the mesh landmarks on its own contour, plus an offset that turns with
the head. So ties learnt on neutral, frontal faces still hold when a face smiles or turns.
"""

from dataclasses import dataclass

import numpy as np

from facevalue.attributes import template
from facevalue.attributes.template import span
from facevalue.photos.opencv import cv2

# The mesh's contours.
_UPPER_LIDS = [33, 246, 161, 160, 159, 158, 157, 173, 133]
_UPPER_LIDS += [263, 466, 388, 387, 386, 385, 384, 398, 362]
_LOWER_LIDS = [
    33,
    7,
    163,
    144,
    145,
    153,
    154,
    155,
    133,
    263,
    249,
    390,
    373,
    374,
    380,
    381,
    382,
    362,
]
_OVAL = [10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377]
_OVAL += [152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109]
_UPPER_SEAM = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
_LOWER_SEAM = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
_CONTOURS = (
    (span(0, 17), span(468, 477)),
    (span(18, 27), _UPPER_LIDS),
    (span(28, 33), _LOWER_LIDS),
    (span(87, 93), [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 78, 308]),
    (span(94, 98), _UPPER_SEAM),
    (span(99, 103), _LOWER_SEAM),
    (span(104, 108), [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291]),
    ([*span(109, 157), *span(183, 188)], _OVAL),
)
# Landmarks that expressions hardly move: forehead, eye corners, bridge of the nose and temples.
_RIGID = [10, 151, 67, 297, 54, 284, 33, 133, 263, 362, 168, 6, 197, 195, 4, 2]
_RIGID += [127, 234, 93, 356, 454, 323]
_TEMPLES = [127, 356]
_LEFT_OUTLINE = [109, 185, 110, 186, 111, *span(125, 127), 134, 135, 146, 147]

_NEIGHBOURS = 8
_NO_OFFSET = 0.1  # how much a tie prefers the right weights to an offset
_EVEN = 2e-5  # how much it prefers even weights
_SLACK = 0.005  # keeps a slip of the hand from folding the mesh


@dataclass(frozen=True)
class Ties:
    mesh: np.ndarray  # [478, 3]: the mean mesh, upright, in pupil distances from between the pupils
    weights: np.ndarray  # [189, 478]; each row sums to 1
    offsets: np.ndarray  # [189, 3], in the mean mesh's axes

    @property
    def solid(self) -> np.ndarray:
        """The average face's points in three dimensions, [189, 3]."""
        return self.weights @ self.mesh + self.offsets

    def points(self, landmarks: np.ndarray) -> np.ndarray:
        """The template's points [189, 2] on a face with these landmarks."""
        turn, _ = head_pose(self.mesh, landmarks)
        return (self.weights @ landmarks + self.offsets @ turn)[:, :2]

    def pull(self, landmarks: np.ndarray, which: list[int], changes: np.ndarray) -> np.ndarray:
        """The landmarks, moved as smoothly as can be so that these points change by this much."""
        places = self.mesh[:, :2].copy()
        places[:, 1] += _parting(self.mesh)  # else one lip could not move without the other
        apart = np.linalg.norm(places[:, None] - places, axis=2)
        kernel = 100 * (1 + places @ places.T) + (1 + apart / 0.2) * np.exp(-apart / 0.2)
        weights = self.weights[which]
        shared = kernel @ weights.T
        moves = shared @ np.linalg.solve(weights @ shared + _SLACK * np.eye(len(which)), changes)
        return landmarks + np.pad(moves, ((0, 0), (0, 1)))


def head_pose(mesh: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scaled rotation [3, 3] and the shift for which `mesh @ turn + shift` fits the face."""
    source, target = mesh[_RIGID], landmarks[_RIGID]
    centred = source - source.mean(axis=0)
    u, spread, v = np.linalg.svd(centred.T @ (target - target.mean(axis=0)))
    turn = u @ v * spread.sum() / (centred**2).sum()
    return turn, target.mean(axis=0) - source.mean(axis=0) @ turn


def to_silhouette(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Upright points, their outline moved out to the cheek where a turn hides the mesh's own."""
    moved, mesh = points.copy(), landmarks[:, :2].astype(np.float32)
    for outwards, side in ((-1, _LEFT_OUTLINE), (1, template.MIRROR[_LEFT_OUTLINE])):
        whole, oval = (
            _reach(each * (outwards, 1), points[side, 1]) for each in (mesh, mesh[_OVAL])
        )
        moved[side, 0] += outwards * (whole - oval).clip(0)
    return moved


def _reach(places: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """How far right the convex hull of some places goes, at these heights."""
    hull = cv2.convexHull(places.astype(np.float32))[:, 0]
    hull = np.roll(hull, -hull[:, 1].argmin(), axis=0)  # clockwise on screen, from the top
    x, y = hull[: hull[:, 1].argmax() + 1].T
    return np.interp(heights, y, x)


def fit_ties(landmarks: np.ndarray, points: np.ndarray) -> Ties:
    """Learn the ties from faces' landmarks [n, 478, 3] and their delineations [n, 189, 2]."""
    mesh = _mean_mesh(landmarks)
    turns, shifts = map(np.array, zip(*(head_pose(mesh, face) for face in landmarks), strict=True))
    # Each face as the camera saw it, but upright and in the mean mesh's units.
    flatten = np.linalg.inv(turns[:, :2, :2])
    seen = (landmarks[..., :2] - shifts[:, None, :2]) @ flatten
    wanted = (points - shifts[:, None, :2]) @ flatten

    weights = np.zeros((template.POINTS, len(mesh)))
    for point in range(template.POINTS):
        distances = np.linalg.norm((seen - wanted[:, [point]]).mean(axis=0), axis=1)
        contour = next((to for tied, to in _CONTOURS if point in tied), range(468))
        near = sorted(contour, key=distances.__getitem__)[:_NEIGHBOURS]
        weights[point, near] = _convex_weights(seen[:, near] - wanted[:, [point]])

    depth = _depth_offsets(mesh, weights)
    lean = (turns[:, 2:, :2] @ flatten) * depth[:, None]
    flat = (wanted - weights @ seen - lean).mean(axis=0)
    return Ties(mesh, weights, np.column_stack([flat, depth]))


def _parting(mesh: np.ndarray) -> np.ndarray:
    """How far down each landmark goes when the mouth is opened wide."""
    x, y = mesh[:, :2].T
    seam = (mesh[_UPPER_SEAM, :2] + mesh[_LOWER_SEAM, :2]) / 2
    below = y > np.interp(x, *seam.T)
    below[_UPPER_SEAM], below[_LOWER_SEAM] = False, True
    return 0.5 * below * (1 - (x / seam[-1, 0]) ** 2).clip(0)


def _mean_mesh(landmarks: np.ndarray) -> np.ndarray:
    pupils = landmarks[:, [468, 473]]
    distance = np.linalg.norm(pupils[:, 1] - pupils[:, 0], axis=1)
    return ((landmarks - pupils.mean(axis=1, keepdims=True)) / distance[:, None, None]).mean(axis=0)


def _convex_weights(misses: np.ndarray) -> np.ndarray:
    """Weights for k landmarks that miss the point by [n, k, 2] on the n faces."""
    from scipy.optimize import nnls

    faces, count = misses.shape[:2]
    mean = misses.mean(axis=0)
    varying = (misses - mean).transpose(0, 2, 1).reshape(-1, count) / np.sqrt(faces)
    # Far from the mesh an offset cannot be avoided, and the nearest landmark is not the best.
    pull = _NO_OFFSET if np.linalg.norm(mean, axis=1).min() < 0.08 else 0.02
    rows = np.vstack([varying, pull * mean.T, np.sqrt(_EVEN) * np.eye(count), np.ones((1, count))])
    weights, _ = nnls(rows, np.eye(len(rows))[-1])
    return weights / weights.sum()


def _depth_offsets(mesh: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Frontal photos do not tell how deep the points off the mesh lie, so anatomy does."""
    depth, tied = np.zeros(template.POINTS), weights @ mesh[:, 2]
    skull = mesh[_TEMPLES, 2].mean()  # the middle of the head, from front to back
    around = [*template.OUTER_HEAD, 183, 184]
    depth[around] = skull - tied[around]
    depth[span(115, 124)] = 0.25
    depth[span(136, 142)] = 0.15
    return depth
