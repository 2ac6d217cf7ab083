"""Learning curves: how R² grows with faces, with ratings per face, and with dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.progress import progress_bar
from facevalue.stats.parallel import each_fit
from facevalue.stats.reliability import shuffled_blocks
from facevalue.stats.ridge import (
    Components,
    complete_blocks,
    make_folds,
    principal_components,
    r_squared,
)

FOLDS = 10
MAX_FACES = 1500  # a fit's time grows with the cube of this; a larger set is sampled
_SHARES = (1 / 9, 2 / 9, 1 / 3, 1 / 2, 3 / 4, 1)  # 100 to 900 training faces, of the paper's 1,000
_DIMENSIONS = (2, 5, 10, 25, 50, 100, 200, 512)
_FEWEST = 5  # faces to fit on


@dataclass(frozen=True)
class CurvePoint:
    curve: str  # faces, ratings or dimensions
    size: int
    target: int
    r2: float


def sample_means(
    ratings: np.ndarray,
    stimuli: np.ndarray,
    count: int,
    sizes: Sequence[int],
    *,
    samples: int = 30,
    seed: int = 0,
) -> np.ndarray:
    """Means [stimuli, samples, sizes] of so many random ratings each, or of all if it has fewer."""
    rng = np.random.default_rng(seed)
    means = np.full((count, samples, len(sizes)), np.nan)
    for members, block in shuffled_blocks(ratings, stimuli, rng):
        ranks = rng.permuted(np.tile(np.arange(block.shape[1])[:, None], samples), axis=0)
        chosen = ranks[:, :, None] < np.asarray(sizes)
        means[members] = np.tensordot(block, chosen / chosen.sum(axis=0), 1)
    return means


def learning_curves(
    features: np.ndarray,
    targets: np.ndarray,
    *,
    sampled: np.ndarray | None = None,
    rating_counts: Sequence[int] = (),
    groups: np.ndarray | None = None,
    samples: int = 30,
    seed: int = 0,
) -> list[CurvePoint]:
    """Ridge's held-out R² for each target [rows, targets], at each point of the three curves.

    A sample is one fold of a ten-fold cross-validation, so 30 samples test each face three times;
    R² is pooled over each round of folds. `sampled` [rows, samples, rating_counts, targets] holds
    `sample_means`, which the ratings curve is both fitted and scored on, as the paper's is.
    """
    points = []
    for rows, columns, labels in complete_blocks(targets, groups):
        if len(rows) > MAX_FACES:
            kept = np.random.default_rng(seed).choice(len(rows), MAX_FACES, replace=False)
            rows, labels = rows[kept], labels[kept]
        if len(np.unique(labels)) < FOLDS:
            continue
        x = features[rows] - features[rows].mean(axis=0, dtype=float)
        few = np.empty((len(rows), samples, 0, len(columns)))
        if sampled is not None:
            few = sampled[rows][..., columns]
        block = _Block(x @ x.T, x.shape[1], targets[np.ix_(rows, columns)], few, labels, seed)
        for (curve, size), scores in block.curves(rating_counts, samples).items():
            points += [
                CurvePoint(curve, size, *each)
                for each in zip(columns.tolist(), scores, strict=True)
            ]
    return points


_Tested = dict[tuple[str, int], np.ndarray]  # (curve, size) -> [truth | prediction, rows, targets]


@dataclass(frozen=True)
class _Block:
    """Targets that are known on the same rows, and so share each sample's decomposition."""

    gram: np.ndarray
    dimensions: int
    y: np.ndarray
    few: np.ndarray
    labels: np.ndarray
    seed: int

    def curves(self, counts: Sequence[int], samples: int) -> dict[tuple[str, int], list[float]]:
        rounds = [
            make_folds(len(self.y), FOLDS, groups=self.labels, seed=self.seed + number)
            for number in range(-(-samples // FOLDS))
        ]
        tests = [folds == fold for folds in rounds for fold in range(FOLDS)][:samples]
        most = min(int((~test).sum()) for test in tests)
        fits = each_fit(lambda n: self._sample(n, tests[n], most, counts), range(samples), most)
        tested = list(progress_bar(fits, label="Learning curves", total=samples))
        by_round = [tested[start : start + FOLDS] for start in range(0, samples, FOLDS)]
        return {
            point: np.mean(
                [r_squared(*np.concatenate([t[point] for t in ts], axis=1)) for ts in by_round],
                axis=0,
            ).tolist()
            for point in tested[0]
        }

    def _sample(self, number: int, test: np.ndarray, most: int, counts: Sequence[int]) -> _Tested:
        order = np.random.default_rng([self.seed, number]).permutation(np.flatnonzero(~test))
        tested: _Tested = {}

        def score(curve: str, size: int, fitted: Components, y: np.ndarray) -> None:
            train = order[: len(fitted.basis)]
            alone = len(np.unique(self.labels[train])) < 2
            fit = fitted.fit(y[train], groups=None if alone else self.labels[train])
            tested[curve, size] = np.stack([y[test], fit.predict(self.gram[np.ix_(test, train)])])

        for size in sorted({max(round(share * most), _FEWEST) for share in _SHARES}):
            components = principal_components(self.gram[np.ix_(order[:size], order[:size])])
            score("faces", size, components, self.y)
        # The last components are those of all the training faces.
        for index, count in enumerate(counts):
            score("ratings", count, components, self.few[:, number, index])
        rank = min(self.dimensions, most - 1)
        for size in (size for size in _DIMENSIONS if size < rank):
            score("dimensions", size, components.leading(size), self.y)
        tested["dimensions", rank] = tested["faces", len(components.basis)]
        return tested
