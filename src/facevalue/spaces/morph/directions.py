"""A trait's direction for one face: how faces like it differ, when they differ in that trait."""

from collections.abc import Sequence

import numpy as np

from facevalue.spaces.morph.basis import BLOCKS, LENGTH, load_basis
from facevalue.traits.model import TraitModel, load_model
from facevalue.traits.reference import reference_features

# Faces are alike within about this many SD of each trait.
_LIKENESS = {"age": 1.0, "gender": 1.0, "skin-color": 1.6}
_OWN_LIKENESS = {"age": 0.4, "gender": 0, "skin-color": 0}
_FLOOR = 0.03  # the weight of the least alike face, which keeps a rare kind of face from guessing
GAINS = {"smile": 1.0, "shape": 2.5, "colour": 2.0, "detail": 2.5, "tone": 1.0, "hair": 1.0}


def find_directions(model: TraitModel, traits: Sequence[str], features: np.ndarray) -> np.ndarray:
    gains = np.full(LENGTH, GAINS["smile"])
    for name, block in BLOCKS.items():
        gains[block] = GAINS[name]
    return natural_slopes(model, traits, features) * gains


def natural_slopes(model: TraitModel, traits: Sequence[str], features: np.ndarray) -> np.ndarray:
    """How the codes of faces like this one change per SD of each trait, with the others fixed."""
    basis = load_basis()
    reference = reference_features()[basis.stimuli - 1]
    asked, kinds = model.select(traits), load_model(None).select(list(_LIKENESS))
    scores = (asked.predict(reference) - asked.mean) / asked.sd
    unlike = (kinds.predict(reference) - kinds.predict(features)) / kinds.sd
    unlike = (unlike / list(_LIKENESS.values())) ** 2
    turns = np.column_stack([abs(basis.turns[:, 0]), basis.turns[:, 1]])
    design = np.column_stack([scores, turns / turns.std(axis=0)])

    rows = []
    for column, trait in enumerate(traits):
        # Close likeness in the trait itself would hide the faces that show where it leads.
        counts = [_OWN_LIKENESS[kind] if kind == trait else 1 for kind in _LIKENESS]
        weights = np.exp(-0.5 * unlike @ counts)
        rows.append(slope_weights(design, weights / weights.max() + _FLOOR)[column] @ basis.codes)
    return np.array(rows)


def slope_weights(design: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The matrix [predictors, faces] that takes faces' values to their least-squares slopes."""
    weights = np.full(len(design), 1 / len(design)) if weights is None else weights / weights.sum()
    centred = design - weights @ design
    weighted = centred.T * weights
    ridge = 0.01 * np.eye(design.shape[1])
    return np.linalg.solve(weighted @ centred + ridge, weighted).astype(np.float32)
