"""Ridge regression for many targets at once, with each target's penalty chosen from the data.

One eigendecomposition serves every target and every penalty, and gives the exact prediction for
each row from a fit without it (or without its group). The intercept is not penalised, and the
features are taken as they come: scale them first if their units differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from facevalue.stats.parallel import each_fit

# In units of the centred rows' mean squared length, so that one grid suits any features.
PENALTIES = np.logspace(-4, 5, 28)


@dataclass(frozen=True)
class Ridge:
    weights: np.ndarray  # [features, targets]
    intercept: np.ndarray  # [targets]
    penalty: np.ndarray  # [targets], as scikit-learn's alpha
    left_out: np.ndarray  # [rows, targets]: each row as predicted without itself or its group

    def predict(self, features: ArrayLike) -> np.ndarray:
        return np.asarray(features) @ self.weights + self.intercept


@dataclass(frozen=True)
class DualRidge:
    """A ridge fit that sees rows only through their inner products."""

    dual: np.ndarray  # [rows, targets]; weights = features.T @ dual
    intercept: np.ndarray
    penalty: np.ndarray
    left_out: np.ndarray

    def predict(self, products: np.ndarray) -> np.ndarray:
        """From the inner products [new rows, fitted rows]."""
        return products @ self.dual + self.intercept


@dataclass(frozen=True)
class Components:
    """Rows' principal components, smallest first. Finding them is most of a fit's work."""

    values: np.ndarray  # [rank]: sums of squares
    basis: np.ndarray  # [rows, rank], orthonormal
    to_mean: np.ndarray  # [rows]: each row's inner product with the mean row

    def leading(self, count: int) -> "Components":
        return Components(self.values[-count:], self.basis[:, -count:], self.to_mean)

    def fit(
        self, y: np.ndarray, *, groups: ArrayLike | None = None, penalties: ArrayLike = PENALTIES
    ) -> DualRidge:
        """Ridge on these components, for targets with nothing missing."""
        labels = np.arange(len(y)) if groups is None else _codes(groups)
        shrunk, penalty, left_out = _solve(self.basis, self.values, y, labels, penalties)
        dual = self.basis @ shrunk
        dual -= dual.mean(axis=0)  # zero but for rounding, which uncentred products magnify
        return DualRidge(dual, y.mean(axis=0) - self.to_mean @ dual, penalty, left_out)


def principal_components(gram: np.ndarray) -> Components:
    to_mean = gram.mean(axis=0, dtype=float)
    return Components(*_spectrum(gram - to_mean - to_mean[:, None] + to_mean.mean()), to_mean)


def fit_ridge(
    features: ArrayLike,
    targets: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    penalties: ArrayLike = PENALTIES,
) -> Ridge:
    """Fit targets [rows, targets] from features [rows, features]. NaN targets are missing.

    Each target takes the penalty with the least error on left-out rows, or on left-out groups
    when `groups` labels the rows. A target with under two rows or groups gives NaN.
    """
    x, y = np.asarray(features, float), np.asarray(targets, float)
    centre = x.mean(axis=0)
    x = x - centre
    if len(x) <= x.shape[1]:
        fit = fit_dual(x @ x.T, y, groups=groups, penalties=penalties)
        weights = x.T @ fit.dual
        return Ridge(weights, fit.intercept - centre @ weights, fit.penalty, fit.left_out)

    weights, intercept, penalty, left_out = _blank(x.shape[1], y)
    for rows, columns, labels in complete_blocks(y, groups):
        x_mean, known = x[rows].mean(axis=0), y[np.ix_(rows, columns)]
        centred = x[rows] - x_mean
        values, axes = _spectrum(centred.T @ centred)
        basis = centred @ (axes / np.sqrt(values))
        shrunk, penalty[columns], left_out[np.ix_(rows, columns)] = _solve(
            basis, values, known, labels, penalties
        )
        weights[:, columns] = (axes * np.sqrt(values)) @ shrunk
        intercept[columns] = known.mean(axis=0) - (centre + x_mean) @ weights[:, columns]
    return Ridge(weights, intercept, penalty, left_out)


def fit_dual(
    gram: np.ndarray,
    targets: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    penalties: ArrayLike = PENALTIES,
) -> DualRidge:
    """`fit_ridge` from the rows' inner products, which many fits on subsets can share."""
    y = np.asarray(targets, float)
    dual, intercept, penalty, left_out = _blank(len(y), y)
    for rows, columns, labels in complete_blocks(y, groups):
        components = principal_components(gram[np.ix_(rows, rows)])
        fit = components.fit(y[np.ix_(rows, columns)], groups=labels, penalties=penalties)
        dual[:, columns] = 0
        dual[np.ix_(rows, columns)], left_out[np.ix_(rows, columns)] = fit.dual, fit.left_out
        intercept[columns], penalty[columns] = fit.intercept, fit.penalty
    return DualRidge(dual, intercept, penalty, left_out)


def cross_validate(
    features: ArrayLike,
    targets: ArrayLike,
    folds: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    penalties: ArrayLike = PENALTIES,
) -> np.ndarray:
    """Each row as predicted from the other folds, the penalty chosen within those alone."""
    x, y, folds = np.asarray(features, float), np.asarray(targets, float), np.asarray(folds)
    x = x - x.mean(axis=0)  # a shift changes no fit, so nothing leaks
    gram = x @ x.T if len(x) <= x.shape[1] else None

    def predict(test: np.ndarray) -> np.ndarray:
        train = ~test
        labels = None if groups is None else np.asarray(groups)[train]
        if gram is None:
            return fit_ridge(x[train], y[train], groups=labels, penalties=penalties).predict(
                x[test]
            )
        fit = fit_dual(gram[np.ix_(train, train)], y[train], groups=labels, penalties=penalties)
        return fit.predict(gram[np.ix_(test, train)])

    predicted, tests = np.empty(y.shape), [folds == fold for fold in np.unique(folds)]
    for test, block in zip(tests, each_fit(predict, tests, len(x)), strict=True):
        predicted[test] = block
    return predicted


def make_folds(
    rows: int, folds: int = 10, *, groups: ArrayLike | None = None, seed: int = 0
) -> np.ndarray:
    """A random fold for each row, the folds as even as can be with each group kept in one."""
    labels = np.arange(rows) if groups is None else _codes(groups)
    sizes = np.bincount(labels)
    order = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, filled = np.empty(len(sizes), int), np.zeros(folds, int)
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[labels]


def r_squared(targets: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    """R² per target, pooled over the rows that have both numbers; NaN for a constant target."""
    error = np.ma.masked_invalid(np.asarray(targets, float) - np.asarray(predicted, float))
    y = np.ma.masked_array(np.nan_to_num(np.asarray(targets, float)), np.ma.getmaskarray(error))
    total = ((y - y.mean(axis=0)) ** 2).sum(axis=0)
    return np.ma.filled(1 - np.ma.divide((error**2).sum(axis=0), total), np.nan)


def _blank(size: int, y: np.ndarray) -> tuple[np.ndarray, ...]:
    count = y.shape[1]
    return tuple(np.full(shape, np.nan) for shape in [(size, count), count, count, y.shape])


def _codes(labels: ArrayLike) -> np.ndarray:
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def complete_blocks(
    y: np.ndarray, groups: ArrayLike | None
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The targets that are known on the same rows: those rows, the targets, the rows' groups."""
    known = ~np.isnan(y)
    patterns: dict[bytes, list[int]] = {}
    for column in range(y.shape[1]):
        patterns.setdefault(known[:, column].tobytes(), []).append(column)
    for columns in patterns.values():
        rows = np.flatnonzero(known[:, columns[0]])
        labels = np.arange(len(rows)) if groups is None else _codes(np.asarray(groups)[rows])
        if labels.any():
            yield rows, np.array(columns), labels


def _spectrum(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(products)
    kept = values > max(values[-1], 0) * 1e-11
    return values[kept], vectors[:, kept]


def _solve(
    basis: np.ndarray, values: np.ndarray, y: np.ndarray, labels: np.ndarray, penalties: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the centred Gram matrix's eigenvectors [rows, rank] and eigenvalues, give the dual
    coefficients in that basis, the penalties chosen, and the left-out predictions."""
    rows, count = y.shape
    grid = np.atleast_1d(penalties) * (values.sum() / rows or 1.0)
    kept = values / (values + grid[:, None])  # [penalties, rank]
    centred = y - y.mean(axis=0)
    projected = basis.T @ centred
    fitted = np.tensordot(basis, kept.T[:, :, None] * projected[:, None], 1)
    errors = centred[:, None] - fitted  # [rows, penalties, targets]

    # Leaving out a group turns its residuals r into (I - H)⁻¹ r, H its block of the hat matrix.
    sizes = np.bincount(labels)[labels]
    alone = sizes == 1
    errors[alone] /= (1 - 1 / rows - basis[alone] ** 2 @ kept.T)[:, :, None]
    for label in np.unique(labels[~alone]):
        group = np.flatnonzero(labels == label)
        hat = 1 / rows + (basis[group] * kept[:, None]) @ basis[group].T
        solved = np.linalg.solve(np.eye(len(group)) - hat, errors[group].swapaxes(0, 1))
        errors[group] = solved.swapaxes(0, 1)

    best = np.einsum("rpt,rpt->pt", errors, errors).argmin(axis=0)
    shrunk = projected / (values[:, None] + grid[best])
    return shrunk, grid[best], y - errors[:, best, np.arange(count)]
