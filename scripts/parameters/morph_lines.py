"""Lines that a photo may lack: the wrinkles of age, and the folds of a smile."""

import numpy as np
from parameters.morph_register import sharp_mean

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, zones
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.skin import LINE_UNIT

_SIZE = 768


def fit_wrinkles(heads: list[Head]) -> np.ndarray:
    """From old faces at rest. Faint lines are raised, since the faces agree less on their place."""
    lines = _shared_lines(heads, (16, 10, 8))
    lines += cv2.resize(zones().beard, lines.shape) * (blur(lines, 2.2) - lines)  # no stubble
    strength = np.sqrt(blur(lines**2, 14))
    return _stored(lines * (0.05 / (strength + 0.012)) ** 0.7, zones().lined)


def fit_folds(heads: list[Head]) -> np.ndarray:
    """From broad smiles."""
    return _stored(blur(_shared_lines(heads, (20, 12, 10)), 1.6), zones().folds)


def _stored(lines: np.ndarray, zone: np.ndarray) -> np.ndarray:
    lines = lines * cv2.resize(zone, lines.shape) / LINE_UNIT
    return lines.round().clip(-127, 127).astype(np.int8)


def _shared_lines(heads: list[Head], counts: tuple[int, ...]) -> np.ndarray:
    """The lines that these faces share, on the atlas."""
    plain = cv2.resize(zones().plain, (_SIZE, _SIZE))
    images = np.array([head.unwrap_face(sum(head.bands), _SIZE) for head in heads])
    images = 0.25 * np.tanh(images / 0.25)[..., None]
    masks = [cv2.resize(head.unwrap(head.skin_and_hair[0]), plain.shape) for head in heads]
    masks = np.array(masks) * (plain > 0.02)
    mean = sharp_mean(images, masks, lambda image: 2 * blur(image[..., 0], 1.5), counts, reach=33)
    return mean[..., 0]
