"""Changing a head's colours and fine detail, before it is reshaped."""

import math

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import BLACK, blur, lightness, zones
from facevalue.spaces.morph.basis import BLOCKS, load_basis
from facevalue.spaces.morph.expression import Expression
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.skin import Surface


class Painter:
    """Paints one head, any number of times."""

    def __init__(self, head: Head) -> None:
        self.head, zone = head, zones()
        self.skin, self.hair = head.skin_and_hair
        clear = 1 - 0.75 * head.glasses * zone.glasses
        self.paintable = np.maximum(self.skin, head.wrap(zone.core)) * head.wrap(zone.paint * clear)
        self.surface = Surface(head, self.skin * head.wrap(clear))
        grey = blur(lightness(head.texture), 1)
        brightest = blur(cv2.dilate(grey, np.ones((17, 17), np.uint8)), 6)
        self.headroom = (0.7 * (brightest - grey)).clip(0) + 0.03
        self.tint = (0.14 - 0.105 * zone.plain)[..., None]  # the most that a hue may change
        self.to_white = (math.log(255 + BLACK) - blur(head.colours, 1).max(axis=2)) + 0.02

    def paint(self, before: Expression, after: Expression, step: np.ndarray) -> np.ndarray:
        """The head's pixels after a step, which changes its expression as given."""
        head, expression = self.head, before.weights_to(after)
        change = head.wrap(self._colour(expression, step)) * self.paintable[..., None]
        change += self.skin[..., None] * step[BLOCKS["tone"]].astype(np.float32)
        change += self.hair[..., None] * self._hair(step[BLOCKS["hair"]].astype(np.float32))
        lift = lightness(change).clip(0)
        change -= (lift - self.to_white * np.tanh(lift / self.to_white))[..., None]
        gain = cv2.resize(np.exp(change.clip(-3, 3)), head.box.size)
        gain[head.face_box.slices] *= self.surface.gain(before, after, step)
        return cv2.multiply(head.pixels, gain, dtype=cv2.CV_8U)

    def _colour(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The change on the atlas. It lifts a shadow only as far as the skin around it."""
        change = load_basis().colour_change(expression, step)
        lift = lightness(change).clip(1e-6)
        allowed = self.headroom * np.tanh(lift / self.headroom)
        change *= (allowed / lift)[..., None]
        light = lightness(change)[..., None]
        return light + self.tint * np.tanh((change - light) / self.tint)

    def _hair(self, change: np.ndarray) -> np.ndarray:
        """Hair may lose its colour, but never turns blue or green."""
        light = change.mean()
        own = self.head.hair_tone - self.head.hair_tone.mean()
        warming = (change[0] - change[2]) / 2
        if warming >= 0:
            return light + warming * np.array([1, 0, -1], np.float32)
        return light - own * np.tanh(-warming / (abs(own).max() + 0.02))
