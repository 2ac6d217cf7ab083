"""`facevalue delineate`"""

from collections import Counter
from typing import Any

import click

from facevalue.cli import options


@click.command("delineate", short_help="Place the 189 Psychomorph points on each face.")
@options.photos
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder for the .tem files.")
@click.option("--overlay", is_flag=True, help="Also draw each face's points, in DIR/overlays.")
@click.option("--copy", is_flag=True, help="Copy each photo beside its .tem, ready for WebMorph.")
@click.option("--overwrite", is_flag=True, help="Replace .tem files that are in DIR already.")
@options.spread
def command(photos: Any, output: str, **settings: Any) -> None:
    """Write a 189-point .tem file for each face in PHOTOS, as WebMorph and Psychomorph read.

    A .tem beside a photo is your own, and its points are written instead of automatic ones.
    """
    from facevalue.attributes.delineate import delineate

    table = delineate(photos, output, **settings)
    for row in table[table["status"].isin(["no-face", "unreadable"])].itertuples():
        click.echo(options.printable(f"{row.file}: {row.notes}"), err=True)
    options.report_counts(Counter(table["status"]), "Delineated", output)
