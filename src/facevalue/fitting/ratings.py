"""`facevalue ratings`: from a file of ratings to face means, and how far to trust them."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

import pandas as pd

from facevalue.errors import UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.judgments.read import read_ratings, sources
from facevalue.judgments.reading import Reading
from facevalue.judgments.sheets import TableLike, table_files
from facevalue.judgments.summary import RatingsSummary, summarise
from facevalue.tables import check_table_path, write_table

logger = logging.getLogger(__name__)


def ratings(
    source: TableLike | Iterable[TableLike],
    output: StrPath | None = None,
    *,
    long: StrPath | None = None,
    reliability: StrPath | None = None,
    retest: StrPath | None = None,
    report: StrPath | None = None,
    keep_all: bool = False,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> RatingsSummary:
    """Read ratings in any layout, leave out unreliable raters, and average the rest.

    `output` gets the means, `long` the single ratings that count, `reliability` a row per trait,
    `retest` a row per rater, and `report` an HTML page. `keep_all` keeps the raters whose
    test–retest correlation is below 0. `raters={"rater_sex": "female"}` keeps one population;
    `Reading` lists the other options, which settle what a file leaves open.
    """
    inputs = sources(source)
    tables = [output, long, reliability, retest]
    check_outputs(tables, report, others=[], inputs=[*inputs, reading.get("stimuli")])
    summary = summarise(read_ratings(inputs, **reading), exclude=not keep_all, seed=seed)
    for note in summary.notes:
        logger.info("%s", note)

    if output is not None:
        write_table(summary.means.reset_index(), output)
    if long is not None:
        write_table(summary.long, long)
    if reliability is not None:
        write_table(summary.traits.reset_index(), reliability)
    if retest is not None:
        write_table(summary.raters, retest)
    if report is not None:
        from facevalue.reports.page import write_page
        from facevalue.reports.ratings import ratings_sections

        write_page(report, "Ratings of first impressions", ratings_sections(summary))
    return summary


def check_outputs(
    tables: list[StrPath | None],
    report: StrPath | None,
    *,
    others: list[StrPath | None],
    inputs: list[TableLike | None],
) -> None:
    """Refuse, before any work, outputs that cannot be written or would harm an input."""
    paths = [path for path in inputs if path is not None and not isinstance(path, pd.DataFrame)]
    files = [file for path in paths for file in table_files(path)]
    for table in tables:
        if table is not None:
            check_table_path(table)
    places = [Path(path) for path in (*tables, report, *others) if path is not None]
    if len({place.resolve() for place in places}) < len(places):
        raise UsageError("two outputs have the same name; give each its own")
    spread = [Path(table) for table in tables if table is not None]
    if report is not None:
        from facevalue.reports.page import check_page_path, figures_folder

        check_page_path(report)
        spread.append(figures := figures_folder(report))
        if any(figures.resolve() in file.resolve().parents for file in files):
            raise UsageError(f"{figures} holds one of the inputs; give the report another name")
    for place in places:
        refuse_overwrite(place, files)
        if place.is_dir():
            raise UsageError(f"{place} is a folder; name a file to write")
    for folder in (Path(path).resolve() for path in paths):
        if inside := [place for place in spread if folder in place.resolve().parents]:
            raise UsageError(
                f"{inside[0]} lies in the folder of ratings, and would be read as ratings next "
                "time; write it elsewhere"
            )
