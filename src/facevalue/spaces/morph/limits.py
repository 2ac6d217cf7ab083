"""How far a face can go and still look like an untouched photo of the same person."""

import functools

import numpy as np

from facevalue.spaces.morph.basis import BLOCKS, SMILE, load_basis

# The largest change of each block, in its own unit, along a pattern that is usual among faces.
LIMITS = {"shape": 0.009, "colour": 0.15, "detail": 0.65, "tone": 0.9, "hair": 1.4}
_SMILE_LIMIT = 300  # a smile stops by itself, so this only ends a search along nothing else


def strain(step: np.ndarray) -> float:
    """1 when a block has changed as much as it may; a little sooner when several have."""
    shares = [step[block] @ _stiffness(name) @ step[block] for name, block in BLOCKS.items()]
    return float(np.linalg.norm([*shares, (step[SMILE] / _SMILE_LIMIT) ** 2]) ** 0.5)


@functools.cache
def allowance(name: str) -> np.ndarray:
    """The ellipsoid of a block's believable changes. It is narrower where faces differ less."""
    variances, axes = np.linalg.eigh(np.cov(load_basis().codes[:, BLOCKS[name]].T))
    usual = variances @ variances**0.5 / variances.sum()
    return (axes * variances**0.5 / usual) @ axes.T * LIMITS[name] ** 2


@functools.cache
def _stiffness(name: str) -> np.ndarray:
    return np.linalg.inv(allowance(name))
