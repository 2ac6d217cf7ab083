"""A report: one HTML file that needs nothing else, and a folder of its figures and their numbers.

All text is escaped. A block's `name` becomes a file name, so it is ours and never a user's.
"""

import base64
import functools
import io
import numbers as number_types
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from facevalue.errors import UsageError
from facevalue.files import StrPath, atomic
from facevalue.reports.style import figure_bytes, short
from facevalue.tables import write_table


@dataclass(frozen=True)
class Plot:
    """Saved as `<name>.svg` and `<name>.pdf`, with its numbers as `<name>.csv`."""

    name: str
    figure: Figure
    caption: str
    numbers: pd.DataFrame | None = None


@dataclass(frozen=True)
class Table:
    """Shown without its index, and saved unrounded as `<name>.csv`."""

    name: str
    numbers: pd.DataFrame
    caption: str
    decimals: int = 2


@dataclass(frozen=True)
class Tile:
    image: Image.Image | np.ndarray | bytes  # bytes are a JPEG file, which keeps its metadata
    label: str = ""
    tip: str = ""  # shown under the pointer


@dataclass(frozen=True)
class Gallery:
    """Titled rows of square pictures, `size` pixels each. Saved as `<name>.svg`."""

    name: str
    rows: Sequence[tuple[str, Sequence[Tile]]]
    caption: str
    numbers: pd.DataFrame | None = None
    size: int = 160


@dataclass(frozen=True)
class Missing:
    """Why an analysis could not be done, and what it would take."""

    text: str


Block = str | Plot | Table | Gallery | Missing


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def check_page_path(path: StrPath) -> None:
    """Refuse, before any work is done, a name that a browser would not open as a page."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: a report's name must end in .html")


def figures_folder(path: StrPath) -> Path:
    return Path(path).with_name(f"{Path(path).stem}-figures")


def write_page(
    path: StrPath, title: str, sections: Sequence[Section], *, intro: str = "", credit: str = ""
) -> None:
    """Write the page, and its figures into the folder `<page>-figures` beside it."""
    check_page_path(path)
    folder = figures_folder(path)
    shown = [
        (section.title, [_prepare(block, folder) for block in section.blocks])
        for section in sections
    ]
    page = _template("page.html").render(
        title=title, intro=intro, sections=shown, credit=credit, version=version("facevalue")
    )
    _write(Path(path), page.encode(errors="replace"))


def _prepare(block: Block, folder: Path) -> dict[str, Any]:
    """Save a block's files, and give what the template shows of it."""
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    if isinstance(block, Missing):
        return {"kind": "missing", "text": block.text}

    files: dict[str, bytes] = {}
    shown: dict[str, Any]
    if isinstance(block, Plot):
        files = {kind: figure_bytes(block.figure, kind) for kind in ("svg", "pdf")}
        source = _data_url(files["svg"], "svg+xml")
        shown = {"kind": "plot", "source": source, "inches": block.figure.get_figwidth()}
    elif isinstance(block, Gallery):
        drawing = _draw_gallery(block)
        files = {"svg": drawing.encode(errors="replace")}
        shown = {"kind": "gallery", "drawing": drawing}
    else:
        shown = {"kind": "table", **_cells(block)}

    for kind, content in files.items():
        _write(folder / f"{block.name}.{kind}", content)
    kinds = list(files)
    if block.numbers is not None:
        write_table(block.numbers, folder / f"{block.name}.csv")
        kinds.append("csv")
    links = {kind: f"{folder.name}/{block.name}.{kind}" for kind in kinds}
    return {**shown, "caption": block.caption, "links": links}


def _cells(table: Table) -> dict[str, Any]:
    def show(value: Any) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, number_types.Integral):
            return f"{value:,}".replace("-", "−")
        if isinstance(value, float | np.floating):
            return f"{value:z,.{table.decimals}f}".replace("-", "−")
        return str(value)

    return {
        "header": list(table.numbers.columns),
        "numeric": [pd.api.types.is_numeric_dtype(kind) for kind in table.numbers.dtypes],
        "rows": [list(map(show, row)) for row in table.numbers.itertuples(index=False)],
    }


def _draw_gallery(gallery: Gallery) -> str:
    """An SVG that holds each picture once, however many rows show it."""
    sources: dict[int, tuple[int, str]] = {}
    for tile in (tile for _, tiles in gallery.rows for tile in tiles):
        if id(tile.image) not in sources:
            sources[id(tile.image)] = len(sources), _data_url(_jpeg(tile.image, gallery.size))
    rows = [
        (title, [(sources[id(tile.image)][0], tile) for tile in tiles])
        for title, tiles in gallery.rows
    ]
    return _template("gallery.svg").render(
        name=gallery.name,
        size=gallery.size,
        columns=max((len(tiles) for _, tiles in rows), default=1),
        sources=sources.values(),
        rows=rows,
    )


def _jpeg(image: Image.Image | np.ndarray | bytes, size: int) -> bytes:
    if isinstance(image, bytes):
        return image
    small = (Image.fromarray(image) if isinstance(image, np.ndarray) else image).convert("RGB")
    small.thumbnail((2 * size, 2 * size), Image.Resampling.LANCZOS)
    file = io.BytesIO()
    small.save(file, "JPEG", quality=85)
    return file.getvalue()


def _data_url(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _write(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


@functools.cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("facevalue.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["short"] = short
    return environment.get_template(name)
