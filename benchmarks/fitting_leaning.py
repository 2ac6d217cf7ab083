"""How much a new trait gains by leaning on the others, with each OMI trait in turn as the new one.

The other 33 never see the test faces. They are fitted once with the new trait's faces, and once
without, as for a lab that brings photos of its own.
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
    plain = fit_heads(features[train], means.iloc[train])
    predictions = [plain.predict(features[test])]
    for rows in (order[TESTED:], rest):
        shipped = fit_heads(features[rows], means.iloc[rows])
        leaning = [
            fit_leaning(
                features[train],
                means[[trait]].iloc[train],
                shipped.select([other for other in means if other != trait]),
            ).predict(features[test])
            for trait in means
        ]
        predictions.append(np.hstack(leaning))
    predictions.append(shipped.predict(features[test]))
    return [r_squared(means.iloc[test], predicted).mean() for predicted in predictions]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--faces", type=int, nargs="+", default=[60])
    options = parser.parse_args()
    for faces in options.faces:
        draws = [one_draw(faces, 100 + draw) for draw in range(options.draws)]
        plain, shared, apart, many = np.mean(draws, axis=0)
        print(
            f"{faces} faces: mean R² {plain:.3f} plain; leaning {shared - plain:+.3f} if the 33 "
            f"saw these faces, {apart - plain:+.3f} if not; {many:.3f} on {1004 - TESTED - faces}"
        )


if __name__ == "__main__":
    main()
