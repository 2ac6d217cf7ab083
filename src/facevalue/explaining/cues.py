"""Cues: groups of attributes that go together, each with one meaning in plain words.

A regression on all 65 attributes predicts well, but gives near twins such as mouth width and mouth
area large weights of opposite sign. So each group is averaged into one cue, and a cue's weight must
lie between zero and the weight that it would have alone. Skin colour is partialled out of each.
So are smile and pose, or a turned face would count as narrow and a smiling one as thin-lipped.
"""

from dataclasses import dataclass

import numpy as np

from facevalue.attributes import template as t
from facevalue.attributes.names import ATTRIBUTES, KEYS
from facevalue.attributes.reference import reference_attributes
from facevalue.traits.model import TraitModel, load_model
from facevalue.traits.names import SENSITIVE
from facevalue.traits.reference import reference_features

_SKIN = [KEYS.index(f"skin_{channel}") for channel in ("hue", "saturation", "value")]
_SWEEPS = 30
_MOST = 3.0  # SD; a cue further out is more likely mismeasured than remarkable


@dataclass(frozen=True)
class Cue:
    name: str
    more: str
    less: str
    members: str  # the attributes; one with a minus counts the other way
    lines: tuple[list[int], ...]  # on the face; a single point is ringed; the first gets the label
    changeable: bool = False  # whether it differs between photos of one person

    @property
    def signs(self) -> np.ndarray:
        signs = np.zeros(len(KEYS))
        for member in self.members.split():
            signs[KEYS.index(member.lstrip("-"))] = -1 if member.startswith("-") else 1
        return signs

    @property
    def attributes(self) -> list[str]:
        return [ATTRIBUTES[index] for index in np.flatnonzero(self.signs)]


CUES = (
    Cue(
        *("smile", "more of a smile", "less of a smile"),
        "mouth_width mouth_area mouth_height mouth_gap bottom_lip_curve noseline_separation "
        "-eye_gradient -nose_flare -eyes_to_mouth_distance -mouth_to_nose_distance",
        (t.UPPER_LIP_BOTTOM, t.LOWER_LIP_TOP),
        changeable=True,
    ),
    Cue(
        *("lips", "fuller lips", "thinner lips"),
        "top_lip_height bottom_lip_height",
        (t.UPPER_LIP_TOP[::-1], t.LOWER_LIP_BOTTOM),
    ),
    Cue(
        *("eyes", "wider-open eyes", "narrower eyes"),
        "eye_area iris_area eye_height eye_width percent_iris",
        (*t.UPPER_LIDS, *t.LOWER_LIDS),
        changeable=True,
    ),
    Cue(
        *("brow weight", "heavier brows", "finer brows"),
        "eyebrow_area eyebrow_height -eyebrow_value",
        tuple([*brow, brow[0]] for brow in t.BROWS),
    ),
    Cue(
        *("brow height", "brows higher above the eyes", "brows closer to the eyes"),
        "eyes_to_eyebrows_distance",
        t.CREASES[::-1],
        changeable=True,
    ),
    Cue(
        *("brow slant", "brows that rise outwards", "flatter brows"),
        "eyebrow_gradient",
        tuple(brow[1:5] for brow in t.BROWS[::-1]),
    ),
    Cue(
        *("nose", "a broader nose", "a narrower nose"),
        "nose_width",
        ([*t.NOSE_WINGS[0][:4], 55, *t.NOSE_WINGS[1][3::-1]],),
    ),
    Cue(
        *("cheeks", "a squarer jaw", "a more tapered face"),
        "cheek_gradient",
        ([125, 111, 110], [133, 114, 113]),
    ),
    Cue(
        *("chin shape", "a more pointed chin", "a broader chin"),
        "chin_curve jaw_gradient jaw_height jaw_deviation",
        (t.JAW[3:-3],),
    ),
    Cue(
        *("chin length", "a longer chin", "a shorter chin"),
        "mouth_to_chin_distance mouth_position",
        ([175, 174, 177, 106], [175, 129]),
    ),
    Cue(
        *("face width", "a rounder face", "a longer face"),
        "head_width head_area eye_separation",
        ([143, 144, 112], [135, 134, 109]),
    ),
    Cue(
        *("pitch", "the head lowered", "the chin raised"),
        "orientation_up_down -nose_position -eyes_position nose_height",
        (t.HAIRLINE[3:-3],),
        changeable=True,
    ),
    Cue(
        *("turn", "the head turned aside", "facing the camera"),
        "orientation_front_profile",
        (t.NOSE_SIDES[0][:0:-1],),
        changeable=True,
    ),
    Cue(
        *("glasses", "glasses", "no glasses"),
        "glasses",
        t.PUPILS[::-1],
        changeable=True,
    ),
    Cue(
        *("facial hair", "a beard or stubble", "no beard or stubble"),
        "beard_or_moustache stubble",
        ([163, 162, 172, 170, 159, 160], t.CHIN_CREASE),
        changeable=True,
    ),
)
_TURN, _PITCH, _SMILE = ([cue.name for cue in CUES].index(n) for n in ("turn", "pitch", "smile"))
_BEFORE = {_SMILE: 5, _TURN: 6, _PITCH: 8}  # the confounds that come before these cues' own


def can_explain(trait: str) -> bool:
    """Features are not offered as reasons for skin colour, ethnicity, sexuality or beliefs."""
    return trait not in SENSITIVE | {"skin-color"}


@dataclass(frozen=True, eq=False)
class CueModel:
    mixing: np.ndarray  # [65, cues]: attributes to cues, in SD
    centre: np.ndarray  # [cues]
    expected: np.ndarray  # [confounds, cues]: what skin colour, pose and smile predict of each
    weights: np.ndarray  # [cues, traits]: SD of the trait for 1 SD of the cue

    def levels(
        self, attributes: np.ndarray, features: np.ndarray, *, among_themselves: bool = False
    ) -> np.ndarray:
        """How far faces' cues [..., cues] are from the average adult's, or from their own mean."""
        plain = attributes @ self.mixing - self.centre
        own = plain - _confounds(attributes, features, plain) @ self.expected
        if among_themselves:
            plain, own = plain - plain.mean(axis=0), own - own.mean(axis=0)
        # A cue counts only as far as it can be seen, or the words would contradict the photo.
        return np.clip(own, np.minimum(plain, 0), np.maximum(plain, 0)).clip(-_MOST, _MOST)


def shipped_faces() -> tuple[np.ndarray, np.ndarray]:
    """The attributes and the backbone's features of the adult rated faces."""
    stimuli, attributes = reference_attributes()
    return attributes, reference_features()[stimuli - 1]


def fit_cues(model: TraitModel) -> CueModel:
    """Weigh the cues for this model's traits, from its ratings of the adult rated faces."""
    attributes, features = shipped_faces()
    scores = (model.predict(features) - model.mean) / model.sd
    return weigh_cues(attributes, features, scores * [can_explain(name) for name in model.traits])


def weigh_cues(attributes: np.ndarray, features: np.ndarray, scores: np.ndarray) -> CueModel:
    mixing = np.column_stack([cue.signs for cue in CUES]) / attributes.std(axis=0)[:, None]
    mixing /= (attributes @ mixing).std(axis=0)
    centre = attributes.mean(axis=0) @ mixing
    cues = attributes @ mixing - centre
    confounds = _confounds(attributes, features, cues)
    expected = np.zeros((confounds.shape[1], len(CUES)))
    for column in range(len(CUES)):
        before = _BEFORE.get(column, len(expected))
        expected[:before, column] = np.linalg.lstsq(confounds[:, :before], cues[:, column])[0]
    cues = cues - confounds @ expected
    skin = confounds[:, : _BEFORE[_SMILE]]
    scores = scores - skin @ np.linalg.lstsq(skin, scores)[0]
    return CueModel(mixing, centre, expected, _bounded_regression(cues, scores))


def _bounded_regression(cues: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Least squares by coordinate descent, each weight between 0 and its simple slope."""
    products, sums = cues.T @ cues, cues.T @ scores
    alone = sums / products.diagonal()[:, None]
    low, high, weights = np.minimum(alone, 0), np.maximum(alone, 0), np.zeros_like(alone)
    for cue in list(range(len(weights))) * _SWEEPS:
        free = weights[cue] + (sums[cue] - products[cue] @ weights) / products[cue, cue]
        weights[cue] = np.clip(free, low[cue], high[cue])
    return weights


def _confounds(attributes: np.ndarray, features: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """A constant; skin colour as perceived and as measured; then smile, turn, its square, pitch."""
    perceived = load_model().select(["skin-color"]).predict(features)
    smile, turn, pitch = (cues[..., [cue]] for cue in (_SMILE, _TURN, _PITCH))
    skin = (np.ones_like(perceived), perceived, attributes[..., _SKIN])
    return np.concatenate([*skin, smile, turn, turn**2, pitch], axis=-1)
