"""What a cartoon is drawn from: the points, and paints mixed from the measured colours."""

from dataclasses import dataclass

import numpy as np

from facevalue.attributes.canvas import mix
from facevalue.attributes.cascade import load_cascade
from facevalue.attributes.colours import to_hsv, to_rgb
from facevalue.attributes.names import DETECTED, KEYS

# A region's mean colour takes in its shadows, which the drawing adds again.
_EXPOSURE = 1.2


@dataclass(frozen=True, eq=False)
class Look:
    points: np.ndarray  # [179, 2]
    tilt: float  # degrees clockwise
    skin: np.ndarray
    brow: np.ndarray
    lip: np.ndarray
    iris: np.ndarray
    hair: np.ndarray
    glasses: bool
    # How much there is of each, from 0 to 1.
    hair_length: float  # 0 leaves the ears free; hair that covers them starts at 0.5
    beard: float
    stubble: float
    smile: float
    lines: float  # of age

    @property
    def shade(self) -> np.ndarray:
        return self.skin * (0.8, 0.67, 0.64)

    @property
    def ink(self) -> np.ndarray:
        """For lines on the skin."""
        return self.skin * (0.58, 0.43, 0.4)

    @property
    def lash(self) -> np.ndarray:
        return mix(self.brow * 0.5, "#1d1414", 0.6)


def look_of(attributes: np.ndarray, hair: np.ndarray | None = None, aged: float = 0) -> Look:
    """The look of a face with these attributes, and this hair or else what they suggest.

    The attributes hold no wrinkles, so `aged`, from 0 to 1, adds lines and grey hair.
    """
    decoded = load_cascade().decode(attributes)
    *hair_colour, hair_length = (decoded.hair if hair is None else hair).clip(0, 1)

    def measured(part: str) -> np.ndarray:
        start = KEYS.index(f"{part}_hue")
        return attributes[start : start + 3].copy()

    skin, brow, lip, iris = map(measured, ("skin", "eyebrow", "lip", "iris"))
    mane = to_hsv(np.array(hair_colour))
    # Take off some of the lighting's colour cast.
    cast = (skin - (20, 0.35, 0)) * (0.55, 0.25, 0)
    skin, lip = skin - cast, lip - cast
    for colour in (brow, iris, mane):
        # Hues between purple and yellow are all some brown, or the mean of a brown and a blue.
        colour[0] = np.clip(colour[0], 17, 36) if -60 < colour[0] < 70 else colour[0]
    hair_paint = _paint(mane, 1.35 if mane[0] > 0 else 0.5, 1.1)
    brow_paint = 0.9 * _paint(brow, 1.1, 1) ** 1.5  # darker, without the skin between the hairs
    glasses, beard, stubble = attributes[DETECTED]
    return Look(
        points=decoded.points,
        tilt=decoded.tilt,
        skin=_paint(skin, 1, _EXPOSURE),
        brow=mix(brow_paint, 0.8 * hair_paint, 0.4),
        lip=_paint(lip, 0.98, 1.17),
        iris=_paint(iris, 1.7, 1.7),
        hair=mix(hair_paint, "#a9a6a2", 0.75 * aged),
        hair_length=0 if hair_length < 0.36 else 0.5 + 0.5 * ramp(hair_length, 0.36, 0.56),
        # A face between faces has a share of each; the average one is drawn with none.
        glasses=bool(glasses > 0.5),
        beard=ramp(beard, 0.45, 0.9),
        stubble=ramp(stubble + beard, 0.22, 0.9),
        smile=ramp(attributes[KEYS.index("mouth_width")], 0.42, 0.62),
        lines=aged,
    )


def ramp(value: float, start: float, end: float) -> float:
    """From 0 at `start` smoothly to 1 at `end`."""
    share = min(max((value - start) / (end - start), 0), 1)
    return float(share * share * (3 - 2 * share))


def _paint(hsv: np.ndarray, saturation: float, exposure: float) -> np.ndarray:
    value = max(hsv[2], 0) * exposure
    rolled_off = value / (1 + value**10) ** 0.1
    return to_rgb(np.array([hsv[0], np.clip(hsv[1] * saturation, 0, 0.7), rolled_off]))
