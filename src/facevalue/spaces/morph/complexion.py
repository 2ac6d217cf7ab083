"""How even the skin's colour is, which people read as health and youth.

A face's own blotches are faded or deepened. Even skin has none to deepen, so it is given some.
"""

import functools

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import SIZE, blur, lightness, ramp, zones
from facevalue.spaces.morph.head import Head

_FINEST, _BROADEST = 1.0, 9.0  # σ of a blotch, in pixels of the atlas
_DEEPEST = 0.05  # in log colour: anything deeper is a feature, not a blotch
# What more of each pigment takes from log red, green and blue.
_BLOOD, _MELANIN = np.array([[0.15, 1, 0.8], [0.7, 1, 1.3]], np.float32)


class Complexion:
    """One head's blotches. `bare` is a mask, on the grid, of the skin that nothing covers."""

    def __init__(self, head: Head, bare: np.ndarray) -> None:
        self.head, self.plain = head, head.unwrap(bare) * zones().plain

    def change(self, mottling: float) -> np.ndarray:
        """The change of log colour on the atlas."""
        share = float(np.tanh(mottling))
        blotches = self._own if share < 0 else self._more
        return share * blotches * self.plain[..., None]

    @functools.cached_property
    def _own(self) -> np.ndarray:
        """Hues only: changes of lightness this broad are the face's relief."""
        texture, weights = self.head.texture, self.plain[..., None] + np.float32(1e-4)
        hues = texture - lightness(texture)[..., None]
        fine, broad = (
            blur(hues * weights, sigma) / blur(weights[..., 0], sigma)[..., None]
            for sigma in (_FINEST, _BROADEST)
        )
        return _DEEPEST * np.tanh((fine - broad) / _DEEPEST)

    @functools.cached_property
    def _more(self) -> np.ndarray:
        """Its own warm blotches again; flushes, which dark skin hides; and spots of pigment."""
        warm = ramp(self._own[..., :1] - self._own[..., 1:2], -0.01, 0.01)
        fair = float(ramp(self.head.skin_tone.mean(), 4.2, 5))
        flushes, spots = _pigments()
        lent = -(0.3 + 0.7 * fair) * flushes * _BLOOD - (1.3 - 0.3 * fair) * spots * _MELANIN
        return 0.7 * warm * self._own + blur(lent, self.head.softness * SIZE + 0.01)


@functools.cache
def _pigments() -> tuple[np.ndarray, np.ndarray]:
    """Uneven blood and melanin [SIZE, SIZE, 1], most on nose and cheeks, with no broad part."""
    random = np.random.default_rng(0)

    def clouds(sigma: float) -> np.ndarray:
        noise = cv2.GaussianBlur(random.standard_normal((SIZE, SIZE), np.float32), (0, 0), sigma)
        return noise / noise.std()

    exposed = 0.55 + blur(zones().cheeks, 16)
    flushes = 0.024 * np.logaddexp(0, 1.5 * (clouds(5) + 0.8 * clouds(2) + 0.6 * clouds(0.8)))
    spots = 0.015 * (clouds(3.5) + clouds(1.2)) + 0.12 * ramp(clouds(1.3) + clouds(3), 2.2, 4.5)
    flushes, spots = ((exposed * (each - blur(each, 14)))[..., None] for each in (flushes, spots))
    return flushes, spots
