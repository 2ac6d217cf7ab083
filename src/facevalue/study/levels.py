"""The manipulation check: do people's ratings follow the levels that the edits asked for?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevalue.study.folder import Study

_EFFECTS = ["asked", "rated", "faces", "slope", "low", "high", "r"]


@dataclass(frozen=True)
class Comparison:
    """`effects` has a row for each trait asked for and trait rated. `slope` is in scale points per
    SD asked, between `low` and `high` at 95%, with the other traits asked for held constant.
    """

    effects: pd.DataFrame
    faces: pd.DataFrame  # a row per face and such pair: the level asked and the mean rating


def compare_levels(study: Study, ratings: pd.DataFrame) -> Comparison:
    """Regress face means on the levels, within identities where those have several versions."""
    edited = [stimulus for stimulus in study.rated if stimulus.asked]
    files = pd.Index([stimulus.file for stimulus in edited], name="stimulus")
    levels = pd.DataFrame([stimulus.asked for stimulus in edited], files).fillna(0.0)
    identity = pd.Series([stimulus.identity for stimulus in edited], files)
    if identity.is_unique:
        identity[:] = ""
    counted = ratings[~ratings["excluded"] & ratings["stimulus"].isin(files)]
    effects, faces = [], []
    for rated, rows in counted.groupby("trait"):
        means = rows.groupby("stimulus")["rating"].mean()
        whose, shown = identity[means.index], levels.loc[means.index]
        for asked, effect in _effects(shown, means, whose).items():
            pair = {"asked": asked, "rated": rated}
            effects.append(pair | {"faces": len(means)} | effect)
            points = pair | {"identity": whose, "level": shown[asked], "mean": means}
            faces.append(pd.DataFrame(points).reset_index())
    return Comparison(
        pd.DataFrame(effects, columns=_EFFECTS),
        pd.concat(faces, ignore_index=True) if faces else pd.DataFrame(),
    )


def _effects(
    levels: pd.DataFrame, means: pd.Series, identity: pd.Series
) -> dict[str, dict[str, float]]:
    from scipy.stats import t

    within = levels - levels.groupby(identity).transform("mean")
    within = within.loc[:, within.abs().max() > 1e-9]
    x, y = within.to_numpy(), (means - means.groupby(identity).transform("mean")).to_numpy()
    freedom = len(y) - identity.nunique() - x.shape[1]
    if not x.size or np.linalg.matrix_rank(x) < x.shape[1]:
        return {}
    inverse = np.linalg.inv(x.T @ x)
    slopes = inverse @ x.T @ y
    residual = np.sum((y - x @ slopes) ** 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        margins = t.ppf(0.975, freedom) * np.sqrt(np.diag(inverse) * residual / freedom)
        partial = slopes / np.sqrt(slopes**2 + np.diag(inverse) * residual)
    return {
        str(asked): {"slope": slope, "low": slope - margin, "high": slope + margin, "r": r}
        for asked, slope, margin, r in zip(within, slopes, margins, partial, strict=True)
    }
