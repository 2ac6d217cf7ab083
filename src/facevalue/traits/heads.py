"""Fitting trait heads to mean ratings. The shipped model and `fit` both come from here."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facevalue.stats.ridge import cross_validate, fit_ridge
from facevalue.traits.model import TraitModel
from facevalue.traits.reference import reference_features


def scaled(features: np.ndarray) -> np.ndarray:
    """Features [faces, features] as ridge should see them. The map is linear and symmetric."""
    return features / reference_features().std(axis=0)


def fit_heads(
    features: np.ndarray,
    ratings: pd.DataFrame,
    *,
    groups: ArrayLike | None = None,
    info: dict[str, Any] | None = None,
) -> TraitModel:
    """A head for each column of `ratings`, whose rows are those of `features`. NaN is missing."""
    known = ratings.to_numpy(float)
    ridge = fit_ridge(scaled(features), known, groups=groups)
    return TraitModel(
        traits=tuple(ratings.columns),
        weights=scaled(ridge.weights.T).T.astype(np.float32),
        intercept=ridge.intercept,
        mean=np.nanmean(known, axis=0),
        sd=np.nanstd(known, axis=0, ddof=1),
        error=np.sqrt(np.nanmean((known - ridge.left_out) ** 2, axis=0)),
        info=info or {},
    )


def out_of_fold(
    features: np.ndarray, ratings: pd.DataFrame, folds: ArrayLike, *, groups: ArrayLike | None = None
) -> pd.DataFrame:
    """Each face's ratings as predicted by heads fitted on the other folds."""
    predicted = cross_validate(scaled(features), ratings.to_numpy(float), folds, groups=groups)
    return pd.DataFrame(predicted, ratings.index, ratings.columns)
