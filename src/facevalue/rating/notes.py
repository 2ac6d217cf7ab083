"""What makes a face unlike the rated ones, which are all large, sharp, upright and in colour."""

import numpy as np

from facevalue.photos.face import Face
from facevalue.photos.opencv import cv2

_SMALL = 100  # pixels from forehead to chin
_TILTED, _TURNED, _BOWED = 35, 35, 35  # degrees; 99% of the rated faces stay within 30
_GREY = 2.0  # mean spread of the colour channels, in levels
_DARK = 80  # the brightest level in the whole frame, so that dark skin does not count
_BLURRED = 0.26  # the rated faces have a `sharpness` of 0.34 to 0.89
_STRANGE = 1.9  # the features' root mean square, which is about 1 among the rated faces


def face_notes(
    shape: tuple[int, ...], face: Face, aligned: np.ndarray, features: np.ndarray
) -> list[str]:
    """The notes on a face in a photo of this shape."""
    inner = aligned[88:184, 72:152]  # brows to lips
    points = face.landmarks[:, :2]
    hidden = ((points < 0) | (points > (shape[1], shape[0]))).any(axis=1).mean()
    small = face.size < _SMALL
    checks = {
        f"small face ({face.size:.0f} px high)": small,
        "blurred": not small and sharpness(inner) < _BLURRED,
        f"in profile or turned away ({abs(face.yaw):.0f}°)": abs(face.yaw) > _TURNED,
        "seen from above or below": abs(face.pitch) > _BOWED,
        "greyscale": np.ptp(inner, axis=2).mean() < _GREY,
        "underexposed": aligned.max() < _DARK,
        "cut off by the photo's edge": hidden > 0.05,
    }
    notes = [note for note, applies in checks.items() if applies]
    if not notes and np.sqrt(np.mean(features**2)) > _STRANGE:
        notes.append("unlike the rated faces")
    if abs(face.roll) > _TILTED:
        notes.append(f"rotated or tilted by {abs(face.roll):.0f}° (rated upright)")
    return notes


def sharpness(pixels: np.ndarray) -> float:
    """Contrast in the finest detail over that two octaves coarser, which lighting cancels from."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.8, 2, 4))
    return float((grey - fine).std() / ((middle - coarse).std() + 1e-6))
