"""Warping a picture from one set of landmarks to another, triangle by triangle."""

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.mesh import fixed_point, surround, triangles


def warp(
    pixels: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    shape: tuple[int, ...] | None = None,
    border: int = cv2.BORDER_REPLICATE,
) -> np.ndarray:
    """A picture of this shape (by default the same) with the `source` landmarks at `target`.

    Hair and background follow the face. To shrink a picture by much, cut it to size first.
    """
    lookup = dense_map(surround(source), surround(target), shape or pixels.shape)
    return resample(pixels, lookup, border)


def dense_map(source: np.ndarray, target: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Where each pixel of the target lies in the source [height, width, 2], for `resample`.

    Both sets of points are `surround`'s.
    """
    return interpolate(source - 0.5, target, shape)


def resample(
    pixels: np.ndarray, lookup: np.ndarray, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    return cv2.remap(pixels, lookup, None, cv2.INTER_CUBIC, borderMode=border)


def interpolate(values: np.ndarray, points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Values [n, c] at `surround`'s points, spread linearly over a picture: [height, width, c]."""
    height, width = shape[:2]
    corners = points[triangles()]  # [triangle, corner, xy]
    owner = np.zeros((height, width), np.uint16)
    for number, triangle in enumerate(fixed_point(corners)):
        cv2.fillConvexPoly(owner, triangle, number, cv2.LINE_8, 4)

    # A plane through each triangle's values. Damping keeps it level across a sliver, such as
    # between closed lips, whose pixels mostly lie outside it.
    known = values[triangles()]
    centre, middle = corners.mean(axis=1, keepdims=True), known.mean(axis=1, keepdims=True)
    spokes = (corners - centre).transpose(0, 2, 1)
    spread = spokes @ spokes.transpose(0, 2, 1) + 0.02 * np.eye(2)
    slopes = np.linalg.solve(spread, spokes @ (known - middle))  # [triangle, xy, c]
    offsets = middle - (centre - 0.5) @ slopes
    planes = np.concatenate([slopes, offsets], axis=1).astype(np.float32)

    index = owner.astype(np.intp)
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    spread_out = np.empty((height, width, values.shape[1]), np.float32)
    for channel, (across, down, offset) in enumerate(np.ascontiguousarray(planes.T)):
        spread_out[..., channel] = (
            across.take(index) * x + down.take(index) * y + offset.take(index)
        )
    return spread_out
