"""`facevalue measure`"""

import itertools
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from facevalue.cli import options


@click.command("measure", short_help="Measure Vernon et al.'s 65 attributes of each face.")
@options.photos
@click.option("-o", "--output", metavar="FILE", help="The table to write: .csv, .tsv or .parquet.")
@click.option("--normalised", "--normalized", is_flag=True, help="Scale each from −1 to 1.")
@options.spread
def command(photos: Any, output: str | None, **settings: Any) -> None:
    """Measure the shape, colours, glasses and facial hair of each face in PHOTOS.

    Lengths are in head sizes. A .tem beside a photo gives its points.
    """
    from facevalue.attributes.measure import COLUMNS, measuring
    from facevalue.batch import piped_output
    from facevalue.tables import write_csv, write_rows

    counts: Counter[str] = Counter()
    piped = output is None and not sys.stdout.isatty()
    with measuring(photos, piped_output() if piped else output, counts, **settings) as rows:
        if output is not None:
            write_rows(rows, COLUMNS, output)
        elif piped:
            write_csv(rows, COLUMNS, options.csv_stdout())
        else:
            _print(rows)
    options.report_counts(counts, "Measured", output)


def _print(rows: Iterator[dict[str, Any]]) -> None:
    """Attributes down, and as many faces across as the terminal has room for."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from tqdm import tqdm

    from facevalue.attributes.names import ATTRIBUTES, NAMES

    console = Console(highlight=False, markup=False, emoji=False)
    while some := list(itertools.islice(rows, max((console.width - 36) // 15, 1))):
        faces = [row for row in some if row["status"] == "ok"]
        table = Table("attribute", box=SIMPLE_HEAD, pad_edge=False)
        for row in faces:
            name = Path(row["file"]).name + (f" #{row['face']}" if row["face"] > 1 else "")
            table.add_column(options.printable(name), justify="right", overflow="fold")
        for column, name in zip(ATTRIBUTES, NAMES, strict=True):
            table.add_row(f"{column[:2]} {name}", *(f"{row[column]:z.3f}" for row in faces))
        with tqdm.external_write_mode():
            if faces:
                console.print(table)
            for row in some:
                if row["notes"] and row["status"] != "bad-tem":  # that one has been named
                    console.print(options.printable(f"{row['file']}: {row['notes']}"))
