"""The oval that hides hair, clothes and background in a stimulus."""

import math

import numpy as np

from facevalue.photos.align import ffhq_frame
from facevalue.photos.face import Face
from facevalue.photos.frames import Frame
from facevalue.photos.opencv import cv2

GREY = (128, 128, 128)

# In fractions of the FFHQ frame. The oval is the same for every aligned face, so that its outline
# tells a participant nothing.
_CENTRE = (0.5, 0.575)
_RADII = (0.245, 0.345)
_FEATHER = 0.006


def oval_mask(pixels: np.ndarray, face: Face | None = None) -> np.ndarray:
    """The image, grey outside an oval around the face. Without `face`, it is an aligned square."""
    height, width = pixels.shape[:2]
    frame = ffhq_frame(face) if face else Frame(width / 2, height / 2, width)
    inside = _oval(frame, width, height)
    return cv2.blendLinear(pixels, np.full_like(pixels, GREY), inside, 1 - inside)


def _oval(frame: Frame, width: int, height: int) -> np.ndarray:
    """1 inside the oval and 0 outside, with a soft edge, [height, width]."""
    centre_x, centre_y = frame.to_photo(np.array([_CENTRE]))[0].tolist()
    x = np.arange(width, dtype=np.float32) + 0.5 - centre_x
    y = np.arange(height, dtype=np.float32)[:, None] + 0.5 - centre_y
    cos, sin = math.cos(frame.angle) / frame.side, math.sin(frame.angle) / frame.side
    radius = np.hypot((cos * x + sin * y) / _RADII[0], (cos * y - sin * x) / _RADII[1])
    return (0.5 + (1 - radius) * (_RADII[0] / _FEATHER)).clip(0, 1)
