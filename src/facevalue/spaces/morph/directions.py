"""A trait's direction for one face.

It starts from what goes with the trait among faces like this one. A render delivers only part of
that, and leaks into other traits, so the least strain that makes up the difference is added.
"""

import functools
from collections.abc import Sequence

import numpy as np

from facevalue.archive import load_archive
from facevalue.files import PARAMETERS
from facevalue.spaces.morph.basis import BLOCKS, LENGTH, SMILE, load_basis
from facevalue.spaces.morph.limits import allowance
from facevalue.traits.model import TraitModel, load_model
from facevalue.traits.reference import reference_features

# Faces are alike within about this many SD of each trait.
_LIKENESS = {"age": 1.0, "gender": 1.0, "skin-color": 1.6}
# Close likeness in the trait that moves would hide the faces that show where it leads.
_OWN_LIKENESS = {"age": 0.4, "gender": 0, "skin-color": 0}
_FLOOR = 0.03  # the weight of the least alike face, which keeps a rare kind of face from guessing

# Skin and hair change colour, and a face smiles, only for a trait that goes with that.
_FREEDOM = {"shape": 1, "colour": 1, "detail": 1, "tone": 0.02, "hair": 0.05}
_MORE_OF_THE_SAME = {"shape": 4, "colour": 2, "detail": 4, "tone": 8, "hair": 4}
_MORE_SMILE = 3
_FAINT = 0.2  # SD per unit of strain: a trait that answers less is not made up in full


def find_directions(model: TraitModel, traits: Sequence[str], features: np.ndarray) -> np.ndarray:
    natural, response = natural_slopes(model, traits, features), _response(model.select(traits))
    rows = []
    for slope, wanted in zip(natural, np.eye(len(traits)), strict=True):
        freedom = np.zeros((LENGTH, LENGTH))
        freedom[SMILE, SMILE] = _MORE_SMILE * slope[SMILE] ** 2
        for name, block in BLOCKS.items():
            freedom[block, block] = _FREEDOM[name] * allowance(name)
            freedom[block, block] += _MORE_OF_THE_SAME[name] * np.outer(slope[block], slope[block])
        ways = freedom @ response
        effects = response.T @ ways + _FAINT**2 * np.eye(len(traits))
        rows.append(slope + ways @ np.linalg.solve(effects, wanted - slope @ response))
    return np.array(rows)


def natural_slopes(model: TraitModel, traits: Sequence[str], features: np.ndarray) -> np.ndarray:
    """How the codes of faces like this one change per SD of each trait, with the others fixed."""
    basis, kinds = load_basis(), load_model().select(list(_LIKENESS))
    own = (kinds.predict(features) - kinds.mean) / kinds.sd
    unlike = ((_scores(kinds) - own) / list(_LIKENESS.values())) ** 2
    turns = np.column_stack([abs(basis.turns[:, 0]), basis.turns[:, 1]])
    design = np.column_stack([_scores(model.select(traits)), turns / turns.std(axis=0)])
    rows = []
    for column, trait in enumerate(traits):
        counts = [_OWN_LIKENESS[kind] if kind == trait else 1 for kind in _LIKENESS]
        weights = np.exp(-0.5 * unlike @ counts)
        rows.append(slope_weights(design, weights / weights.max() + _FLOOR)[column] @ basis.codes)
    return np.array(rows)


def slope_weights(
    design: np.ndarray, weights: np.ndarray | None = None, ridge: float = 0.01
) -> np.ndarray:
    """The matrix [predictors, faces] that takes faces' values to their least-squares slopes."""
    weights = np.full(len(design), 1 / len(design)) if weights is None else weights / weights.sum()
    centred = design - weights @ design
    weighted = centred.T * weights
    penalty = ridge * np.eye(design.shape[1])
    return np.linalg.solve(weighted @ centred + penalty, weighted).astype(np.float32)


def _scores(model: TraitModel) -> np.ndarray:
    """The traits of the faces that the basis was fitted to, in SD, [faces, traits]."""
    scores = reference_features() @ model.weights.astype(np.float32) + model.intercept
    return (scores[load_basis().stimuli - 1] - model.mean) / model.sd


def _response(model: TraitModel) -> np.ndarray:
    """The SD that each number of a step adds to each trait, [LENGTH, traits]."""
    return _response_per_face() @ _scores(model)


@functools.cache
def _response_per_face() -> np.ndarray:
    """The matrix [LENGTH, faces] that takes any trait's scores to its response.

    It was measured for the shipped traits. Another trait is a mixture of those, and a remainder
    that is taken to answer half as much as it goes with the codes.
    """
    measured = load_archive(PARAMETERS / "morph-response.npz", "morph response")
    shipped, codes = _scores(load_model().select(measured.info["traits"])), load_basis().codes
    mixture, spread = slope_weights(shipped, ridge=1e-3), codes.std(axis=0)
    observed = 0.5 * slope_weights(codes / spread, ridge=1) / spread[:, None]
    return observed + (measured.arrays["response"] - observed @ shipped) @ mixture
