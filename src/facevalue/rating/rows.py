"""The rows of the ratings table for one photo."""

from typing import Any

from facevalue.photos.align import align_face
from facevalue.photos.collect import Source
from facevalue.photos.face import Face
from facevalue.photos.find import find_faces
from facevalue.photos.frames import Pyramid
from facevalue.photos.read import UnreadableError, read_photo
from facevalue.rating.notes import face_notes
from facevalue.traits.backbone import load_backbone
from facevalue.traits.model import TraitModel
from facevalue.traits.tokens import SIZE

Row = dict[str, Any]

FACE_COLUMNS: dict[str, type] = {"file": str, "face": int, "status": str, "notes": str}
FACE_COLUMNS |= dict.fromkeys(("x", "y", "width", "height"), int)


def rate_photo(source: Source, model: TraitModel) -> list[Row]:
    """A row for each face, or one that says why there is none."""
    try:
        pyramid = Pyramid(read_photo(source).pixels)
    except UnreadableError as error:
        return unreadable(source, error.reason)
    rows = [
        {"file": source.name, "face": number, "status": "ok", **_rate_face(pyramid, face, model)}
        for number, face in enumerate(find_faces(pyramid), start=1)
    ]
    return rows or [{"file": source.name, "status": "no-face", "notes": "no face was found"}]


def unreadable(source: Source, reason: str) -> list[Row]:
    return [{"file": source.name, "status": "unreadable", "notes": reason}]


def _rate_face(pyramid: Pyramid, face: Face, model: TraitModel) -> Row:
    aligned = align_face(pyramid, face, SIZE)
    features = load_backbone()(aligned)
    shape = pyramid.pixels.shape
    x, y, width, height = face.box
    left, top = max(round(x), 0), max(round(y), 0)
    right, bottom = min(round(x + width), shape[1]), min(round(y + height), shape[0])
    ratings = zip(model.traits, model.predict(features), model.decimals, strict=True)
    return {
        "notes": "; ".join(face_notes(shape, face, aligned, features)),
        **{"x": left, "y": top, "width": right - left, "height": bottom - top},
        **{trait: round(float(rating), decimals) for trait, rating, decimals in ratings},
    }
