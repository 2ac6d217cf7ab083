"""Finding the gains at which a face's traits have moved as asked, in few looks at the face.

Each look costs a render and a pass of the backbone, so this is Broyden's method: it starts from
what the directions promise (one SD for one unit of gain), and learns from each look.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

TOLERANCE = 0.1  # SD: a moved trait that ends further than this from its goal is limited
DRIFT = 0.25  # SD: a held trait that moves further than this is reported

_AIM_MOVED, _AIM_HELD = 0.04, 0.12  # SD: near enough; the predictor's own noise is about 0.03
_SLACK = 0.08  # SD of a held trait's drift that is left uncorrected
_WEARY = 1.5  # how much less near will do, once three looks are spent
_HELD_WEIGHT = 0.5  # how much a held trait's error counts beside a moved trait's
_LOOKS = 8
_DAMPING = 0.05  # keeps a trait that hardly answers from taking all the strain
_PRICE_OF_STRAIN = 0.11  # SD: of two faces that miss the goal alike, the less changed is better
_PRICE_OF_DRIFT = 3  # past DRIFT: better to stop short than to give up a hold


@dataclass(frozen=True)
class _Look:
    gains: np.ndarray
    shifts: np.ndarray


def search(
    measure: Callable[[np.ndarray], np.ndarray],
    strain: Callable[[np.ndarray], float],
    goal: np.ndarray,
    held: np.ndarray,
) -> np.ndarray:
    """The gains [k] whose measured shifts come nearest the goal, at a strain of 1 or less.

    `held` marks the traits that only have to stay put. The result is one of the gains measured.
    """
    aim, weight = np.where(held, _AIM_HELD, _AIM_MOVED), np.where(held, _HELD_WEIGHT, 1)
    start = np.zeros(len(goal))
    looks = [_Look(start, measure(start))]
    slopes = np.eye(len(goal))

    def misses(look: _Look) -> bool:
        return bool((abs(look.shifts - goal)[~held] > TOLERANCE).any())

    def cost(look: _Look) -> float:
        error = abs(look.shifts - goal)
        price = misses(look) * _PRICE_OF_STRAIN * (1 + strain(look.gains) ** 2)
        return weight @ error + price + _PRICE_OF_DRIFT * (error[held] - DRIFT).clip(0).sum()

    for number in range(_LOOKS):
        last = looks[-1]
        if (abs(last.shifts - goal) <= aim * (_WEARY if number > 2 else 1)).all():
            return last.gains
        # Undoing the last trace of a leak would change the face more than the leak does.
        ends = [
            np.where(held, last.shifts.clip(-_SLACK, _SLACK), end)
            for end in (looks[0].shifts, goal)
        ]
        gains = _next_gains(last, slopes, ends[0], ends[1], weight, strain)
        stride = gains - last.gains
        if (abs(slopes @ stride) <= aim / 2).all():
            break  # at the limit, with nothing left to correct
        looks.append(_Look(gains, measure(gains)))
        surprise = looks[-1].shifts - last.shifts - slopes @ stride
        # A short stride mostly measures the predictor's noise, so it teaches less.
        slopes += np.outer(surprise, stride) / (stride @ stride + 0.08**2)
        np.fill_diagonal(slopes, np.diagonal(slopes).clip(0.15, None))

    # A face at its limit may have passed its best, or have got most of the way for much less.
    furthest = min(looks[1:] or looks, key=cost)
    if misses(furthest) and strain(furthest.gains) > 0.9:
        looks.append(_Look(0.6 * furthest.gains, measure(0.6 * furthest.gains)))
    return min(looks, key=cost).gains


def _next_gains(
    last: _Look,
    slopes: np.ndarray,
    start: np.ndarray,
    goal: np.ndarray,
    weight: np.ndarray,
    strain: Callable[[np.ndarray], float],
) -> np.ndarray:
    """Gains for the goal or, past the limit, for as much of the way there as the limit allows."""
    weighted = slopes.T * weight**2
    inverse = np.linalg.solve(weighted @ slopes + _DAMPING**2 * np.eye(len(goal)), weighted)
    home = last.gains + inverse @ (start - last.shifts)
    if strain(home) > 1:
        home = np.zeros_like(home)
    return within_limit(home, last.gains + inverse @ (goal - last.shifts), strain)


def within_limit(
    home: np.ndarray, wanted: np.ndarray, strain: Callable[[np.ndarray], float]
) -> np.ndarray:
    """The point nearest `wanted`, on the line to it from `home`, whose strain is at most 1."""
    if strain(wanted) <= 1:
        return wanted
    for _ in range(16):
        middle = (home + wanted) / 2
        home, wanted = (middle, wanted) if strain(middle) <= 1 else (home, middle)
    return home
