"""The atlas: any face's skin laid out on the mean shape, so that a pixel is one place on all."""

import functools
from dataclasses import dataclass

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.mesh import BROWS, EYES, LIPS, MOUTH, OVAL, mean_shape, region_mask

SIZE = 320  # pixels across the FFHQ frame
BLACK = 10  # added to a pixel before its logarithm is taken, so that noise in shadows counts less

_NOSTRILS = [64, 98, 97, 2, 326, 327, 294, 278, 275, 4, 45, 48]


@dataclass(frozen=True, eq=False)
class Zones:
    """Soft masks on the atlas, [SIZE, SIZE] each."""

    paint: np.ndarray  # where colour may change: face and throat, but no eyeballs or teeth
    core: np.ndarray  # the middle of the face, which is face whatever its colour
    plain: np.ndarray  # skin with no feature on it
    cheeks: np.ndarray  # bare skin on nearly everyone
    glasses: np.ndarray
    brows: np.ndarray  # and around them, since their landmarks are only roughly right
    lips: np.ndarray
    beard: np.ndarray
    lined: np.ndarray  # where age draws its lines
    folds: np.ndarray  # where a smile draws its own


@functools.cache
def zones() -> Zones:
    v, u = (np.indices((SIZE, SIZE), np.float32) + 0.5) / SIZE
    side = abs(u - 0.5)

    def region(outlines: list[list[int]], grow: float, feather: float) -> np.ndarray:
        points = mean_shape() * SIZE
        return region_mask(points, outlines, u.shape, grow=grow * SIZE, feather=feather * SIZE)

    def blob(x: float, y: float, width: float, height: float) -> np.ndarray:
        return ramp(np.hypot((side - x) / width, (v - y) / height), 1.2, 0.8)

    throat = blob(0, 0.9, 0.19, 0.1) * ramp(v, 0.995, 0.96)
    face = np.maximum(region([OVAL], -0.02, 0.012), throat) * ramp(v, 0.25, 0.34)
    openings = np.maximum(region([*EYES], 0, 0.003), region([MOUTH], 0.003, 0.003))
    features = np.maximum.reduce(
        [
            region([*EYES], 0.012, 0.005),
            region([*BROWS], 0.008, 0.007),
            region([LIPS, _NOSTRILS], 0.006, 0.005),
        ]
    )
    inner = region([OVAL], -0.035, 0.012) * (1 - features)
    # The colours of throat, forehead and temples tell mostly of collars and of hair's shadows.
    telling = (0.6 + 0.4 * region([OVAL], -0.02, 0.012)) * (0.3 + 0.7 * ramp(v, 0.31, 0.39))
    telling *= 1 - 0.7 * ramp(side, 0.18, 0.24) * ramp(v, 0.68, 0.56)
    lids = blob(0.125, 0.44, 0.095, 0.04)
    cheek = blob(0.15, 0.72, 0.11, 0.15) * (1 - blob(0, 0.72, 0.1, 0.13))
    return Zones(
        paint=face * (1 - openings) * telling,
        core=region([OVAL], -0.05, 0.015) * ramp(v, 0.35, 0.39),
        plain=face * (1 - features),
        cheeks=np.maximum(blob(0.13, 0.59, 0.06, 0.05), blob(0, 0.54, 0.035, 0.06)),
        glasses=ramp(abs(v - 0.495), 0.13, 0.085),
        brows=region([*BROWS], 0.018, 0.008),
        lips=region([LIPS], 0, 0.004),
        beard=ramp(
            v - 0.66 - 0.08 * blob(0.17, 0.68, 0.06, 0.1) + 2 * (side - 0.19).clip(0), -0.02, 0.03
        ),
        lined=inner * (1 - lids) * (1 - 0.7 * blob(0, 0.57, 0.06, 0.07)),
        folds=np.maximum(cheek, 0.5 * blob(0.17, 0.51, 0.08, 0.035)) * inner,
    )


def ramp(values: np.ndarray | float, low: float, high: float) -> np.ndarray:
    """0 at `low` and 1 at `high`, with a smooth step between."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur, whose cost does not grow with σ."""
    if sigma < 4:
        return cv2.GaussianBlur(image, (0, 0), sigma)
    height, width = image.shape[:2]
    small = cv2.pyrDown(image)
    return cv2.pyrUp(blur(small, (sigma**2 - 2) ** 0.5 / 2), dstsize=(width, height))


def follow_edges(image: np.ndarray, guide: np.ndarray, width: int, flat: float) -> np.ndarray:
    """A grey image with only the edges that the guide has (He, Sun & Tang's guided filter).

    A guide that varies by less than `flat` within `width` pixels has no edge there.
    """

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (width, width))

    centre, level = mean(guide), mean(image)
    slope = (mean(guide * image) - centre * level) / (mean(guide * guide) - centre**2 + flat**2)
    return mean(slope) * guide + mean(level - slope * centre)


def to_log(pixels: np.ndarray) -> np.ndarray:
    return cv2.LUT(pixels, np.log(np.arange(256, dtype=np.float32) + BLACK))


def lightness(colours: np.ndarray) -> np.ndarray:
    """The grey [height, width] of colours, or of their logarithms."""
    return cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)


def masked_mean(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return mask.ravel() @ image.reshape(mask.size, -1) / (mask.sum() + 1e-6)


def glasses_score(texture: np.ndarray) -> float:
    """How strongly edges cross the nose's bridge and both cheeks. Glasses give over 0.2."""
    green = blur(np.ascontiguousarray(texture[..., 1]), 0.67)
    edges = 1.2 * abs(green[2:] - green[:-2])

    def part(top: float, bottom: float, left: float, right: float) -> np.ndarray:
        rows, columns = np.round(np.array([[top, bottom], [left, right]]) * SIZE).astype(int)
        return edges[slice(*rows), slice(*columns)]

    bridge = np.median(part(0.417, 0.508, 0.479, 0.521), axis=1).max()
    cheeks = (part(0.52, 0.594, left, left + 0.097) for left in (0.333, 0.57))
    return float(np.sqrt(bridge * np.mean([np.quantile(c.max(axis=0), 1 / 3) for c in cheeks])))
