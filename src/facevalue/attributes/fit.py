"""Fitting the attribute model to one's own photos and ratings, and judging it as the paper does."""

import logging
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import stats

from facevalue.attributes.measure import measure
from facevalue.attributes.model import AttributeModel, Ranges, fit_model
from facevalue.attributes.names import ATTRIBUTES, DETECTED
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.judgments.match import match_photos
from facevalue.judgments.read import read_ratings, sources
from facevalue.judgments.reading import Reading, listed
from facevalue.judgments.sheets import TableLike
from facevalue.judgments.summary import summarise
from facevalue.photos.collect import Photos, collect
from facevalue.stats.network import FOLDS, correlate, cross_validate

log = logging.getLogger(__name__)

FEWEST = 3 * FOLDS
MOST_HIDDEN = 50


@dataclass(frozen=True, eq=False)
class AttributeFit:
    model: AttributeModel  # linear, fitted on all the faces
    accuracy: pd.DataFrame  # a row per trait: r on unseen faces, its sd over repeats, training_r
    correlations: pd.DataFrame  # a row per attribute and trait: r, p, significant
    predicted: pd.DataFrame  # each face when it was a test case, in the first repeat


def fit_attributes(
    photos: Photos | pd.DataFrame,
    ratings: TableLike,
    output: StrPath | None = None,
    *,
    hidden: int = 0,
    repeats: int | None = None,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> AttributeFit:
    """Model ratings, in any layout, from the attributes of photos or from `measure`'s table.

    `accuracy` and `predicted` are those of a network with `hidden` sigmoid units, or by default
    the linear model, over `repeats` ten-fold cross-validations (100, or 3 with hidden units).
    `output` gets the linear model, which `cartoon` can draw.
    """
    if not 0 <= hidden <= MOST_HIDDEN or (repeats is not None and repeats < 1):
        raise UsageError(f"hidden must be 0 to {MOST_HIDDEN}, and repeats at least 1")
    refuse_overwrite(output, (e for e in sources(ratings) if not isinstance(e, pd.DataFrame)))
    summary = summarise(read_ratings(ratings, **reading), splits=1)
    for note in summary.notes:
        log.info("%s", note)
    if not isinstance(photos, pd.DataFrame):
        photos = collect(photos)
        refuse_overwrite(output, photos.files())
        photos = measure(photos)
    fit = evaluate(*pair(photos, summary.means), hidden=hidden, repeats=repeats, seed=seed)
    if output is not None:
        fit.model.save(output)
    return fit


def pair(measured: pd.DataFrame, means: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The attributes and the ratings of the stimuli that have both, row for row."""
    if missing := [name for name in ("file", *ATTRIBUTES) if name not in measured]:
        raise UsageError(f"the table lacks {listed(missing)}; pass photos, or `measure`'s table")
    measured = measured.dropna(subset=list(ATTRIBUTES))
    if (measured[list(ATTRIBUTES[DETECTED])] < 0).any(axis=None):
        raise UsageError("the table is normalised; pass what `measure` gives without that option")
    groups = measured["file"].duplicated(keep=False)
    _left_out("photos with several faces", measured["file"][groups].unique())
    measured = measured[~groups]
    _left_out("stimuli that lack a trait", means.index[means.isna().any(axis=1)])
    means = means.dropna()
    rows = match_photos(map(str, means.index), list(measured["file"]))
    found = np.array([str(name) in rows for name in means.index], bool)
    _left_out("stimuli with no measured face", means.index[~found])
    _left_out("photos with no ratings", np.delete(measured["file"], list(rows.values())))
    order = [rows[str(name)] for name in means.index[found]]
    return measured[list(ATTRIBUTES)].to_numpy(float)[order], means[found]


def evaluate(
    attributes: np.ndarray,
    ratings: pd.DataFrame,
    *,
    hidden: int = 0,
    repeats: int | None = None,
    seed: int = 0,
) -> AttributeFit:
    """Fit and cross-validate on attributes [faces, 65] and the same faces' mean ratings."""
    if len(ratings) < FEWEST:
        raise FacevalueError(
            f"the attribute model needs at least {FEWEST} measured faces with every rating, and "
            f"is meant for hundreds; there are {len(ratings)}"
        )
    if constant := [str(trait) for trait in ratings if ratings[trait].nunique() == 1]:
        raise FacevalueError(f"every face has the same {listed(constant)}; leave it out")
    values, traits = ratings.to_numpy(float), [str(trait) for trait in ratings]
    scaled = Ranges.of(attributes).scale(attributes)
    tested = cross_validate(
        scaled, values, hidden=hidden, repeats=repeats or (3 if hidden else 100), seed=seed
    )
    r = pd.DataFrame(tested.r, columns=pd.Index(traits, name="trait"))
    accuracy = pd.DataFrame({"r": r.mean(), "sd": r.std(), "training_r": tested.training_r.mean(0)})
    return AttributeFit(
        fit_model(attributes, values, traits),
        accuracy,
        attribute_correlations(attributes, ratings),
        pd.DataFrame(tested.predicted[0], ratings.index, traits),
    )


def attribute_correlations(attributes: np.ndarray, ratings: pd.DataFrame) -> pd.DataFrame:
    """Table 1. `significant` is p < .05 after Bonferroni's correction for the whole table."""
    r = correlate(attributes.T[:, :, None], ratings.to_numpy(float)).ravel()  # [65 × traits]
    half = len(ratings) / 2 - 1
    p = 2 * stats.beta(half, half, loc=-1, scale=2).sf(abs(r))  # the exact distribution of r
    names = pd.MultiIndex.from_product([ATTRIBUTES, ratings.columns], names=["attribute", "trait"])
    return pd.DataFrame({"r": r, "p": p, "significant": p < 0.05 / len(p)}, names).reset_index()


def _left_out(what: str, names: np.ndarray | pd.Index) -> None:
    if len(names):
        log.warning("Left out %s (%d): %s", what, len(names), listed(map(str, names)))
