"""The skin's fine detail: pores, wrinkles, folds and stubble.

A face's own detail is scaled band by band (after Tiddeman, Stirrat & Perrett). That cannot add
what is not there, so fitted lines and stubble are laid on as well.
"""

import functools

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph import atlas
from facevalue.spaces.morph.atlas import blur, lightness, ramp, to_log, zones
from facevalue.spaces.morph.basis import BLOCKS, load_basis, load_textures
from facevalue.spaces.morph.expression import Expression
from facevalue.spaces.morph.head import Head

LINE_UNIT = 0.004  # of log lightness, in the stored bytes

_STRONGEST = (0.1, 0.12, 0.15)  # in each band: anything stronger is an edge, not skin
_FAINTEST = np.array([-0.5, -0.9, -0.9], np.float32)  # log gains: skin without pores is plastic
_SHADOW = (0.78, 1.08, 1.2)  # light passes through skin, so its shadows are red


class Surface:
    """One head's detail. `bare` is a mask, on the grid, of the skin that nothing covers."""

    def __init__(self, head: Head, bare: np.ndarray) -> None:
        self.head, self.bare = head, bare
        self.plain = bare * head.wrap(zones().plain)
        self.bands = [
            most * np.tanh(band / most) for band, most in zip(head.bands, _STRONGEST, strict=True)
        ]

    def gain(self, before: Expression, after: Expression, step: np.ndarray) -> np.ndarray:
        """What to multiply the face's pixels by, [height, width, 3]."""
        head, basis, zone = self.head, load_basis(), zones()
        smiling = before.weights_to(after)
        gains = cv2.resize(basis.detail_change(smiling, step), (atlas.SIZE, atlas.SIZE))
        gains = head.wrap(np.expm1(gains.clip(_FAINTEST, 0.4)))
        change = np.zeros_like(self.bands[0])
        for gain, band in zip(cv2.split(gains), self.bands, strict=True):
            cv2.accumulateProduct(head.over_face(gain * self.plain), band, change)

        (ageing,), (stubble,) = step[BLOCKS["ageing"]], step[BLOCKS["stubble"]]
        if ageing > 0:
            change += float(1.15 * np.tanh(0.45 * ageing)) * self._wrinkles
        if after.smile > before.smile:
            change += float(_fold_depth(after) - _fold_depth(before)) * self._folds
        smoothing = zone.lined * np.tanh(0.5 * max(-ageing, 0))
        if after.smile < before.smile:
            eased = (before.smile - after.smile) / max(before.smile - 30, 30)
            smoothing = np.maximum(smoothing, zone.folds * min(eased, 0.9))
        if smoothing.any():
            smoothing = head.wrap(smoothing.astype(np.float32)) * self.bare
            # Scaling the bands has already filled part of each crease.
            smoothing *= (1 + 0.6 * gains[..., 1:].mean(axis=2)).clip(0, 1)
            cv2.accumulateProduct(head.over_face(smoothing), self._creases, change)

        dots = float(np.tanh(1.6 * stubble)) * self._stubble if stubble > 0 else 0
        return cv2.exp(cv2.merge([change * share + dots for share in _SHADOW]))

    @functools.cached_property
    def _creases(self) -> np.ndarray:
        """How much darker than the skin on both sides each pixel of a line is."""
        unit = self.head.frame.side
        grey = blur(lightness(self.head.pixels[self.head.face_box.slices]), 0.0014 * unit)
        width = 2 * round(0.011 * unit) + 1
        filled = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8))
        depth = to_log(blur(filled, 0.003 * unit)) - to_log(grey)
        grain = blur(abs(self.bands[0]), 0.012 * unit)  # pores and hairs are no creases
        return (depth - 0.01 - 0.8 * grain).clip(0, 0.6) * ramp(grain, 0.04, 0.02)

    @functools.cached_property
    def _wrinkles(self) -> np.ndarray:
        lines = load_textures()["wrinkles"]
        # Faces agree least on the forehead's lines, so their mean is faintest there.
        depth = np.interp(np.linspace(0, 1, len(lines)), (0.34, 0.39), (2.2, 0.9))
        return self._lay_lines(lines * depth[:, None].astype(np.float32))

    @functools.cached_property
    def _folds(self) -> np.ndarray:
        return self._lay_lines(load_textures()["folds"])

    @functools.cached_property
    def _stubble(self) -> np.ndarray:
        beard = self.head.wrap(zones().beard) * self.plain
        return self._lay(_stubble_pattern()) * self.head.over_face(beard)

    @functools.cached_property
    def _places(self) -> np.ndarray:
        return self.head.over_face(self.head.places)

    @functools.cached_property
    def _unlined(self) -> np.ndarray:
        """Where fitted lines may go. Near the face's own, two would run side by side."""
        own = blur(self._creases, 0.012 * self.head.frame.side)
        return self.head.over_face(self.bare) / (1 + (own / 0.035) ** 2)

    def _lay_lines(self, lines: np.ndarray) -> np.ndarray:
        return self._lay(lines * np.float32(LINE_UNIT)) * self._unlined

    def _lay(self, pattern: np.ndarray) -> np.ndarray:
        """A pattern on the atlas, over the face, no sharper than the photo."""
        size = min(len(pattern), round(self.head.frame.side))
        pattern = cv2.resize(pattern, (size, size), interpolation=cv2.INTER_AREA)
        if self.head.softness:
            pattern = blur(pattern, self.head.softness * size)
        lookup = self._places * size - 0.5
        return cv2.remap(pattern, lookup, None, cv2.INTER_LINEAR)


def _fold_depth(expression: Expression) -> float:
    return 0.6 * float(np.clip((expression.smile - 35) / 50, 0, 1))


@functools.cache
def _stubble_pattern() -> np.ndarray:
    """Short dark hairs that point down, in log lightness, with a mean of 0."""
    roots = np.random.default_rng(0).random((1024, 1024), np.float32) ** 10
    hairs = cv2.GaussianBlur(roots, (0, 0), 0.55, sigmaY=1.1)
    density = np.interp(
        abs(np.linspace(-0.5, 0.5, 1024)), (0.08, 0.2), (1.7, 1)
    )  # most at the chin
    return (hairs.mean() - hairs) * density.astype(np.float32)
