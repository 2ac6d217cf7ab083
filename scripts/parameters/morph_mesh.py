"""The mean face's landmarks, their mirror partners and their triangles."""

import itertools

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from facevalue.archive import save_archive
from facevalue.files import PARAMETERS
from facevalue.photos.align import ffhq_frame
from facevalue.photos.face import Face
from facevalue.spaces.morph.mesh import EYES, LIPS, MOUTH, OVAL, SURFACE, surround


def build_mesh(faces: list[Face]) -> None:
    shape = np.mean([ffhq_frame(face).from_photo(face.landmarks) for face in faces], axis=0)
    flipped = shape * (-1, 1, 1) + (1, 0, 0)
    mirror = linear_sum_assignment(cdist(shape, flipped, "sqeuclidean"))[1]
    shape = (shape + flipped[mirror]) / 2

    points = surround(shape)
    triangles = Delaunay(points).simplices
    for outline in (OVAL, LIPS, MOUTH, *EYES):
        for edge in zip(outline, np.roll(outline, 1), strict=True):
            _force_edge(triangles, points, edge)
    depth = np.append(shape[:SURFACE, 2], 1 + np.arange(len(points) - SURFACE))
    triangles = triangles[np.argsort(-depth[triangles].mean(axis=1), kind="stable")]
    arrays = {"shape": shape, "mirror": mirror, "triangles": triangles}
    save_archive(PARAMETERS / "morph-mesh.npz", "face mesh", arrays)


def _force_edge(triangles: np.ndarray, points: np.ndarray, edge: tuple[int, int]) -> None:
    """Flip the diagonals that cross an edge until it is a side of a triangle."""

    def cross(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
        def side(line: tuple[int, ...], point: int) -> float:
            return np.linalg.det(points[[line[1], point]] - points[line[0]])

        pairs = ((one, other), (other, one))
        apart = not set(one) & set(other)
        return apart and all(side(a, b[0]) * side(a, b[1]) < 0 for a, b in pairs)

    while np.isin(triangles, edge).sum(axis=1).max() < 2:
        sides = {pair for row in triangles for pair in itertools.combinations(sorted(row), 2)}
        for diagonal in sorted(pair for pair in sides if cross(pair, edge)):
            rows = np.flatnonzero(np.isin(triangles, diagonal).sum(axis=1) == 2)
            other = tuple(np.setdiff1d(triangles[rows], diagonal))
            if cross(diagonal, other):
                triangles[rows] = [(*other, diagonal[0]), (*other, diagonal[1])]
