"""How far raters agree with themselves and with each other.

Ratings come as parallel arrays, one entry per rating: its value, and its stimulus and rater as
codes that count from 0. Repeated showings belong in the test–retest functions only.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

MIN_PAIRS = 3  # two pairs always correlate at +1 or −1
_CROSSED = 0.9  # the share of rater × stimulus cells from which raters are split whole


def retest_correlation(first: ArrayLike, second: ArrayLike) -> float:
    """One rater's Pearson r between two showings; NaN with under 3 pairs or no variation."""
    x, y = np.asarray(first, float), np.asarray(second, float)
    return float(retest_correlations(np.zeros(len(x), int), x, y, 1)[0])


def retest_correlations(
    raters: np.ndarray, first: np.ndarray, second: np.ndarray, count: int
) -> np.ndarray:
    """`retest_correlation` for each of `count` raters at once."""
    pairs = np.bincount(raters, minlength=count)
    x, y = (side - group_means(raters, side, count)[raters] for side in (first, second))
    xy, xx, yy = (np.bincount(raters, product, count) for product in (x * y, x * x, y * y))
    defined = (pairs >= MIN_PAIRS) & (xx > 1e-18) & (yy > 1e-18)
    r = np.divide(xy, np.sqrt(xx * yy), out=np.full(count, np.nan), where=defined)
    return r.round(12)  # a correlation of exactly 0 must not fall below it by rounding


def is_excluded(retest: ArrayLike) -> np.ndarray:
    """Peterson et al.'s rule: a test–retest correlation below 0. An unknown one is kept."""
    return np.asarray(retest) < 0


def cronbach_alpha(ratings: np.ndarray, stimuli: np.ndarray, raters: np.ndarray) -> float:
    """α with raters as the items, as 1 − MS(residual) / MS(stimuli) of the two-way ANOVA.

    That is Cronbach's formula when everyone rated everything, and extends it to designs in which
    each rater saw only some of the stimuli.
    """
    stimuli, raters = _dense(stimuli), _dense(raters)
    faces, people = stimuli.max(initial=-1) + 1, raters.max(initial=-1) + 1
    freedom = len(ratings) - faces - people + 1
    if min(faces, people) < 2 or freedom < 1:
        return np.nan
    residual = ratings - group_means(raters, ratings)[raters]
    total = error = residual @ residual
    for _ in range(500):  # sweeping out each factor in turn converges on least squares
        for factor in (stimuli, raters):
            residual -= group_means(factor, residual)[factor]
        before, error = error, residual @ residual
        if before - error <= 1e-10 * total:
            break
    if total - error <= 1e-12 * max(total, 1e-6):
        return np.nan
    return float(1 - (error / freedom) / ((total - error) / (faces - 1)))


def split_half_correlations(
    ratings: np.ndarray,
    stimuli: np.ndarray,
    raters: np.ndarray | None = None,
    *,
    splits: int = 100,
    seed: int = 0,
) -> np.ndarray:
    """The correlation between the stimulus means of two random halves, for each split.

    Each stimulus's ratings are halved, as in Peterson et al. If nearly all raters rated all the
    stimuli, the raters are halved instead: how high each one tends to rate then cancels out of
    the means, and would wrongly count as noise.
    """
    rng = np.random.default_rng(seed)
    stimuli = _dense(stimuli)
    raters = None if raters is None else _dense(raters)
    faces = stimuli.max(initial=-1) + 1
    if raters is not None and len(ratings) >= _CROSSED * faces * (raters.max(initial=0) + 1) > 0:
        values, known = np.zeros((2, faces, raters.max() + 1))
        values[stimuli, raters], known[stimuli, raters] = ratings, 1
        masks = _halves(values.shape[1], splits, rng)
        with np.errstate(invalid="ignore"):
            first, second = (values @ mask / (known @ mask) for mask in masks)
        return _column_correlations(first, second)

    first, second = np.full((2, faces, splits), np.nan)
    for members, block in shuffled_blocks(ratings, stimuli, rng):
        if block.shape[1] > 1:
            masks = _halves(block.shape[1], splits, rng)
            first[members], second[members] = (block @ (mask / mask.sum(axis=0)) for mask in masks)
    return _column_correlations(first, second)


def split_half_reliability(correlations: np.ndarray) -> float:
    """Peterson et al.'s measure: the mean squared correlation over the splits."""
    known = correlations[~np.isnan(correlations)]
    return float(np.mean(known**2)) if len(known) else np.nan


def noise_ceiling(correlations: np.ndarray) -> float:
    """The R² that a perfect model would reach against the means of all the raters.

    It is their reliability: the split-half correlation, stepped up by Spearman and Brown's formula.
    """
    known = correlations[~np.isnan(correlations)]
    if not len(known):
        return np.nan
    r = max(known.mean(), 0.0)
    return float(2 * r / (1 + r))


def group_means(groups: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """The mean of each group's values; NaN for a group that has none."""
    sizes = np.bincount(groups, minlength=count)
    sums = np.bincount(groups, values, count)
    return np.divide(sums, sizes, out=np.full(len(sizes), np.nan), where=sizes > 0)


def shuffled_blocks(
    ratings: np.ndarray, stimuli: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The stimuli that have equally many ratings, and those as a matrix with each row shuffled.

    Any choice of columns is then a random sample for every stimulus, so one matrix product draws
    many samples. The result does not depend on the order in which the ratings came.
    """
    counts = np.bincount(stimuli)
    starts = np.cumsum(counts) - counts
    ordered = ratings[stable_order(stimuli)]
    for count in np.unique(counts[counts > 0]):
        members = np.flatnonzero(counts == count)
        block = np.sort(ordered[starts[members, None] + np.arange(count)], axis=1)
        yield members, rng.permuted(block, axis=1)


def stable_order(codes: np.ndarray) -> np.ndarray:
    """The order that sorts codes; NumPy takes linear time for those that fit 16 bits."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")


def _dense(codes: np.ndarray) -> np.ndarray:
    """The same codes, renumbered without gaps."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _halves(size: int, splits: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    first = rng.permuted(np.tile(np.arange(size)[:, None] % 2, splits), axis=0).astype(float)
    return first, 1 - first


def _column_correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    known = ~np.isnan(first + second)
    count = known.sum(axis=0)
    x, y = (np.where(known, half, 0) for half in (first, second))
    for half in (x, y):
        half -= known * (half.sum(axis=0) / np.maximum(count, 1))
    xy, xx, yy = (np.einsum("fs,fs->s", a, b) for a, b in ((x, y), (x, x), (y, y)))
    defined = (count >= MIN_PAIRS) & (xx > 1e-18) & (yy > 1e-18)
    return np.divide(xy, np.sqrt(xx * yy), out=np.full(len(xy), np.nan), where=defined)
