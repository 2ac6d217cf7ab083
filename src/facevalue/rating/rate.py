"""Rating photos on perceived traits."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facevalue.batch import run_batch
from facevalue.errors import UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import Photos, Source, collect
from facevalue.rating.rows import FACE_COLUMNS, Row, rate_photo, unreadable
from facevalue.tables import check_table_path, to_frame, write_rows
from facevalue.traits.model import ModelLike, TraitModel, load_model
from facevalue.traits.names import shown_traits

if TYPE_CHECKING:
    import pandas as pd

PLOTTED = 12  # faces; more would be unreadable
_PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RatingStream:
    """The ratings table, a row at a time. `counts` tallies the rows so far by status."""

    model: TraitModel
    columns: dict[str, type]
    rows: Iterator[Row]
    counts: Counter[str]


def rate(
    photos: Photos,
    output: StrPath | None = None,
    *,
    traits: str | Iterable[str] | None = None,
    model: ModelLike = None,
    plot: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Predict how people would rate each face in `photos`: one row per face.

    A file with no face or no image keeps a row, with its `status` and no numbers. `traits` names
    the columns, or is `"all"`; by default the guesses at ethnicity, sexuality, religion and
    politics are left out. The table's `attrs["error"]` holds each trait's expected error.
    """
    with stream_ratings(
        photos, output, traits=traits, model=model, plot=plot, workers=workers, scheduler=scheduler
    ) as stream:
        rows = list(stream.rows)
        if output is not None:
            write_rows(rows, stream.columns, output)
    table = to_frame(rows, stream.columns)
    table.attrs["error"] = dict(zip(stream.model.traits, stream.model.error.tolist(), strict=True))
    return table


def expected_error(model: ModelLike = None) -> "pd.Series":
    """Per trait, the root mean square gap to people's mean rating, on faces left out of the fit."""
    import pandas as pd

    loaded = load_model(model)
    return pd.Series(loaded.error, pd.Index(loaded.traits, name="trait"), name="error")


@contextmanager
def stream_ratings(
    photos: Photos,
    resume: StrPath | None = None,
    *,
    traits: str | Iterable[str] | None = None,
    model: ModelLike = None,
    plot: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[RatingStream]:
    """`rate` in flat memory. `resume` is the table that you write, inside the block."""
    chosen = _choose(load_model(model), traits)
    sources = collect(photos)
    if resume is not None:
        check_table_path(resume)
    if plot is not None and Path(plot).suffix.lower() not in _PLOT_SUFFIXES:
        raise UsageError(f"{plot}: a plot's name must end in .png, .pdf, .svg or .jpg")
    for written in (resume, plot):
        refuse_overwrite(written, sources.files())

    counts: Counter[str] = Counter()
    plotted: list[tuple[Source, Row]] = []

    def rows(results: Iterator[list[Row]]) -> Iterator[Row]:
        for source, found in zip(sources, results, strict=False):
            counts.update(row["status"] for row in found)
            rated = ((source, row) for row in found if row["status"] == "ok")
            plotted.extend(itertools.islice(rated, PLOTTED - len(plotted)))
            yield from found

    with run_batch(
        functools.partial(rate_photo, model=chosen),
        sources,
        failed=unreadable,
        label="Rating",
        resume=resume,
        settings=chosen,
        workers=workers,
        scheduler=scheduler,
    ) as results:
        columns = FACE_COLUMNS | dict.fromkeys(chosen.traits, float)
        yield RatingStream(chosen, columns, rows(results), counts)

    if plot is not None and plotted:
        from facevalue.rating.plot import plot_profiles

        plot_profiles(plotted, chosen, plot)
        if counts["ok"] > PLOTTED:
            logger.info("%s shows the first %d of %d faces", plot, PLOTTED, counts["ok"])


def _choose(model: TraitModel, traits: str | Iterable[str] | None) -> TraitModel:
    """By default the model's own traits; a shipped one may be named beside them."""
    if traits is None:
        chosen = model.select(shown_traits(None, model.traits) or model.traits)
    else:
        joined = model.with_shipped()
        chosen = joined.select(shown_traits(traits, joined.traits))
    if taken := set(chosen.traits) & set(FACE_COLUMNS):
        raise UsageError(
            f"the trait '{taken.pop()}' has the name of a column of the table; "
            "rename it in the ratings and fit the model again"
        )
    return chosen
