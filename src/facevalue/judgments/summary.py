"""Mean ratings and their reliability, once unreliable raters are left out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError
from facevalue.judgments.read import Ratings
from facevalue.judgments.reading import listed, plural
from facevalue.judgments.sheet import recode
from facevalue.stats import reliability
from facevalue.stats.reliability import group_means


@dataclass(frozen=True)
class RatingsSummary:
    means: pd.DataFrame  # a row per stimulus (the index) and a column per trait
    traits: pd.DataFrame  # a row per trait (the index): counts, reliability and the noise ceiling
    raters: pd.DataFrame  # a row per rater and trait: ratings, repeats, retest, excluded
    long: pd.DataFrame  # the ratings that count, one a row
    notes: tuple[str, ...]  # what was read, skipped and excluded


def summarise(
    ratings: Ratings,
    *,
    exclude: bool = True,
    only: Mapping[str, str] | None = None,
    splits: int = 100,
    seed: int = 0,
) -> RatingsSummary:
    """Means take in every rating, as OMI's do; agreement between raters leaves the repeats out.

    `only` maps the stimuli to keep to their names. Raters are still judged on all that they rated.
    """
    long = ratings.table
    raters, sessions = _test_retest(long)
    raters["excluded"] &= exclude
    if raters["excluded"].any():
        long = long[~np.append(raters["excluded"], False)[sessions]].reset_index(drop=True)
    if only is not None:
        long = long[long["stimulus"].isin(list(only))].reset_index(drop=True)
        long["stimulus"] = recode(long["stimulus"], only.__getitem__)
    if long.empty:
        raise FacevalueError(
            "every rater's test–retest correlation is below 0, so no ratings are left; check "
            "which ratings are marked as repeats, or pass --keep-all"
        )
    stimuli = long["stimulus"].cat.categories
    means, rows = {}, {}
    for trait, values, faces, people, repeat in by_trait(long):
        means[trait] = group_means(faces, values, len(stimuli))
        first = values[~repeat], faces[~repeat], None if people is None else people[~repeat]
        rows[trait] = _agreement(*first, splits, seed)

    traits = pd.DataFrame.from_dict(rows, orient="index").rename_axis("trait")
    by_rater = raters.groupby("trait", observed=True)
    for position, (name, column) in enumerate(
        {
            "raters": by_rater.size().astype("Int64"),
            "excluded": by_rater["excluded"].sum().astype("Int64"),
            "retest": by_rater["retest"].median(),
        }.items(),
        start=3,
    ):
        traits.insert(position, name, column.reindex(traits.index))
    table = pd.DataFrame(means, pd.Index(stimuli, name="stimulus")).dropna(how="all")
    notes = (*ratings.notes, *_notes(raters, table, exclude))
    return RatingsSummary(table, traits, raters, long, notes)


def by_trait(
    long: pd.DataFrame,
) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray | None, np.ndarray]]:
    """Each trait's ratings, stimulus codes, rater codes (if all are known) and repeat marks."""
    traits, faces, people = (long[c].cat.codes.to_numpy() for c in ("trait", "stimulus", "rater"))
    values, repeat = long["rating"].to_numpy(), long["repeat"].to_numpy()
    anonymous = (long["rater"] == "").to_numpy()
    pieces = np.split(reliability.stable_order(traits), np.cumsum(np.bincount(traits)))
    for trait, rows in zip(long["trait"].cat.categories, pieces, strict=False):
        if len(rows):
            raters = None if anonymous[rows].any() else people[rows].astype(np.intp)
            yield trait, values[rows], faces[rows].astype(np.intp), raters, repeat[rows]


def _agreement(
    values: np.ndarray, faces: np.ndarray, raters: np.ndarray | None, splits: int, seed: int
) -> dict[str, float]:
    counts = np.bincount(faces)
    counts = counts[counts > 0]
    halves = reliability.split_half_correlations(values, faces, raters, splits=splits, seed=seed)
    return {
        "faces": len(counts),
        "ratings_per_face": float(np.median(counts)) if len(counts) else 0.0,
        "fewest_ratings": counts.min() if len(counts) else 0,
        "alpha": np.nan if raters is None else reliability.cronbach_alpha(values, faces, raters),
        "reliability": reliability.split_half_reliability(halves),
        "ceiling": reliability.noise_ceiling(halves),
    }


def _test_retest(long: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """A row per rater and trait, and each rating's row in that table (−1 with no rater)."""
    known = (long["rater"] != "").to_numpy()
    rated = long.loc[known, ["rater", "trait", "stimulus", "rating", "repeat"]]
    groups = rated.groupby(["trait", "rater"], observed=True)
    raters = groups["rating"].agg(ratings="size", sd="std").reset_index()
    session = groups.ngroup().to_numpy()

    cell = session * len(long["stimulus"].cat.categories) + rated["stimulus"].cat.codes.to_numpy()
    values, repeat = rated["rating"].to_numpy(), rated["repeat"].to_numpy()
    first = pd.Index(cell[~repeat]).get_indexer(pd.Index(cell[repeat]))
    paired = first >= 0
    who = session[repeat][paired]
    raters["repeats"] = np.bincount(who, minlength=len(raters))
    raters["retest"] = reliability.retest_correlations(
        who, values[~repeat][first[paired]], values[repeat][paired], len(raters)
    )
    raters["excluded"] = reliability.is_excluded(raters["retest"])
    sessions = np.full(len(long), -1)
    sessions[known] = session
    return raters[["rater", "trait", "ratings", "sd", "repeats", "retest", "excluded"]], sessions


def _notes(raters: pd.DataFrame, means: pd.DataFrame, exclude: bool) -> Iterator[str]:
    def named(rows: pd.DataFrame, most: int) -> str:
        if raters["rater"].is_unique:
            return listed(rows["rater"], most)
        return listed((f"{row.rater} (on {row.trait})" for row in rows.itertuples()), most)

    low = raters[reliability.is_excluded(raters["retest"])]
    if len(low):
        yield (
            f"{'Excluded' if exclude else 'Kept'} {low['rater'].nunique():,} of "
            f"{plural(raters['rater'].nunique(), 'rater(s)')} whose test–retest correlation is "
            f"below 0: {named(low, 20)}."
        )
    elif raters["retest"].notna().any():
        yield "Nobody was excluded: no test–retest correlation is below 0."
    elif len(raters):
        yield "Nobody was excluded: test–retest needs 3 or more repeats from a rater."
    flat = raters[(raters["sd"] < 1e-9) & (raters["ratings"] >= 10)]
    if len(flat):
        yield f"Kept, though they gave every stimulus the same rating: {named(flat, 3)}."
    if lost := [trait for trait in raters["trait"].unique() if trait not in means]:
        yield f"No rater is left for {listed(lost)}."
    if len(means) > 1 and (same := list(means.columns[means.max() - means.min() < 1e-9])):
        yield f"Every stimulus has the same mean on {listed(same)}."
