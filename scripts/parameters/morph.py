"""The morph space's parameters, all fitted to the OMI faces."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from parameters.morph_basis import build_basis
from parameters.morph_lines import fit_folds, fit_wrinkles
from parameters.morph_measure import measure
from parameters.morph_mesh import build_mesh
from parameters.morph_response import build_response
from parameters.morph_teeth import fit_teeth

from facevalue import omi
from facevalue.archive import save_archive
from facevalue.files import PARAMETERS
from facevalue.photos.face import Face
from facevalue.photos.find import find_faces
from facevalue.photos.read import read_photo
from facevalue.spaces.morph.expression import lip_gaps
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.pose import find_pose


def build() -> None:
    with ThreadPoolExecutor(2) as pool:
        found = dict(zip(omi.STIMULI, pool.map(_find, omi.STIMULI), strict=True))
        faces = {stimulus: face for stimulus, face in found.items() if face}
        build_mesh(list(faces.values()))
        measures = list(pool.map(lambda pair: measure(_head(*pair)), faces.items()))
    ratings = omi.means().loc[list(faces)]
    build_basis(measures, ratings)
    _build_textures(faces, ratings)
    build_response(faces)


def _build_textures(faces: dict[int, Face], ratings: pd.DataFrame) -> None:
    table = ratings.assign(
        turn=[abs(face.yaw) for face in faces.values()],
        gap=[lip_gaps(find_pose(face.landmarks).shape).max() for face in faces.values()],
    )

    def without_glasses(query: str, best: str, count: int) -> list[Head]:
        stimuli = table.query(query).nlargest(3 * count, best).index
        heads = (_head(stimulus, faces[stimulus]) for stimulus in stimuli)
        return [head for head in heads if head.glasses < 0.35][:count]

    grinning = table.query("turn < 8 and 18 < age < 50 and 0.033 < gap < 0.056").index
    textures = fit_teeth([_head(stimulus, faces[stimulus]) for stimulus in grinning])
    textures["wrinkles"] = fit_wrinkles(without_glasses("turn < 14 and happy < 66", "age", 24))
    smiling = without_glasses("turn < 14 and 25 < age < 45 and gender < 50", "happy", 30)
    textures["folds"] = fit_folds(smiling)
    save_archive(PARAMETERS / "morph-textures.npz", "set of textures", textures)


def _find(stimulus: int) -> Face | None:
    """The face, if it is found upright, as all of them are."""
    faces = find_faces(read_photo(omi.images([stimulus])[0]).pixels)
    return max((f for f in faces if abs(f.roll) < 25), key=lambda face: face.size, default=None)


def _head(stimulus: int, face: Face) -> Head:
    return Head(read_photo(omi.images([stimulus])[0]).pixels, face)
