"""The paper's recipe for a new trait: ridge from StyleGAN2's W straight to people's ratings."""

import csv
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath
from facevalue.photos.collect import Source
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.progress import progress_bar
from facevalue.spaces.stylegan import heads, load_space
from facevalue.spaces.stylegan.npy import FOLDER_LATENTS, in_w, read_latents
from facevalue.traits.model import TraitModel

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Latents:
    values: np.ndarray  # [photos, width]
    network: str | None  # the identity of the network whose latents they are, if it is known


def photo_latents(
    sources: Iterable[Source],
    *,
    latents: StrPath | ArrayLike | None = None,
    checkpoint: StrPath | None = None,
) -> Latents:
    """A w for each photo: the rows of `latents`, or else those of the network in `checkpoint`.

    The network's own images have theirs in their folder. Any other photo is inverted.
    """
    sources = list(sources)
    space = None if checkpoint is None else load_space(checkpoint)
    network = space.generator.identity if space else None
    if latents is not None:
        values = _given(latents, sources)
        if space and values.shape[1] != space.generator.width:
            raise FacevalueError(
                f"the latents have {values.shape[1]} numbers each, "
                f"but those of {checkpoint} have {space.generator.width}"
            )
        return Latents(values, network)
    if space is None:
        raise UsageError("give --latents or --checkpoint")

    stored: dict[Path, np.ndarray] = {}
    for folder in {source.path.parent for source in sources if source.path}:
        stored |= _stored(folder, network)
    others = [source for source in sources if source.path not in stored]
    if others:
        log.info("%d of the photos are not this network's own, and must be inverted.", len(others))
    faces = [choose_face(read_photo(source)) for source in others]  # fail before the long work
    inverted = {
        source: space.encode(read_photo(source), face).latent.mean(axis=0)
        for source, face in zip(progress_bar(others, label="Photos"), faces, strict=True)
    }
    rows = [stored[each.path] if each.path in stored else inverted[each] for each in sources]
    return Latents(np.array(rows), network)


def with_latent_heads(
    model: TraitModel,
    latents: np.ndarray,
    ratings: "pd.DataFrame",
    *,
    network: str | None = None,
    groups: ArrayLike | None = None,
) -> TraitModel:
    """The model, which now also predicts its traits from latents and has directions for them."""
    fitted = heads.fit_latent_heads(
        latents, ratings[list(model.traits)], network=network, groups=groups
    )
    return heads.attach(model, fitted)


def _given(latents: StrPath | ArrayLike, sources: list[Source]) -> np.ndarray:
    """Row i is the i-th photo's. But a folder's own file follows its manifest, not its listing."""
    if isinstance(latents, str | Path) and Path(latents).name == FOLDER_LATENTS:
        stored = {path.resolve(): row for path, row in _stored(Path(latents).parent).items()}
        paths = [source.path and source.path.resolve() for source in sources]
        if all(path in stored for path in paths):
            return np.array([stored[path] for path in paths if path])
    values = in_w(read_latents(latents))
    if len(values) != len(sources):
        raise FacevalueError(
            f"there are {len(values)} latents for {len(sources)} photos; give one row for each "
            "photo, in the order in which they are named (in a folder, 2.jpg before 10.jpg)"
        )
    return values


def _stored(folder: Path, network: str | None = None) -> dict[Path, np.ndarray]:
    """The w of each image that `generate` or `edit` made in this folder, with this network."""
    manifest, file = folder / "manifest.csv", folder / FOLDER_LATENTS
    if not (manifest.is_file() and file.is_file()):
        return {}
    with manifest.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as lines:
        rows = list(csv.DictReader(lines, restval=""))
    values = in_w(read_latents(file))
    try:
        stored = {folder / row["file"]: values[int(row["latent_row"])] for row in rows}
    except (KeyError, ValueError, IndexError):
        raise FacevalueError(
            f"the file and latent_row columns of {manifest} do not lead to rows of {file}; "
            "restore the manifest, or make the folder again"
        ) from None
    if other := network and next(
        (row for row in rows if network not in row.get("model", "")), None
    ):
        raise FacevalueError(
            f"the images in {folder} were made by another network ({other.get('model')}); "
            "give the checkpoint that made them"
        )
    return stored
