"""The fitted morphable model: what each number of a step does to a face.

A step is one number for the smile, and then the blocks in `BLOCKS`. The first three weigh
patterns of root mean square 1, so their length is the size of the change in their own unit.
"""

import functools
from dataclasses import dataclass

import numpy as np

from facevalue.archive import load_archive
from facevalue.files import PARAMETERS
from facevalue.spaces.morph import atlas

SMILE = 0  # in points of the `happy` scale
BLOCKS = {
    "shape": slice(1, 41),  # in frames
    "colour": slice(41, 89),  # in log intensity, as are tone and hair
    "detail": slice(89, 105),  # in log amplitude
    "tone": slice(105, 108),
    "hair": slice(108, 111),
    "ageing": slice(111, 112),  # wrinkles and grey hair, in SD of perceived age
    "stubble": slice(112, 113),  # in log amplitude
    "mottling": slice(113, 114),  # in log amplitude
    "neck": slice(114, 115),  # in frames, on each side
}
LENGTH = 115
KNOTS = (15, 35, 55, 75, 90)  # smiles between which expression runs straight
DETAIL_SIZE = 80


@dataclass(frozen=True, eq=False)
class Basis:
    """Patterns start with expression's: one for each of `KNOTS`, and one for parting the lips."""

    shape: np.ndarray  # [patterns, 478 × 3]
    colour: np.ndarray  # [patterns, painted pixels × 3]
    detail: np.ndarray  # [patterns, DETAIL_SIZE × half of it × bands]
    painted: np.ndarray  # which pixels of the atlas's left half `colour` holds
    smile: np.ndarray  # [478 × 3 + 1]: the smile of a shape, and an intercept
    stimuli: np.ndarray  # [faces]: the OMI faces that it was fitted to
    codes: np.ndarray  # [faces, LENGTH]: the step from the mean face to each
    turns: np.ndarray  # [faces, 2]: yaw and pitch

    def shape_change(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        return _blend(self.shape, expression, step[BLOCKS["shape"]]).reshape(-1, 3)

    def shape_code(self, departure: np.ndarray) -> np.ndarray:
        """The numbers of the shape block that come nearest a departure from the mean shape."""
        patterns = self.shape[len(KNOTS) + 1 :]
        return patterns @ departure.ravel() / departure.size

    def colour_means(self, zone: np.ndarray) -> np.ndarray:
        """How much each number of a step changes the mean log colour of a zone, [LENGTH, 3]."""
        weights = zone[:, : atlas.SIZE // 2].ravel()[self.painted]
        means = np.zeros((LENGTH, 3))
        patterns = self.colour[len(KNOTS) + 1 :].reshape(-1, len(weights), 3)
        means[BLOCKS["colour"]] = weights @ patterns / weights.sum()
        return means

    def colour_change(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        half = np.zeros((atlas.SIZE, atlas.SIZE // 2, 3), np.float32)
        values = _blend(self.colour, expression, step[BLOCKS["colour"]])
        half.reshape(-1, 3)[self.painted] = values.reshape(-1, 3)
        return unfold(half)

    def detail_change(self, expression: np.ndarray, step: np.ndarray) -> np.ndarray:
        half = _blend(self.detail, expression, step[BLOCKS["detail"]])
        return unfold(half.reshape(DETAIL_SIZE, DETAIL_SIZE // 2, -1))


@functools.cache
def load_basis() -> Basis:
    arrays = dict(load_archive(PARAMETERS / "morph.npz", "morphable model").arrays)
    arrays["colour"] = arrays["colour"] * arrays.pop("colour_unit")
    for name in ("shape", "detail", "codes"):
        arrays[name] = arrays[name].astype(np.float32)
    return Basis(**arrays)


@functools.cache
def load_textures() -> dict[str, np.ndarray]:
    """What a photo may lack and a step may need: teeth, wrinkles and the folds of a smile."""
    return load_archive(PARAMETERS / "morph-textures.npz", "set of textures").arrays


def knot_weights(smile: float | np.ndarray) -> np.ndarray:
    """How much of each knot's pattern a smile has, [..., knots]."""
    return np.stack([np.interp(smile, KNOTS, row) for row in np.eye(len(KNOTS))], axis=-1)


def unfold(half: np.ndarray) -> np.ndarray:
    return np.concatenate([half, half[:, ::-1]], axis=1)


def _blend(patterns: np.ndarray, expression: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return np.append(expression, numbers).astype(np.float32) @ patterns
