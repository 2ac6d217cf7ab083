"""Changing a head's colours and fine detail, before it is reshaped."""

import functools
import math

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import (
    BLACK,
    blur,
    follow_edges,
    lightness,
    masked_mean,
    ramp,
    zones,
)
from facevalue.spaces.morph.basis import BLOCKS, load_basis
from facevalue.spaces.morph.complexion import Complexion
from facevalue.spaces.morph.expression import Expression
from facevalue.spaces.morph.head import GRID, Head
from facevalue.spaces.morph.skin import Surface

_GREYING = 0.95  # the most that greying adds to the hair's log lightness
_PALE_DARKENING = 0.25  # the most that pale hair loses of it
_BROWN = np.array([0.9, 0.2, -1.1])  # a change of hue, in log RGB


class Painter:
    """Paints one head, any number of times."""

    def __init__(self, head: Head) -> None:
        self.head, zone = head, zones()
        skin, hair = head.skin_and_hair
        # Most of the light of a pixel far brighter than the hair comes from behind it.
        brighter = lightness(head.colours) - head.hair_tone.mean()
        hair = hair**2 * np.exp(-1.5 * (brighter - 0.4).clip(0))
        # Lightening stays back from the hair's edge, where it would draw a bright line.
        self.inner_hair = hair * ramp(blur(head.skin_and_hair[1], 0.016 * GRID), 0.5, 0.97)
        self.masks = cv2.merge([skin, hair, self.inner_hair])

        channels = cv2.split(blur(head.colours, 1))
        self.to_white = math.log(260 + BLACK) - np.maximum.reduce(channels)
        clear = head.wrap(1 - 0.75 * head.glasses * zone.glasses)
        # A shadow drawn on burnt-out white would be grey.
        clear *= 1 - 0.8 * ramp(np.minimum.reduce(channels), math.log(235), math.log(262))
        # So would one on skin whose red alone is burnt out, unless it spares the red.
        self.burnt_red = 0.75 * ramp(channels[0], math.log(245), math.log(263))
        self.paintable = np.maximum(skin, head.wrap(zone.core)) * head.wrap(zone.paint) * clear
        self.surface, self.complexion = Surface(head, skin * clear), Complexion(head, skin * clear)

        self.own_skin = zone.plain * (1 - zone.beard) + zone.cheeks
        self.grey = grey = blur(lightness(head.texture), 1)
        brightest = blur(cv2.dilate(grey, np.ones((17, 17), np.uint8)), 6)
        self.headroom = (brightest - grey).clip(0) * (
            0.7 - 0.35 * zone.brows - 0.5 * zone.lips
        ) + 0.03
        self.around_folds = (1.8 * blur(zone.folds, 7)).clip(0, 1) * (1 - zone.lips)
        hues = blur(head.texture, 1) - grey[..., None]
        usual = masked_mean(hues, zone.cheeks)
        self.to_usual_hue = (usual - hues) * ((1 - zone.lips) / (self.headroom + 0.15))[..., None]
        self.tint = (0.035 + 0.06 * zone.lips)[..., None]  # the most that a hue may change

    def paint(self, before: Expression, after: Expression, step: np.ndarray) -> np.ndarray:
        """The head's pixels after a step, which changes its expression as given."""
        head, expression = self.head, before.weights_to(after)
        change = head.wrap(self._colour(before, expression, step)) * self.paintable[..., None]
        change += head.wrap(self.complexion.change(step[BLOCKS["mottling"]][0]))
        change[..., 0] -= self.burnt_red * np.minimum(change[..., 0], 0)
        change += cv2.transform(self.masks, self._tones(step))
        if greying := float(ramp(step[BLOCKS["ageing"]][0], 0.8, 5.5)):
            change += greying * self._grey_hair
        change = _soften(change, self.to_white)
        gain = cv2.resize(np.exp(change.clip(-3, 3)), head.box.size)
        gain[head.face_box.slices] *= self.surface.gain(before, after, step)
        return cv2.multiply(head.pixels, gain, dtype=cv2.CV_8U)

    def _colour(self, before: Expression, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The change on the atlas. It lifts a shadow only as far as the skin around it."""
        wanted = load_basis().colour_change(expression, step)
        # A face at rest has no smile folds to lift, and would get a pale ring in their place.
        at_rest = float(ramp(before.smile, 58, 44)) * self.around_folds
        change = _soften(wanted, self.headroom * (1 - 0.9 * at_rest))
        light = lightness(change)
        tint = self.tint * np.tanh((change - light[..., None]) / self.tint)
        # Darkening the mean face's brows would draw a second pair beside plucked ones.
        light += zones().brows * (follow_edges(light, self.grey, 15, 0.06) - light)
        # Skin that loses its warmth in patches looks ashen.
        cooling = ramp(tint[..., 1:].mean(axis=2) - tint[..., 0], 0, 0.04) * (1 - zones().lips)
        tint *= ((1 - 0.7 * at_rest) * (1 - 0.65 * cooling))[..., None]
        # A shadow that is lifted loses its own hue too, or it would glow.
        change = tint + light[..., None] + light.clip(0)[..., None] * self.to_usual_hue
        return change - masked_mean(change, self.own_skin)  # its colour is the tone's to change

    def _tones(self, step: np.ndarray) -> np.ndarray:
        """The change of log colour in each of `masks`, [3, 3]."""
        skin = _recolour(self.head.skin_tone, step[BLOCKS["tone"]], palest=0.5)
        hair = _recolour(self.head.hair_tone, step[BLOCKS["hair"]], palest=1)
        # Pale hair has no sure edge and little hue, so much darkening would leave grey patches.
        pale = float(ramp(self.head.hair_tone.mean(), math.log(110), math.log(170)))
        darkening = max(-hair.mean(), 0)
        allowed = _PALE_DARKENING * math.tanh(darkening / _PALE_DARKENING)
        hair += pale * (darkening - allowed + 0.25 * allowed * _BROWN)
        lightening = float(ramp(hair.mean(), 0, 0.5))
        return np.column_stack([skin, (1 - 0.7 * lightening) * hair, 0.7 * lightening * hair])

    @functools.cached_property
    def _grey_hair(self) -> np.ndarray:
        """The change on the grid that leaves the hair no hue, and about as light as the skin."""
        colours = blur(self.head.colours, 1)
        grey = lightness(colours)
        lift = (max(float(self.head.skin_tone.mean()), 4.9) - blur(grey, 3)).clip(0.1, _GREYING)
        return ((lift + grey)[..., None] - colours) * self.inner_hair[..., None]


def in_own_tints(pixels: np.ndarray, original: np.ndarray) -> np.ndarray:
    """The pixels, with each changed one given the colour that its grey has in the original."""
    greys = lightness(original).ravel()
    counts = np.bincount(greys, minlength=256)
    seen = np.flatnonzero(counts)
    tints = [
        np.interp(np.arange(256), seen, np.bincount(greys, channel)[seen] / counts[seen] - seen)
        for channel in original.reshape(-1, 3).T
    ]
    palette = (np.arange(256) + np.array(tints)).T.round().clip(0, 255).astype(np.uint8)
    changed = (pixels != original).any(axis=2, keepdims=True)
    return np.where(changed, palette[lightness(pixels)], original)


def _recolour(own: np.ndarray, change: np.ndarray, palest: float) -> np.ndarray:
    """The change, along browns only. It takes at most the share `palest` of the own hue away."""
    hue, warming = own - own.mean(), (change[0] - change[2]) / 2
    if warming >= 0:
        return change.mean() + 0.2 * np.tanh(warming / 0.2) * _BROWN
    return change.mean() - palest * hue * np.tanh(-warming / (palest * abs(hue).max() + 0.02))


def _soften(change: np.ndarray, room: np.ndarray) -> np.ndarray:
    """The change of log colour, shrunk so that it lightens no pixel by more than `room`."""
    share = lightness(change).clip(1e-6) / room
    return change * cv2.merge([np.tanh(share) / share] * 3)
