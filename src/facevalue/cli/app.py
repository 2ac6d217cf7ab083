"""`facevalue app`: explore faces in the browser."""

import sys
from typing import Any

import click

import facevalue
from facevalue.cli import options


@click.command("app")
@click.option("--port", type=click.IntRange(0, 65535), default=8050, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 lets in a phone on your network.",
)
@click.option("--traits", metavar="A,B|all", help="The perceived traits to show.")
@options.model
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(no_browser: bool, **settings: Any) -> None:
    """Rate, explain, edit and rank photos in your browser."""
    facevalue.serve_app(open_browser=sys.stderr.isatty() and not no_browser, **settings)
