"""`measure`: the 65 attributes of every face in many photos."""

import functools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from facevalue.attributes import faces
from facevalue.attributes.faces import Delineation, Row
from facevalue.attributes.geometry import level
from facevalue.attributes.model import load_attribute_model
from facevalue.attributes.names import ATTRIBUTES
from facevalue.batch import run_batch
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import Photos, Source, collect
from facevalue.photos.frames import Pyramid
from facevalue.tables import check_table_path, to_frame, write_rows

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = faces.COLUMNS | dict.fromkeys(("head_size", *ATTRIBUTES), float)


def measure(
    photos: Photos,
    output: StrPath | None = None,
    *,
    normalised: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Vernon et al.'s 65 attributes, a row per face. A `.tem` beside a photo gives its points.

    Lengths are in head sizes, and `head_size` is that in pixels. With `normalised`, each attribute
    runs from −1 to 1 over the range of the faces that the shipped model was fitted on.
    """
    with measuring(
        photos, output, Counter(), normalised=normalised, workers=workers, scheduler=scheduler
    ) as rows:
        kept = list(rows)
        if output is not None:
            write_rows(kept, COLUMNS, output)
    return to_frame(kept, COLUMNS)


@contextmanager
def measuring(
    photos: Photos,
    output: StrPath | None,
    counts: Counter[str],
    *,
    normalised: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Iterator[Row]]:
    """`measure` in flat memory: write the rows to `output` in the block. `counts` tallies them."""
    sources = collect(photos)
    if output is not None:
        check_table_path(output)
        refuse_overwrite(output, sources.files())
    with run_batch(
        functools.partial(_measure_photo, normalised),
        sources,
        failed=faces.failure,
        label="Measuring",
        resume=output,
        settings=[normalised],
        workers=workers,
        scheduler=scheduler,
    ) as results:
        yield faces.tallied(results, counts)


def _measure_photo(normalised: bool, source: Source) -> list[Row]:
    def describe(pyramid: Pyramid, delineation: Delineation, _: str) -> Row:
        values = faces.attributes_of(pyramid, delineation.points)
        if normalised:
            values = load_attribute_model().ranges.scale(values)
        numbers = (values.round(5) + 0).tolist()  # adding zero turns −0 into 0
        size = round(level(delineation.points).size, 2)
        return {"head_size": size, **dict(zip(ATTRIBUTES, numbers, strict=True))}

    return faces.face_rows(source, describe)
