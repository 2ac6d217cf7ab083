"""Where a step takes a face's landmarks, and where each pixel of the result comes from."""

import functools

import numpy as np
from scipy.spatial.distance import cdist

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, ramp
from facevalue.spaces.morph.head import GRID, Head
from facevalue.spaces.morph.mesh import EYES, OVAL, mean_shape, region_mask, surround
from facevalue.spaces.morph.pose import Pose
from facevalue.spaces.morph.warp import interpolate


def move_landmarks(head: Head, pose: Pose, change: np.ndarray) -> np.ndarray:
    """The landmarks in the photo after a change of shape [478, 3]."""
    if head.glasses:
        change = change + head.glasses * (_stiffen_glasses(change) - change)
    return head.face.landmarks + _join_far_side(head, pose, change @ pose.matrix)


def source_of_pixels(head: Head, moved: np.ndarray, neck: float) -> np.ndarray:
    """Where each of the head's pixels lay before the landmarks and the neck moved, [h, w, 2]."""
    landmarks = head.face.landmarks
    source, target = surround(landmarks), surround(moved, anchor=landmarks)
    flow = interpolate(source - target, head.on_grid(target), head.grid_size[::-1])
    # Beyond the face, straight edges must not show the corners of the triangles.
    face = region_mask(head.on_grid(moved), [OVAL], flow.shape, grow=0.02 * GRID)
    face = blur(face, 0.012 * GRID)
    flow = cv2.blendLinear(blur(flow, 0.7), blur(flow, 0.025 * GRID), face, 1 - face)
    flow -= np.float32(neck) * head.widening
    lookup = cv2.resize(flow, head.box.size)
    lookup += head.coordinates
    return lookup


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
