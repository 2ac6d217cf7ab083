"""A trait's direction for one face.

It starts from what goes with the trait among faces like this one. A render delivers only part of
that, and leaks into other traits, so the least strain that makes up the difference is added.
"""

import functools
from collections.abc import Sequence

import numpy as np

from facevalue.archive import load_archive
from facevalue.files import PARAMETERS
from facevalue.spaces.morph.atlas import ramp, zones
from facevalue.spaces.morph.basis import BLOCKS, LENGTH, SMILE, load_basis
from facevalue.spaces.morph.limits import allowance
from facevalue.traits.model import TraitModel, load_model
from facevalue.traits.reference import reference_features

# Faces are alike within about this many SD of each trait.
_LIKENESS = {"age": 1.0, "gender": 1.0, "skin-color": 1.6}
# Close likeness in the trait that moves would hide the faces that show where it leads.
_OWN_LIKENESS = {"age": 0.4, "gender": 0, "skin-color": 0}
_FLOOR = 0.03  # the weight of the least alike face, which keeps a rare kind of face from guessing

# The ways in which the difference may be made up: any believable change of a block, and more of
# what goes with the trait. So only a trait that goes with a smile, or with stubble, gets any.
# The first is kept small: the predictor sees more in such changes than other judges do.
_ANY_CHANGE = {"shape": 0.17, "colour": 0.6, "detail": 0.3, "tone": 0.02, "hair": 0.1}
_MORE_OF_THE_SAME: dict[str, float] = {"shape": 4, "colour": 2, "detail": 4, "tone": 8, "hair": 4}
_MORE_OF_THE_SAME |= {"ageing": 1.5, "stubble": 6, "mottling": 6, "neck": 4}
_MORE_SMILE = 0.6
# What changes an impression at little cost to the face's likeness is used more than faces use it.
_EMPHASIS = {"shape": 1.1, "colour": 1.3, "detail": 1.2, "ageing": 2.2}
_EMPHASIS |= {"stubble": 2.5, "mottling": 3, "neck": 2.5}
_FAINT = 0.2  # SD per unit of strain: a trait that answers less is not made up in full
_FAINT_GENDER = 0.6  # undoing all of a leak into gender would give old men make-up
_GUARD = 15  # a guarded change of 1 in log colour counts as this many SD


def find_directions(
    model: TraitModel, traits: Sequence[str], features: np.ndarray, held: Sequence[str]
) -> np.ndarray:
    age, gender = load_model().select(["age", "gender"]).predict(features)
    grown, masculine = float(ramp(age, 10, 20)), float(ramp(gender, 35, 65))
    response = kind_of_face(features) @ _response_per_face().transpose(1, 0, 2)
    response = response @ _scores(model.select(traits))
    skin, shadow = _guards()

    rows = []
    for column, slope in enumerate(natural_slopes(model, traits, features)):
        trait = traits[column]
        for name, emphasis in _EMPHASIS.items():
            slope[BLOCKS[name]] *= emphasis
        # What goes with a trait in other faces must give no child wrinkles, and no woman a beard.
        bearded = grown * (masculine if "gender" in held else 1)
        slope[BLOCKS["ageing"]] *= grown
        slope[BLOCKS["stubble"]] *= bearded
        # Darker brows make skin seem darker. A hold must not undo that by bleaching the skin.
        keeps_skin = "skin-color" in (held if trait == "skin-color" else traits)
        effects = np.column_stack([response, (1 - bearded) * shadow, keeps_skin * skin])
        missing = np.eye(effects.shape[1])[column] - slope @ effects
        ways = _freedom(slope) @ effects
        faint = np.full(len(missing), _FAINT)
        if "gender" in traits and trait != "gender":
            faint[list(traits).index("gender")] = _FAINT_GENDER
        damped = effects.T @ ways + np.diag(faint**2)
        rows.append(slope + ways @ np.linalg.solve(damped, missing))
    return np.array(rows)


def kind_of_face(features: np.ndarray) -> np.ndarray:
    """A 1, then gender and age in SD, [..., 3]: the same step does not do the same to all faces."""
    model = load_model().select(["gender", "age"])
    return np.insert(((model.predict(features) - model.mean) / model.sd).clip(-2, 2), 0, 1, axis=-1)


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


def _freedom(slope: np.ndarray) -> np.ndarray:
    """The inverse of what it costs to add to a direction, [LENGTH, LENGTH]."""
    freedom = np.zeros((LENGTH, LENGTH))
    freedom[SMILE, SMILE] = _MORE_SMILE * slope[SMILE] ** 2
    for name, block in BLOCKS.items():
        more = _MORE_OF_THE_SAME[name] * np.outer(slope[block], slope[block])
        freedom[block, block] = _ANY_CHANGE.get(name, 0) * allowance(name) + more
    return freedom


@functools.cache
def _guards() -> tuple[np.ndarray, np.ndarray]:
    """What a step does to the skin's own colour [LENGTH, 3] and lip and chin [LENGTH, 2]."""
    basis, zone = load_basis(), zones()
    skin = basis.colour_means(zone.plain * (1 - zone.beard))
    down, across = np.indices(zone.beard.shape) / len(zone.beard)
    middle = zone.plain * zone.beard * ramp(abs(across - 0.5), 0.11, 0.07)
    parts = (middle * (down < 0.73), middle * (down > 0.78) * (down < 0.92))
    shadow = np.column_stack([(basis.colour_means(part) - skin).mean(axis=1) for part in parts])
    return _GUARD * np.eye(LENGTH)[:, BLOCKS["tone"]], _GUARD * shadow


def _scores(model: TraitModel) -> np.ndarray:
    """The traits of the faces that the basis was fitted to, in SD, [faces, traits]."""
    return (model.predict(_reference()) - model.mean) / model.sd


@functools.cache
def _reference() -> np.ndarray:
    return reference_features()[load_basis().stimuli - 1].astype(float)


@functools.cache
def _response_per_face() -> np.ndarray:
    """Takes a trait's scores to the SD that each number of a step adds: [3, LENGTH, faces].

    It was measured for the shipped traits. Another trait is a mixture of those, and a remainder
    that is taken to answer half as much as it goes with the codes.
    """
    measured = load_archive(PARAMETERS / "morph-response.npz", "morph response")
    shipped, codes = _scores(load_model().select(measured.info["traits"])), load_basis().codes
    mixture, spread = slope_weights(shipped, ridge=1e-3), codes.std(axis=0)
    observed = 0.5 * slope_weights(codes / spread, ridge=1) / spread[:, None]
    response = measured.arrays["response"] @ mixture
    response[0] += observed - observed @ shipped @ mixture
    return response
