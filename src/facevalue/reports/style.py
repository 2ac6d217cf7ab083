"""The look of every plot: quiet, sized for a journal's page, and legible without colour vision."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
)
INK, GREY, PALE = "#22272e", "#8b939c", "#dfe3e8"
PAGE_WIDTH = 7.0  # inches: two columns of a journal

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,  # a trait may have dollar signs in its name
    "text.color": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.fonttype": "none",  # text stays text, in any script that the reader has a font for
    "svg.hashsalt": "facevalue",
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw in the house style, whatever the user's own matplotlib settings."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@contextmanager
def new_figure(width: float = PAGE_WIDTH, height: float = 3.0) -> Iterator[Figure]:
    """A figure of this size in inches. Draw on it inside the block."""
    with house_style():
        yield Figure((width, height), layout="constrained")


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """The figure as a file of this kind, such as `svg`, `pdf` or `png`."""
    file = io.BytesIO()
    with house_style():
        figure.savefig(file, format=kind, metadata=_UNDATED.get(kind))
    figure.set_layout_engine("none")  # laid out now; doing so again would double the time
    return file.getvalue()


def short(label: object, length: int = 28) -> str:
    """A user's text on one line, cut to fit beside an axis."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    return text if len(text) <= length else f"{text[: length // 2 - 1]}…{text[-(length // 2) :]}"
