"""`facevalue pick`"""

import sys
from typing import TYPE_CHECKING, Any

import click

from facevalue.cli import options

if TYPE_CHECKING:
    from facevalue.explaining.pick import Ranking


@click.command("pick", short_help="Rank photos of one person for the impression wanted.")
@options.photos
@click.option(
    "--want",
    multiple=True,
    required=True,
    metavar="TRAIT[=WEIGHT]",
    help="A perceived trait to aim for. A negative weight, such as smug=-1, avoids it.",
)
@click.option("-o", "--output", metavar="FILE", help="A contact sheet (.png), or the table (.csv).")
@options.model
def command(photos: Any, output: str | None, **settings: Any) -> None:
    """Rank PHOTOS of one person, give the reasons, and say when two are too close to call."""
    from facevalue.explaining.pick import pick
    from facevalue.tables import write_csv

    ranking = pick(photos, output, **settings)
    table = ranking.table
    if sys.stdout.isatty():
        _print(ranking)
    else:
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        write_csv(rows, dict.fromkeys(table, str), options.csv_stdout())  # type: ignore[arg-type]
    for row in table[table["notes"] != ""].itertuples():
        click.echo(options.printable(f"{row.file}: {row.notes}"), err=True)
    click.echo(options.printable(ranking.verdict), err=not sys.stdout.isatty())


def _print(ranking: "Ranking") -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table

    table = Table("", box=SIMPLE_HEAD, pad_edge=False)
    table.add_column("photo", overflow="fold")
    table.add_column("perceived, SD", justify="right")
    table.add_column("against the others")
    for row in ranking.table.query("status == 'ok'").to_dict("records"):
        rank = f"{row['rank']}{' ≈' if row['too_close'] else ''}"
        table.add_row(rank, options.printable(row["file"]), f"{row['score']:+z.2f}", row["reasons"])
    if ranking.table["too_close"].any():
        table.caption = "≈ too close to the next photo to call"
    Console(highlight=False, markup=False, emoji=False).print(table)
