"""What the predictor sees of each number of a step, from trying steps on the OMI faces.

The faces tell what goes with a trait. Only trying tells how much of that a render delivers.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from facevalue import omi
from facevalue.archive import save_archive
from facevalue.files import PARAMETERS
from facevalue.photos.face import Face
from facevalue.photos.find import refind_face
from facevalue.photos.read import read_photo
from facevalue.spaces.morph.basis import BLOCKS, LENGTH, SMILE, load_basis
from facevalue.spaces.morph.directions import kind_of_face, natural_slopes
from facevalue.spaces.morph.space import MorphSpace, Portrait
from facevalue.stats.ridge import fit_ridge
from facevalue.traits.features import face_features
from facevalue.traits.model import load_model
from facevalue.traits.reference import reference_features

_FACES, _STEPS = 300, 7  # each step is tried forwards and backwards
_SMILE_SIZE = 5
_SIZES = {"shape": 0.004, "colour": 0.07, "detail": 0.25, "tone": 0.08, "hair": 0.3}
_SIZES |= {"ageing": 0.9, "stubble": 0.25, "mottling": 0.4, "neck": 0.012}
_KIND_WEIGHTS = (1, 0.5, 0.3)  # the ridge shrinks what depends on gender and age the more


def build_response(faces: dict[int, Face]) -> None:
    stimuli = np.random.default_rng(0).choice(list(faces), _FACES, replace=False)
    with ThreadPoolExecutor(2) as pool:
        tried = list(pool.map(lambda stimulus: _try_on(stimulus, faces[stimulus]), stimuli))
    steps, changes = (np.concatenate(each) for each in zip(*tried, strict=True))
    _save_response(stimuli.repeat(_STEPS), steps, changes)


def _save_response(stimuli: np.ndarray, steps: np.ndarray, changes: np.ndarray) -> None:
    unit = np.full(LENGTH, _SMILE_SIZE, float)
    for name, block in BLOCKS.items():
        unit[block] = _SIZES[name]
    scales = np.outer(_KIND_WEIGHTS, 1 / unit)  # [3, LENGTH]
    kinds = kind_of_face(reference_features()[stimuli - 1])
    design = (kinds[:, :, None] * steps[:, None] * scales).reshape(len(steps), -1)
    weights = fit_ridge(design, changes, groups=stimuli).weights.reshape(*scales.shape, -1)
    arrays = {"response": (weights * scales[..., None]).astype(np.float32)}
    info = {"traits": load_model().traits}
    save_archive(PARAMETERS / "morph-response.npz", "morph response", arrays, info)


def _try_on(stimulus: int, face: Face) -> tuple[np.ndarray, np.ndarray]:
    """Steps [n, LENGTH], and the change of every trait that each made, in SD."""
    model, codes, rng = load_model(), load_basis().codes, np.random.default_rng(stimulus)
    portrait = Portrait(read_photo(omi.images([stimulus])[0]).pixels, face)
    traits = ["age", "gender", "skin-color", "weight", "attractive"]
    traits += rng.choice([t for t in model.traits if t not in traits], 5, replace=False).tolist()
    slopes = natural_slopes(model, traits, reference_features()[stimulus - 1])

    def seen(step: np.ndarray) -> np.ndarray:
        picture = MorphSpace().decode(portrait, step, 0.45)
        found = refind_face(picture.pixels, picture.face) or picture.face
        return model.predict(face_features(picture.pixels, found)) / model.sd

    steps = np.zeros((_STEPS, LENGTH))
    steps[:, SMILE] = rng.normal(0, _SMILE_SIZE, _STEPS)
    for step in steps:
        for name, block in BLOCKS.items():
            # Part of the way along some traits, and part of the way to some other face.
            parts = [rng.normal(size=len(slopes)) @ slopes[:, block], rng.choice(codes)[block]]
            step[block] = sum(rng.normal() * part / np.linalg.norm(part) for part in parts)
            step[block] *= _SIZES[name] / 2**0.5
    return steps, np.array([(seen(step) - seen(-step)) / 2 for step in steps])
