"""Keeping mouth and eyes whole. A change that suits the mean face would pinch or cross others'."""

import numpy as np

from facevalue.photos.face import MOUTH_CORNERS
from facevalue.spaces.morph.atlas import ramp
from facevalue.spaces.morph.expression import Expression, lip_gaps
from facevalue.spaces.morph.mesh import EYES, LIPS, LOWER_LIP, UPPER_LIP, mean_shape

Edges = tuple[list[int], list[int]]  # an upper and a lower row of landmarks, from corner to corner

_AT_REST = 40  # the smile of a neutral face
_PINCH, _DROOP = 0.0014, 0.011  # frames that the corners of a mouth at rest may move in and down
_POUT = 0.12  # the most that the log height of lips at rest may grow
_THINNEST = -0.38  # and shrink
_LIDS = (-0.25, 0.25)  # the same for an eye


def keep_proportions(
    shape: np.ndarray, change: np.ndarray, before: Expression, after: Expression
) -> np.ndarray:
    """A change of shape [478, 3], fitted to this shape and its change of expression."""
    change = _part_lips(shape, _spare_mouth(change, before, after), before, after)
    for eye in EYES:
        change = _in_proportion(shape, change, (eye[:9], [eye[0], *eye[:7:-1]]), _LIDS, 0.6)
    bounds = _THINNEST, _POUT + 0.008 * _smile_lost(before, after)
    change = _in_proportion(shape, change, (LIPS[:11], UPPER_LIP), bounds, 1)
    return _in_proportion(shape, change, (LOWER_LIP, [LIPS[0], *LIPS[:9:-1]]), bounds, 0)


def _in_proportion(
    shape: np.ndarray,
    change: np.ndarray,
    edges: Edges,
    bounds: tuple[float, float],
    upper_share: float,
) -> np.ndarray:
    """The change, with an eye or a lip grown in proportion to its own height, within log bounds."""
    growth = _gaps(change, edges).sum() / _gaps(mean_shape(), edges).sum()
    most = bounds[int(growth > 0)]
    wanted = _gaps(shape, edges) * np.exp(most * np.tanh(growth / most))
    return _set_gaps(shape, change, edges, wanted, reach=0.05, upper_share=upper_share)


def _smile_lost(before: Expression, after: Expression) -> float:
    return max(before.smile - max(after.smile, _AT_REST), 0)


def _spare_mouth(change: np.ndarray, before: Expression, after: Expression) -> np.ndarray:
    """The change, with the corners drawn in and down by little more than a lost smile explains."""
    x, y = (mean_shape()[:, :2] - mean_shape()[LIPS, :2].mean(axis=0)).T
    nearness = ramp(np.hypot(x / 0.12, y / 0.07), 2.2, 1)
    across, lost = x / x[MOUTH_CORNERS[1]], _smile_lost(before, after)
    left, right = change[MOUTH_CORNERS]
    middle = change[[UPPER_LIP[5], LOWER_LIP[5]]].mean(axis=0)
    pinch = _excess((left[0] - right[0]) / 2, _PINCH + 0.00057 * lost)
    droop = _excess((left[1] + right[1]) / 2 - middle[1], _DROOP + 0.001 * lost)
    undoing = np.column_stack([pinch * across, -droop * np.minimum(across**2, 1), 0 * across])
    return change + undoing * nearness[:, None]


def _excess(amount: float, allowed: float) -> float:
    return max(amount - allowed * np.tanh(amount / allowed), 0)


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
