"""Vernon et al.'s networks and their cross-validation.

The faces are dealt into ten sets. Each in turn is the test; the next is the validation set, which
limits overfitting; and the other eight train. A network with hidden units is trained by
Levenberg–Marquardt and stopped early, as in MATLAB. One without is a linear regression, solved
exactly, with the ridge penalty that suits the validation set in place of an early stop.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from facevalue.stats.ridge import make_folds

FOLDS = 10
_PENALTIES = np.logspace(-5, 1, 13)  # per training row
_PATIENCE, _EPOCHS = 6, 200  # steps without a better validation error, and in all
_FIRST_DAMPING, _MOST_DAMPING = 100.0, 1e8


@dataclass(frozen=True)
class CrossValidation:
    predicted: np.ndarray  # [repeats, rows, targets]: each row when it was a test case
    r: np.ndarray  # [repeats, targets]: of those predictions with the targets
    training_r: np.ndarray  # [repeats, targets]: on the training cases, averaged over the folds


def cross_validate(
    inputs: np.ndarray, targets: np.ndarray, *, hidden: int = 0, repeats: int = 100, seed: int = 0
) -> CrossValidation:
    """Predict targets [rows, targets] from inputs [rows, inputs], which lie in −1 to 1."""
    random = np.random.default_rng(seed)
    predicted = np.empty((repeats, *targets.shape))
    training_r = np.zeros((repeats, targets.shape[1]))
    for repeat in range(repeats):
        folds = make_folds(len(inputs), FOLDS, seed=seed * repeats + repeat)
        for fold in range(FOLDS):
            test, check = folds == fold, folds == (fold + 1) % FOLDS
            train = ~(test | check)
            mean, sd = targets[train].mean(axis=0), targets[train].std(axis=0) + 1e-12
            x, y = inputs - inputs[train].mean(axis=0), (targets - mean) / sd
            sets = x[train], y[train], x[check], y[check]
            fitted = _train(*sets, hidden, random)(x) if hidden else x @ _regress(*sets)
            predicted[repeat, test] = fitted[test] * sd + mean
            training_r[repeat] += correlate(fitted[train], y[train]) / FOLDS
    return CrossValidation(predicted, correlate(predicted, targets), training_r)


def correlate(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's r down the rows of arrays [..., rows, columns]; NaN where one is constant."""
    a, b = (each - each.mean(axis=-2, keepdims=True) for each in (first, second))
    spread = np.sqrt((a**2).sum(axis=-2) * (b**2).sum(axis=-2))
    return (a * b).sum(axis=-2) / np.where(spread > 1e-20, spread, np.nan)


def _regress(x: np.ndarray, y: np.ndarray, x_check: np.ndarray, y_check: np.ndarray) -> np.ndarray:
    values, axes = np.linalg.eigh(x.T @ x)
    weights = axes @ (axes.T @ (x.T @ y) / (values + len(x) * _PENALTIES[:, None])[..., None])
    best = ((x_check @ weights - y_check) ** 2).sum(axis=1).argmin(axis=0)
    return weights[best, :, np.arange(y.shape[1])].T


@dataclass(frozen=True)
class Network:
    """Sigmoid (tanh) hidden units and linear outputs. The last column of each layer is its bias."""

    first: np.ndarray  # [hidden, inputs + 1]
    second: np.ndarray  # [targets, hidden + 1]

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return _with_ones(np.tanh(_with_ones(inputs) @ self.first.T)) @ self.second.T

    def error(self, inputs: np.ndarray, targets: np.ndarray) -> float:
        return float(((self(inputs) - targets) ** 2).sum())

    def moved(self, step: np.ndarray) -> "Network":
        first, second = np.split(step, [self.first.size])
        return Network(
            self.first + first.reshape(self.first.shape),
            self.second + second.reshape(self.second.shape),
        )

    def normal_equations(self, inputs: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
        """JᵀJ and Jᵀe. J is not built: outputs share its first-layer part but for a factor."""
        x = _with_ones(inputs)
        units = np.tanh(x @ self.first.T)
        h = _with_ones(units)
        errors = targets - h @ self.second.T
        shared = ((1 - units**2)[:, :, None] * x[:, None]).reshape(len(x), -1)
        factor = self.second[:, :-1].repeat(x.shape[1], axis=1)  # [targets, first-layer weights]
        across = (factor.T[:, :, None] * (shared.T @ h)[:, None]).reshape(shared.shape[1], -1)
        last = np.kron(np.eye(len(factor), dtype=h.dtype), h.T @ h)
        curvature = np.block([[shared.T @ shared * (factor.T @ factor), across], [across.T, last]])
        return curvature, np.append((errors.T @ shared * factor).sum(axis=0), errors.T @ h)


def _train(
    x: np.ndarray,
    y: np.ndarray,
    x_check: np.ndarray,
    y_check: np.ndarray,
    hidden: int,
    random: np.random.Generator,
) -> Network:
    x, y = x.astype(np.float32), y.astype(np.float32)
    shapes = (hidden, x.shape[1] + 1), (y.shape[1], hidden + 1)
    net = Network(*(random.normal(0, s[1] ** -0.5, s).astype(np.float32) for s in shapes))
    best, least, failures, damping = net, np.inf, 0, _FIRST_DAMPING
    for _ in range(_EPOCHS):
        curvature, slope = net.normal_equations(x, y)
        error = net.error(x, y)
        while (trial := net.moved(_step(curvature, slope, damping))).error(x, y) >= error:
            damping *= 10
            if damping > _MOST_DAMPING:
                return best
        net, damping, failures = trial, damping / 10, failures + 1
        if (checked := net.error(x_check, y_check)) < least:
            best, least, failures = net, checked, 0
        if failures == _PATIENCE:
            break
    return best


def _step(curvature: np.ndarray, slope: np.ndarray, damping: float) -> np.ndarray:
    damped = curvature.copy()
    damped.flat[:: len(damped) + 1] += damping
    try:
        factors = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:  # too little damping for float32; standing still makes it rise
        return np.zeros_like(slope)
    return cho_solve(factors, slope, check_finite=False)


def _with_ones(values: np.ndarray) -> np.ndarray:
    return np.column_stack([values, np.ones(len(values), values.dtype)])
