"""A face: its 478 mesh landmarks, and what follows from them."""

import math
from dataclasses import dataclass

import numpy as np

# Indices into the mesh. Left and right are as seen in the image.
LEFT_EYE = [33, 160, 158, 133, 153, 144]  # the six points of dlib's scheme, which FFHQ uses
RIGHT_EYE = [362, 385, 387, 263, 373, 380]
MOUTH_CORNERS = [61, 291]
PUPILS = [468, 473]
_LEFT_SIDE, _RIGHT_SIDE = [33, 234, 93, 132, 127], [263, 454, 323, 361, 356]
_FOREHEAD, _CHIN = 10, 152

PROFILE = 45.0  # degrees of yaw from which the far half of the face is mostly hidden


@dataclass(frozen=True, eq=False)
class Face:
    landmarks: np.ndarray  # [478, 3]: x, y and depth (away from the camera), in the photo's pixels

    @property
    def eyes(self) -> np.ndarray:
        """The centres of the left and the right eye, [2, 2]."""
        return self.landmarks[[LEFT_EYE, RIGHT_EYE], :2].mean(axis=1)

    @property
    def mouth(self) -> np.ndarray:
        return self.landmarks[MOUTH_CORNERS, :2].mean(axis=0)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The x, y, width and height of the landmarks, which may reach past the photo's edge."""
        (x, y), (right, bottom) = self.landmarks[:, :2].min(0), self.landmarks[:, :2].max(0)
        return float(x), float(y), float(right - x), float(bottom - y)

    @property
    def size(self) -> float:
        """Pixels from forehead to chin."""
        return float(np.linalg.norm(self.landmarks[_CHIN] - self.landmarks[_FOREHEAD]))

    @property
    def roll(self) -> float:
        """Degrees that the head is tilted clockwise in the image."""
        dx, dy = self.eyes[1] - self.eyes[0]
        return math.degrees(math.atan2(dy, dx))

    @property
    def yaw(self) -> float:
        """Degrees that the head is turned toward the image's left."""
        return _out_of_plane(
            self.landmarks[_LEFT_SIDE].mean(0) - self.landmarks[_RIGHT_SIDE].mean(0)
        )

    @property
    def pitch(self) -> float:
        """Degrees that the head is bowed."""
        return _out_of_plane(self.landmarks[_CHIN] - self.landmarks[_FOREHEAD])


def _out_of_plane(axis: np.ndarray) -> float:
    return math.degrees(math.atan2(axis[2], math.hypot(axis[0], axis[1])))
