"""Vernon et al.'s three factors of first impressions, found again in the OMI ratings."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.files import PARAMETERS
from facevalue.stats.factors import FactorSolution, factor_analysis
from facevalue.traits.names import FACTORS

if TYPE_CHECKING:
    import pandas as pd

_SHIPPED, _KIND = PARAMETERS / "factors.npz", "set of factor loadings"

ADULT = 18  # perceived years; the paper's faces were all adults

# The OMI traits nearest to the paper's 16. `electable` or `long-haired` would give a Heywood case.
FACTOR_TRAITS = (
    *("trustworthy", "happy", "outgoing", "smug", "dominant", "gender"),
    *("attractive", "cute", "age", "well-groomed", "weight"),
)
# The trait that tells which factor is which, and which way is up. High `gender` is masculine.
_MARKERS = dict(zip(FACTORS, ("happy", "attractive", "gender"), strict=True))


def adults(means: pd.DataFrame) -> pd.DataFrame:
    return means[means["age"] >= ADULT]


def three_factors(means: pd.DataFrame) -> FactorSolution:
    """The solution for the adults among these OMI mean ratings, with the paper's names."""
    found = factor_analysis(adults(means)[list(FACTOR_TRAITS)], len(FACTORS))
    marked = found.loadings.loc[list(_MARKERS.values())]
    order = list(marked.abs().idxmax(axis=1))
    signs = np.sign(np.diag(marked[order]))
    loadings, weights = (
        (table[order] * signs).set_axis(list(FACTORS), axis=1)
        for table in (found.loadings, found.weights)
    )
    return dataclasses.replace(found, loadings=loadings, weights=weights)


def factor_scores(means: pd.DataFrame) -> pd.DataFrame:
    """Every row's three factor scores, in SD of the adult faces."""
    return three_factors(means).scores(means)


def factor_loadings() -> pd.DataFrame:
    """The shipped factors' loadings: a row per trait and a column per factor."""
    import pandas as pd

    return pd.DataFrame(_loadings(), list(FACTOR_TRAITS), list(FACTORS), copy=True)


def top_traits() -> dict[str, dict[str, float]]:
    """Each factor's three top traits and their loadings, which stand in for it with new raters.

    As in the paper no trait serves two factors: it goes to the one that it loads on more.
    """
    loadings = _loadings()
    top: dict[str, dict[str, float]] = {factor: {} for factor in FACTORS}
    for place in np.argsort(-abs(loadings), axis=None):
        row, column = divmod(int(place), len(FACTORS))
        trait, chosen = FACTOR_TRAITS[row], top[FACTORS[column]]
        if len(chosen) < 3 and not any(trait in each for each in top.values()):
            chosen[trait] = float(loadings[row, column])
    return top


def save_loadings(solution: FactorSolution) -> None:
    save_archive(_SHIPPED, _KIND, {"loadings": solution.loadings.to_numpy()})
    _loadings.cache_clear()


@functools.cache
def _loadings() -> np.ndarray:
    return load_archive(_SHIPPED, _KIND).arrays["loadings"]
