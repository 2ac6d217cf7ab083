"""The options that `align`, `average` and `morph` share."""

import click

from facevalue.cli import edit_options, options
from facevalue.cli.options import Command


def framing(command: Command) -> Command:
    """--size, --mask and --face."""
    size = click.option(
        "--size", default=1024, show_default=True, metavar="PX", help="The side of the square."
    )
    return size(edit_options.mask(options.face(command)))
