"""Aligning a face as the FFHQ data set does (Karras, Laine & Aila, 2019)."""

import math

import numpy as np

from facevalue.photos.face import Face
from facevalue.photos.frames import Frame, Pyramid, as_pyramid
from facevalue.photos.opencv import cv2


def ffhq_frame(face: Face) -> Frame:
    """The square that FFHQ would cut around this face."""
    left, right = face.eyes
    middle, across = (left + right) / 2, right - left
    down = face.mouth - middle
    half = max(2.0 * math.hypot(*across), 1.8 * math.hypot(*down))
    x, y = middle + 0.1 * down
    return Frame(float(x), float(y), 2 * half, math.atan2(across[1] - down[0], across[0] + down[1]))


def align_face(pixels: np.ndarray | Pyramid, face: Face, size: int = 1024) -> np.ndarray:
    """The aligned face, [size, size, 3]."""
    return cut_padded(pixels, ffhq_frame(face), size)


def cut_padded(pixels: np.ndarray | Pyramid, frame: Frame, size: int) -> np.ndarray:
    """A frame's contents. What lies off the photo is its edge, drawn out and blurred.

    FFHQ mirrors the photo there instead, which gives a tight crop a second, ghostly face.
    """
    pyramid = as_pyramid(pixels)
    cut = pyramid.cut(frame, size)
    if not (beyond(pyramid.pixels.shape, frame, 8) > -frame.side / 8).any():
        return cut
    small = cv2.resize(cut, (56, 56), interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(cv2.GaussianBlur(small, (0, 0), 2), (size, size))
    weight = (beyond(pyramid.pixels.shape, frame, size) / (0.04 * frame.side)).clip(0, 1)
    return cv2.blendLinear(cut, blurred, 1 - weight, weight)


def beyond(shape: tuple[int, ...], frame: Frame, size: int) -> np.ndarray:
    """For each pixel of a frame, how far off the photo it lies (negative: on it), [size, size]."""
    centres = np.arange(size, dtype=np.float32) + 0.5
    x, y = (a * centres + (b * centres[:, None] + c) for a, b, c in frame.matrix(size).tolist())
    return np.maximum(abs(x - shape[1] / 2) - shape[1] / 2, abs(y - shape[0] / 2) - shape[0] / 2)
