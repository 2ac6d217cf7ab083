"""The opening between the lips, which a warp cannot make: teeth appear, or are covered."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from facevalue.spaces.morph import atlas
from facevalue.spaces.morph.atlas import BLACK, blur, lightness, masked_mean, ramp, zones
from facevalue.spaces.morph.basis import load_textures
from facevalue.spaces.morph.expression import OWN_TEETH, Expression
from facevalue.spaces.morph.head import Box, Head
from facevalue.spaces.morph.mesh import EYES, LIPS, LOWER_LIP, UPPER_LIP, mean_shape, region_mask
from facevalue.spaces.morph.warp import resample

TEETH_SIZE = (256, 96)  # of the fitted picture, which spans the mouth from corner to corner
TEETH_TOP = 12  # its rows above the upper lip

_SAMPLES = 64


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
    before, after = expressions
    unit = head.frame.side
    old, new = Lips.of(head.face.landmarks, head.box), Lips.of(moved, head.box)
    patch = Box.around(head.box.inside(moved[LIPS]), 0.02 * unit, warped.shape).slices
    points = (head.coordinates[patch] + 0.5) @ new.axes.T
    across, down = points[..., 0], points[..., 1]
    place = np.interp(across, new.across, np.arange(_SAMPLES))

    def at(curve: np.ndarray) -> np.ndarray:
        return np.interp(place, np.arange(_SAMPLES), curve)

    top, bottom, old_top, old_bottom = at(new.upper), at(new.lower), at(old.upper), at(old.lower)
    old_across = at(old.across)
    under, over = down - top, bottom - down  # both positive between the lips
    inwards = np.minimum(across - new.across[0], new.across[-1] - across)  # from the corners
    softness = max(0.0016 * unit, 0.8)
    closing = float(ramp(before.gap - after.gap, 0, 0.012))
    opening = float(ramp(after.gap - before.gap, 0, 0.006)) if before.gap < OWN_TEETH else 0.0

    # Each lip runs unbroken up to its edge. A closing one drops its rim, and any tooth on it.
    rim = 0.003 * unit * closing * ramp(inwards, 0, 0.02 * unit)
    old_down = np.where(under < over, old_top + under - rim, old_bottom - over + rim)
    near = ramp(-np.minimum(under, over), 0.012 * unit, 0) * ramp(inwards, 0, 0.012 * unit)
    near = near[..., None].astype(np.float32)
    lips = resample(painted, near * old.lookup(old_across, old_down) + (1 - near) * lookup[patch])

    squeeze = np.minimum((old_bottom - old_top + 1) / np.maximum(bottom - top + 1, 0.5), 1)
    hidden = 0.25 * np.maximum(old_bottom - old_top - (bottom - top), 0)  # by the upper lip
    inside = resample(painted, old.lookup(old_across, old_top + hidden + under * squeeze))
    inside = inside.astype(np.float32)
    if opening:
        lift = 5 + 6 * ramp(after.gap, 0.04, 0.01)  # a lip that has hardly risen hides the gums
        rows = TEETH_TOP + lift + (down - at(new.arch)) * TEETH_SIZE[0] / new.width
        columns = place * (TEETH_SIZE[0] - 1) / (_SAMPLES - 1)
        teeth = _lit_teeth(head, new.width)
        teeth = resample(teeth, np.dstack([columns, rows]).astype(np.float32))
        inside += opening * (teeth - inside)

    # Light falls off into a narrow opening, and where a lip meets the teeth or the other lip.
    fresh = max(closing, opening)
    narrow = ramp(bottom - top, 0.024 * unit, -0.004 * unit)
    shade = (1 - 0.7 * narrow) * (1 - 0.45 * ramp(over, 0.005 * unit, 0))
    shade *= 1 - 0.4 * ramp(under, 0.009 * unit, 0)
    inside *= (1 + fresh * (shade - 1))[..., None] ** np.array([0.85, 1.1, 1.1])
    crease = np.exp(-((under / (0.0022 * unit + 0.4)) ** 2)) * 0.5
    crease += np.exp(-((under / (0.008 * unit)) ** 2)) * np.where(under < 0, 0.25, 0.15)
    crease *= closing * narrow * ramp(inwards, -0.008 * unit, 0.008 * unit)
    lips = lips * (1 - crease)[..., None] ** np.array([0.9, 1.2, 1.15])

    share = np.maximum(ramp(under, -softness, softness) + ramp(over, -softness, softness) - 1, 0)
    share *= ramp(inwards, 0, 0.006 * unit)
    warped[patch] = (lips + share[..., None] * (inside - lips)).round().clip(0, 255)


def light_on(head: Head) -> np.ndarray:
    """What a photo tells of the colour that teeth would have in it: its skin's, and its eyes'."""
    eyes = head.texture[_eyes()]
    grey = eyes.mean(axis=1)
    whites = eyes[grey >= np.quantile(grey, 0.8)].mean(axis=0)
    return np.concatenate([head.skin_tone, whites, [1]])


def _lit_teeth(head: Head, width: float) -> np.ndarray:
    """The fitted teeth in this photo's light, no sharper than a mouth of this width can show."""
    fitted = load_textures()
    grey, cheeks = lightness(head.texture), zones().cheeks
    left, right = (masked_mean(grey[:, side], cheeks[:, side])[0] for side in _SIDES)
    slant = np.linspace(-0.4, 0.4, TEETH_SIZE[0])[:, None] * np.clip(right - left, -0.8, 0.8)
    slant -= 0.06 + 0.3 * np.linspace(-1, 1, TEETH_SIZE[0])[:, None] ** 2  # the cheeks' shadow
    enamel = light_on(head) @ fitted["lighting"]
    enamel += max(head.skin_tone.mean() - 0.03 - enamel.mean(), 0)  # never duller than the skin
    colours = np.exp(fitted["teeth"] + enamel + slant) - BLACK
    return blur(colours.clip(0, 250).astype(np.float32), max(0.4 * TEETH_SIZE[0] / width, 0.3))


_SIDES = slice(atlas.SIZE // 2), slice(atlas.SIZE // 2, None)


@functools.cache
def _eyes() -> np.ndarray:
    return region_mask(mean_shape() * atlas.SIZE, EYES, (atlas.SIZE,) * 2, grow=-0.6) > 0
