"""The face mesh as a surface: its outlines, its triangles, and rings that carry it on outwards."""

import functools
from collections.abc import Sequence

import numpy as np

from facevalue.archive import load_archive
from facevalue.files import PARAMETERS
from facevalue.photos.opencv import cv2

SURFACE = 468  # the landmarks that lie on the skin; the other ten are the irises

# Closed outlines, as indices of landmarks. Left and right are as seen in the image.
OVAL = [
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
]
LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
MOUTH = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
UPPER_LIP, LOWER_LIP = MOUTH[:11], [MOUTH[0], *MOUTH[:9:-1]]  # inner edges, from left to right
EYES = (
    [33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7],
    [263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249],
)
BROWS = (
    [70, 63, 105, 66, 107, 55, 65, 52, 53, 46],
    [300, 293, 334, 296, 336, 285, 295, 282, 283, 276],
)

REACH = 2.1  # ovals: nothing further from the face's centre is ever changed

# Each ring is the oval enlarged by this much, with this share of the oval's movement.
_RINGS = ((1.15, 0.85), (1.35, 0.5), (1.6, 0.15), (1.9, 0.0), (12.0, 0.0))
_SUBPIXEL = 4  # bits


def mean_shape() -> np.ndarray:
    """The symmetric mean of the OMI faces [478, 3], as fractions of the FFHQ frame."""
    return _mesh()["shape"]


def triangles() -> np.ndarray:
    """Triples of indices [n, 3] into `surround`'s points, with the nearest to the camera last."""
    return _mesh()["triangles"]


def mirror() -> np.ndarray:
    """Each landmark's partner on the other side of the face, [478]."""
    return _mesh()["mirror"]


def surround(landmarks: np.ndarray, anchor: np.ndarray | None = None) -> np.ndarray:
    """The surface's points and rings around them [n, 2], which cover hair, neck and background.

    With an `anchor`, the landmarks before a change, the change dies away across the rings.
    """
    oval = landmarks[OVAL, :2]
    still = oval if anchor is None else anchor[OVAL, :2]
    centre = still.mean(axis=0)
    rings = [centre + size * (still - centre) + share * (oval - still) for size, share in _RINGS]
    return np.concatenate([landmarks[:SURFACE, :2], *rings])


def region_mask(
    landmarks: np.ndarray,
    outlines: Sequence[Sequence[int]],
    shape: tuple[int, ...],
    *,
    grow: float = 0,
    feather: float = 0,
) -> np.ndarray:
    """1 inside the outlines and 0 outside, [height, width] float32.

    The edge is moved out by `grow` pixels (in, if negative) and blurred with a σ of `feather`.
    """
    mask = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        corners = fixed_point(landmarks[list(outline), :2])
        cv2.fillPoly(mask, [corners], 255, shift=_SUBPIXEL)
        if abs(grow) >= 0.5:
            ink, width = 255 * (grow > 0), round(2 * abs(grow))
            cv2.polylines(mask, [corners], True, ink, width, shift=_SUBPIXEL)
    soft = mask.astype(np.float32) / 255
    return cv2.GaussianBlur(soft, (0, 0), feather) if feather else soft


def fixed_point(points: np.ndarray) -> np.ndarray:
    """Points as OpenCV draws them with `shift=4`: from pixel centres, in sixteenths."""
    return np.round((points - 0.5) * 2**_SUBPIXEL).astype(np.int32)


@functools.cache
def _mesh() -> dict[str, np.ndarray]:
    return load_archive(PARAMETERS / "morph-mesh.npz", "face mesh").arrays
