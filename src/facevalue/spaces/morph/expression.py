"""Smiling: a curved path from stern to beaming, with an end at each side.

On it the corners rise first and the lips part later. A face with no smile has none to lose.
"""

from dataclasses import dataclass

import numpy as np

from facevalue.spaces.morph.basis import knot_weights, load_basis
from facevalue.spaces.morph.mesh import LOWER_LIP, UPPER_LIP
from facevalue.spaces.morph.pose import Pose

GAP_UNIT = 0.04  # frames by which expression's last pattern parts the lips
OWN_TEETH = 0.014  # frames between the lips, from which a photo shows teeth enough to keep

_STERNEST, _BROADEST = 21, 86
_USUAL_GAP = ((50, 56, 65, 75, 85), (0, 0.013, 0.028, 0.04, 0.048))  # at each smile, in frames
_STRETCH = 1.3  # how much taller a photo's own teeth may be drawn


@dataclass(frozen=True)
class Expression:
    smile: float
    gap: float  # between the middles of the lips, in frames

    def moved(self, by: float) -> "Expression":
        """The expression after a step, which slows to a stop at the path's end."""
        room = max(_BROADEST - self.smile if by > 0 else self.smile - _STERNEST, 2)
        smile = self.smile + by / (1 + abs(by / room) ** 3) ** (1 / 3)
        before, after = np.interp([self.smile, smile], *_USUAL_GAP)
        if by < 0:
            # Lips close as the smile goes, and so do lips that were parted without one.
            left = min(after / before if before else 1, 1) if self.smile > 60 else 1 + by / 14
            return Expression(smile, self.gap * float(np.clip(left, 0, 1)))
        gap = self.gap + after - before
        if self.gap >= OWN_TEETH:
            spare = (_STRETCH - 1) * self.gap
            gap = self.gap + spare * np.tanh((gap - self.gap) / spare)
        return Expression(smile, float(gap))

    def weights_to(self, other: "Expression") -> np.ndarray:
        """The weights of expression's patterns that turn this expression into the other."""
        knots = knot_weights(other.smile) - knot_weights(self.smile)
        return np.append(knots, (other.gap - self.gap) / GAP_UNIT)


ORDINARY = Expression(smile=56, gap=0.024)  # the mean shape's


def find_expression(pose: Pose) -> Expression:
    smile = np.append(pose.departure, 1) @ load_basis().smile
    return Expression(float(smile), max(float(lip_gaps(pose.shape)[len(UPPER_LIP) // 2]), 0))


def lip_gaps(shape: np.ndarray) -> np.ndarray:
    """From corner to corner, how far the lower lip lies below the upper."""
    return shape[..., LOWER_LIP, 1] - shape[..., UPPER_LIP, 1]
