"""How well each trait is predicted, and whether more faces or more raters would do better."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from facevalue.judgments.summary import RatingsSummary, by_trait
from facevalue.stats.curves import learning_curves, sample_means
from facevalue.stats.ridge import cross_validate, make_folds, r_squared
from facevalue.traits.heads import out_of_fold

# From some rows and their targets [rows, targets] to those targets' out-of-fold predictions.
Validate = Callable[[np.ndarray, np.ndarray], np.ndarray]

_WORTHWHILE = 0.02  # in R²


def validator(
    inputs: np.ndarray, folds: np.ndarray, groups: np.ndarray | None = None, *, in_w: bool = False
) -> Validate:
    """Cross-validation on the backbone's features, or `in_w` on latents as they are."""

    def validate(rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
        people = None if groups is None else groups[rows]
        if len(np.unique(folds[rows])) < 2:
            return np.full(targets.shape, np.nan)
        if in_w:
            return cross_validate(inputs[rows], targets, folds[rows], groups=people)
        return out_of_fold(
            inputs[rows], pd.DataFrame(targets), folds[rows], groups=people
        ).to_numpy()

    return validate


def score_table(
    summary: RatingsSummary,
    means: pd.DataFrame,
    validate: Validate,
    *,
    groups: np.ndarray | None = None,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row of scores for each trait, and the out-of-fold predictions.

    `faces_gain` and `raters_gain` are the R² that the last doubling of each was worth: the score,
    less the score with half as many. The next doubling is usually worth somewhat less.
    """
    y, rows = means.to_numpy(), np.arange(len(means))
    per_face = summary.traits["ratings_per_face"][means.columns]
    halves = {trait: [max(int(count) // 2, 1)] for trait, count in per_face.items()}
    draws = min(1 + 600 // len(y), 10)  # one is steady enough over many faces
    halved = sampled_means(summary, means, halves, draws, seed).reshape(len(y), -1)
    predicted = validate(rows, np.hstack([y, halved]))  # one decomposition serves them all
    r2, *fewer_raters = r_squared(np.hstack([y, halved]), predicted).reshape(-1, y.shape[1])

    from_half = np.full(y.shape, np.nan)
    side = make_folds(len(y), 2, groups=groups, seed=seed)
    for half in (rows[side == 0], rows[side == 1]) if len(y) >= 20 else ():
        from_half[half] = validate(half, y[half])

    scores = pd.DataFrame(
        {
            "r2": r2,
            "reliability": summary.traits["reliability"][means.columns],
            "ceiling": summary.traits["ceiling"][means.columns],
            "faces": means.count(),
            "faces_gain": r2 - r_squared(y, from_half),
            "raters_gain": pd.Series(r2 - np.mean(fewer_raters, axis=0), means.columns),
        },
        index=means.columns.rename("trait"),
    )
    scores["raters_gain"] = scores["raters_gain"].where(per_face > 1)
    return scores, pd.DataFrame(predicted[:, : y.shape[1]], means.index, means.columns)


def advice(score: pd.Series) -> str:
    """What to collect more of. Small sets give noisy gains, so their size and ceiling count too."""
    room = np.nan_to_num(score["ceiling"], nan=1.0) - score["r2"]
    faces = room > _WORTHWHILE and (score["faces_gain"] >= _WORTHWHILE or score["faces"] < 100)
    raters = score["raters_gain"] >= _WORTHWHILE or score["ceiling"] < 0.7
    if faces and raters:
        raters_first = score["raters_gain"] > score["faces_gain"] or score["ceiling"] < 0.5
        return "more raters, then faces" if raters_first else "more faces, then raters"
    if faces or raters:
        return "more faces" if faces else "more raters"
    return "not more faces" if np.isnan(score["ceiling"]) else "neither"


def sampled_means(
    summary: RatingsSummary,
    means: pd.DataFrame,
    sizes: Mapping[Any, Sequence[int]],
    samples: int,
    seed: int,
) -> np.ndarray:
    """Means of fewer ratings, [stimuli, samples, sizes, traits], where `means` has a number."""
    stimuli = summary.long["stimulus"].cat.categories
    rows, parts = stimuli.get_indexer(means.index), {}
    for trait, values, faces, _, repeat in by_trait(summary.long):
        if trait in means:
            part = sample_means(
                values[~repeat],
                faces[~repeat],
                len(stimuli),
                sizes[trait],
                samples=samples,
                seed=seed,
            )[rows]
            parts[trait] = np.where(np.isnan(part), means[trait].to_numpy()[:, None, None], part)
    return np.stack([parts[trait] for trait in means.columns], axis=-1)


def curve_table(
    summary: RatingsSummary,
    means: pd.DataFrame,
    features: np.ndarray,
    *,
    groups: np.ndarray | None = None,
    samples: int = 30,
    seed: int = 0,
) -> pd.DataFrame:
    """The three learning curves (Peterson et al., Fig. S11): `curve, size, trait, r2`."""
    per_face = summary.traits["ratings_per_face"][means.columns]
    most = int(per_face.median())
    steps = np.linspace(most / 6, most, 6) if most <= 60 else np.geomspace(2, most, 8)
    counts = sorted({max(round(step), 1) for step in steps}) if most > 1 else []
    sampled = sampled_means(summary, means, dict.fromkeys(means, counts), samples, seed)
    points = learning_curves(
        features,
        means.to_numpy(),
        sampled=sampled,
        rating_counts=counts,
        groups=groups,
        samples=samples,
        seed=seed,
    )
    rows = [
        (point.curve, point.size, means.columns[point.target], point.r2)
        for point in points
        if point.curve != "ratings" or point.size <= np.ceil(1.1 * per_face.iloc[point.target])
    ]
    return pd.DataFrame(rows, columns=["curve", "size", "trait", "r2"])
