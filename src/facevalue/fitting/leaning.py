"""Learning a trait from few faces by leaning on traits that were learned from many.

The known traits' predictions join the features as inputs of the ridge. Each counts by how well it
correlates with the new trait, and together they weigh as much as all the features. That is still
linear in the features, so the result is an ordinary head.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from facevalue.stats.parallel import each_fit
from facevalue.stats.ridge import DualRidge, fit_dual, make_folds
from facevalue.traits.heads import FEW_FACES, fit_heads
from facevalue.traits.model import TraitModel

_PENALTIES = np.logspace(-1, 5, 19)  # few faces cannot be trusted to choose a smaller one
_INNER_FOLDS = 5


def fit_leaning(
    features: np.ndarray,
    ratings: pd.DataFrame,
    known: TraitModel,
    *,
    groups: np.ndarray | None = None,
) -> TraitModel:
    """`fit_heads`, leaning on `known` for each trait where cross-validation shows a gain.

    `info["leaning"]` lists those traits. `known` must not have been fitted on these faces.
    """
    model = fit_heads(features, ratings, groups=groups)
    weights, intercept, error = model.weights.copy(), model.intercept.copy(), model.error.copy()
    faces, leaning = _Faces.of(features, known, groups), []
    for trait in few_faces(ratings):
        column, y = model.traits.index(trait), ratings[trait].to_numpy(float)
        rows = np.flatnonzero(~np.isnan(y))
        plain, leaned = faces.errors(rows, y)
        if leaned < plain:
            fit, emphasis = faces.fit(rows, y, lean=True)
            own = fit.dual[:, 0] @ faces.centred[rows] / faces.spread
            borrowed = known.weights @ (emphasis**2 * (fit.dual[:, 0] @ faces.known[rows]))
            weights[:, column] = own + borrowed
            intercept[column] = fit.intercept[0] - faces.centre @ weights[:, column]
            error[column] = np.sqrt(leaned)
            leaning.append(trait)
    info = {"leaning": leaning}
    return replace(model, weights=weights, intercept=intercept, error=error, info=info)


def leaning_out_of_fold(
    features: np.ndarray,
    ratings: pd.DataFrame,
    known: TraitModel,
    folds: np.ndarray,
    *,
    groups: np.ndarray | None = None,
) -> pd.DataFrame:
    """Each face as predicted from the other folds, which alone decide whether to lean."""
    faces = _Faces.of(features, known, groups)
    targets = ratings.to_numpy(float).T

    def predict(test: np.ndarray) -> list[np.ndarray]:
        columns = []
        for y in targets:
            train = np.flatnonzero(~test & ~np.isnan(y))
            plain, leaned = faces.errors(train, y)
            columns.append(faces.predict(train, test, y, lean=leaned < plain))
        return columns

    predicted, tests = np.empty(ratings.shape), [folds == fold for fold in np.unique(folds)]
    for test, columns in zip(tests, each_fit(predict, tests, len(folds)), strict=True):
        predicted[test] = np.transpose(columns)
    return pd.DataFrame(predicted, ratings.index, ratings.columns)


def few_faces(ratings: pd.DataFrame) -> list[str]:
    return list(ratings.columns[ratings.count() <= FEW_FACES])


@dataclass(frozen=True)
class _Faces:
    centre: np.ndarray  # [features]
    centred: np.ndarray  # [faces, features]
    spread: float  # their mean squared length
    gram: np.ndarray  # of `centred`, over `spread`
    known: np.ndarray  # [faces, known traits]: places along the known directions
    groups: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, known: TraitModel, groups: np.ndarray | None) -> "_Faces":
        centre = features.mean(axis=0, dtype=float)
        x = features - centre
        spread = float((x**2).sum() / len(x)) or 1.0
        labels = np.arange(len(x)) if groups is None else np.asarray(groups)
        return cls(centre, x, spread, x @ x.T / spread, x @ known.weights, labels)

    def fit(self, rows: np.ndarray, y: np.ndarray, *, lean: bool) -> tuple[DualRidge, np.ndarray]:
        """The ridge on these rows, and the factor by which each known trait entered it."""
        gram, groups = self.gram[np.ix_(rows, rows)], self.groups[rows]
        if not lean:
            return fit_dual(gram, y[rows, None], groups=groups), np.zeros(self.known.shape[1])
        places, target = self.known[rows] - self.known[rows].mean(axis=0), y[rows] - y[rows].mean()
        sd = places.std(axis=0) + 1e-12
        shared = (target @ places / sd) ** 2  # in proportion to r²
        emphasis = shared / (np.linalg.norm(shared) or 1) / sd
        inputs = self.known[rows] * emphasis
        fit = fit_dual(gram + inputs @ inputs.T, y[rows, None], groups=groups, penalties=_PENALTIES)
        return fit, emphasis

    def predict(self, train: np.ndarray, test: np.ndarray, y: np.ndarray, lean: bool) -> np.ndarray:
        if len(np.unique(self.groups[train])) < 2:
            return np.full(len(y), np.nan)[test]
        fit, emphasis = self.fit(train, y, lean=lean)
        extra = (self.known[test] * emphasis**2) @ self.known[train].T
        return fit.predict(self.gram[np.ix_(test, train)] + extra)[:, 0]

    def errors(self, rows: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        """The cross-validated mean squared error within these rows: plain, and leaning."""
        if len(np.unique(self.groups[rows])) < _INNER_FOLDS:
            return np.nan, np.nan
        folds = make_folds(len(rows), _INNER_FOLDS, groups=self.groups[rows])
        splits = [(rows[folds != fold], rows[folds == fold]) for fold in range(_INNER_FOLDS)]
        plain, leaned = (
            sum(((self.predict(a, b, y, lean) - y[b]) ** 2).sum() for a, b in splits) / len(rows)
            for lean in (False, True)
        )
        return plain, leaned
