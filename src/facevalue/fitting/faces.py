"""Joining photos to their ratings, with every one that is left out counted and named."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError
from facevalue.fitting.features import Encoded
from facevalue.judgments.match import match_photos
from facevalue.judgments.read import Ratings
from facevalue.judgments.reading import listed, plural
from facevalue.judgments.summary import RatingsSummary, summarise
from facevalue.photos.collect import Source
from facevalue.photos.face import Face

FEWEST_FACES = 10  # one for each fold

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class RatedFaces:
    """Row i of each field is one face."""

    means: pd.DataFrame  # of the traits that can be fitted
    places: list[int]  # among the photos given
    faces: list[Face]
    features: np.ndarray
    summary: RatingsSummary


def match_ratings(ratings: Ratings, photos: Sequence[Source]) -> tuple[Ratings, dict[str, int]]:
    """The ratings, with notes on what did not match, and each stimulus's place among the photos."""
    ids, names = list(ratings.table["stimulus"].cat.categories), [photo.name for photo in photos]
    places = match_photos(ids, names)
    if not places:
        raise FacevalueError(
            f"no stimulus id matches a photo: the ids are like {listed(ids[:3])}, and the photos "
            f"like {listed(names[:3])}. Name the column of file names with --stimulus-column, or "
            "give --stimuli a table of each id and its file name"
        )
    rated, notes = set(places.values()), []
    if lost := [name for name in ids if name not in places]:
        notes.append(f"Left out {plural(len(lost), 'id(s)')} with no photo: {listed(lost)}.")
    if unrated := [name for place, name in enumerate(names) if place not in rated]:
        notes.append(
            f"Left out {plural(len(unrated), 'photo(s)')} with no ratings: {listed(unrated)}."
        )
    example = next(iter(places))
    pair = f"{PurePath(names[places[example]]).name} to '{example}'"
    notes.insert(0, f"Matched {plural(len(rated), 'photo(s)')}, such as {pair}.")
    for note in (*ratings.notes, *notes):
        logger.info("%s", note)
    _check_count(len(rated), "photos have ratings")
    return replace(ratings, notes=(*ratings.notes, *notes)), places


def rated_faces(
    ratings: Ratings,
    places: dict[str, int],
    photos: Sequence[Source],
    encoded: dict[int, Encoded],
    *,
    exclude: bool = True,
    seed: int = 0,
) -> RatedFaces:
    """The faces that have both features and ratings. Ids that name one photo are pooled."""
    problems = defaultdict(list)
    for place, each in encoded.items():
        if each.problem:
            problems[each.problem].append(photos[place].name)
    notes = [
        f"Left out {plural(len(names), 'photo(s)')} ({problem}): {listed(names)}."
        for problem, names in problems.items()
    ]
    for note in notes:
        logger.warning("%s", note)
    labels: dict[int, str] = {}
    only = {
        name: labels.setdefault(place, name)
        for name, place in places.items()
        if not encoded[place].problem
    }
    _check_count(len(labels), "rated photos show a face")

    noted = replace(ratings, notes=(*ratings.notes, *notes))
    summary = summarise(noted, exclude=exclude, only=only, seed=seed)
    means, dropped = _fittable(summary.means)
    for note in (*summary.notes[len(noted.notes) :], *dropped):
        logger.info("%s", note)
    kept = [places[name] for name in means.index]
    return RatedFaces(
        means,
        kept,
        [face for place in kept if (face := encoded[place].face)],
        np.array([encoded[place].features for place in kept]),
        replace(summary, notes=(*summary.notes, *dropped)),
    )


def _fittable(means: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The traits that can be fitted, and why the others cannot."""
    reasons = {}
    for trait, column in means.items():
        if column.count() < FEWEST_FACES:
            reasons[trait] = (
                f"too few faces were rated on it ({column.count()}); "
                f"collect ratings of at least {FEWEST_FACES}, and better 60 or more"
            )
        elif column.max() - column.min() <= 1e-9 * column.abs().max():
            reasons[trait] = (
                f"it is constant (every face has the mean {column.max():g}), so there is nothing "
                "to learn; check that the right column was read, or remove the trait"
            )
    notes = [f"Cannot fit '{trait}': {reason}." for trait, reason in reasons.items()]
    if len(reasons) == means.shape[1]:
        raise FacevalueError(" ".join(notes[:5]))
    return means.drop(columns=list(reasons)).dropna(how="all"), notes


def _check_count(count: int, what: str) -> None:
    if count < FEWEST_FACES:
        raise FacevalueError(
            f"too few faces: only {count} {what}, and ten-fold cross-validation needs at least "
            f"{FEWEST_FACES}. Add rated photos; 60 or more give a useful model"
        )
