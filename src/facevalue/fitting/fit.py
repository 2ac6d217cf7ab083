"""`facevalue fit`: from photos and their ratings to a trait model."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facevalue.files import StrPath, refuse_overwrite
from facevalue.fitting.faces import RatedFaces, match_ratings, rated_faces
from facevalue.fitting.features import encode_photos
from facevalue.fitting.folds import choose_folds, fold_labels
from facevalue.fitting.leaning import few_faces, fit_leaning, leaning_out_of_fold
from facevalue.fitting.ratings import check_outputs
from facevalue.fitting.scores import advice, curve_table, score_table, validator
from facevalue.judgments.read import read_ratings, sources
from facevalue.judgments.reading import Reading
from facevalue.judgments.sheets import TableLike
from facevalue.judgments.summary import RatingsSummary
from facevalue.photos.collect import Photos, Source, collect
from facevalue.stats.ridge import r_squared
from facevalue.tables import write_table
from facevalue.traits.heads import fit_heads
from facevalue.traits.model import TraitModel, load_model
from facevalue.traits.names import TRAITS
from facevalue.traits.reference import is_reference

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Fit:
    model: TraitModel
    scores: pd.DataFrame  # a row per trait: r2, reliability, ceiling, ..., advice
    predictions: pd.DataFrame  # each stimulus (the index) as predicted from the other folds
    ratings: RatingsSummary  # of the stimuli that were fitted on


def fit(
    photos: Photos,
    ratings: TableLike | Iterable[TableLike],
    output: StrPath | None = None,
    *,
    folds: TableLike | None = None,
    scores: StrPath | None = None,
    predictions: StrPath | None = None,
    report: StrPath | None = None,
    lean: bool = True,
    latents: StrPath | ArrayLike | None = None,
    checkpoint: StrPath | None = None,
    keep_all: bool = False,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> Fit:
    """Fit a ridge head for each rated trait, and score it on faces that it has not seen.

    `ratings` is read as by `facevalue.ratings`, with the same options. Photos in memory are named
    `image-1`, `image-2`, ... `folds` is a table of `stimulus` and either `person`, to keep each
    person's photos in one fold, or `fold`. With few faces, a head leans on the shipped traits where
    that helps, unless `lean` is false. With `latents` or a StyleGAN2 `checkpoint`, the traits are
    also fitted in W, and the scores are W's.
    """
    tables = sources(ratings)
    given = list({source.path or source: source for source in collect(photos)}.values())
    inputs = [*tables, folds, reading.get("stimuli")]
    check_outputs([scores, predictions], report, others=[output], inputs=inputs)
    files = [path for path in (latents, checkpoint) if isinstance(path, str | os.PathLike)]
    for path in (output, scores, predictions, report):
        refuse_overwrite(path, [*files, *(source.path for source in given)])

    read, places = match_ratings(read_ratings(tables, **reading), given)
    rated = sorted(set(places.values()))
    labels = fold_labels(folds, [source.name for source in given], rated)
    in_w = None
    if latents is not None or checkpoint is not None:
        from facevalue.fitting.latents import photo_latents, with_latent_heads

        in_w = photo_latents(given, latents=latents, checkpoint=checkpoint)
    encoded = encode_photos(
        [given[place] for place in rated], aligned=bool(in_w), workers=workers, scheduler=scheduler
    )
    by_place = dict(zip(rated, encoded, strict=True))
    data = rated_faces(read, places, given, by_place, exclude=not keep_all, seed=seed)
    fold_of, people = choose_folds(labels.loc[data.places], seed=seed)

    w = None if in_w is None else in_w.values[data.places]
    validate = validator(data.features if w is None else w, fold_of, people, in_w=w is not None)
    table, predicted = score_table(data.summary, data.means, validate, groups=people, seed=seed)
    table = table.assign(r2_plain=table["r2"], leaning=False)
    if lean and w is None and _may_lean(data):
        known, few = load_model().select(TRAITS), few_faces(data.means)
        model = fit_leaning(data.features, data.means, known, groups=people)
        predicted[few] = leaning_out_of_fold(
            data.features, data.means[few], known, fold_of, groups=people
        )
        table["r2"] = r_squared(data.means, predicted)
        table["leaning"] = table.index.isin(model.info["leaning"])
    else:
        model = fit_heads(data.features, data.means, groups=people)
    table["advice"] = table.apply(advice, axis=1)
    model = replace(model, info=model.info | _about(table))
    if in_w is not None and w is not None:
        model = with_latent_heads(model, w, data.means, network=in_w.network, groups=people)

    if output is not None:
        model.save(output)
    if scores is not None:
        write_table(table.reset_index(), scores)
    if predictions is not None:
        write_table(predicted.reset_index(), predictions)
    result = Fit(model, table, predicted, data.summary)
    if report is not None:
        inputs_seen = data.features if w is None else w
        curves = curve_table(data.summary, data.means, inputs_seen, groups=people, seed=seed)
        _write_report(report, result, data, [given[place] for place in data.places], curves)
    return result


def _may_lean(data: RatedFaces) -> bool:
    if not few_faces(data.means):
        return False
    if seen := int(is_reference(data.features).sum()):
        logger.info(
            "Not leaning on the shipped traits: they were fitted on %d of these faces, "
            "which would flatter the scores.",
            seen,
        )
    return not seen


def _about(table: pd.DataFrame) -> dict[str, Any]:
    """What the model's file records of its making."""
    r2 = {trait: None if np.isnan(value) else value for trait, value in table["r2"].items()}
    return {"faces": table["faces"].to_dict(), "r2": r2}


def _write_report(
    path: StrPath, result: Fit, data: RatedFaces, photos: list[Source], curves: pd.DataFrame
) -> None:
    from facevalue.reports.faces import Pictured
    from facevalue.reports.model import model_sections
    from facevalue.reports.page import write_page

    pictured = Pictured(data.means, photos, data.features, data.faces)
    sections = model_sections(data.summary, result.scores, pictured, result.model, {"": curves})
    write_page(path, "A model of first impressions", sections)
