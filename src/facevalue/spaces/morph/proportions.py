"""Keeping mouth and eyes whole. A change that suits the mean face would pinch or cross others'."""

import numpy as np

from facevalue.photos.face import MOUTH_CORNERS
from facevalue.spaces.morph.atlas import ramp
from facevalue.spaces.morph.expression import Expression, lip_gaps
from facevalue.spaces.morph.mesh import EYES, LIPS, LOWER_LIP, UPPER_LIP, mean_shape

Edges = tuple[list[int], list[int]]  # an upper and a lower row of landmarks, from corner to corner

_PINCH = 0.04  # the share of its width that a mouth at rest may lose
# Eyes and lips grow in proportion to their own height. Each is its edges, the upper edge's share
# of a correction, and the most that its log height may change.
_FEATURES = (
    *(((eye[:9], [eye[0], *eye[:7:-1]]), 0.6, 0.25) for eye in EYES),
    ((LIPS[:11], UPPER_LIP), 1, 0.4),
    ((LOWER_LIP, [LIPS[0], *LIPS[:9:-1]]), 0, 0.35),
)


def keep_proportions(
    shape: np.ndarray, change: np.ndarray, before: Expression, after: Expression
) -> np.ndarray:
    """A change of shape [478, 3], fitted to this shape and its change of expression."""
    change = _part_lips(shape, _spare_mouth(change, before, after), before, after)
    for edges, upper_share, most in _FEATURES:
        growth = _gaps(change, edges).sum() / _gaps(mean_shape(), edges).sum()
        wanted = _gaps(shape, edges) * np.exp(most * np.tanh(growth / most))
        change = _set_gaps(shape, change, edges, wanted, reach=0.05, upper_share=upper_share)
    return change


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
    errors = np.pad((wanted - _gaps(shape + change, edges))[order][1:-1], 1)
    error = np.interp(x, x[edges[0]][order], errors)
    upper, lower = (np.interp(x, x[edge][order], y[edge][order]) for edge in edges)
    below = y > (upper + lower) / 2
    nearness = ramp(np.where(below, y - lower, upper - y), reach, reach / 6)
    return change + np.outer(error * nearness * (below - upper_share), (0, 1, 0))
