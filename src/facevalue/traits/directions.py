"""Traits share one space, so they can be compared, and one can be cleared of others."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from facevalue.errors import FacevalueError, UsageError
from facevalue.traits.model import ModelLike, TraitModel, load_model
from facevalue.traits.reference import reference_features

if TYPE_CHECKING:
    import pandas as pd


def trait_similarity(
    traits: Sequence[str] | None = None,
    *,
    model: ModelLike = None,
    metric: Literal["faces", "weights"] = "faces",
) -> "pd.DataFrame":
    """The cosine between each two traits' directions: a model's own traits and the shipped ones.

    With `metric="faces"` each axis of the space counts as much as faces vary along it, which makes
    the cosine the correlation between the two predictions over the OMI faces. With `"weights"` it
    is the plain cosine between the weights of the standardised features.
    """
    import pandas as pd

    chosen = load_model(model).with_shipped()
    chosen = chosen if traits is None else chosen.select(_names(traits))
    if metric == "faces":
        vectors = _along(chosen)
    elif metric == "weights":
        vectors = chosen.weights
    else:
        raise UsageError(f"the metric is 'faces' or 'weights', not {metric!r}")
    unit = vectors / np.linalg.norm(vectors, axis=0)
    return pd.DataFrame((unit.T @ unit).clip(-1, 1), chosen.traits, chosen.traits)


def residualise(
    trait: str, others: str | Sequence[str], *, model: ModelLike = None, name: str | None = None
) -> TraitModel:
    """A model of one trait, less all that it shares with `others`.

    Over the OMI faces, its direction is uncorrelated with each of theirs. It keeps the trait's
    units and mean, and works wherever a model does. Its default name is `<trait>-residual`.
    """
    known = load_model(model).with_shipped()
    own, rest = known.select([trait]), known.select(_names(others))
    along = _along(own)
    shared = np.linalg.lstsq(_along(rest), along, rcond=None)[0]  # [others, 1]
    left = (along - _along(rest) @ shared).std() / along.std()
    if left < 1e-3:
        raise FacevalueError(f"nothing is left of {trait} without {', '.join(rest.traits)}")
    weights = own.weights - rest.weights @ shared
    centre = reference_features().mean(axis=0)
    return TraitModel(
        traits=(name or f"{own.traits[0]}-residual",),
        weights=weights,
        intercept=own.predict(reference_features()).mean(axis=0) - centre @ weights,
        ends=np.zeros((2, 1)),
        limits=np.array([[-np.inf], [np.inf]]),
        mean=own.mean,
        sd=own.sd * left,
        error=np.sqrt(own.error**2 + rest.error**2 @ shared**2),  # were the errors independent
        info={"residual": {"of": own.traits[0], "without": list(rest.traits)}},
    )


def _names(traits: str | Sequence[str]) -> list[str]:
    return [traits] if isinstance(traits, str) else list(traits)


def _along(model: TraitModel) -> np.ndarray:
    """Where the OMI faces lie along each direction, about their mean: [faces, traits]."""
    places = reference_features() @ model.weights.astype(float)
    return places - places.mean(axis=0)
