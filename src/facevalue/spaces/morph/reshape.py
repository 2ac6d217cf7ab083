"""Where a step takes a face's landmarks, and where each pixel of the result comes from."""

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, ramp
from facevalue.spaces.morph.expression import Expression, lip_gaps
from facevalue.spaces.morph.head import GRID, Head
from facevalue.spaces.morph.mesh import (
    EYES,
    LOWER_LIP,
    OVAL,
    UPPER_LIP,
    mean_shape,
    region_mask,
    surround,
)
from facevalue.spaces.morph.pose import Pose
from facevalue.spaces.morph.warp import interpolate


def move_landmarks(
    head: Head, pose: Pose, change: np.ndarray, before: Expression, after: Expression
) -> np.ndarray:
    """The landmarks in the photo after a change of shape [478, 3]."""
    change = _part_lips(pose.shape, change, before, after)
    if head.glasses:
        change = change + head.glasses * (_stiffen_glasses(change) - change)
    return head.face.landmarks + change @ pose.matrix


def source_of_pixels(head: Head, moved: np.ndarray) -> np.ndarray:
    """For each of the head's pixels, where it lay before the landmarks moved: [height, width, 2]."""
    landmarks = head.face.landmarks
    source, target = surround(landmarks), surround(moved, anchor=landmarks)
    flow = interpolate(source - target, head.on_grid(target), head.grid_size[::-1])
    # Beyond the face, straight edges must not show the corners of the triangles.
    face = blur(
        region_mask(head.on_grid(moved), [OVAL], flow.shape, grow=0.02 * GRID), 0.012 * GRID
    )
    flow = cv2.blendLinear(blur(flow, 0.7), blur(flow, 0.025 * GRID), face, 1 - face)
    lookup = cv2.resize(flow, head.box.size)
    lookup += head.coordinates
    return lookup


def _part_lips(
    shape: np.ndarray, change: np.ndarray, before: Expression, after: Expression
) -> np.ndarray:
    """The change, corrected so that the lips neither cross nor part except as the smile asks."""
    gaps = lip_gaps(shape)
    if after.gap <= before.gap:
        wanted = gaps * (after.gap / before.gap if before.gap else 1)
    else:
        usual = lip_gaps(mean_shape())
        wanted = gaps + (after.gap - before.gap) * usual / usual.max()
    error = wanted - lip_gaps(shape + change)

    x, y = mean_shape()[:, :2].T
    columns = x[UPPER_LIP]
    upper, lower = (np.interp(x, x[lip], y[lip]) for lip in (UPPER_LIP, LOWER_LIP))
    below = y > (upper + lower) / 2
    nearness = ramp(np.where(below, y - lower, upper - y), 0.12, 0.02)
    change = change.copy()
    change[:, 1] += np.interp(x, columns, error) * nearness * np.where(below, 0.65, -0.35)
    return change


def _stiffen_glasses(change: np.ndarray) -> np.ndarray:
    """The change with the band that glasses cover moving as one. The lids still move behind them."""
    mean = mean_shape()
    band = ramp(abs(mean[:, 1] - 0.49), 0.15, 0.09)
    eyes = mean[[*EYES], :2].mean(axis=1)
    from_eyes = np.linalg.norm((mean[:, None, :2] - eyes) * (1, 1.8), axis=2).min(axis=1)
    plane = np.column_stack([np.ones(len(mean)), mean[:, :2]])
    rigid = plane @ np.linalg.lstsq(plane * band[:, None], change * band[:, None])[0]
    stiffness = 0.9 * band * (1 - 0.7 * ramp(from_eyes, 0.075, 0.045))
    return change + stiffness[:, None] * (rigid - change)
