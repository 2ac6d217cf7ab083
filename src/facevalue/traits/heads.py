"""Fitting trait heads to mean ratings. The shipped model and `fit` both come from here."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facevalue.stats.parallel import each_fit
from facevalue.stats.ridge import fit_ridge
from facevalue.traits.model import TraitModel, level_off, straighten

# Up to this many faces cannot show the shape of a trait's scale, and gain from leaning on others.
FEW_FACES = 400
_MARGIN = 0.05  # a curved head levels off this far, in ranges, past the most extreme rated faces
_CLEAR_GAIN = 0.003  # in R², that a curved head must bring


def fit_heads(
    features: np.ndarray,
    ratings: pd.DataFrame,
    *,
    groups: ArrayLike | None = None,
    info: dict[str, Any] | None = None,
) -> TraitModel:
    """A head for each column of `ratings`, whose rows are those of `features`. NaN is missing.

    Where faces pile up at the ends of a scale, as they do on `skin-color`, a head that levels off
    toward those ends predicts left-out faces better than a straight one, and is taken instead.
    """
    known, count = ratings.to_numpy(float), ratings.shape[1]
    low, high = np.nanmin(known, axis=0), np.nanmax(known, axis=0)
    ends = np.stack([low - _MARGIN * (high - low), high + _MARGIN * (high - low)])
    ridge = fit_ridge(features, np.hstack([known, straighten(known, ends)]), groups=groups)
    straight, curved = (
        np.nanmean((known - left_out) ** 2, axis=0)
        for left_out in (ridge.left_out[:, :count], level_off(ridge.left_out[:, count:], ends))
    )
    gain = straight - curved > _CLEAR_GAIN * np.nanvar(known, axis=0)
    bends = gain & (ratings.count().to_numpy() > FEW_FACES)
    chosen = np.arange(count) + count * bends
    return TraitModel(
        traits=tuple(ratings.columns),
        weights=ridge.weights[:, chosen].astype(np.float32),
        intercept=ridge.intercept[chosen],
        ends=ends * bends,
        limits=np.tile([[-np.inf], [np.inf]], count),
        mean=np.nanmean(known, axis=0),
        sd=np.nanstd(known, axis=0, ddof=1),
        error=np.sqrt(np.where(bends, curved, straight)),
        info=info or {},
    )


def out_of_fold(
    features: np.ndarray,
    ratings: pd.DataFrame,
    folds: ArrayLike,
    *,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Each face's ratings as predicted by heads fitted on the other folds."""
    folds, predicted = np.asarray(folds), np.full(ratings.shape, np.nan)
    if len(features) < features.shape[1]:  # the same geometry in fewer columns, for quicker fits
        features = np.transpose(np.linalg.qr(np.asarray(features, float).T, mode="r"))

    def fill(fold: Any) -> None:
        train = folds != fold
        rated = ratings[train].count().to_numpy() > 1
        labels = None if groups is None else np.asarray(groups)[train]
        heads = fit_heads(features[train], ratings.loc[train, rated], groups=labels)
        predicted[np.ix_(~train, rated)] = heads.predict(features[~train])

    list(each_fit(fill, np.unique(folds), len(features)))
    return pd.DataFrame(predicted, ratings.index, ratings.columns)
