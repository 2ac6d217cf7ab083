"""A face's shape apart from its place, size and turn (Procrustes analysis, in three dimensions)."""

from dataclasses import dataclass

import numpy as np

from facevalue.spaces.morph.mesh import mean_shape, mirror


@dataclass(frozen=True, eq=False)
class Pose:
    shape: np.ndarray  # [478, 3]: the face turned to the front, in the units of the mean shape
    matrix: np.ndarray  # [3, 3]: takes a change of shape to the photo's pixels

    @property
    def departure(self) -> np.ndarray:
        """How the shape differs from the mean, alike on both sides, [478, 3]."""
        change = self.shape - mean_shape()
        return (change + change[mirror()] * (-1, 1, 1)) / 2


def find_pose(landmarks: np.ndarray) -> Pose:
    mean = mean_shape()
    weights = np.where(mean[:, 1] < 0.67, 1, 0.15)  # the mouth and jaw move on the skull
    weights /= weights.sum()
    centre = weights @ mean
    model, seen = mean - centre, landmarks - weights @ landmarks
    left, stretch, right = np.linalg.svd((model.T * weights) @ seen)
    matrix = left @ right * stretch.sum() / (weights @ model**2).sum()
    return Pose(seen @ np.linalg.inv(matrix) + centre, matrix)
