import itertools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facevalue.cli import options

if TYPE_CHECKING:
    from facevalue.rating.rate import RatingStream


@click.command(short_help="Rate each face in some photos on perceived traits.")
@options.photos
@click.option("-o", "--output", metavar="FILE", help="The table to write: .csv, .tsv or .parquet.")
@click.option("--traits", metavar="A,B|all", help="The traits to show.")
@options.model
@click.option("--plot", metavar="FILE", help="Draw each face beside its profile: .png, .pdf, .svg.")
@options.spread
def command(photos: Any, output: str | None, **settings: Any) -> None:
    """Predict how people would rate each face in PHOTOS, any mix of files and folders.

    Ratings run from 0 to 100, and the three factors are in SD. Ten traits that guess at ethnicity,
    sexuality, religion or politics appear only when named, or with --traits all.
    """
    from facevalue.batch import piped_output
    from facevalue.rating.rate import stream_ratings
    from facevalue.tables import write_csv, write_rows

    piped = output is None and not sys.stdout.isatty()
    with stream_ratings(photos, piped_output() if piped else output, **settings) as stream:
        if output is not None:
            write_rows(stream.rows, stream.columns, output)
        elif piped:
            write_csv(stream.rows, stream.columns, options.csv_stdout())
        else:
            _print_profiles(stream)
    options.report_counts(stream.counts, "Rated", output)


def _print_profiles(stream: "RatingStream") -> None:
    """Traits down, and as many faces across as the terminal has room for."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text
    from tqdm import tqdm

    console, model = Console(highlight=False, markup=False, emoji=False), stream.model
    while rows := list(itertools.islice(stream.rows, max((console.width - 34) // 15, 1))):
        table = Table("perceived", box=SIMPLE_HEAD, pad_edge=False)
        table.add_column("± error", justify="right", style="dim")
        cells = [[options.printable(trait) for trait in model.traits], model.format(model.error)]
        notes = []
        for row in rows:
            number = f" #{row['face']}" if row.get("face", 1) > 1 else ""
            if row["status"] == "ok":
                name = Text(options.printable(Path(row["file"]).name) + number)
                table.add_column(name, justify="right", max_width=24, overflow="fold")
                cells.append(model.format([row[trait] for trait in model.traits]))
            if row["notes"]:
                notes.append(options.printable(f"{row['file']}{number}: {row['notes']}"))
        for line in zip(*cells, strict=True):
            table.add_row(*line)
        with tqdm.external_write_mode():
            if len(cells) > 2:
                console.print(table)
            for note in notes:
                console.print(note)
