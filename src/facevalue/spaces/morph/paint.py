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
        skin, hair = head.skin_and_hair
        # Most of the light of a pixel far brighter than the hair comes from behind it.
        brighter = lightness(head.colours) - head.hair_tone.mean()
        self.masks = cv2.merge([skin, hair**2 * np.exp(-1.5 * (brighter - 0.4).clip(0))])
        clear = 1 - 0.75 * head.glasses * zone.glasses
        self.paintable = np.maximum(skin, head.wrap(zone.core)) * head.wrap(zone.paint * clear)
        self.surface = Surface(head, skin * head.wrap(clear))
        grey = blur(lightness(head.texture), 1)
        brightest = blur(cv2.dilate(grey, np.ones((17, 17), np.uint8)), 6)
        self.headroom = (0.7 * (brightest - grey)).clip(0) + 0.03
        self.tint = (0.14 - 0.105 * zone.plain)[..., None]  # the most that a hue may change
        self.to_white = math.log(260 + BLACK) - np.maximum.reduce(cv2.split(blur(head.colours, 1)))

    def paint(self, before: Expression, after: Expression, step: np.ndarray) -> np.ndarray:
        """The head's pixels after a step, which changes its expression as given."""
        head, expression = self.head, before.weights_to(after)
        change = head.wrap(self._colour(expression, step)) * self.paintable[..., None]
        change += cv2.transform(self.masks, self._tones(step))
        change = _soften(change, self.to_white)
        gain = cv2.resize(np.exp(change.clip(-3, 3)), head.box.size)
        gain[head.face_box.slices] *= self.surface.gain(before, after, step)
        return cv2.multiply(head.pixels, gain, dtype=cv2.CV_8U)

    def _colour(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The change on the atlas. It lifts a shadow only as far as the skin around it."""
        change = _soften(load_basis().colour_change(expression, step), self.headroom)
        light = lightness(change)[..., None]
        return light + self.tint * np.tanh((change - light) / self.tint)

    def _tones(self, step: np.ndarray) -> np.ndarray:
        """The change of the skin's and of the hair's log colour, [3, 2]."""
        skin = _recolour(self.head.skin_tone, step[BLOCKS["tone"]], palest=0.5)
        hair = _recolour(self.head.hair_tone, step[BLOCKS["hair"]], palest=1)
        return np.column_stack([skin, hair])


def _recolour(own: np.ndarray, change: np.ndarray, palest: float) -> np.ndarray:
    """The change, along browns only. It takes at most the share `palest` of the own hue away."""
    hue, warming = own - own.mean(), (change[0] - change[2]) / 2
    if warming >= 0:
        return change.mean() + 0.2 * np.tanh(warming / 0.2) * np.array([0.9, 0.2, -1.1])
    return change.mean() - palest * hue * np.tanh(-warming / (palest * abs(hue).max() + 0.02))


def _soften(change: np.ndarray, room: np.ndarray) -> np.ndarray:
    """The change of log colour, shrunk so that it lightens no pixel by more than `room`."""
    share = lightness(change).clip(1e-6) / room
    return change * cv2.merge([np.tanh(share) / share] * 3)
