"""Telling skin and hair from the rest, by where a pixel lies and by this head's own colours."""

import numpy as np
from scipy.ndimage import gaussian_filter

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, follow_edges, lightness, masked_mean, ramp

_BINS = 20
_AXES = np.array([[0.1, 0.2, 0.03], [1, -1, 0], [0, 1, -1]], np.float32)  # light, red, yellow
_LOW, _HIGH = np.array([0.75, -0.35, -0.4]), np.array([1.87, 0.85, 0.8])


def skin_and_hair(
    colours: np.ndarray, places: np.ndarray, person: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The share of skin and of hair in each pixel of a picture of log colours.

    `places` [height, width, 2] are the pixels' places on the atlas, as fractions of it.
    """
    size = colours.shape[1] // 2, colours.shape[0] // 2
    small, places, person = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in (colours, places, person)
    )
    cells = ((small @ _AXES.T - _LOW) / (_HIGH - _LOW) * _BINS).astype(int).clip(0, _BINS - 1)
    cell = cells @ (_BINS**2, _BINS, 1)

    prior = _prior(places, person, _like_skin(small, places))
    belief = prior**3  # each class learns its colours first where it is surest
    for _ in range(3):
        counts = [np.bincount(cell.ravel(), each.ravel(), _BINS**3) for each in belief]
        palettes = gaussian_filter(np.reshape(counts, (3, *[_BINS] * 3)), (0, 0.8, 0.6, 0.6))
        palettes = palettes.reshape(3, -1).astype(np.float32)
        belief = prior * (palettes / (palettes.sum(1, keepdims=True) + 1) + 1e-6)[:, cell]
        belief = np.stack([blur(each, 1.2) for each in belief / belief.sum(axis=0)])
    guide = lightness(colours)
    skin, hair = (
        follow_edges(cv2.resize(each, guide.shape[::-1]), guide, 9, 0.1) for each in belief[:2]
    )
    return ramp(skin, 0.1, 0.9), ramp(hair, 0.1, 0.9)


def _like_skin(colours: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Where the picture is smooth and has the face's colour, as a high forehead does."""
    brow = ramp(np.hypot(places[..., 0] - 0.5, places[..., 1] - 0.45), 0.2, 0.1)
    light, red, yellow = cv2.split((colours - masked_mean(colours, brow)) @ _AXES.T)
    alike = ramp(np.hypot(red, yellow), 0.3, 0.12) * ramp(light, -0.42, -0.2)
    grey = lightness(colours)
    return alike * ramp(blur(abs(grey - blur(grey, 1)), 1), 0.025, 0.008)


def _prior(places: np.ndarray, person: np.ndarray, like_skin: np.ndarray) -> np.ndarray:
    """How likely each place is to be skin, hair or something else, [3, height, width]."""
    side, down = abs(places[..., 0] - 0.5), places[..., 1]
    radius = np.hypot(side / 0.275, (down - 0.59) / 0.335)  # about 1 on the face's outline
    face = ramp(radius, 1.1, 0.8)
    lower = ramp(down, 0.4, 0.8)
    neck = ramp(side, 0.27, 0.14) * ramp(down, 0.7, 0.85)
    ears = ramp(np.hypot((side - 0.29) / 0.08, (down - 0.56) / 0.15), 1.2, 0.7)
    scalp = ramp(radius, 1.5, 1.1) * (1 - lower)
    person = np.maximum(ramp(person, 0.2, 0.9), ramp(radius, 1, 0.9))

    skin = 0.005 + 3 * face + 1.2 * neck + 0.5 * ears + (0.15 + 3 * like_skin) * scalp
    hair = (1 - 0.9 * ramp(down, 0.6, 0.9)) * (1 - neck) * (1 - face * ramp(down, 0.35, 0.5))
    hair *= 1 - 0.9 * like_skin
    other = 0.02 + 0.6 * ramp(down, 0.6, 0.9) * (1 - face)
    prior = np.stack([person * skin, person * hair, other + 2 * (1 - person)]) + 1e-4
    return prior / prior.sum(axis=0)
