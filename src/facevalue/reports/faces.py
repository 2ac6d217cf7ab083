"""The sections of a report that show faces: the extremes of each trait, and edits along it."""

import itertools
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd
from PIL import Image

from facevalue.editing.editor import Edit, Editor
from facevalue.errors import FacevalueError
from facevalue.photos.align import align_face
from facevalue.photos.collect import Source
from facevalue.photos.face import Face
from facevalue.photos.find import choose_face
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import read_photo
from facevalue.photos.write import encode_image
from facevalue.progress import progress_bar
from facevalue.reports.page import Gallery, Missing, Section, Tile
from facevalue.reports.ratings import extremes
from facevalue.traits.model import TraitModel, load_model

SHIFTS = (-1.0, -0.5, 0.0, 0.5, 1.0)  # SD
_THUMBNAIL, _EDITED, _SHOWN = 128, 448, 320  # pixels

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Pictured:
    """Row i of each field is one face. Without `faces`, the photos are aligned already."""

    means: pd.DataFrame
    photos: Sequence[Source]
    features: np.ndarray
    faces: Sequence[Face] | None = None

    def aligned(self, row: int, size: int) -> np.ndarray:
        photo = self.photos[row]
        if self.faces is not None:
            return align_face(read_photo(photo).pixels, self.faces[row], size)
        with Image.open(photo.path or "") as image:
            image.thumbnail((size, size))  # decodes a JPEG at a fraction of its size
            return np.asarray(image.convert("RGB"))

    def predicted(self, trait: str) -> pd.Series:
        """As the shipped model sees the faces."""
        values = load_model().select([trait]).predict(self.features)[:, 0]
        return pd.Series(values, self.means.index)


def extreme_faces(pictured: Pictured) -> Section:
    table = extremes(pictured.means)
    names = table["stimulus"].unique()

    def thumbnail(name: str) -> bytes:
        pixels = pictured.aligned(pictured.means.index.get_indexer(pd.Index([name]))[0], _THUMBNAIL)
        return encode_image(pixels, ".jpg", Provenance("aligned", "fit", {}), quality=80)

    with ThreadPoolExecutor(4) as pool:
        made = progress_bar(pool.map(thumbnail, names), label="Pictures", total=len(names))
        images = dict(zip(names, made, strict=True))
    rows: dict[str, list[Tile]] = {}
    for trait, end, _, name, mean in table.itertuples(index=False):
        title = f"{end.capitalize()} on perceived {trait}"
        rows.setdefault(title, []).append(Tile(images[name], _rating(mean), name))
    caption = (
        "The faces with the highest and the lowest mean ratings (Peterson et al., Figs. S5–S9). "
        "Point at a face for its name."
    )
    return Section(
        "Highest and lowest faces", [Gallery("extremes", [*rows.items()], caption, table, size=88)]
    )


def edit_strips(pictured: Pictured, model: TraitModel, traits: Sequence[str]) -> Section:
    """Two faces, each moved both ways along each trait, with nothing held."""
    title = "Edits along each trait"
    if not traits:
        return Section(title, [Missing("This needs a trait that the model predicts at all.")])
    editors = _base_faces(pictured, model)
    if not editors:
        return Section(title, [Missing("This needs a face that looks at the camera.")])
    rows, numbers = [], []
    for trait, name in progress_bar(list(itertools.product(traits, editors)), label="Edits"):
        try:
            edits = [editors[name].edit({trait: shift}, hold="none") for shift in SHIFTS]
        except FacevalueError as error:
            logger.info("No edit strip for %s: %s", trait, error)
            continue
        rows.append((f"Perceived {trait}", [_tile(made, trait, name) for made in edits]))
        numbers += [
            (trait, name, shift, made.outcome.reached[trait], made.outcome.scores[trait])
            for shift, made in zip(SHIFTS, edits, strict=True)
        ]
    caption = (
        "Two faces moved along each trait’s direction by up to 1 SD, or as far as they stay "
        "believable, with the shift reached and the predicted rating (Peterson et al., Fig. 3). "
        "Nothing is held, so whatever goes with the trait in the raters’ eyes moves too, "
        "stereotypes included. The edit command holds age, gender and skin colour by default."
    )
    table = pd.DataFrame(numbers, columns=["trait", "stimulus", "asked", "reached", "predicted"])
    return Section(title, [Gallery("edits", rows, caption, table, size=180)])


def _tile(made: Edit, trait: str, name: str) -> Tile:
    shift, score = made.outcome.reached[trait], made.outcome.scores[trait]
    label = f"{shift:+z.1f} SD" if made.outcome.asked[trait] else "unchanged"
    small = made.image.resize((_SHOWN, _SHOWN), Image.Resampling.LANCZOS)
    image = encode_image(small, ".jpg", made.provenance, quality=85)
    return Tile(image, f"{label} ({_rating(score)})".replace("-", "−"), name)


def _rating(value: float) -> str:
    return f"{value:z.{2 if abs(value) < 10 else 1}f}"


def _base_faces(pictured: Pictured, model: TraitModel) -> dict[str, Editor]:
    """An unremarkable adult who faces the camera, from each half of perceived gender."""
    shipped = load_model()
    places = (shipped.predict(pictured.features) - shipped.mean) / shipped.sd
    adult, gender = pictured.predicted("age") >= 22, pictured.predicted("gender")
    order = np.lexsort([(places**2).mean(axis=1), ~adult])
    masculine = (gender > np.clip(50, *gender.quantile([0.2, 0.8]))).to_numpy()
    editors = {}
    for half in (order[~masculine[order]], order[masculine[order]]):
        for row in half[:8]:
            photo = Source(PurePath(pictured.photos[row].name).name, pictured.aligned(row, _EDITED))
            try:
                if abs(choose_face(read_photo(photo)).yaw) < 12:
                    editors[pictured.means.index[row]] = Editor(photo, model=model)
                    break
            except FacevalueError:
                continue
    return editors
