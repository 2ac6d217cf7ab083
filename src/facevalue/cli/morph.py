"""`facevalue morph`"""

from typing import Any

import click

from facevalue.cli import picture_options


@click.command("morph")
@click.argument("first", metavar="PHOTO")
@click.argument("second", metavar="PHOTO")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUT",
    help="A folder, a .gif or .mp4, or an image for the face halfway.",
)
@click.option(
    "--steps",
    type=int,
    metavar="N",
    help="How many pictures, both ends included.  [default: 11, or 25 for an animation]",
)
@picture_options.framing
def command(first: str, second: str, output: str, **settings: Any) -> None:
    """Turn one face into another, step by step."""
    from facevalue.compositing.morph import morph

    count = len(morph(first, second, output, **settings))
    click.echo(f"Wrote {count} steps to {output}" if count > 1 else f"Wrote {output}")
