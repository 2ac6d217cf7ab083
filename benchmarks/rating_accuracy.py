"""Accuracy on the best published predictor's ten folds, by trait and by group, and on real photos.

FACEVALUE_DATA=... python benchmarks/rating_accuracy.py
"""

import numpy as np
import pandas as pd

import facevalue
from facevalue import omi
from facevalue.fitting.features import encode_photos
from facevalue.photos.collect import collect
from facevalue.stats.ridge import r_squared
from facevalue.traits.heads import out_of_fold


def on_omi() -> None:
    means = omi.means()
    features = np.stack([each.features for each in encode_photos(list(collect(omi.images())))])
    folds = pd.read_csv(omi.folder() / "folds.csv", index_col="stimulus")["fold"][means.index]
    predicted = out_of_fold(features, means, folds).clip(0, 100)
    table = pd.DataFrame({"r2": r_squared(means, predicted)}, means.columns)
    table["peer"] = pd.read_csv(omi.folder() / "peer_r2.csv", index_col="trait")["r2"]
    table["error"] = facevalue.expected_error()
    print(table.sort_values("r2", ascending=False).round({"r2": 3, "error": 1}).to_string())
    ahead = (table["r2"] > table["peer"]).sum()
    print(f"Mean R² {table['r2'].mean():.4f}, peer {table['peer'].mean():.3f}; ahead on {ahead}")

    miss = (predicted - means) / means.std()
    groups = {
        "all": means["age"] > 0,
        "not used to prune and steady the backbone": means.index % 5 != 1,
        "feminine (gender under 50)": means["gender"] < 50,
        "masculine": means["gender"] >= 50,
        "under 18": means["age"] < 18,
        "18 to 49": means["age"].between(18, 50, inclusive="left"),
        "50 and over": means["age"] >= 50,
        **{name: means[name] > 50 for name in ("white", "asian", "black", "hispanic")},
        "middle-eastern": means["middle-eastern"] > 50,
    }
    print("Group, faces, error in SD, then the bias in SD on trustworthy, dominant and attractive")
    for name, rows in groups.items():
        bias = miss[rows][["trustworthy", "dominant", "attractive"]].mean()
        error = np.sqrt((miss[rows] ** 2).mean()).mean()
        print(f"{name:42}{rows.sum():5}{error:6.2f}", *(f"{each:+.2f}" for each in bias))


def on_london() -> None:
    london = omi.folder().parent / "london"
    table, info = facevalue.rate(london / "neutral"), pd.read_csv(london / "info.csv")
    table["people"] = (
        pd.read_csv(london / "attractiveness.csv").filter(regex="^X").mean().to_numpy()
    )
    gap = table["age"] - info["face_age"]
    print(
        f"London age: r = {table['age'].corr(info['face_age']):.3f}, bias {gap.mean():+.1f} years"
    )
    within = {
        gender: faces["attractive"].corr(faces["people"])
        for gender, faces in table.groupby(info["face_gender"])
    }
    print("London attractiveness:", pd.Series(within).round(3).to_dict(), end=" ")
    print(f"mean r = {np.mean(list(within.values())):.3f}")


if __name__ == "__main__":
    on_omi()
    on_london()
