"""The opening between the lips, which a warp cannot make: teeth appear, or are covered."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from facevalue.spaces.morph.atlas import ramp
from facevalue.spaces.morph.expression import OWN_TEETH, Expression
from facevalue.spaces.morph.head import Box, Head
from facevalue.spaces.morph.mesh import LIPS, LOWER_LIP, UPPER_LIP, mean_shape
from facevalue.spaces.morph.teeth import TEETH_SIZE, TEETH_TOP, lit_teeth
from facevalue.spaces.morph.warp import resample

_SAMPLES = 64
_SHADOW = np.array([0.87, 1.15, 1.12])  # shadows in a mouth are red


@dataclass(frozen=True, eq=False)
class Lips:
    """The lips' inner edges, at like places from corner to corner, in the mouth's own axes."""

    axes: np.ndarray  # [2, 2]: rows are across and down
    across: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    width: float  # as it would be from the front

    @classmethod
    def of(cls, landmarks: np.ndarray, box: Box) -> "Lips":
        span = landmarks[UPPER_LIP[-1]] - landmarks[UPPER_LIP[0]]
        cos, sin = span[:2] / np.hypot(*span[:2])
        axes = np.array([[cos, sin], [-sin, cos]])
        places = mean_shape()[UPPER_LIP, 0]
        fine = np.linspace(places[0], places[-1], _SAMPLES)
        upper, lower = (
            CubicSpline(places, box.inside(landmarks[lip]) @ axes.T, bc_type="natural")(fine)
            for lip in (UPPER_LIP, LOWER_LIP)
        )
        # On a turned head, the far corner hides behind the lips.
        across = np.maximum.accumulate(upper[:, 0]) + 1e-4 * np.arange(_SAMPLES)
        below = np.interp(across, np.maximum.accumulate(lower[:, 0]), lower[:, 1])
        return cls(axes, across, upper[:, 1], below, float(np.linalg.norm(span)))

    @property
    def arch(self) -> np.ndarray:
        """The line that the upper teeth hang from."""
        places = np.linspace(-1, 1, _SAMPLES)
        return np.polyval(np.polyfit(places, self.upper, 2), places)

    def lookup(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        return (np.dstack([across, down]) @ self.axes - 0.5).astype(np.float32)


def redraw_mouth(
    head: Head,
    painted: np.ndarray,
    warped: np.ndarray,
    lookup: np.ndarray,
    moved: np.ndarray,
    expressions: tuple[Expression, Expression],
) -> None:
    """Draw the lips' edges and what lies between them into `warped`, which `lookup` made."""
    patch = Box.around(head.box.inside(moved[LIPS]), 0.02 * head.frame.side, warped.shape).slices
    mouth = _Mouth(head, moved, patch, *expressions)
    lips, inside = mouth.lips(painted, lookup[patch]), mouth.inside(painted)
    warped[patch] = (lips + mouth.opening()[..., None] * (inside - lips)).round().clip(0, 255)


class _Mouth:
    """The pixels around the moved mouth, and where each lies between the lips, in frames."""

    def __init__(
        self,
        head: Head,
        moved: np.ndarray,
        patch: tuple[slice, slice],
        before: Expression,
        after: Expression,
    ) -> None:
        self.head, self.unit, self.gap = head, head.frame.side, after.gap
        self.old, self.new = Lips.of(head.face.landmarks, head.box), Lips.of(moved, head.box)
        across, self.down = ((head.coordinates[patch] + 0.5) @ self.new.axes.T).transpose(2, 0, 1)
        self.place = np.interp(across, self.new.across, np.arange(_SAMPLES))
        self.under = (self.down - self.at(self.new.upper)) / self.unit  # the upper lip
        self.over = (self.at(self.new.lower) - self.down) / self.unit  # the lower lip
        left, right = self.new.across[[0, -1]]
        self.inwards = np.minimum(across - left, right - across) / self.unit  # from the corners
        self.narrow = ramp(self.under + self.over, 0.024, -0.004)
        self.closing = float(ramp(before.gap - after.gap, 0, 0.012))
        self.new_teeth = float(ramp(after.gap - before.gap, 0, 0.006)) * (before.gap < OWN_TEETH)
        self.rim = 0.003 * self.closing + 0.005 * self.new_teeth * ramp(before.gap, 0.002, 0.007)

    def at(self, curve: np.ndarray) -> np.ndarray:
        """A curve of `Lips`, at each pixel's place along the mouth."""
        return np.interp(self.place, np.arange(_SAMPLES), curve)

    def opening(self) -> np.ndarray:
        """How much of each pixel lies between the lips."""
        soft = max(0.0016, 0.8 / self.unit)
        between = ramp(self.under, -soft, soft) + ramp(self.over, -soft, soft) - 1
        return between.clip(0) * ramp(self.inwards, 0, 0.006)

    def lips(self, painted: np.ndarray, lookup: np.ndarray) -> np.ndarray:
        """Each lip, unbroken up to its edge. It drops its `rim`, and any tooth on that."""
        rim = self.rim * ramp(self.inwards, 0, 0.02)
        upper = self.at(self.old.upper) + (self.under - rim) * self.unit
        lower = self.at(self.old.lower) - (self.over - rim) * self.unit
        exact = self.old.lookup(
            self.at(self.old.across), np.where(self.under < self.over, upper, lower)
        )
        near = ramp(np.minimum(self.under, self.over), -0.012, 0) * ramp(self.inwards, 0, 0.012)
        lips = resample(painted, lookup + near[..., None].astype(np.float32) * (exact - lookup))

        seam = 0.5 * np.exp(-((self.under / (0.0022 + 0.4 / self.unit)) ** 2))
        seam += np.exp(-((self.under / 0.008) ** 2)) * np.where(self.under < 0, 0.25, 0.15)
        seam *= self.closing * self.narrow * ramp(self.inwards, -0.008, 0.008)
        return lips * (1 - seam)[..., None] ** _SHADOW

    def inside(self, painted: np.ndarray) -> np.ndarray:
        """The teeth. Closing lips slide over the photo's own, and parting ones may need new."""
        was, now = self.at(self.old.lower - self.old.upper), (self.under + self.over) * self.unit
        stretch = np.minimum((was + 1) / np.maximum(now + 1, 0.5), 1)
        covered = 0.25 * np.maximum(was - now, 0)  # by the upper lip
        down = self.at(self.old.upper) + covered + self.under * self.unit * stretch
        inside = resample(painted, self.old.lookup(self.at(self.old.across), down)).astype(float)
        if self.new_teeth:
            inside += self.new_teeth * (self._fitted_teeth() - inside)

        # Light falls off into a narrow opening, and where a lip meets the teeth.
        light = (1 - 0.7 * self.narrow) * (1 - 0.45 * ramp(self.over, 0.005, 0))
        light *= 1 - 0.4 * ramp(self.under, 0.009, 0)
        return inside * (1 + max(self.closing, self.new_teeth) * (light - 1))[..., None] ** _SHADOW

    def _fitted_teeth(self) -> np.ndarray:
        gums = 5 + 6 * ramp(self.gap, 0.04, 0.01)  # rows that a lip hides until it has risen far
        below_arch = (self.down - self.at(self.new.arch)) * TEETH_SIZE[0] / self.new.width
        columns = self.place * (TEETH_SIZE[0] - 1) / (_SAMPLES - 1)
        lookup = np.dstack([columns, TEETH_TOP + gums + below_arch]).astype(np.float32)
        return resample(lit_teeth(self.head, self.new.width), lookup)
