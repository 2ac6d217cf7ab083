"""How much a new trait gains by leaning on the others, with each OMI trait in turn as the new one.

The other 33 are fitted on faces that are neither tested nor among the new trait's, as for a lab
that brings photos of its own.
"""

import argparse

import numpy as np

from facevalue import omi
from facevalue.fitting.leaning import fit_leaning
from facevalue.stats.ridge import r_squared
from facevalue.traits.heads import fit_heads
from facevalue.traits.reference import reference_features

TESTED = 200


def one_draw(faces, seed):
    features, means = reference_features(), omi.means()
    order = np.random.default_rng(seed).permutation(len(means))
    test, train, rest = np.split(order, [TESTED, TESTED + faces])
    shipped = fit_heads(features[rest], means.iloc[rest])
    plain = fit_heads(features[train], means.iloc[train])
    leaning = [
        fit_leaning(
            features[train],
            means[[trait]].iloc[train],
            shipped.select([other for other in means if other != trait]),
        ).predict(features[test])
        for trait in means
    ]
    predictions = plain.predict(features[test]), np.hstack(leaning), shipped.predict(features[test])
    return [r_squared(means.iloc[test], predicted).mean() for predicted in predictions]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=5)
    draws = parser.parse_args().draws
    for faces in (30, 60, 120):
        plain, leaning, many = np.mean(
            [one_draw(faces, 100 + seed) for seed in range(draws)], axis=0
        )
        print(
            f"{faces} faces: mean R² {plain:.3f} plain, {leaning:.3f} leaning "
            f"({leaning - plain:+.3f}); plain on {1004 - TESTED - faces} faces: {many:.3f}"
        )


if __name__ == "__main__":
    main()
