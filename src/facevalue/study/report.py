"""A study's report: who took part, the levels asked against the ratings, and the usual analyses."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from facevalue.files import StrPath
from facevalue.judgments.read import read_ratings
from facevalue.judgments.summary import summarise
from facevalue.reports.page import Block, Missing, Plot, Section, Table, write_page
from facevalue.reports.ratings import ratings_sections
from facevalue.reports.style import BLUE, GREY, PAGE_WIDTH, new_figure, short
from facevalue.study.collected import OUTCOMES, Collected
from facevalue.study.folder import Study
from facevalue.study.levels import Comparison, compare_levels

_MOST_PANELS, _MOST_LEVELS = 36, 11


def write_report(study: Study, collected: Collected, path: StrPath) -> None:
    """The page holds no platform id and no survey answer, so it can be shared."""
    sections = [Section("Participants", _participants(study, collected))]
    if any(stimulus.asked for stimulus in study.rated):
        comparison = compare_levels(study, collected.ratings)
        sections.append(Section("Asked for and perceived", _levels(comparison)))
    sections += ratings_sections(summarise(read_ratings(collected.ratings)))
    intro = (
        f"{len(study.rated):,} faces, rated on a {study.config.design.scale} scale. Every rating "
        "is a perceived trait, and none is a fact about a person."
    )
    write_page(path, study.config.title, sections, intro=intro)


def _participants(study: Study, collected: Collected) -> list[Block]:
    people = collected.participants
    table = pd.crosstab(people["traits"], people["outcome"])
    table = table.reindex(columns=list(OUTCOMES), fill_value=0)
    finished = people[people["outcome"] == "kept"]
    table["median minutes"] = finished.groupby("traits")["minutes"].median().astype(float)
    caption = (
        "Kept and excluded raters rated all their faces; the excluded ones have a test–retest "
        "correlation below 0. The others are still rating, or dropped out."
    )
    blocks: list[Block] = [Table("participants", table.reset_index(), caption, decimals=1)]
    if exposure := study.config.design.exposure_ms:
        low, middle, high = collected.ratings["shown_ms"].quantile([0.025, 0.5, 0.975])
        blocks.append(
            f"Faces were to be shown for {exposure} ms. By the browsers’ frame clocks the median "
            f"was {middle:.0f} ms, and 95% of showings took {low:.0f} to {high:.0f} ms."
        )
    return blocks


def _levels(comparison: Comparison) -> list[Block]:
    if comparison.effects.empty:
        return [Missing("The faces rated so far do not differ in the level of any one trait.")]
    panels = list(comparison.faces.groupby(["rated", "asked"]))
    if len(panels) > _MOST_PANELS:  # keep those in which people rated the very trait asked for
        panels = sorted(panels, key=lambda panel: len(set(panel[0])))[:_MOST_PANELS]
    columns = min(3, len(panels))
    rows = -(-len(panels) // columns)
    with new_figure(min(PAGE_WIDTH, 3.2 * columns), 1.9 * rows + 0.4) as figure:
        for number, ((rated, asked), faces) in enumerate(panels, start=1):
            axes = figure.add_subplot(rows, columns, number, sharey=next(iter(figure.axes), None))
            _draw_levels(axes, faces)
            axes.set(xlabel=f"{short(asked)} asked for (SD)", ylabel=f"perceived {short(rated)}")
    return [
        Plot(
            "levels",
            figure,
            "Each face’s mean rating (grey, with the versions of one identity joined) against the "
            "level asked for. The blue line is the mean over faces.",
            comparison.faces,
        ),
        Table(
            "level-effects",
            comparison.effects,
            "Scale points per SD asked for, with the 95% interval over faces and the partial "
            "correlation. Identity and the other traits asked for are held constant.",
        ),
    ]


def _draw_levels(axes: Axes, faces: pd.DataFrame) -> None:
    axes.plot(faces["level"], faces["mean"], "o", color=GREY, markersize=2.5, alpha=0.6)
    if faces["identity"].nunique() > 1:
        for _, versions in faces.groupby("identity"):
            axes.plot(
                versions.groupby("level")["mean"].mean(), color=GREY, linewidth=0.4, alpha=0.5
            )
    if faces["level"].nunique() <= _MOST_LEVELS:
        means = faces.groupby("level")["mean"].mean()
        axes.plot(means, "o-", color=BLUE, markersize=4.5)
    else:  # with --target or --gain, each photo has levels of its own
        line = np.polynomial.Polynomial.fit(faces["level"], faces["mean"], 1)
        axes.plot(*line.linspace(2), color=BLUE)
