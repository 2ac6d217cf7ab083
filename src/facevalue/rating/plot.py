"""Each face beside its profile, against the spread of the rated faces."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from facevalue.files import StrPath, atomic
from facevalue.photos.align import align_face
from facevalue.photos.collect import Source
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.rating.rows import Row
from facevalue.reports.style import BLUE, GREY, PALE, figure_bytes, new_figure, short
from facevalue.traits.model import TraitModel
from facevalue.traits.reference import reference_features

_KEY = (
    "Dot and whisker: predicted mean rating and its expected error.\n"
    "Bands: the middle 50% and 90% of the {faces}."
)


def plot_profiles(faces: Sequence[tuple[Source, Row]], model: TraitModel, path: StrPath) -> None:
    spread = np.percentile(model.predict(reference_features()), [5, 25, 75, 95], axis=0)
    across = 1 if len(faces) == 1 else 2 if len(faces) <= 4 else 3
    down = math.ceil(len(faces) / across)
    height = max(0.17 * len(model.traits) + 0.8, 3.0)
    with new_figure(6.4 * across, height * down + 0.4) as figure:
        panels = figure.subfigures(down, across, squeeze=False).ravel()
        for panel, (source, row) in zip(panels, faces, strict=False):
            picture, profile = _lay_out(panel)
            _draw_face(picture, source, row)
            _draw_profile(profile, row, model, spread)
        key = _KEY.format(faces="One Million Impressions faces, as this model rates them")
        figure.supxlabel(key, fontsize=7, color=GREY)
    with atomic(path) as draft:
        draft.write_bytes(figure_bytes(figure, Path(path).suffix[1:].lower()))


def _lay_out(panel: SubFigure) -> list[Axes]:
    return list(panel.subplots(1, 2, width_ratios=(2, 3)))


def _draw_face(axes: Axes, source: Source, row: Row) -> None:
    photo = read_photo(source)
    axes.imshow(align_face(photo.pixels, choose_face(photo, row["face"]), 512))
    axes.set_anchor("N")
    axes.set_axis_off()
    number = f", face {row['face']}" if row["face"] > 1 else ""
    axes.set_title(short(Path(source.name).name, 26) + number)
    notes = textwrap.fill(row["notes"], 36)
    axes.text(0, -0.04, notes, transform=axes.transAxes, va="top", fontsize=7, color=GREY)


def _draw_profile(axes: Axes, row: Row, model: TraitModel, spread: np.ndarray) -> None:
    ratings = np.array([row[trait] for trait in model.traits])
    places = np.arange(len(ratings))
    scores, (lowest, low, high, highest) = ((x - model.mean) / model.sd for x in (ratings, spread))
    axes.barh(places, highest - lowest, 0.62, lowest, color=PALE, alpha=0.55)
    axes.barh(places, high - low, 0.62, low, color=PALE)
    axes.axvline(0, color=GREY, linewidth=0.5)
    axes.errorbar(scores, places, xerr=model.error / model.sd, fmt="o", ms=3.5, lw=1, color=BLUE)
    reach = max(3.2, (abs(scores) + model.error / model.sd).max() + 0.1)
    axes.set(xlim=(-reach, reach), ylim=(len(places) - 0.4, -0.6), title="Perceived traits")
    axes.set_xlabel("SD from the mean of the rated faces")
    axes.set_yticks(places, [short(trait) for trait in model.traits])
    values = axes.secondary_yaxis("right")
    values.set_yticks(places, model.format(ratings))
    for each, side in ((axes, "left"), (values, "right")):
        each.tick_params(axis="y", length=0)
        each.spines[side].set_visible(False)
