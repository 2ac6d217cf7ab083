"""Showing a table with a row per face: in a file, as CSV when piped, or readably on a terminal."""

import itertools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from facevalue.cli.options import csv_stdout, printable
from facevalue.tables import Columns, Row, write_csv, write_rows

_LABELS_WIDTH, _FACE_WIDTH = 36, 15  # characters


def resume_path(output: str | None) -> Any:
    """The name under which a killed run is taken up again; none for a table that a person reads."""
    from facevalue.batch import piped_output

    return piped_output() if output is None and not sys.stdout.isatty() else output


def show(
    rows: Iterator[Row],
    columns: Columns,
    output: str | None,
    labels: Mapping[str, Sequence[str]],
    cells: Callable[[Row], Sequence[str]],
) -> None:
    """On a terminal, `labels` are the first columns, and each face is a column of `cells`."""
    if output is not None:
        write_rows(rows, columns, output)
    elif not sys.stdout.isatty():
        write_csv(rows, columns, csv_stdout())
    else:
        _print(rows, labels, cells)


def _print(
    rows: Iterator[Row], labels: Mapping[str, Sequence[str]], cells: Callable[[Row], Sequence[str]]
) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from tqdm import tqdm

    console = Console(highlight=False, markup=False, emoji=False)
    across = max((console.width - _LABELS_WIDTH) // _FACE_WIDTH, 1)
    while some := list(itertools.islice(rows, across)):
        faces = [row for row in some if row["status"] == "ok"]
        first, *others = labels
        table = Table(first, box=SIMPLE_HEAD, pad_edge=False)
        for heading in others:
            table.add_column(heading, justify="right", style="dim")
        for row in faces:
            name = printable(Path(row["file"]).name + _number(row))
            table.add_column(name, justify="right", max_width=24, overflow="fold")
        for line in zip(*labels.values(), *map(cells, faces), strict=True):
            table.add_row(*map(printable, line))
        with tqdm.external_write_mode():
            if faces:
                console.print(table)
            for row in some:
                if row["notes"] and row["status"] != "bad-tem":  # that one has been named
                    console.print(printable(f"{row['file']}{_number(row)}: {row['notes']}"))


def _number(row: Row) -> str:
    return f" #{row['face']}" if (row.get("face") or 1) > 1 else ""
