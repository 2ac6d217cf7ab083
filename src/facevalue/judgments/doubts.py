"""Tables that read without a fault but would give wrong means."""

import numpy as np
import pandas as pd

from facevalue.judgments import words
from facevalue.judgments.columns import CANONICAL
from facevalue.judgments.reading import listed
from facevalue.judgments.sheet import Sheet
from facevalue.judgments.words import key

_NO_ANSWER_CODES = (-9999, -999, -99, -88, -77, -9, 99, 999, 9999)


def refuse_codes(sheet: Sheet, ratings: pd.Series) -> None:
    """A −99 among ratings from 1 to 7 would wreck a mean without a sign."""
    low, high = ratings.min(), ratings.max()
    for code in {low, high} & {*_NO_ANSWER_CODES}:
        rest = ratings[~ratings.isin([low, high] if low < -8 and high > 100 else [code])]
        if len(rest) > len(ratings) / 2 and (
            rest.min() >= 0 if code < 0 else rest.max() < code / 9
        ):
            raise sheet.error(
                f"{code:g} lies far outside the other ratings ({rest.min():g} to {rest.max():g}); "
                f"pass --missing={code:g} if it means no answer, or --missing=NA if it is a rating",
                (ratings == code).idxmax(),
            )


def refuse_hidden_traits(sheet: Sheet, long: pd.DataFrame) -> None:
    """Stop if a column that we do not know seems to tell several questions apart."""
    others = [column for column in long.columns if column not in CANONICAL]
    if not others:
        return
    first = long[~long["repeat"]]
    again = first.duplicated(["stimulus", "rater"]).mean()
    within_raters = again >= 0.4 and (first["rater"] != "").any()
    for column in others:
        levels = first[column].nunique()
        if not 1 < levels <= 100 or key(column).startswith(("rt", "trial")):
            continue
        traits = sum(bool(words.TRAIT_LABEL.search(key(name))) for name in first[column].unique())
        telling = traits >= levels / 2 and (
            first.groupby("stimulus", observed=True)[column].nunique().max() > 1
        )
        if within_raters and levels <= 2 / (1 - again):
            telling |= first.duplicated(["stimulus", "rater", column]).mean() < again / 2
        if telling or _disagree(first, column):
            raise sheet.error(
                f"stimuli were rated under each value of the column '{column}' "
                f"({listed(first[column].unique(), 4)}). If those are traits, pass --trait-column "
                f"'{column}'; if there is only one trait, name it with --trait"
            )


def _disagree(long: pd.DataFrame, column: str) -> bool:
    """Whether a column's groups, each of one mind, order the faces less alike than cultures do."""
    cells = long.groupby([column, "stimulus"], observed=True)["rating"].agg(["mean", "sem", "size"])
    cells = cells[cells["size"] >= 3]
    means, errors = (cells[name].unstack(column) for name in ("mean", "sem"))
    reliability = 1 - (errors**2).mean() / means.var()
    means = means.loc[:, reliability > 0.6]
    rated, sure = means.notna().to_numpy(float), reliability[means.columns].to_numpy()
    margin = 2.5 / np.sqrt((rated.T @ rated - 3).clip(1))  # standard errors of Fisher's z
    at_most = np.tanh(np.arctanh(0.999 * means.corr(min_periods=10).to_numpy()) + margin)
    return bool((at_most < 0.7 * np.sqrt(np.outer(sure, sure))).any())
