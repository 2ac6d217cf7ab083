"""Changing a head's colours and fine detail, before it is reshaped."""

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph import atlas
from facevalue.spaces.morph.atlas import blur, lightness, zones
from facevalue.spaces.morph.basis import BLOCKS, load_basis
from facevalue.spaces.morph.head import Head

_STRONGEST_DETAIL = (0.1, 0.12, 0.15)  # in each band: anything stronger is an edge, not skin


class Painter:
    """Paints one head, any number of times."""

    def __init__(self, head: Head) -> None:
        self.head, zone = head, zones()
        self.skin, self.hair = head.skin_and_hair
        clear = 1 - 0.75 * head.glasses * zone.glasses
        self.paintable = np.maximum(self.skin, head.wrap(zone.core)) * head.wrap(zone.paint * clear)
        self.plain = self.skin * head.wrap(zone.plain * clear)
        self.bands = [
            most * np.tanh(band / most)
            for band, most in zip(head.bands, _STRONGEST_DETAIL, strict=True)
        ]
        grey = blur(lightness(head.texture), 1)
        brightest = blur(cv2.dilate(grey, np.ones((17, 17), np.uint8)), 6)
        self.headroom = (0.7 * (brightest - grey)).clip(0) + 0.03

    def paint(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The head's pixels after a step; `expression` weighs the patterns of the smile."""
        head = self.head
        change = head.wrap(self._colour(expression, step)) * self.paintable[..., None]
        change += self.skin[..., None] * step[BLOCKS["tone"]].astype(np.float32)
        change += self.hair[..., None] * self._hair(step[BLOCKS["hair"]].astype(np.float32))
        gain = cv2.resize(np.exp(change.clip(-3, 3)), head.box.size)
        detail = np.exp(self._detail(expression, step))
        gain[head.face_box.slices] *= cv2.merge([detail] * 3)
        return cv2.multiply(head.pixels, gain, dtype=cv2.CV_8U)

    def _colour(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The change on the atlas. It lifts a shadow only as far as the skin around it."""
        change = load_basis().colour_change(expression, step)
        lift = lightness(change).clip(1e-6)
        allowed = self.headroom * np.tanh(lift / self.headroom)
        return change * (allowed / lift)[..., None]

    def _hair(self, change: np.ndarray) -> np.ndarray:
        return change

    def _detail(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The change of log lightness over the face, from scaling its own bands."""
        head = self.head
        gains = np.expm1(load_basis().detail_change(expression, step).clip(-1.5, 0.5))
        gains = head.wrap(cv2.resize(gains, (atlas.SIZE, atlas.SIZE)))
        total = np.zeros_like(self.bands[0])
        for gain, band in zip(cv2.split(gains), self.bands, strict=True):
            total += head.over_face(gain * self.plain) * band
        return total
