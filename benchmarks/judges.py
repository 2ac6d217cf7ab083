"""Judges that have no part in making a face: a ridge on DINOv2 for traits, and dlib for identity.

Both take FFHQ-aligned pictures, and keep what they compute in the cache by the pictures' content.
"""

import functools
import hashlib
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from facevalue import omi
from facevalue.files import atomic, cache_folder
from facevalue.photos.opencv import cv2
from facevalue.photos.read import read_photo
from facevalue.stats.ridge import Ridge, fit_ridge

_SIZE = 224
_MEAN, _SD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def judge(faces: Iterable[np.ndarray], without: Iterable[int] = ()) -> pd.DataFrame:
    """The 34 traits of each face, on the rating scale, by a judge who never saw these stimuli."""
    features = np.array([_features(face) for face in faces])
    return pd.DataFrame(_ridge(frozenset(without)).predict(features), columns=omi.means().columns)


def identities(faces: Iterable[np.ndarray]) -> np.ndarray:
    """dlib's descriptors [n, 128]. Two people are about 0.8 apart, and its threshold is 0.6."""
    return np.array([_identity(face) for face in faces])


def omi_identities() -> np.ndarray:
    return _kept("omi-identities", lambda: identities(_omi_faces()))


def _omi_faces() -> Iterable[np.ndarray]:
    return (read_photo(path).pixels for path in omi.images())


@functools.cache
def _ridge(without: frozenset[int]) -> Ridge:
    features = _kept("omi-features", lambda: np.array([_features(face) for face in _omi_faces()]))
    seen = ~omi.means().index.isin(without)
    return fit_ridge(features[seen], omi.means().to_numpy()[seen])


def _features(face: np.ndarray) -> np.ndarray:
    """The class token, and the mean of the other tokens."""
    small = cv2.resize(face, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)

    def compute() -> np.ndarray:
        import torch

        pixels = torch.tensor((small / 255 - _MEAN) / _SD, dtype=torch.float32).permute(2, 0, 1)
        with torch.inference_mode():
            tokens = _dino()(pixel_values=pixels[None]).last_hidden_state[0].numpy()
        return np.append(tokens[0], tokens[1:].mean(axis=0))

    return _kept(f"dino/{_digest(small)}", compute)


def _identity(face: np.ndarray) -> np.ndarray:
    small = cv2.resize(face, (256, 256), interpolation=cv2.INTER_AREA)

    def compute() -> np.ndarray:
        import dlib

        points, network = _dlib()
        found = points(small, dlib.rectangle(50, 74, 206, 230))  # where an aligned face lies
        return np.array(network.compute_face_descriptor(small, found))

    return _kept(f"dlib/{_digest(small)}", compute)


@functools.cache
def _dino():
    from transformers import AutoModel

    return AutoModel.from_pretrained("facebook/dinov2-small").eval()


@functools.cache
def _dlib():
    import dlib
    import face_recognition_models as models

    return (
        dlib.shape_predictor(models.pose_predictor_five_point_model_location()),
        dlib.face_recognition_model_v1(models.face_recognition_model_location()),
    )


def _digest(pixels: np.ndarray) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()[:24]


def _kept(name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = cache_folder() / "judges" / f"{name}.npy"
    if not path.exists():
        values = compute()
        with atomic(path) as draft:
            np.save(draft, values)
    return np.load(path)
