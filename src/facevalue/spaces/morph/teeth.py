"""Teeth for a photo that shows none: a mean of many smiles, in the photo's own light."""

import functools

import numpy as np

from facevalue.spaces.morph import atlas
from facevalue.spaces.morph.atlas import BLACK, blur, lightness, masked_mean, zones
from facevalue.spaces.morph.basis import load_textures
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.mesh import EYES, mean_shape, region_mask

TEETH_SIZE = (256, 96)  # of the fitted picture, which spans the mouth from corner to corner
TEETH_TOP = 12  # its rows above the upper lip

_SIDES = slice(atlas.SIZE // 2), slice(atlas.SIZE // 2, None)


def light_on(head: Head) -> np.ndarray:
    """What a photo tells of the colour that teeth would have in it: its skin's, and its eyes'."""
    eyes = head.texture[_eyes()]
    grey = eyes.mean(axis=1)
    whites = eyes[grey >= np.quantile(grey, 0.8)].mean(axis=0)
    return np.concatenate([head.skin_tone, whites, [1]])


def lit_teeth(head: Head, width: float) -> np.ndarray:
    """The fitted teeth in this photo's light, as sharp as it would show a mouth of this width."""
    fitted = load_textures()
    grey, cheeks = lightness(head.texture), zones().cheeks
    left, right = (masked_mean(grey[:, side], cheeks[:, side])[0] for side in _SIDES)
    slant = np.linspace(-0.4, 0.4, TEETH_SIZE[0])[:, None] * np.clip(right - left, -0.8, 0.8)
    slant -= 0.06 + 0.3 * np.linspace(-1, 1, TEETH_SIZE[0])[:, None] ** 2  # the cheeks' shadow
    light = light_on(head)
    enamel, skin, whites = light @ fitted["lighting"], light[:3].mean(), light[3:6].mean()
    # Light unlike any that was fitted must not leave them duller than the skin, or glowing.
    enamel += np.clip(enamel.mean(), skin - 0.03, max(skin, whites) + 0.4) - enamel.mean()
    colours = np.exp(fitted["teeth"] + enamel + slant) - BLACK
    sigma = np.hypot(0.4, head.softness * head.frame.side) * TEETH_SIZE[0] / width
    return blur(colours.clip(0, 250).astype(np.float32), max(sigma, 0.3))


@functools.cache
def _eyes() -> np.ndarray:
    return region_mask(mean_shape() * atlas.SIZE, EYES, (atlas.SIZE,) * 2, grow=-0.6) > 0
