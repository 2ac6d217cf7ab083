"""`facevalue cartoon`"""

from typing import Any

import click

from facevalue.cli import edit_options, options


@click.command("cartoon", short_help="Draw an impression, or a photo, as a cartoon.")
@click.argument("photo", required=False)
@click.option("-o", "--output", required=True, metavar="FILE", help="An .svg, .png, .gif or .mp4.")
@click.option(
    "--shift",
    multiple=True,
    metavar="FACTOR=SD",
    callback=edit_options.parse_amounts,
    help="Move a factor or a trait by so many SD. A list, such as dominance=-2,0,2, makes a row of "
    "cartoons or the course of an animation, and two lists make a grid.",
)
@click.option("--size", default=600, show_default=True, metavar="PX", help="Of each cartoon.")
@options.face
@options.model
def command(photo: str | None, output: str, **settings: Any) -> None:
    """Draw the average face, or the face in PHOTO, from its 65 attributes.

    The factors are perceived approachability, youthful-attractiveness and dominance.
    """
    from facevalue.explaining.cartoon import cartoon

    cartoon(photo, output, **settings)
    click.echo(f"Wrote {output}", err=True)
