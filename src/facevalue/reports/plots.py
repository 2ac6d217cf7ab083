"""Peterson et al.'s figures, drawn for any traits. Each takes the table that is saved beside it."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from facevalue.reports.style import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PAGE_WIDTH,
    PALE,
    RED,
    new_figure,
    short,
)

_ROW = 0.17  # inches for a trait


def performance(scores: pd.DataFrame, others: Mapping[str, str] | None = None) -> Figure:
    """Fig. 1: R² as bars, against reliability. `others` names further columns to mark."""
    scores = scores.sort_values("r2")
    rows = np.arange(len(scores))
    with new_figure(height=1.1 + _ROW * len(scores)) as figure:
        axes = figure.add_subplot()
        axes.barh(rows, scores["r2"].clip(lower=-0.2), 0.68, color=BLUE, label="model")
        if scores["reliability"].notna().any():
            gap = (scores["ceiling"] - scores["r2"].clip(lower=0)).clip(lower=0)
            start = scores["r2"].clip(lower=0)
            axes.barh(rows, gap, 0.68, start, color=PALE, label="shortfall to the noise ceiling")
            marker: dict[str, Any] = {
                "marker": "D",
                "s": 15,
                "edgecolors": "white",
                "linewidths": 0.5,
            }
            axes.scatter(
                scores["reliability"], rows, c=RED, label="split-half r²", clip_on=False, **marker
            )
        for column, label in (others or {}).items():
            marker = {"s": 20, "edgecolors": INK, "linewidths": 0.6}
            axes.scatter(scores[column], rows, c="white", label=label, **marker)
        _label_rows(axes, scores["trait"])
        axes.set(xlim=(min(max(scores["r2"].min(), -0.2), 0), 1), xlabel="R² on held-out faces")
        figure.legend(loc="outside upper center", ncols=4)
    return figure


def correlation_matrix(matrix: pd.DataFrame) -> Figure:
    """Fig. 2."""
    count = len(matrix)
    side = min(2.4 + 0.3 * count, max(PAGE_WIDTH, 0.13 * count))
    names = [short(name, 22) for name in matrix.columns]
    with new_figure(side, side - 0.6) as figure:
        axes = figure.add_subplot(aspect=1)
        edges = np.arange(count + 1) - 0.5
        mesh = axes.pcolormesh(edges, edges, matrix, cmap="RdBu_r", vmin=-1, vmax=1)
        axes.invert_yaxis()
        axes.set_yticks(range(count), names)
        axes.set_xticks(range(count), names, rotation=50, ha="right", rotation_mode="anchor")
        axes.tick_params(length=0, labelsize=7)
        axes.spines[:].set_visible(False)
        for (row, column), r in np.ndenumerate(matrix.to_numpy() if count <= 12 else []):
            text = "" if np.isnan(r) else f"{r:z.2f}".replace("-", "−").replace("0.", ".")
            colour = "white" if abs(r) > 0.6 else INK
            axes.text(column, row, text, ha="center", va="center", size=6.5, color=colour)
        bar = figure.colorbar(mesh, shrink=0.5, ticks=[-1, -0.5, 0, 0.5, 1], label="r")
        bar.outline.set_visible(False)
    return figure


def distributions(bins: pd.DataFrame, label: str, *, cut: float | None = None) -> Figure:
    """Figs. S3 and S4: a histogram per trait, from `low, high, count` and its quartiles."""
    groups = list(bins.groupby("trait", sort=False, observed=True))
    columns = min(len(groups), 5 if len(groups) > 9 else 3)
    rows = math.ceil(len(groups) / columns)
    width, height = (1.4, 0.9) if columns == 5 else (2.33, 1.5)
    size = max(width * columns, 3.5), height * rows + 0.4
    with new_figure(*size) as figure:
        # Fixed margins: laying out dozens of panels takes seconds.
        figure.set_layout_engine("none")
        margins = {"left": 0.02, "right": 0.98, "top": 1 - 0.2 / size[1], "bottom": 0.5 / size[1]}
        grid = figure.add_gridspec(rows, columns, wspace=0.15, hspace=0.95, **margins)
        for number, (trait, part) in enumerate(groups):
            axes = figure.add_subplot(grid[number])
            edges, top = [*part["low"], part["high"].iloc[-1]], part["count"].max()
            axes.stairs(part["count"], edges, fill=True, color=BLUE, alpha=0.75, linewidth=0)
            if cut is not None:
                below = part["count"].where(part["high"] <= cut + 1e-9, 0)
                axes.stairs(below, edges, fill=True, color=RED, linewidth=0)
            first, median, third = part.iloc[0][["quartile_1", "median", "quartile_3"]]
            axes.plot([first, third], [-0.1 * top] * 2, color=INK, linewidth=2)
            axes.plot(median, -0.1 * top, "o", markersize=3.5, color=INK, markerfacecolor="white")
            axes.set(yticks=[], ylim=(-0.22 * top, top))
            axes.set_title(short(trait, int(width * 14)), pad=2, y=1, size=7)
            axes.locator_params("x", nbins=4 if columns == 5 else 7, integer=edges[-1] > 4)
            axes.tick_params(labelsize=6, length=2, pad=1.5)
            axes.spines["left"].set_visible(False)
        figure.supxlabel(label, size=8)
    return figure


def age_correlations(table: pd.DataFrame, window: float) -> Figure:
    """Fig. S10."""
    pairs = list(table.groupby(["first", "second"], sort=False))
    lines = {
        "below": ("faces up to this age", BLUE),
        "above": ("faces over it", ORANGE),
        "around": (f"faces within {window / 2:g} of it", GREEN),
    }
    with new_figure(PAGE_WIDTH if len(pairs) > 1 else 4.8, 2.6) as figure:
        for axes, ((first, second), part) in zip(_panels(figure, len(pairs)), pairs, strict=True):
            axes.axhline(0, color=PALE, linewidth=0.8)
            for column, (label, colour) in lines.items():
                axes.plot(part["age"], part[column], color=colour, label=label)
            title = f"{short(first, 14)} and {short(second, 14)}"
            axes.set(title=title, ylim=(-1, 1), xlabel="perceived age")
        figure.axes[0].set_ylabel("r")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def learning_curves(table: pd.DataFrame) -> Figure:
    """Fig. S11. Many traits are drawn in grey, around their mean and the extremes."""
    labels = {
        "faces": "faces fitted on",
        "ratings": "ratings per face",
        "dimensions": "principal components",
    }
    curves = [curve for curve in labels if (table["curve"] == curve).any()]
    ranked = table.groupby("trait", sort=False)["r2"].max().sort_values(ascending=False).index
    many = len(ranked) > len(COLOURS)
    picked = ranked[[0, len(ranked) // 3, 2 * len(ranked) // 3, -1]] if many else ranked
    colours = dict(zip(picked, COLOURS, strict=False))
    with new_figure(height=3.0) as figure:
        for axes, curve in zip(_panels(figure, len(curves)), curves, strict=True):
            points = table[table["curve"] == curve]
            for trait in ranked:
                line = points[points["trait"] == trait].sort_values("size")
                look: dict[str, Any] = {"color": GREY, "linewidth": 0.5, "alpha": 0.5, "zorder": 1}
                if trait in colours:
                    look = {"color": colours[trait], "marker": "o", "markersize": 2.5}
                axes.plot(line["size"], line["r2"], **look)
            by_size = points.groupby("size")["r2"]
            mean = by_size.mean()[by_size.size() == len(ranked)]
            if many:
                axes.plot(mean.index, mean, color=INK, linewidth=2)
            if curve == "dimensions" or points["size"].max() > 25 * points["size"].min():
                axes.set_xscale("log")
                ticks = LogLocator(subs=(1, 3) if points["size"].max() < 1000 else (1,))
                axes.xaxis.set(major_locator=ticks, minor_locator=NullLocator())
                axes.xaxis.set_major_formatter("{x:g}")
            else:
                axes.set_xlim(left=0)
                axes.locator_params("x", nbins=5, integer=True)
            axes.set(xlabel=labels[curve], ylim=(min(max(table["r2"].min(), -0.3), 0), 1))
            axes.grid(axis="y")
        figure.axes[0].set_ylabel("R² on held-out faces")
        named = [(short(trait, 18), colour) for trait, colour in colours.items()]
        named += [("mean of all traits", INK)] * many
        handles = [axes.plot([], [], color=colour)[0] for _, colour in named]
        figure.legend(handles, [f" {n}" for n, _ in named], loc="outside upper center", ncols=5)
    return figure


def _panels(figure: Figure, count: int) -> Iterator[Axes]:
    yield from figure.subplots(1, count, sharey=True, squeeze=False)[0]


def _label_rows(axes: Axes, traits: pd.Series) -> None:
    axes.set_yticks(range(len(traits)), [short(trait) for trait in traits])
    axes.set(ylim=(-0.7, len(traits) - 0.3), ylabel="perceived" if len(traits) > 3 else "")
    axes.tick_params("y", length=0)
    axes.grid(axis="x")
