"""A trait model: each trait is a direction in the backbone's features (Peterson et al., Eq. 3)."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.errors import FacevalueError
from facevalue.files import PARAMETERS, StrPath
from facevalue.traits.backbone import FEATURES, IDENTITY
from facevalue.traits.names import match_trait

SHIPPED = PARAMETERS / "traits.npz"
_KIND = "trait model"
_EXTRA = "extra."
# Each array's shape before its last axis, which is the traits.
_ARRAYS: dict[str, tuple[int, ...]] = {"weights": (FEATURES,), "ends": (2,), "limits": (2,)}
_ARRAYS |= dict.fromkeys(("intercept", "mean", "sd", "error"), ())


@dataclass(frozen=True, eq=False)
class TraitModel:
    """A ridge head per trait. `mean`, `sd` and `error` are on each trait's rating scale."""

    traits: tuple[str, ...]
    weights: np.ndarray  # [features, traits]
    intercept: np.ndarray
    ends: np.ndarray  # [2, traits]: where a head levels off; both 0 for a straight head
    limits: np.ndarray  # [2, traits]: the rating scale's own ends; infinite where unknown
    mean: np.ndarray  # of the rated faces
    sd: np.ndarray
    error: np.ndarray  # root mean square, on faces left out of the fit
    info: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, np.ndarray] = field(default_factory=dict)  # saved with it, as `info` is

    def predict(self, features: np.ndarray) -> np.ndarray:
        """From features [..., features] to ratings [..., traits]."""
        straight = np.asarray(features, float) @ self.weights + self.intercept
        return level_off(straight, self.ends).clip(*self.limits)

    @property
    def decimals(self) -> list[int]:
        """Per trait, the decimal places that resolve a thousandth of an SD or so."""
        return [max(2 - math.floor(math.log10(2 * sd or 1)), 0) + 1 for sd in self.sd]

    def format(self, ratings: Iterable[float]) -> list[str]:
        """A rating for each trait as text, to the precision worth reading."""
        places = (max(decimals - 1, 0) for decimals in self.decimals)
        return [f"{rating:z.{each}f}" for rating, each in zip(ratings, places, strict=True)]

    def select(self, traits: Sequence[str]) -> "TraitModel":
        columns = [self.traits.index(match_trait(trait, self.traits)) for trait in traits]
        arrays = {name: getattr(self, name)[..., columns] for name in _ARRAYS}
        return replace(self, traits=tuple(self.traits[column] for column in columns), **arrays)

    def with_shipped(self) -> "TraitModel":
        """This model's traits, then the shipped ones that it has no name for."""
        shipped = load_model()
        rest = shipped.select([trait for trait in shipped.traits if trait not in self.traits])
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(rest, name)], axis=-1)
            for name in _ARRAYS
        }
        return replace(self, traits=self.traits + rest.traits, **arrays)

    def save(self, path: StrPath) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        arrays |= {_EXTRA + name: array for name, array in self.extra.items()}
        save_archive(
            path, _KIND, arrays, {"backbone": IDENTITY, "traits": self.traits, "about": self.info}
        )


def level_off(straight: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A logistic curve between the `ends`, of slope 1 midway; no change where they are equal."""
    return _bend(np.tanh, straight, ends)


def straighten(ratings: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The inverse of `level_off`."""
    return _bend(np.arctanh, ratings, ends)


def _bend(curve: np.ufunc, values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    middle, half = ends.mean(axis=0), (ends[1] - ends[0]) / 2
    bent = middle + half * curve((values - middle) / np.where(half > 0, half, np.inf))
    return np.where(half > 0, bent, values)


ModelLike = TraitModel | StrPath | None


def load_model(model: ModelLike = None) -> TraitModel:
    """The shipped model, or the one in a file that `fit` wrote."""
    if model is None:
        return _shipped()
    return model if isinstance(model, TraitModel) else _read(Path(model))


@functools.cache
def _shipped() -> TraitModel:
    return _read(SHIPPED)


def _read(path: Path) -> TraitModel:
    archive = load_archive(path, _KIND)
    try:
        backbone, traits = archive.info["backbone"], tuple(map(str, archive.info["traits"]))
        arrays = {name: archive.arrays[name].astype(float) for name in _ARRAYS}
        if backbone != IDENTITY:
            raise FacevalueError(
                f"{path} was fitted on the features of {backbone}, but this facevalue has "
                f"{IDENTITY}; upgrade facevalue, or fit the model again"
            )
        for name, array in arrays.items():
            sound = ~np.isnan(array) if name == "limits" else np.isfinite(array)
            if array.shape != (*_ARRAYS[name], len(traits)) or not sound.all():
                raise ValueError(f"its {name} do not suit its traits")
        extra = {
            name.removeprefix(_EXTRA): array
            for name, array in archive.arrays.items()
            if name.startswith(_EXTRA)
        }
        return TraitModel(traits, **arrays, info=dict(archive.info["about"]), extra=extra)
    except (KeyError, TypeError, ValueError) as error:
        raise FacevalueError(f"{path} is damaged ({error}); copy or fit it again") from error
