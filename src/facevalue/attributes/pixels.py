"""Reading the pixels around a face's points, in ways that hardly depend on skin tone or light."""

import numpy as np

from facevalue.photos.align import beyond, cut_padded
from facevalue.photos.frames import Frame, Pyramid, as_pyramid
from facevalue.photos.opencv import cv2

_BARE_SKIN = [44, 49, 165, 166, 168, 169, 52, 58]  # cheeks and the bridge of the nose
_OPPONENT = np.array([[0.3, 0.5, 0.2], [1, -1, 0], [0, 1, -1]], np.float32)
_LOGS = np.log(np.arange(256, dtype=np.float32) + 10)  # the 10 keeps noise in the dark small


def grid(columns: int, rows: int) -> np.ndarray:
    """Offsets [columns × rows, 2], one apart and centred on zero."""
    x, y = np.meshgrid(np.arange(columns), np.arange(rows))
    return np.column_stack([x.ravel() - (columns - 1) / 2, y.ravel() - (rows - 1) / 2])


def sample(maps: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The maps' values [..., channels] at places [..., 2]."""
    rows = (places - 0.5).astype(np.float32).reshape(-1, places.shape[-2], 2)
    values = cv2.remap(
        maps, rows[..., 0], rows[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    return values.reshape(*places.shape[:-1], -1)


def cut_to_show(pixels: np.ndarray | Pyramid, frame: Frame, size: int) -> np.ndarray:
    """A frame's contents for people to look at: past the photo's edge it fades to plain grey."""
    pyramid = as_pyramid(pixels)
    cut = cut_padded(pyramid, frame, size)
    fade = (beyond(pyramid.pixels.shape, frame, size) / (0.04 * frame.side) - 1).clip(0, 1)
    return cv2.blendLinear(cut, np.full_like(cut, 200), 1 - fade, fade)


def against_skin(view: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """How much lighter, redder and yellower than the face's own skin each pixel is, as logs."""
    opponent = cv2.transform(cv2.LUT(view, _LOGS), _OPPONENT)
    skin = sample(opponent, points[_BARE_SKIN, None] + grid(5, 7)).reshape(-1, 3)
    levels = np.median(skin, axis=0)
    return tuple(each - level for each, level in zip(cv2.split(opponent), levels, strict=True))


def edges(light: np.ndarray) -> tuple[np.ndarray, ...]:
    """The strength of the change across and down, from 0 to 1."""
    return tuple(np.minimum(abs(cv2.Sobel(light, -1, dx, 1 - dx)), 1) for dx in (1, 0))
