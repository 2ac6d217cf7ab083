"""Moving the tied points to where the pixels say they are.

The mesh knows nothing of hair, ears or neck, and draws every brow alike. So each such point looks
at a small grid of pixels around it, and a linear map turns what it sees into a step. Eyes and lips
are left to the mesh, which follows them through expressions that the training faces do not show.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.attributes.pixels import against_skin, edges, grid, sample
from facevalue.attributes.template import span
from facevalue.photos import networks
from facevalue.photos.opencv import cv2

SIZE = 288  # pixels across the upright view of the head
PUPIL_DISTANCE = 56  # in those pixels

NEAR = [*span(34, 43), *span(61, 86), 55, *span(179, 182)]  # lid creases, nostrils and brows
FAR = [*span(109, 157), *span(183, 188)]  # ears, jaw, hairline, outer head and neck
MOVED = NEAR + FAR
_NEAR_SPACING, _FAR_SPACING = 2.0, 5.0
_GRID = grid(5, 7)
_ROUNDS = 2
_STARTS = 12
_PENALTY = 0.1
_DOUBT = 0.3  # of a single point's step, against how points are known to move together


@dataclass(frozen=True, eq=False)
class Evidence:
    """Maps of the upright view, blurred for the two sizes of grid. They ignore the background."""

    near: np.ndarray
    far: np.ndarray

    @classmethod
    def of(cls, view: np.ndarray, points: np.ndarray) -> "Evidence":
        light, red, yellow = against_skin(view, points)
        unlike_skin = (light / 0.6) ** 2 + (red / 0.12) ** 2 + (yellow / 0.12) ** 2
        light = light.clip(-1.5, 0.5)
        across, down = edges(light)
        person = networks.person_mask(view)
        near = cv2.merge([2 * light, 4 * red.clip(-0.3, 0.3), across, down])
        far = cv2.merge([person, *(person * each for each in (cv2.exp(-unlike_skin / 2), light))])
        far = cv2.merge([far, 2 * person * (across + down).clip(0, 1)])
        return cls(cv2.GaussianBlur(near, (0, 0), 0.8), cv2.GaussianBlur(far, (0, 0), 2))

    def around(self, moved: np.ndarray) -> np.ndarray:
        """What the moved points [..., m, 2] see: [..., m, features], the last being 1."""
        near, far = np.split(moved[..., None, :], [len(NEAR)], axis=-3)
        near = sample(self.near, near + _NEAR_SPACING * _GRID)
        far = sample(self.far, far + _FAR_SPACING * _GRID)
        seen = np.concatenate([near, far], axis=-3).reshape(*moved.shape[:-1], -1)
        return np.concatenate([seen, np.ones_like(seen[..., :1])], axis=-1)


@dataclass(frozen=True)
class Nudges:
    steps: np.ndarray  # [rounds, m, features, 2]
    smoothing: np.ndarray  # [2m, 2m]: makes the points move together as real ones do
    reach: np.ndarray  # [m, 2]: the longest step allowed

    def apply(self, evidence: Evidence, points: np.ndarray) -> np.ndarray:
        start = moved = points[MOVED]
        for steps in self.steps:
            moved = moved + np.einsum("mf,mfc->mc", evidence.around(moved), steps)
        change = (moved - start).clip(-self.reach, self.reach)
        nudged = points.copy()
        nudged[MOVED] += (self.smoothing @ change.ravel()).reshape(-1, 2)
        return nudged


def fit_nudges(evidence: Sequence[Evidence], tied: np.ndarray, points: np.ndarray) -> Nudges:
    """Learn the steps from tied points [n, 189, 2] to delineated ones, in their views' pixels."""
    random = np.random.default_rng(0)
    misses = (tied - points)[:, MOVED]
    wanted = points[:, None, MOVED]
    # Each face is started from several places, most of them other faces' misses enlarged.
    moved = wanted + 1.5 * misses[random.integers(len(misses), size=(len(misses), _STARTS))]
    own = moved[:, : _STARTS // 3]
    own[:] = tied[:, None, MOVED] + random.normal(0, 0.3 * misses.std(axis=0), own.shape)
    rounds = []
    for _ in range(_ROUNDS):
        seen = np.concatenate([each.around(at) for each, at in zip(evidence, moved, strict=True)])
        seen = np.ascontiguousarray(seen.swapaxes(0, 1))  # [m, starts, features]
        errors = (wanted - moved).reshape(-1, len(MOVED), 2).swapaxes(0, 1).astype(np.float32)
        penalty = np.diag([_PENALTY * seen.shape[1]] * (seen.shape[2] - 1) + [0])
        steps = np.linalg.solve(seen.mT @ seen + penalty, seen.mT @ errors).astype(np.float32)
        moved = moved + (seen @ steps).swapaxes(0, 1).reshape(moved.shape)
        rounds.append(steps)

    flat, near = misses.reshape(len(misses), -1), np.isin(MOVED, NEAR).repeat(2)
    together = flat.T @ flat * (near[:, None] == near)
    smoothing = together @ np.linalg.inv(together + _DOUBT * np.diag(np.diag(together)))
    return Nudges(np.array(rounds), smoothing, 3 * misses.std(axis=0))
