"""`facevalue average`"""

from typing import Any

import click

from facevalue.cli import options, picture_options


@click.command("average")
@options.photos
@click.option("-o", "--output", required=True, metavar="FILE", help="The image to write.")
@click.option(
    "--texture/--no-texture",
    default=True,
    show_default=True,
    help="Bring back the skin's detail, which averaging smooths away.",
)
@picture_options.framing
def command(photos: list[Any], output: str, **settings: Any) -> None:
    """Blend faces into one composite.

    A .tem file beside a photo overrides its automatic points.
    """
    from facevalue.compositing.average import average

    average(photos, output, **settings)
    click.echo(f"Wrote {output}")
