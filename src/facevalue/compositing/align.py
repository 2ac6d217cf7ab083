"""`align`: photos at one size, with the eyes in the same place."""

import functools
from dataclasses import asdict
from pathlib import Path
from typing import Any

from facevalue.batch import run_batch
from facevalue.compositing.standard import check_size, open_face, standard_picture, successes
from facevalue.errors import FacevalueError
from facevalue.files import StrPath
from facevalue.photos.collect import Photos, Source, collect
from facevalue.photos.mask import oval_mask
from facevalue.photos.outputs import check_folder, name_outputs, without_earlier_results
from facevalue.photos.provenance import SOURCE_TYPES, Provenance, history
from facevalue.photos.stimuli import Stimuli
from facevalue.photos.write import as_image, save_image
from facevalue.tables import write_rows

_COLUMNS = {"file": str, "source": str}


def align(
    photos: Photos,
    output: StrPath | None = None,
    *,
    size: int = 1024,
    mask: bool = False,
    face: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Stimuli:
    """Cut a square of `size` pixels around each face, with the eyes level and in the same place.

    `mask` hides all but an oval. `output` is a folder, which gets PNGs and `manifest.csv`. Without
    it, the images are returned.
    """
    size, sources = check_size(size), list(collect(photos))
    folder = None if output is None else check_folder(output).absolute()
    items: list[tuple[Source, Path | None]] = [(source, None) for source in sources]
    if folder:
        named = name_outputs(without_earlier_results(sources, folder, "align"), folder)
        items = [(source, folder / f"{stem}.png") for source, stem in named]
    with run_batch(
        functools.partial(_align_one, size, mask, face),
        items,
        failed=lambda item, reason: f"{item[0].name}: {reason}",
        label="Aligning",
        resume=folder,
        settings=[size, mask, face],
        wrote=lambda row: [] if isinstance(row, str) else [Path(folder or "", row["file"])],
        workers=workers,
        scheduler=scheduler,
    ) as results:
        rows: list[dict[str, Any]] = successes(results, "aligned")
        if folder:
            write_rows(rows, _COLUMNS, folder / "manifest.csv")
    return Stimuli(rows, _COLUMNS, () if folder else tuple(row["image"] for row in rows))


def _align_one(
    size: int, mask: bool, face: int | None, item: tuple[Source, Path | None]
) -> dict[str, Any] | str:
    source, path = item
    try:
        pixels = standard_picture(*open_face(source, face), size).pixels
    except FacevalueError as error:
        return str(error)
    pixels = oval_mask(pixels) if mask else pixels
    provenance = _provenance(source, {"source": Path(source.name).name, "size": size, "mask": mask})
    if path is None:
        return {"source": source.name, "image": as_image(pixels, provenance)}
    save_image(pixels, path, provenance)
    return {"source": source.name, "file": path.name}


def _provenance(source: Source, recipe: dict[str, Any]) -> Provenance:
    """A face that was generated or edited still is so after it has been aligned."""
    before = history(source)
    kinds = {source_type: kind for kind, source_type in SOURCE_TYPES.items()}
    if before.provenance:
        recipe = recipe | {"before": asdict(before.provenance)}
    return Provenance(kinds.get(before.source_type or "", "aligned"), "align", recipe)
