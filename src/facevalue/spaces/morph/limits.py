"""How far a face can go and still look like an untouched photo of the same person."""

import functools

import numpy as np

from facevalue.spaces.morph.basis import BLOCKS, SMILE, load_basis

# The largest change of each block, in its own unit, along a pattern that is usual among faces.
LIMITS = {"shape": 0.009, "colour": 0.15, "detail": 0.65, "tone": 0.9, "hair": 1.4}
LIMITS |= {"ageing": 6.5, "stubble": 0.9, "mottling": 12, "neck": 0.2}  # the last two level off
_DETAIL_SLACK = 2  # detail levels off as it is drawn, so it need not stop the rest
_CARICATURE = 3
_SMILE_LIMIT = 300  # a smile stops by itself, so this only ends a search along nothing else


def strain(step: np.ndarray, own_shape: np.ndarray) -> float:
    """1 when a block has changed as much as it may; a little sooner when several have.

    `own_shape` is the face's shape code: what already stands out has less room to stand out more.
    """
    shares = {name: step[block] @ _stiffness(name) @ step[block] for name, block in BLOCKS.items()}
    shares["detail"] /= _DETAIL_SLACK**2
    outwards = own_shape @ _stiffness("shape") @ step[BLOCKS["shape"]]
    shares["shape"] += _CARICATURE * max(outwards, 0)
    return float(np.linalg.norm([*shares.values(), (step[SMILE] / _SMILE_LIMIT) ** 2]) ** 0.5)


@functools.cache
def allowance(name: str) -> np.ndarray:
    """The ellipsoid of a block's believable changes. It is narrower where faces differ less."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(load_basis().codes[:, BLOCKS[name]].T)))
    usual = variances @ variances**0.5 / variances.sum()
    return (axes * variances**0.5 / usual) @ axes.T * LIMITS[name] ** 2


@functools.cache
def _stiffness(name: str) -> np.ndarray:
    return np.linalg.inv(allowance(name))
