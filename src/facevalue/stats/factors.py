"""Factor analysis as SPSS does it: principal axes, varimax and Anderson–Rubin scores."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from facevalue.errors import FacevalueError, UsageError

if TYPE_CHECKING:
    import pandas as pd

_SETTLED = 0.001  # SPSS stops when no communality moves by this much
_MAX_STEPS = 1000
_SINGULAR = 1e-10


@dataclass(frozen=True)
class FactorSolution:
    """Tables have a row per trait and a column per factor."""

    loadings: pd.DataFrame  # after varimax
    unrotated: pd.DataFrame
    weights: pd.DataFrame  # standardised traits -> Anderson–Rubin scores
    mean: pd.Series
    sd: pd.Series
    n: int  # the stimuli that had every trait
    converged: bool

    @property
    def communalities(self) -> pd.Series:
        """The share of each trait's variance that the factors account for."""
        return (self.loadings**2).sum(axis=1)

    @property
    def variance(self) -> pd.Series:
        """The share of all the traits' variance that each factor accounts for."""
        return (self.loadings**2).mean()

    @property
    def heywood(self) -> list[str]:
        """The traits whose communality is 1 or more, which no real solution can have."""
        return list(self.communalities.index[self.communalities >= 1])

    @property
    def warning(self) -> str:
        """What is wrong with the solution, in plain words; empty when nothing is."""
        if self.heywood:
            cases = ", ".join(f"{name} ({self.communalities[name]:.2f})" for name in self.heywood)
            return (
                f"Heywood case: the communality is 1 or more for {cases}, as if the factors "
                "explained more than all of the variance. Do not rely on this solution or its "
                "scores; ask for fewer factors, or leave out a trait that nearly repeats another."
            )
        if not self.converged:
            return f"The communalities had not settled after {_MAX_STEPS} steps; try fewer factors."
        return ""

    def scores(self, means: pd.DataFrame) -> pd.DataFrame:
        """Each row's factor scores, in SD of the stimuli analysed. A missing trait gives NaN."""
        return ((means[self.weights.index].astype(float) - self.mean) / self.sd) @ self.weights


def factor_analysis(means: pd.DataFrame, factors: int | None = None) -> FactorSolution:
    """Reduce mean ratings (a row per stimulus, a column per trait) to orthogonal factors.

    With no number of `factors`, one is kept per eigenvalue above 1. Rows with a missing value are
    left out. Factors come largest first, each signed so that its loadings sum to a positive number.
    """
    import pandas as pd

    table = means.drop(columns="stimulus", errors="ignore").select_dtypes("number")
    table = table.astype(float).dropna()
    correlations = _correlations(table)
    traits = len(correlations)
    if factors is None:
        factors = max(1, int((np.linalg.eigvalsh(correlations) > 1).sum()))
    if not 1 <= factors < traits:
        raise UsageError(f"{traits} traits can give 1 to {traits - 1} factors, not {factors}")
    unrotated, converged = principal_axes(correlations, factors)
    loadings = varimax(unrotated)
    names = [f"factor {number}" for number in range(1, factors + 1)]
    rotated, plain, weights = (
        pd.DataFrame(matrix, index=table.columns, columns=names)
        for matrix in (loadings, unrotated, anderson_rubin(correlations, loadings))
    )
    return FactorSolution(rotated, plain, weights, table.mean(), table.std(), len(table), converged)


def principal_axes(correlations: np.ndarray, factors: int) -> tuple[np.ndarray, bool]:
    """The unrotated loadings [traits, factors], and whether the communalities settled."""
    communalities = 1 - 1 / np.diag(np.linalg.inv(correlations))  # squared multiple correlations
    reduced = correlations.copy()
    for _ in range(_MAX_STEPS):
        np.fill_diagonal(reduced, communalities)
        values, vectors = np.linalg.eigh(reduced)
        values, vectors = values[::-1][:factors], vectors[:, ::-1][:, :factors]
        loadings = vectors * np.sqrt(np.abs(values))
        before, communalities = communalities, (loadings**2).sum(axis=1)
        if np.abs(communalities - before).max() < _SETTLED:
            return _signed(loadings), True
    return _signed(loadings), False


def varimax(loadings: np.ndarray) -> np.ndarray:
    """Kaiser's rotation of each pair of factors in turn, with the rows scaled to unit length."""
    lengths = np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), _SINGULAR)
    rotated = loadings / lengths
    for _ in range(_MAX_STEPS):
        largest = 0.0
        for first, second in itertools.combinations(range(rotated.shape[1]), 2):
            pair = rotated[:, first] + 1j * rotated[:, second]
            angle = np.angle((pair**4).sum() - (pair**2).sum() ** 2 / len(pair)) / 4
            pair *= np.exp(-1j * angle)
            rotated[:, first], rotated[:, second] = pair.real, pair.imag
            largest = max(largest, abs(angle))
        if largest < 1e-9:
            break
    rotated *= lengths
    return _signed(rotated[:, np.argsort(-(rotated**2).sum(axis=0))])


def anderson_rubin(correlations: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """Weights [traits, factors] whose scores are uncorrelated and have unit variance."""
    # A Heywood case has no unique variance to divide by; the floor keeps the scores defined.
    unique = np.maximum(1 - (loadings**2).sum(axis=1, keepdims=True), _SETTLED)
    weighted = loadings / unique
    values, vectors = np.linalg.eigh(weighted.T @ correlations @ weighted)
    return weighted @ (vectors / np.sqrt(values)) @ vectors.T


def _signed(loadings: np.ndarray) -> np.ndarray:
    return loadings * np.where(loadings.sum(axis=0) < 0, -1, 1)


def _correlations(table: pd.DataFrame) -> np.ndarray:
    rows, traits = table.shape
    if traits < 3:
        raise FacevalueError(f"factor analysis needs at least 3 traits; there are {traits}")
    if rows <= traits:
        raise FacevalueError(
            f"factor analysis of {traits} traits needs more than {traits} stimuli that were rated "
            f"on all of them; there are {rows}"
        )
    if constant := [str(name) for name in table if table[name].nunique() == 1]:
        raise FacevalueError(f"every stimulus has the same {', '.join(constant)}; leave it out")
    correlations = np.corrcoef(table.to_numpy(), rowvar=False)
    values, vectors = np.linalg.eigh(correlations)
    if values[0] < _SINGULAR:
        tied = ", ".join(map(str, table.columns[np.abs(vectors[:, 0]) > 0.01]))
        raise FacevalueError(f"one of {tied} can be computed from the others; leave it out")
    return correlations
