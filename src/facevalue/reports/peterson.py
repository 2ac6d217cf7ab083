"""What Peterson et al. report, beside what we find on their data."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from facevalue.reports.page import Block, Missing, Section, Table

CREDIT = (
    "Faces and ratings: One Million Impressions (Peterson, Uddenberg, Griffiths, Todorov & Suchow, "
    "PNAS, 2022), CC BY-NC-SA 4.0. The faces are synthetic."
)
STRIPS = ("trustworthy", "smart", "outgoing", "happy", "weight", "age")
W, BACKBONE = "StyleGAN2’s W", "our backbone"

_CORRELATIONS = {
    ("happy", "outgoing"): 0.93,
    ("dominant", "trustworthy"): -0.81,
    ("smart", "attractive"): 0.01,
    ("smart", "trustworthy"): 0.02,
    ("smart", "weight"): -0.02,
    ("weight", "trustworthy"): -0.02,
}
_MEAN_R2 = 0.55  # about: the paper gives R² only as the bars of its Fig. 1
_NO_LATENTS = (
    "The column for W, the paper’s own features, is left out: there are no latents. The authors "
    "did not publish theirs, but A. Sobieszek’s inversions of the 1,004 faces are in "
    "appendix/coords_wlosses.h5 at github.com/AdamSobieszek/manipy. Save them as a 1004 × 512 "
    "array, row i for stimulus i + 1, and pass the file to --latents."
)


def results(
    means: pd.DataFrame, scores: pd.DataFrame, curves: Mapping[str, pd.DataFrame]
) -> dict[str, Any]:
    """The numbers of `results.json`."""
    columns = {"backbone": "r2"} | ({"w": "r2_w"} if "r2_w" in scores else {})
    kept = {column: f"r2_{name}" for name, column in columns.items()}
    kept |= {"reliability": "reliability", "ceiling": "ceiling"}
    named = {"backbone": BACKBONE, "w": W}
    return {
        "paper": "peterson",
        "faces": len(means),
        "correlations": [
            {"traits": list(pair), "paper": r, "ours": means[pair[0]].corr(means[pair[1]])}
            for pair, r in _CORRELATIONS.items()
        ],
        "mean_r2": {"paper": _MEAN_R2} | {n: scores[c].mean() for n, c in columns.items()},
        "mean_reliability": scores["reliability"].mean(),
        "mean_ceiling": scores["ceiling"].mean(),
        "traits": scores[list(kept)].rename(columns=kept).to_dict("index"),
        "mean_learning_curves": {
            name: {
                curve: part.groupby("size")["r2"].mean().rename(str).to_dict()
                for curve, part in curves[named[name]].groupby("curve")
            }
            for name in columns
        },
    }


def comparison(found: dict[str, Any]) -> Section:
    correlations = pd.DataFrame(
        [
            (" and ".join(each["traits"]), each["paper"], each["ours"])
            for each in found["correlations"]
        ],
        columns=["perceived traits", "the paper", "ours"],
    )
    claims = {
        "Mean R²": f"about {_MEAN_R2}",
        "Traits with R² above 0.5": "most",
        "Hardest traits": "typical, familiar",
        "Traits with R² below split-half r²": "all",
        "Mean R² with more faces": "still rising",
        "Mean R² with more ratings": "still rising",
        "R² with 100 dimensions": "nearly all of it",
    }
    table = pd.DataFrame({"finding": list(claims), "the paper": list(claims.values())})
    for name, header in {"w": "ours, on W", "backbone": "ours, on our backbone"}.items():
        if name in found["mean_r2"]:
            table[header] = _findings(found, name)
    about_w = "The authors did not publish their W vectors; ours are inversions of their images."
    blocks: list[Block] = [
        Table("paper-correlations", correlations, "The correlations that the paper’s text gives."),
        Table("against-the-paper", table, "The paper’s claims about its model."),
        about_w if "w" in found["mean_r2"] else Missing(_NO_LATENTS),
    ]
    return Section("The paper’s figures beside ours", blocks)


def _findings(found: dict[str, Any], name: str) -> list[str]:
    traits = pd.DataFrame(found["traits"]).T
    r2, curves = traits[f"r2_{name}"], found["mean_learning_curves"][name]

    def last_step(curve: str) -> str:
        (fewer, before), (more, after) = list(curves[curve].items())[-2:]
        return f"{before:.3f} at {fewer}, {after:.3f} at {more}"

    dimensions = curves["dimensions"]
    return [
        f"{r2.mean():.3f}",
        f"{(r2 > 0.5).sum()} of {len(r2)}",
        ", ".join(r2.nsmallest(3).index),
        f"{(r2 < traits['reliability']).sum()} of {len(r2)}",
        last_step("faces"),
        last_step("ratings"),
        f"{dimensions['100'] / list(dimensions.values())[-1]:.0%} of it",
    ]
