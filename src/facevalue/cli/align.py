"""`facevalue align`"""

from typing import Any

import click

from facevalue.cli import options, picture_options


@click.command("align")
@options.photos
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write into.")
@picture_options.framing
@options.spread
def command(photos: list[Any], output: str, **settings: Any) -> None:
    """Put every face's eyes in the same place, at one size.

    The folder gets a PNG for each photo, and manifest.csv.
    """
    from facevalue.compositing.align import align

    count = len(align(photos, output, **settings).rows)
    click.echo(f"Wrote {count} picture{'s' * (count > 1)} to {output}")
