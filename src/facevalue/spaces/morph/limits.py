"""How far a face can go and still look like an untouched photo of the same person."""

import functools

import numpy as np

from facevalue.spaces.morph.basis import BLOCKS, SMILE, load_basis

# The largest change of each block, in its own unit, along a pattern that is usual among faces.
LIMITS = {"shape": 0.009, "colour": 0.15, "detail": 0.65, "tone": 0.9, "hair": 1.4}
LIMITS |= {"ageing": 6.5, "stubble": 0.9, "mottling": 1, "neck": 0.035}
# These level off as they are drawn, so they may be asked for more, and need not stop the rest.
_SLACK = {"colour": 2.6, "detail": 2, "stubble": 3, "mottling": 12, "neck": 6}
_MOST_COLOUR = 0.9  # of its limit
_CARICATURE = 3
_SMILE_LIMIT = 300  # a smile stops by itself, so this only ends a search along nothing else


def strain(step: np.ndarray, own_shape: np.ndarray) -> float:
    """1 when a block has changed as much as it may; a little sooner when several have.

    `own_shape` is the face's shape code: what already stands out has less room to stand out more.
    """
    shares = {name: (_use(step, name) / _SLACK.get(name, 1)) ** 2 for name in BLOCKS}
    outwards = own_shape @ _stiffness("shape") @ step[BLOCKS["shape"]]
    shares["shape"] += _CARICATURE * max(outwards, 0)
    return float(np.linalg.norm([*shares.values(), (step[SMILE] / _SMILE_LIMIT) ** 2]) ** 0.5)


def levelled(step: np.ndarray) -> np.ndarray:
    """The step as it is drawn: colour and neck slow to a stop, while the shape goes on."""
    step = step.copy()
    for name, most in (("colour", _MOST_COLOUR), ("neck", 1)):
        step[BLOCKS[name]] /= (1 + (_use(step, name) / most) ** 3) ** (1 / 3)
    return step


def _use(step: np.ndarray, name: str) -> float:
    """The share of a block's limit that a step uses."""
    return float(step[BLOCKS[name]] @ _stiffness(name) @ step[BLOCKS[name]]) ** 0.5


@functools.cache
def allowance(name: str) -> np.ndarray:
    """The ellipsoid of a block's believable changes. It is narrower where faces differ less."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(load_basis().codes[:, BLOCKS[name]].T)))
    usual = variances @ variances**0.5 / variances.sum()
    return (axes * variances**0.5 / usual) @ axes.T * LIMITS[name] ** 2


@functools.cache
def _stiffness(name: str) -> np.ndarray:
    return np.linalg.inv(allowance(name))
