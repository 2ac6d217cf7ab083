"""Attributes 48 to 62: the colours of skin, brows, lips and irises, and the skin's variation."""

import colorsys
from collections.abc import Iterable

import numpy as np

from facevalue.attributes import template as t
from facevalue.photos.opencv import cv2

_SUBPIXEL = 4  # bits


def colour_attributes(view: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The 15 values, from a level view of the head and the points in its pixels."""

    def region(outlines: Iterable[list[int]]) -> np.ndarray:
        mask = np.zeros(view.shape[:2], np.uint8)
        for outline in outlines:
            corners = np.round((points[outline] - 0.5) * 2**_SUBPIXEL).astype(np.int32)
            cv2.fillPoly(mask, [corners], 1, shift=_SUBPIXEL)
        return mask

    skin = region([t.HEAD]) & ~region([*t.EYES, *t.BROWS, t.MOUTH])
    skin[: max(0, round(points[list(t.BROWS), 1].min()))] = 0  # a fringe may cover the forehead
    cheeks = skin.copy()
    cheeks[max(0, round(points[55, 1])) :] = 0  # and a beard all below the nose
    parts = [cheeks, region(t.BROWS), region([t.UPPER_LIP, t.LOWER_LIP]), region(t.IRISES)]
    colours = [to_hsv(np.array(cv2.mean(view, part)[:3]) / 255) for part in parts]
    hsv = cv2.cvtColor(view, cv2.COLOR_RGB2HSV_FULL)
    counts = [cv2.calcHist([hsv], [channel], skin, [256], [0, 256]) for channel in range(3)]
    return np.concatenate([*colours, [_entropy(each) for each in counts]])


def to_hsv(rgb: np.ndarray) -> np.ndarray:
    """Hue runs from −180° to 180° with red at 0, so that skin and lips lie in the middle."""
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    return np.array([(hue * 360 + 180) % 360 - 180, saturation, value])


def to_rgb(hsv: np.ndarray) -> np.ndarray:
    return np.array(colorsys.hsv_to_rgb(hsv[0] / 360 % 1, *np.clip(hsv[1:], 0, 1)))


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0].astype(float) / max(counts.sum(), 1)
    return float(shares @ np.log2(1 / shares))
