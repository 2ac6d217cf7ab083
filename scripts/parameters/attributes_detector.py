"""Learn to tell glasses, beards and stubble, from the model-labelled OMI and London faces."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from parameters.attributes_points import london, spoilt

from facevalue import omi, threads
from facevalue.attributes.detecting import fit_detector, save_detector, signs
from facevalue.attributes.faces import level_view
from facevalue.attributes.geometry import level
from facevalue.attributes.names import DETECTED, KEYS
from facevalue.attributes.placing import load_delineator
from facevalue.photos.find import find_faces
from facevalue.photos.frames import Pyramid
from facevalue.photos.read import read_photo


def build() -> None:
    _, found, labels = examples()
    save_detector(fit(found, labels))


def examples() -> tuple[list[Path], np.ndarray, np.ndarray]:
    """The photos, their signs when clean and when spoilt [n, 2, signs], and their labels [n, 3]."""
    paths = [*omi.images(), *london(), *london("smiling")]
    with ThreadPoolExecutor(threads.count()) as pool:
        found = np.array(list(pool.map(_signs, paths, range(len(paths)))))
    listed = json.loads(Path(__file__).with_name("attributes_labels.json").read_text())
    labels = [np.isin([path.stem for path in paths], listed[key].split()) for key in KEYS[DETECTED]]
    return paths, found, np.array(labels, float).T


def fit(found: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return fit_detector(found.reshape(-1, found.shape[-1]), labels.repeat(2, axis=0))


def _signs(path: Path, seed: int) -> list[np.ndarray]:
    pyramid = Pyramid(read_photo(path).pixels)
    face = max(find_faces(pyramid), key=lambda face: face.size)
    view, points = level_view(pyramid, level(load_delineator().place(pyramid, face)))
    return [signs(each, points) for each in (view, spoilt(view, np.random.default_rng(seed)))]
