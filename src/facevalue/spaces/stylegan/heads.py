"""Traits as directions in W: ridge from latents to ratings (Peterson et al., Eq. 3)."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facevalue.archive import load_archive, save_archive
from facevalue.errors import FacevalueError
from facevalue.files import PARAMETERS, StrPath
from facevalue.stats.ridge import fit_ridge
from facevalue.traits.model import TraitModel

SHIPPED = PARAMETERS / "stylegan.npz"
_KIND = "latent model"


@dataclass(frozen=True, eq=False)
class LatentHeads:
    traits: tuple[str, ...]
    weights: np.ndarray  # [width, traits]
    intercept: np.ndarray
    network: str | None = None  # the identity of the network whose W this is, if it is known

    @property
    def width(self) -> int:
        return len(self.weights)

    def predict(self, latents: np.ndarray) -> np.ndarray:
        """From latents [..., width] to ratings [..., traits]."""
        return latents @ self.weights + self.intercept

    def save(self, path: StrPath) -> None:
        arrays = {"weights": self.weights.astype(np.float32), "intercept": self.intercept}
        save_archive(path, _KIND, arrays, {"traits": self.traits})


def fit_latent_heads(
    latents: ArrayLike,
    ratings: Any,
    *,
    network: str | None = None,
    groups: ArrayLike | None = None,
) -> LatentHeads:
    """From latents [n, width] and a DataFrame of their mean ratings, in which NaN is missing."""
    fit = fit_ridge(latents, ratings, groups=groups)
    return LatentHeads(tuple(ratings.columns), fit.weights, fit.intercept, network)


@functools.cache
def shipped_heads() -> LatentHeads:
    """The OMI traits and the three factors in the W of NVIDIA's FFHQ config-f."""
    archive = load_archive(SHIPPED, _KIND)
    weights, intercept = (archive.arrays[name].astype(float) for name in ("weights", "intercept"))
    return LatentHeads(tuple(archive.info["traits"]), weights, intercept)


def attach(model: TraitModel, heads: LatentHeads) -> TraitModel:
    """The model with these heads too, which are saved with it."""
    about = {"traits": list(heads.traits), "network": heads.network}
    arrays = {"latent_weights": heads.weights, "latent_intercept": heads.intercept}
    return replace(model, info=model.info | {"latent": about}, extra=model.extra | arrays)


def own_heads(model: TraitModel) -> LatentHeads | None:
    """The heads of a model that was fitted with latents."""
    if "latent" not in model.info:
        return None
    try:
        traits, network = tuple(model.info["latent"]["traits"]), model.info["latent"]["network"]
        weights, intercept = model.extra["latent_weights"], model.extra["latent_intercept"]
        if weights.shape[1:] != intercept.shape or intercept.shape != (len(traits),):
            raise ValueError("its directions do not suit its traits")
    except (KeyError, TypeError, ValueError) as error:
        raise FacevalueError(f"the model is damaged ({error}); copy or fit it again") from error
    return LatentHeads(traits, weights, intercept, network)


def holding_steps(weights: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """For each trait, the shortest step [traits, width] that adds one SD to it and 0 to the rest.

    For a trait alone, that is along its weights, as in the paper. With others it is InterFaceGAN's
    conditional direction.
    """
    return np.linalg.pinv(weights / sd, rcond=1e-4)
