"""`facevalue explain`"""

import shutil
import textwrap
from typing import Any

import click

from facevalue.cli import options


@click.command("explain", short_help="Say which features of a face make its impression.")
@click.argument("photo")
@click.option(
    "-o", "--output", metavar="FILE", help="Draw the reasons (.png), or list them (.csv)."
)
@click.option(
    "--traits", metavar="A,B", help="The traits to explain.  [default: the three factors]"
)
@options.face
@options.model
def command(photo: str, output: str | None, **settings: Any) -> None:
    """Say which measured features of PHOTO raise or lower each perceived trait.

    The face is compared with an average adult's. Skin colour is never given as a reason.
    """
    from facevalue.explaining.explain import explain

    explanation = explain(photo, output, **settings)
    width = min(shutil.get_terminal_size().columns, 100)
    for impression in explanation.impressions:
        text = options.printable(impression.text)
        click.echo(textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False))
    if explanation.notes:
        click.echo(f"Take care: {explanation.notes}", err=True)
