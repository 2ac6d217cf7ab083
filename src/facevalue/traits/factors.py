"""Vernon et al.'s three factors of first impressions, found again in the OMI ratings."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from facevalue.stats.factors import FactorSolution, factor_analysis
from facevalue.traits.names import FACTORS

if TYPE_CHECKING:
    import pandas as pd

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
