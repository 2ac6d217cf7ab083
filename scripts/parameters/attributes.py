"""Fit the delineator, the detector, the attribute model and the cartoon cascade, in that order."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from parameters import attributes_detector, attributes_points

from facevalue import omi, threads
from facevalue.attributes import model
from facevalue.attributes.cascade import fit_cascade, hair_of
from facevalue.attributes.faces import attributes_of
from facevalue.attributes.geometry import level
from facevalue.attributes.placing import load_delineator
from facevalue.attributes.reference import save_reference
from facevalue.photos.find import find_faces
from facevalue.photos.frames import Pyramid
from facevalue.photos.read import read_photo
from facevalue.traits.factors import adults, save_loadings, three_factors


def build() -> None:
    attributes_points.build()
    attributes_detector.build()
    build_models()


def build_models() -> None:
    means = adults(omi.means())
    factors = three_factors(means)
    save_loadings(factors)
    with ThreadPoolExecutor(threads.count()) as pool:
        faces = list(pool.map(_measure, omi.images(means.index)))
    attributes, points, hair = map(np.array, zip(*faces, strict=True))
    scores = factors.scores(means)
    model.fit_model(attributes, scores.to_numpy(), list(scores)).save(model.SHIPPED)
    fit_cascade(attributes, points, hair).save()
    save_reference(means.index.to_numpy(), attributes)


def _measure(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    pyramid = Pyramid(read_photo(path).pixels)
    points = load_delineator().place(pyramid, max(find_faces(pyramid), key=lambda face: face.size))
    shape = level(points)
    return attributes_of(pyramid, points), shape.points, hair_of(pyramid, shape)
