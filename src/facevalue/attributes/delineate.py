"""`delineate`: a `.tem` file of 189 points for every face in many photos."""

import filecmp
import functools
import logging
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facevalue.attributes import faces, template
from facevalue.attributes.canvas import disc, paint, stroke
from facevalue.attributes.faces import Delineation, Row
from facevalue.attributes.pixels import cut_to_show
from facevalue.attributes.tem import completed, tem_text, write_tem
from facevalue.batch import run_batch
from facevalue.files import StrPath, atomic
from facevalue.photos.collect import SUFFIXES, Photos, Source, collect
from facevalue.photos.frames import Frame, Pyramid
from facevalue.photos.outputs import check_folder, name_outputs
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import save_image
from facevalue.tables import to_frame

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_OVERLAYS = "overlays"
_OVERLAY_SIZE = 900
_KEPT = "kept the file that was there, which has other points"


@dataclass(frozen=True)
class _Files:
    folder: Path
    overlay: bool
    copy: bool
    overwrite: bool


def delineate(
    photos: Photos,
    output: StrPath | None = None,
    *,
    overlay: bool = False,
    copy: bool = False,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Place the 189 Psychomorph points on every face. A `.tem` beside a photo is preferred.

    The table has a row per face. With no `output`, its column `points` holds arrays [189, 2] in
    the upright photo's pixels. Otherwise `output` is a folder and `tem` names each face's file in
    it; `overlay` adds pictures of the points and `copy` the photos. A file that is there already
    may have been corrected by hand, so it is kept unless you say `overwrite`.
    """
    sources = list(collect(photos))
    files, items = None, [(source, "") for source in sources]
    if output is not None:
        files = _Files(check_folder(output).resolve(), overlay, copy, overwrite)
        items = _named(sources, files.folder)
    with run_batch(
        functools.partial(_delineate_photo, files),
        items,
        failed=lambda item, reason: faces.failure(item[0], reason),
        label="Delineating",
        resume=files.folder if files else None,
        settings=[overlay, copy, overwrite],
        wrote=lambda rows: [Path(output or "", row["tem"]) for row in rows if "tem" in row],
        workers=workers,
        scheduler=scheduler,
    ) as results:
        rows = list(faces.tallied(results, Counter()))
    if kept := [row["tem"] for row in rows if row["notes"] == _KEPT]:
        log.warning(
            "Kept %d of the files that were there, such as %s: they have other points, and may "
            "have been corrected by hand. --overwrite replaces them.",
            *(len(kept), kept[0]),
        )
    return to_frame(rows, faces.COLUMNS | ({"tem": str} if files else {"points": object}))


def draw_points(pixels: np.ndarray | Pyramid, points: np.ndarray) -> np.ndarray:
    """The head with the template's lines and points [189, 2] drawn on it."""
    low, high = points.min(axis=0), points.max(axis=0)
    x, y = (low + high) / 2
    frame = Frame(x, y, 1.06 * float((high - low).max()))
    places = frame.from_photo(points, _OVERLAY_SIZE)
    marks = [
        stroke(places[each], 1.4, "#7cf5ff", opacity=0.85)
        for each in template.LINES
        if len(set(each)) > 1
    ]
    for radius, colour in ((3, "#10202b"), (2, "#ffffff")):
        marks += [disc(place, radius, colour) for place in places]
    return paint(marks, cut_to_show(pixels, frame, _OVERLAY_SIZE))


def _named(sources: list[Source], folder: Path) -> list[tuple[Source, str]]:
    """Each source's stem. Photos in the folder itself choose first, to keep their own."""
    places = {source: source.path and source.path.parent.resolve() for source in sources}
    sources = [source for source in sources if places[source] != folder / _OVERLAYS]
    by_claim = sorted(sources, key=lambda source: places[source] != folder)
    stems = dict(name_outputs(by_claim, folder, (".tem", ".face1000.jpeg")))
    return [(source, stems[source]) for source in sources]


def _delineate_photo(files: _Files | None, item: tuple[Source, str]) -> list[Row]:
    source, stem = item

    def describe(pyramid: Pyramid, delineation: Delineation, which: str) -> Row:
        points = completed(delineation.points)
        if files is None:
            return {"points": points}
        return _write(files, stem + which, source, pyramid, points)

    if files and (other := _other_photo(files.folder, stem, source)):
        reason = (
            f"{source.name}: {stem}.tem would pass for the points of {other}; use another folder"
        )
        return faces.failure(source, reason, "name-taken")
    return faces.face_rows(source, describe)


def _write(files: _Files, stem: str, source: Source, pyramid: Pyramid, points: np.ndarray) -> Row:
    path, row = files.folder / f"{stem}.tem", {"tem": f"{stem}.tem"}
    is_input = (
        source.path and source.path.parent.resolve() / source.path.stem == files.folder / stem
    )
    if is_input and (own := [each for each in (path, path.with_suffix(".TEM")) if each.exists()]):
        row["tem"] = own[0].name
    elif files.overwrite or not path.exists():
        write_tem(points, path)
    elif path.read_bytes() != tem_text(points).encode():
        row["notes"] = _KEPT
    if files.copy and source.path and not (to := path.with_suffix(source.path.suffix)).exists():
        with atomic(to) as draft:
            shutil.copyfile(source.path, draft)
    if files.overlay:
        provenance = Provenance("drawn", "delineate", {"source": Path(source.name).name})
        save_image(
            draw_points(pyramid, points), files.folder / _OVERLAYS / f"{stem}.png", provenance
        )
    return row


def _other_photo(folder: Path, stem: str, source: Source) -> Path | None:
    """A photo in the folder that has this stem but is not the source, nor a copy of it."""
    for suffix in (*SUFFIXES, *map(str.upper, SUFFIXES)):
        path = folder / (stem + suffix)
        if path.is_file() and not (source.path and filecmp.cmp(path, source.path, shallow=False)):
            return path
    return None
