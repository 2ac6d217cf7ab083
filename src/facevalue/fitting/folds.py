"""Which faces are tested together: the user's own folds, or ten that keep each person in one."""

import logging
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from facevalue.judgments import words
from facevalue.judgments.columns import find_column
from facevalue.judgments.match import match_photos
from facevalue.judgments.reading import listed
from facevalue.judgments.sheets import Sheet, TableLike, read_sheet
from facevalue.stats.ridge import make_folds

FOLDS = 10
_MOST_FOLDS = 20  # more labels than this name people
_HEADERS = {
    "fold": re.compile("(test|cv)?(fold|split)(id)?"),
    "person": re.compile("(person|identity|group|model|actor|subject|individual)(id|name)?"),
}

logger = logging.getLogger(__name__)


def fold_labels(table: TableLike | None, photos: Sequence[str], rated: list[int]) -> pd.DataFrame:
    """The `fold` or `person`, or both or neither, of the rated photos, indexed by their places."""
    if table is None:
        return pd.DataFrame(index=rated)
    sheet = read_sheet(table)
    labels = _labels(sheet, photos).reindex(rated)
    if unlisted := [photos[place] for place in labels.index[labels.isna().any(axis=1)]]:
        raise sheet.error(
            f"it gives no {' or '.join(labels.columns)} for {listed(unlisted)}; add them"
        )
    if list(labels) == ["fold"] and labels["fold"].nunique() > _MOST_FOLDS:
        labels = labels.rename(columns={"fold": "person"})
    if len(labels.columns) == 2:
        spread = labels.groupby("person")["fold"].nunique()
        if spread.max() > 1:
            raise sheet.error(
                f"the photos of {listed(spread.index[spread > 1])} lie in several folds; "
                "remove the fold column to have folds made"
            )
    for role, fewest in {"fold": 2, "person": 5}.items():
        if role in labels and labels[role].nunique() < fewest:
            raise sheet.error(
                f"cross-validation needs {fewest} or more different values of {role}, "
                f"but there are only {listed(labels[role].unique())}"
            )
    return labels


def choose_folds(labels: pd.DataFrame, *, seed: int = 0) -> tuple[np.ndarray, np.ndarray | None]:
    """Each photo's fold and, if it is known, its person."""
    codes = {role: pd.factorize(labels[role], sort=True)[0] for role in labels}
    people = codes.get("person")
    if "fold" in codes:
        return codes["fold"], people
    if people is not None:
        logger.info("The photos of each of %d people stay in one fold.", people.max() + 1)
    return make_folds(len(labels), FOLDS, groups=people, seed=seed), people


def _labels(sheet: Sheet, photos: Sequence[str]) -> pd.DataFrame:
    """The fold or the person, or both, indexed by the photo's place."""
    columns = {
        role: column
        for role, header in _HEADERS.items()
        for column in reversed(sheet.columns)
        if words.is_a(header, column)
    }
    rest = sheet.drop(list(columns.values()))
    if not columns or not rest.columns:
        raise sheet.error(
            "it needs a column named stimulus, and one named fold or person; "
            f"it has {listed(sheet.columns) or 'none'}"
        )
    ids = sheet.text(find_column(rest, "stimulus", {}) or rest.columns[0]).map(words.plain_id)
    places = match_photos(ids.unique(), photos)
    table = pd.DataFrame({role: sheet.text(c).map(words.plain_id) for role, c in columns.items()})
    table = table.astype(object).mask(table.map(words.is_missing).astype(bool))
    table["photo"] = [places.get(name, -1) for name in ids]
    table = table[table["photo"] >= 0].drop_duplicates()
    if len(twice := table[table["photo"].duplicated()]):
        raise sheet.error(f"{photos[twice['photo'].iloc[0]]} is listed already", twice.index[0])
    return table.set_index("photo")
