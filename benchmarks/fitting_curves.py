"""The three learning curves on OMI, against the same points from a pandas and scikit-learn loop.

The loop is a good one: a single `RidgeCV` fits all 34 traits, and one PCA serves a sample's
dimensions. It takes minutes for the 30 samples of a report, so both sides run `--samples`.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

import facevalue
from facevalue import omi
from facevalue.fitting.scores import curve_table
from facevalue.stats.ridge import PENALTIES, make_folds
from facevalue.traits.reference import reference_features


def plain_loop(features, means, ratings, points, samples):
    def score(train_x, train_y, test_x, test_y):
        ridge = RidgeCV(PENALTIES * train_x.var(axis=0).sum(), alpha_per_target=True)
        return r2_score(test_y, ridge.fit(train_x, train_y).predict(test_x))

    rows, y = [], means.to_numpy()
    for sample in range(samples):
        test = make_folds(len(y), seed=sample // 10) == sample % 10
        train = np.random.default_rng(sample).permutation(np.flatnonzero(~test))
        shuffled = ratings.sample(frac=1, random_state=sample)
        rank = shuffled.groupby(["stimulus", "trait"], observed=True).cumcount()
        pca = PCA(svd_solver="full").fit(features[train])
        reduced = pca.transform(features)
        for curve, size in points:
            x, targets, fitted = features, y, train
            if curve == "faces":
                fitted = train[:size]
            elif curve == "dimensions":
                x = reduced[:, :size]
            else:
                few = shuffled[rank < size].groupby(["stimulus", "trait"], observed=True)["rating"]
                targets = few.mean().unstack().loc[means.index, means.columns].to_numpy()
            rows.append((curve, size, score(x[fitted], targets[fitted], x[test], targets[test])))
    return pd.DataFrame(rows, columns=["curve", "size", "r2"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=4)
    samples = parser.parse_args().samples
    summary = facevalue.ratings(omi.ratings_file())
    means, ratings = summary.means.dropna(), summary.long[~summary.long["repeat"]]
    features = reference_features().astype(float)

    start = time.perf_counter()
    table = curve_table(summary, means, features, samples=samples)
    middle = time.perf_counter()
    points = list(table.groupby(["curve", "size"]).groups)
    plain = plain_loop(features, means, ratings, points, samples)
    ours, theirs = middle - start, time.perf_counter() - middle
    print(
        f"{len(points)} points × {samples} samples: {ours:.1f} s against {theirs:.1f} s, ", end=""
    )
    print(f"{theirs / ours:.1f}x; mean R² {table['r2'].mean():.3f} and {plain['r2'].mean():.3f}")

    start = time.perf_counter()
    curve_table(summary, means, features)
    print(f"30 samples: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
