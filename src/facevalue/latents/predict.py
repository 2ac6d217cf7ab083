"""The traits of any latent, and each trait's direction: the paper's linear model itself."""

import logging
import os
import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from facevalue.errors import FacevalueError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.outputs import check_folder
from facevalue.spaces.stylegan import load_space
from facevalue.spaces.stylegan.heads import LatentHeads, own_heads, shipped_heads
from facevalue.spaces.stylegan.npy import in_w, read_latents, save_array
from facevalue.tables import write_table
from facevalue.traits.model import ModelLike, TraitModel, load_model
from facevalue.traits.names import shown_traits

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def rate_latents(
    latents: StrPath | ArrayLike,
    output: StrPath | None = None,
    *,
    traits: str | list[str] | None = None,
    model: ModelLike = None,
) -> "pd.DataFrame":
    """The perceived traits of each latent, with no image drawn. It needs no PyTorch.

    The shipped model knows only the W of NVIDIA's FFHQ config-f. For another network, give a
    `model` that was fitted with its latents.
    """
    import pandas as pd

    refuse_overwrite(
        output, [each for each in (latents, model) if isinstance(each, str | os.PathLike)]
    )
    heads, values = _heads(load_model(model), model), in_w(read_latents(latents))
    if values.shape[1] != heads.width:
        raise FacevalueError(
            f"these latents have {values.shape[1]} numbers each, but the model's have "
            f"{heads.width}; fit a model for their network with `facevalue fit --latents`"
        )
    table = pd.DataFrame(heads.predict(values).round(3), columns=heads.traits)
    table = table[list(shown_traits(traits, heads.traits))].rename_axis("latent_row").reset_index()
    if output is not None:
        write_table(table, output)
    return table


def latent_directions(
    output: StrPath | None = None,
    *,
    traits: str | list[str] | None = None,
    model: ModelLike = None,
    checkpoint: StrPath | None = None,
) -> dict[str, np.ndarray]:
    """Each trait's direction [1, width], of unit length as InterFaceGAN's boundaries are.

    With a `checkpoint` they are those that `edit` would use in it. The folder `output` gets an
    `.npy` for each, and `directions.csv`, which gives the length of a step of one SD.
    """
    import pandas as pd

    folder = None if output is None else check_folder(output)
    loaded = load_model(model)
    if checkpoint is None:
        heads = _heads(loaded, model)
        names = shown_traits(traits, heads.traits)
        weights = heads.weights[:, [heads.traits.index(trait) for trait in names]]
    else:
        names = shown_traits(traits, loaded.traits)
        weights = load_space(checkpoint).trait_directions.weights(loaded, names)
    lengths = np.linalg.norm(weights, axis=0)
    directions = dict(zip(names, (weights / lengths).T[:, None].astype(np.float32), strict=True))
    if folder:
        files = _file_names(list(names))
        for file, direction in zip(files, directions.values(), strict=True):
            save_array(folder / file, direction)
        table = {"trait": names, "file": files, "one_sd": loaded.select(names).sd / lengths}
        write_table(pd.DataFrame(table).round(4), folder / "directions.csv")
    return directions


def _heads(loaded: TraitModel, model: ModelLike) -> LatentHeads:
    heads = shipped_heads() if model is None else own_heads(loaded)
    if heads is None:
        raise FacevalueError(
            "this model knows photos only; fit it with --latents or --checkpoint to use it in W"
        )
    return heads


def _file_names(traits: list[str]) -> list[str]:
    """A user's trait may be called anything. Where two would share a file, all are numbered."""
    stems = [re.sub(r"[^\w-]+", "-", trait)[:60] for trait in traits]
    if len({stem.casefold() for stem in stems}) < len(stems):
        stems = [f"{number}-{stem}" for number, stem in enumerate(stems, start=1)]
    return [f"{stem}.npy" for stem in stems]
