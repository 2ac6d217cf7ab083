"""Where a step takes a face's landmarks, and where each pixel of the result comes from."""

import functools

import numpy as np
from scipy.spatial.distance import cdist

from facevalue.photos.face import MOUTH_CORNERS
from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, ramp
from facevalue.spaces.morph.expression import Expression, lip_gaps
from facevalue.spaces.morph.head import GRID, Head
from facevalue.spaces.morph.mesh import (
    EYES,
    LIPS,
    LOWER_LIP,
    OVAL,
    UPPER_LIP,
    mean_shape,
    region_mask,
    surround,
)
from facevalue.spaces.morph.pose import Pose
from facevalue.spaces.morph.warp import interpolate

Edges = tuple[list[int], list[int]]  # an upper and a lower row of landmarks, with the same ends

_PINCH = 0.04  # the share of its width that a mouth at rest may lose
_LIDS = 0.25  # the most that an eye's log height changes


def move_landmarks(
    head: Head, pose: Pose, change: np.ndarray, before: Expression, after: Expression
) -> np.ndarray:
    """The landmarks in the photo after a change of shape [478, 3]."""
    change = _spare_mouth(change, before, after)
    change = _part_lips(pose.shape, change, before, after)
    change = _spare_eyes(pose.shape, change)
    if head.glasses:
        change = change + head.glasses * (_stiffen_glasses(change) - change)
    return head.face.landmarks + _join_far_side(head, pose, change @ pose.matrix)


def source_of_pixels(head: Head, moved: np.ndarray) -> np.ndarray:
    """Where each of the head's pixels lay before the landmarks moved, [height, width, 2]."""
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


def _spare_mouth(change: np.ndarray, before: Expression, after: Expression) -> np.ndarray:
    """The change, with the mouth narrowed by little more than the loss of a smile explains."""
    left, right = mean_shape()[MOUTH_CORNERS, 0]
    narrowing = -np.diff(change[MOUTH_CORNERS, 0])[0] / (right - left)
    if narrowing <= 0:
        return change
    allowed = _PINCH + 0.005 * max(before.smile - max(after.smile, 35), 0)
    x, y = (mean_shape()[:, :2] - mean_shape()[LIPS, :2].mean(axis=0)).T
    nearness = ramp(np.hypot(x / 0.12, y / 0.07), 2.2, 1)
    excess = narrowing - allowed * np.tanh(narrowing / allowed)
    return change + np.outer(excess * x * nearness, (1, 0, 0))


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
    return _set_gaps(shape, change, (UPPER_LIP, LOWER_LIP), wanted, reach=0.12, upper_share=0.35)


def _spare_eyes(shape: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The change, with each eye opened or narrowed in proportion to its size, and within bounds."""
    for eye in EYES:
        lids = eye[:9], [eye[0], *eye[:7:-1]]
        opening = _gaps(change, lids).sum() / _gaps(mean_shape(), lids).sum()
        wanted = _gaps(shape, lids) * np.exp(_LIDS * np.tanh(opening / _LIDS))
        change = _set_gaps(shape, change, lids, wanted, reach=0.05, upper_share=0.6)
    return change


def _gaps(shape: np.ndarray, edges: Edges) -> np.ndarray:
    return shape[edges[1], 1] - shape[edges[0], 1]


def _set_gaps(
    shape: np.ndarray,
    change: np.ndarray,
    edges: Edges,
    wanted: np.ndarray,
    reach: float,
    upper_share: float,
) -> np.ndarray:
    """The change, with two edges moved to the wanted distances, and what lies near them too."""
    x, y = mean_shape()[:, :2].T
    order = np.argsort(x[edges[0]])
    error = np.interp(x, x[edges[0]][order], (wanted - _gaps(shape + change, edges))[order])
    upper, lower = (np.interp(x, x[edge][order], y[edge][order]) for edge in edges)
    below = y > (upper + lower) / 2
    nearness = ramp(np.where(below, y - lower, upper - y), reach, reach / 6)
    return change + np.outer(error * nearness * (below - upper_share), (0, 1, 0))


def _join_far_side(head: Head, pose: Pose, movement: np.ndarray) -> np.ndarray:
    """The movement in the photo, with skin that is turned from the camera following its neighbours.

    The photo does not show that skin, so bringing it into view would tear the outline.
    """
    mean = mean_shape()
    facing = pose.matrix[0, 2] / np.linalg.norm(pose.matrix[0])  # how far its right side recedes
    receding = facing * np.sign(mean[:, 0] - 0.5)
    hidden = ramp(receding, 0.1, 0.3) * ramp(_from_outline(), 0.11, 0.05)
    if not hidden.any():
        return movement
    points = head.face.landmarks[:, :2] / head.frame.side
    nearness = np.exp(-(cdist(points, points, "sqeuclidean")) / (2 * 0.04**2))
    nearness *= ramp(_from_outline(), 0.16, 0.08) + 1e-6
    smooth = nearness @ movement / nearness.sum(axis=1, keepdims=True)
    return movement + hidden[:, None] * (smooth - movement)


@functools.cache
def _from_outline() -> np.ndarray:
    return cdist(mean_shape()[:, :2], mean_shape()[OVAL, :2]).min(axis=1)


def _stiffen_glasses(change: np.ndarray) -> np.ndarray:
    """The change with the band that glasses cover moving as one, but for the lids behind them."""
    mean = mean_shape()
    band = ramp(abs(mean[:, 1] - 0.49), 0.15, 0.09)
    eyes = mean[[*EYES], :2].mean(axis=1)
    from_eyes = np.linalg.norm((mean[:, None, :2] - eyes) * (1, 1.8), axis=2).min(axis=1)
    plane = np.column_stack([np.ones(len(mean)), mean[:, :2]])
    rigid = plane @ np.linalg.lstsq(plane * band[:, None], change * band[:, None])[0]
    stiffness = 0.9 * band * (1 - 0.7 * ramp(from_eyes, 0.075, 0.045))
    return change + stiffness[:, None] * (rigid - change)
