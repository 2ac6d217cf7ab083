"""What the reproduction found, and the tables that set it beside the paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from facevalue.attributes.fit import AttributeFit
from facevalue.reports.vernon import paper
from facevalue.reports.vernon.validation import Validation
from facevalue.stats.factors import FactorSolution
from facevalue.traits.names import FACTORS


@dataclass(frozen=True, eq=False)
class Findings:
    factors: FactorSolution
    scores: pd.DataFrame
    linear: AttributeFit
    linear_white: AttributeFit  # on the faces of Caucasian appearance
    networks: pd.DataFrame  # r, a row per number of hidden units
    validation: Validation
    repeats: int
    network_repeats: int

    @property
    def table_1(self) -> pd.DataFrame:
        """A row per attribute and factor."""
        table = self.linear.correlations.rename(columns={"trait": "factor"})
        return table.assign(
            r_white=self.linear_white.correlations["r"], r_paper=paper.table_1().ravel()
        )

    @property
    def other_sign(self) -> pd.DataFrame:
        table = self.table_1
        return table[table["r"] * table["r_paper"] < 0]

    @property
    def signs(self) -> dict[str, Any]:
        """How the paper's significant correlations fare here."""
        table = self.table_1.dropna(subset="r_paper")
        same = table["r"] * table["r_paper"] > 0
        return {
            "significant_in_paper": len(table),
            "same_sign": int(same.sum()),
            "same_sign_white": int((table["r_white"] * table["r_paper"] > 0).sum()),
            "significant_here_too": int(table["significant"].sum()),
            "significant_with_same_sign": int((table["significant"] & same).sum()),
            "correlation": round(float(table["r"].corr(table["r_paper"])), 3),
        }

    @property
    def hidden_trend(self) -> pd.Series:
        return self.networks.corrwith(self.networks.index.to_series())


def results(found: Findings) -> dict[str, Any]:
    """What `results.json` holds."""
    accuracy, other = found.linear.accuracy, found.other_sign
    return {
        "faces": len(found.scores),
        "faces_white": len(found.linear_white.predicted),
        "repeats": found.repeats,
        "linear_r": _by_factor(accuracy["r"]),
        "linear_r_sd": _by_factor(accuracy["sd"].fillna(0)),
        "linear_r_white": _by_factor(found.linear_white.accuracy["r"]),
        "training_r": _by_factor(accuracy["training_r"]),
        "network_repeats": found.network_repeats,
        "hidden_r": {str(size): _by_factor(row) for size, row in found.networks.iterrows()},
        "hidden_trend": _by_factor(found.hidden_trend),
        "loadings": {
            str(trait): _by_factor(row) for trait, row in found.factors.loadings.iterrows()
        },
        "table_1": found.signs | {"other_sign": list(other["attribute"] + " " + other["factor"])},
        "table_2": {
            "rater": "facevalue's predictor, not people",
            "rho": {str(rated): _by_factor(row) for rated, row in found.validation.rho.iterrows()},
        },
        "paper": {
            "linear_r": _by_factor(paper.LINEAR_R),
            "training_r": _by_factor(paper.TRAINING_R),
            "hidden_r": {"5": _by_factor(paper.FIVE_HIDDEN_R)},
            "hidden_trend": _by_factor(paper.HIDDEN_TREND),
            "table_2": dict(zip(FACTORS, map(_by_factor, paper.TABLE_2), strict=True)),
        },
    }


def _by_factor(values: Any) -> dict[str, float]:
    return dict(zip(FACTORS, np.asarray(values, float).round(4).tolist(), strict=True))
