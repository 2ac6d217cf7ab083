"""The paper's validation experiment: 19 cartoons, and what people's ratings of them show."""

import itertools
import logging
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import stats

from facevalue.errors import FacevalueError
from facevalue.judgments.match import match_photos
from facevalue.judgments.read import read_ratings
from facevalue.judgments.reading import Reading, listed
from facevalue.judgments.sheets import TableLike
from facevalue.judgments.summary import summarise
from facevalue.traits.factors import top_traits
from facevalue.traits.names import FACTORS

log = logging.getLogger(__name__)

EXTREME = 0.8  # on factor scores scaled from −1 to 1
_PRACTICE = 6
_FEWEST = 10  # cartoons for a correlation


@dataclass(frozen=True, eq=False)
class Validation:
    proxies: pd.DataFrame  # a row per cartoon: each factor's three top traits, weighted by loading
    rho: pd.DataFrame  # Table 2: Spearman's ρ, rated factors down and expected ones across
    p: pd.DataFrame
    discriminant: pd.DataFrame  # a row per rated factor and other factor; empty with no raters


def design() -> pd.DataFrame:
    """Each cartoon's file and factor levels: neutral, the six extremes, and their twelve pairs."""
    every = itertools.product((0, -EXTREME, EXTREME), repeat=len(FACTORS))
    levels = sorted((each for each in every if not all(each)), key=np.count_nonzero)
    return _named(np.array(levels), "cartoon")


def practice_design() -> pd.DataFrame:
    levels = np.random.default_rng(0).uniform(-EXTREME, EXTREME, (_PRACTICE, len(FACTORS)))
    return _named(levels.round(2), "practice")


def validate_cartoons(ratings: TableLike, **reading: Unpack[Reading]) -> Validation:
    """Table 2 and the tests of discriminant validity, from ratings of the 19 cartoons.

    The ratings, in any layout, must be of each factor's three top traits. The tests also need to
    know the raters, two or more of whom rated all three traits of a factor.
    """
    summary = summarise(read_ratings(ratings, **reading), splits=1)
    for note in summary.notes:
        log.info("%s", note)
    long, files = summary.long.astype({"stimulus": str, "trait": str, "rater": str}), design().index
    matched = match_photos(long["stimulus"].unique(), list(files))
    if len(set(matched.values())) < _FEWEST:
        raise FacevalueError(
            f"only {len(matched)} of the stimuli are among {files[0]} to {files[-1]}; have people "
            "rate the cartoons that `facevalue reproduce vernon` writes, under those names"
        )
    long["stimulus"] = long["stimulus"].map({name: files[row] for name, row in matched.items()})
    long["trait"] = long["trait"].str.casefold().str.replace("[_ ]", "-", regex=True)
    long = long.dropna(subset="stimulus")
    people = [_means(own) for rater, own in long.groupby("rater") if rater]
    return validation(_means(long), people)


def validation(means: pd.DataFrame, people: list[pd.DataFrame]) -> Validation:
    """From the cartoons' mean ratings (a column per trait), and each rater's own."""
    needed = [trait for top in top_traits().values() for trait in top]
    if missing := [trait for trait in needed if trait not in means]:
        raise FacevalueError(
            f"Table 2 needs ratings of {', '.join(needed)}; none are of {listed(missing)}"
        )
    proxies = _proxies(means)
    rho, p = (
        pd.DataFrame(each, pd.Index(FACTORS, name="rated"), pd.Index(FACTORS, name="expected"))
        for each in _spearman(proxies)
    )
    each_rho = np.array([_spearman(_proxies(own))[0] for own in people]).reshape(-1, 3, 3)
    return Validation(proxies, rho, p, _discriminant(each_rho))


def _proxies(ratings: pd.DataFrame) -> pd.DataFrame:
    """A trait with a negative loading counts the other way; a missing one leaves no proxy."""
    proxies = {}
    for factor, top in top_traits().items():
        loadings = np.array(list(top.values()))
        rated = ratings.reindex(index=design().index, columns=list(top)).astype(float)
        proxies[factor] = (rated - rated.mean()) @ loadings / abs(loadings).sum()
    return pd.DataFrame(proxies)


def _spearman(proxies: pd.DataFrame) -> np.ndarray:
    """ρ and p [2, rated, expected]."""
    found, expected = np.full((2, len(FACTORS), len(FACTORS)), np.nan), design()
    for (row, rated), (column, factor) in itertools.product(enumerate(FACTORS), repeat=2):
        known = proxies[rated].dropna()
        levels = expected[factor][known.index]
        if len(known) >= _FEWEST and known.nunique() > 1 and levels.nunique() > 1:
            found[:, row, column] = stats.spearmanr(known, levels)
    return found


def _discriminant(each_rho: np.ndarray) -> pd.DataFrame:
    """Independent t tests of |Fisher's z|: a factor's own expected levels against another's."""
    rows = []
    for own, other in itertools.permutations(range(len(FACTORS)), 2):
        pairs = each_rho[:, own, [own, other]]
        z = np.arctanh(abs(pairs[~np.isnan(pairs).any(axis=1)]).clip(0, 0.999))
        if len(z) > 1 and z.std(axis=0).sum() > 1e-9:
            first, second = ((each.mean(), each.std(ddof=1), len(each)) for each in z.T)
            t, p = stats.ttest_ind_from_stats(*first, *second)
            rows.append(
                (FACTORS[own], FACTORS[other], len(z), *z.mean(axis=0), t, 2 * len(z) - 2, p)
            )
    return pd.DataFrame(
        rows, columns=["rated", "against", "raters", "z_own", "z_other", "t", "df", "p"]
    )


def _means(long: pd.DataFrame) -> pd.DataFrame:
    return long.pivot_table(values="rating", index="stimulus", columns="trait")


def _named(levels: np.ndarray, stem: str) -> pd.DataFrame:
    files = [f"{stem}-{number:02}.png" for number in range(1, len(levels) + 1)]
    return pd.DataFrame(levels, pd.Index(files, name="file"), list(FACTORS))
