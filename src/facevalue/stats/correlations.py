"""How traits go together: over all faces, and among faces of an age."""

import numpy as np
import pandas as pd

FEWEST = 20  # faces for a correlation by age


def clustered_correlations(means: pd.DataFrame) -> pd.DataFrame:
    """The correlation matrix, ordered by hierarchical clustering of the signed correlations."""
    from scipy.cluster import hierarchy

    matrix = means.corr(min_periods=3)
    if len(matrix) < 3:
        return matrix
    distances = 1 - matrix.fillna(0).to_numpy()[np.triu_indices(len(matrix), 1)]
    tree = hierarchy.linkage(distances.clip(0), "average", optimal_ordering=True)
    order = hierarchy.leaves_list(tree)
    return matrix.iloc[order, order]


def correlations_by_age(
    first: pd.Series, second: pd.Series, age: pd.Series, window: float
) -> pd.DataFrame:
    """For each threshold, r among faces up to it, over it, and in a window centred on it."""
    x, y, years = pd.concat([first, second, age], axis=1).dropna().to_numpy().T

    def r(chosen: np.ndarray) -> float:
        if chosen.sum() < FEWEST or not (np.ptp(x[chosen]) and np.ptp(y[chosen])):
            return np.nan
        return np.corrcoef(x[chosen], y[chosen])[0, 1]

    step = window / 10
    thresholds = np.arange(np.ceil(age.min() / step), age.max() / step) * step
    rows = [(t, r(years <= t), r(years > t), r(abs(years - t) <= window / 2)) for t in thresholds]
    return pd.DataFrame(rows, columns=["age", "below", "above", "around"])
