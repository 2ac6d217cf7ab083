"""Square frames on a photo, and cutting them out at any size without aliasing.

Points are (x, y) in pixels with y downwards; (0, 0) is the top left corner of the first pixel.
"""

import math
from dataclasses import dataclass

import numpy as np

from facevalue.photos.opencv import cv2


@dataclass(frozen=True)
class Frame:
    """A square with its centre at (x, y), turned clockwise by `angle` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @property
    def centre(self) -> tuple[float, float]:
        return self.x, self.y

    def matrix(self, size: float) -> np.ndarray:
        """The 2 × 3 map from the frame, drawn `size` pixels wide, to the photo."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        linear = np.array([[cos, -sin], [sin, cos]]) * (self.side / size)
        return np.column_stack([linear, (self.x, self.y) - linear @ (size / 2, size / 2)])

    def to_photo(self, points: np.ndarray, size: float = 1) -> np.ndarray:
        """Points [n, 2] or [n, 3] of the frame in the photo's pixels. Depth is only scaled."""
        matrix = self.matrix(size)
        flat = points[:, :2] @ matrix[:, :2].T + matrix[:, 2]
        return np.column_stack([flat, points[:, 2:] * (self.side / size)])

    def from_photo(self, points: np.ndarray, size: float = 1) -> np.ndarray:
        """The inverse of `to_photo`."""
        matrix = cv2.invertAffineTransform(self.matrix(size))
        flat = points[:, :2] @ matrix[:, :2].T + matrix[:, 2]
        return np.column_stack([flat, points[:, 2:] * (size / self.side)])


class Pyramid:
    """A photo and its halvings, each made once, so that a cut costs the same at any photo size."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self._levels = [pixels]

    def cut(self, frame: Frame, size: int, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
        """The frame's contents, `size` pixels wide. `border` fills what lies off the photo."""
        # A frame that shrinks the photo is drawn at twice the size and then halved.
        drawn = 2 * size if frame.side > 1.25 * size else size
        pixels, shrink = self._level(round(math.log2(frame.side / drawn)))
        matrix = frame.matrix(drawn) / shrink
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres
        smooth = cv2.INTER_CUBIC if drawn == size > 256 else cv2.INTER_LINEAR
        cut = cv2.warpAffine(
            pixels, matrix, (drawn, drawn), flags=smooth | cv2.WARP_INVERSE_MAP, borderMode=border
        )
        return cut if drawn == size else _halve(cut)

    def _level(self, level: int) -> tuple[np.ndarray, int]:
        while len(self._levels) <= level and min(self._levels[-1].shape[:2]) > 1:
            self._levels.append(_halve(self._levels[-1]))
        level = min(max(level, 0), len(self._levels) - 1)
        return self._levels[level], 2**level


def as_pyramid(pixels: np.ndarray | Pyramid) -> Pyramid:
    return pixels if isinstance(pixels, Pyramid) else Pyramid(pixels)


def _halve(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    even = pixels[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
