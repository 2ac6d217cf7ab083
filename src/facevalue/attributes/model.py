"""The attribute model, forwards (Fig. 1B: attributes to traits) and backwards (Fig. 1D).

It is Peterson et al.'s model with another encoding: a face is a vector of 65 named attributes, a
trait is a direction among them, and a cartoon decodes the vector.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from facevalue.archive import load_archive, save_archive
from facevalue.attributes.names import ATTRIBUTES, DETECTED, KEYS
from facevalue.errors import FacevalueError
from facevalue.files import PARAMETERS, StrPath
from facevalue.stats.ridge import fit_ridge

SHIPPED = PARAMETERS / "attributes-model.npz"
_KIND = "attribute model"
_ARRAYS = ("weights", "intercept", "average", "directions")
TILT = KEYS.index("head_tilt")


@dataclass(frozen=True, eq=False)
class Ranges:
    """The values of each attribute that become −1 and 1."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, attributes: np.ndarray) -> "Ranges":
        low, high = attributes.min(axis=0), attributes.max(axis=0)
        low[DETECTED], high[DETECTED] = 0, 1
        # Aligned photos hardly tilt, which would put every casual photo at an end of the range.
        low[TILT], high[TILT] = min(low[TILT], -45), max(high[TILT], 45)
        return cls(low, high)

    def scale(self, attributes: np.ndarray) -> np.ndarray:
        """Attributes [..., 65] from −1 to 1. A value beyond its range stops at the end."""
        half = np.where(self.high > self.low, (self.high - self.low) / 2, np.inf)
        return ((attributes - (self.high + self.low) / 2) / half).clip(-1, 1)


@dataclass(frozen=True, eq=False)
class AttributeModel:
    traits: tuple[str, ...]
    ranges: Ranges
    weights: np.ndarray  # [65, traits], on the scaled attributes
    intercept: np.ndarray  # [traits]
    average: np.ndarray  # [65]: the mean face
    directions: np.ndarray  # [traits, 65]: the change for 1 SD of a trait, the others held

    def predict(self, attributes: ArrayLike) -> np.ndarray:
        """Ratings [..., traits] from `measure`'s table (not normalised) or its values [..., 65]."""
        if hasattr(attributes, "columns"):
            attributes = attributes[list(ATTRIBUTES)]  # type: ignore[index]
        return self.ranges.scale(np.asarray(attributes, float)) @ self.weights + self.intercept

    def change(self, shift: Mapping[str, float]) -> np.ndarray:
        """How the attributes differ in a face that is so many SD higher on these traits."""
        return np.array([shift.get(trait, 0.0) for trait in self.traits]) @ self.directions

    def save(self, path: StrPath) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS} | vars(self.ranges)
        save_archive(path, _KIND, arrays, {"traits": self.traits})


ModelLike = AttributeModel | StrPath | None


def fit_model(attributes: np.ndarray, ratings: np.ndarray, traits: Sequence[str]) -> AttributeModel:
    """Both directions, from attributes [faces, 65] and mean ratings [faces, traits]."""
    ranges, average = Ranges.of(attributes), attributes.mean(axis=0)
    forwards = fit_ridge(ranges.scale(attributes), ratings)
    scores = (ratings - ratings.mean(axis=0)) / ratings.std(axis=0, ddof=1)
    directions = np.linalg.lstsq(scores, attributes - average)[0]
    return AttributeModel(
        tuple(traits), ranges, forwards.weights, forwards.intercept, average, directions
    )


def load_attribute_model(model: ModelLike = None) -> AttributeModel:
    """The shipped model of the three factors, or one that was saved."""
    if model is None:
        return _shipped()
    return model if isinstance(model, AttributeModel) else _read(model)


@functools.cache
def _shipped() -> AttributeModel:
    return _read(SHIPPED)


def _read(path: StrPath) -> AttributeModel:
    archive = load_archive(path, _KIND)
    try:
        traits = tuple(map(str, archive.info["traits"]))
        count, one = len(traits), (len(ATTRIBUTES),)
        shapes = ((*one, count), (count,), one, (count, *one), one, one)
        *arrays, low, high = (
            np.asarray_chkfinite(archive.arrays[name], float).reshape(shape)
            for name, shape in zip((*_ARRAYS, "low", "high"), shapes, strict=True)
        )
    except (KeyError, TypeError, ValueError) as error:
        raise FacevalueError(f"{path} is damaged ({error}); copy or fit it again") from error
    return AttributeModel(traits, Ranges(low, high), *arrays)
