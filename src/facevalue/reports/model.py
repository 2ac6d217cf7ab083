"""The report of a fit: every analysis of Peterson et al., for any rated photos."""

from collections.abc import Mapping, Sequence

import pandas as pd

from facevalue.judgments.summary import RatingsSummary
from facevalue.reports import plots
from facevalue.reports.faces import Pictured, edit_strips, extreme_faces
from facevalue.reports.page import Block, Missing, Plot, Section, Table
from facevalue.reports.ratings import (
    MAX_PLOTTED,
    NEEDS_SINGLE_RATINGS,
    agreement_sections,
    has_single_ratings,
    structure_sections,
)
from facevalue.stats.curves import MAX_FACES
from facevalue.traits.model import TraitModel

_MOST_STRIPS = 6
_HEADERS = {
    "r2": "R²",
    "r2_w": "R² on W",
    "r2_plain": "R² without leaning",
    "reliability": "split-half r²",
    "ceiling": "noise ceiling",
    "faces": "faces",
    "faces_gain": "gain from faces",
    "raters_gain": "gain from raters",
    "advice": "what would help",
}


def model_sections(
    summary: RatingsSummary,
    scores: pd.DataFrame,
    pictured: Pictured,
    model: TraitModel,
    curves: Mapping[str, pd.DataFrame],
    *,
    strips: Sequence[str] | None = None,
) -> list[Section]:
    """`curves` has a table for each kind of features, by name. `strips` are the traits to edit."""
    if strips is None:
        strips = list(scores.index[scores["r2"] > 0][:_MOST_STRIPS])
    ratings, *agreement = agreement_sections(summary)
    return [
        ratings,
        Section("Prediction against reliability", _performance(scores, summary)),
        Section("Learning curves", _curves(curves, summary)),
        *agreement,
        *structure_sections(pictured.means, pictured.predicted("age")),
        edit_strips(pictured, model, strips),
        extreme_faces(pictured),
    ]


def _performance(scores: pd.DataFrame, summary: RatingsSummary) -> list[Block]:
    if "leaning" in scores and scores["r2"].equals(scores["r2_plain"]):
        scores = scores.drop(columns="r2_plain")
    table = scores.sort_values("r2", ascending=False).reset_index()
    marked = {"r2_w": "model on W", "r2_plain": "without leaning"}
    marked = {column: label for column, label in marked.items() if column in table}
    shown = table[["trait", *(column for column in _HEADERS if column in table)]]
    blocks: list[Block] = [
        Plot(
            "performance",
            plots.performance(table[:MAX_PLOTTED], marked),
            "Cross-validated R² for each trait, against how far two halves of the raters agree "
            "(Peterson et al., Fig. 1). A model can pass split-half r², where both sides are "
            "noisy; the noise ceiling is the limit for a perfect one.",
            table,
        ),
        Table(
            "scores",
            shown.dropna(axis=1, how="all").rename(columns=_HEADERS),
            "R² is pooled over the held-out predictions, with every choice made inside the "
            "training folds. A gain is plain ridge’s R² less its R² with half as many faces, or "
            "half as many ratings of each; doubling them again is usually worth somewhat less.",
        ),
    ]
    if not has_single_ratings(summary):
        blocks.append(Missing(f"Reliability is not shown. {NEEDS_SINGLE_RATINGS}"))
    return blocks


def _curves(curves: Mapping[str, pd.DataFrame], summary: RatingsSummary) -> list[Block]:
    blocks: list[Block] = []
    for features, table in curves.items():
        if table.empty:
            return [Missing("This needs the faces of ten or more people.")]
        caption = (
            f"Plain ridge{features and f' on {features}'}, with 30 samples a point (Peterson et "
            "al., Fig. S11). Each sample is tested on a tenth of the faces that it did not see. "
            "With fewer ratings, both the fitted and the tested means are noisier."
        )
        if summary.traits["faces"].max() > MAX_FACES:
            caption += f" The curves use {MAX_FACES:,} of the faces, drawn at random."
        name = "-".join(["learning-curves", *features.lower().split()[-1:]])
        blocks.append(Plot(name, plots.learning_curves(table), caption, table))
    if not has_single_ratings(summary):
        blocks.append(Missing(f"There is no curve over ratings. {NEEDS_SINGLE_RATINGS}"))
    return blocks
