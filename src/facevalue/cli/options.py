"""The arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

model = click.option(
    "--model",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A trait model that `facevalue fit` made.",
)

face = click.option(
    "--face",
    type=click.IntRange(min=1),
    metavar="N",
    help="Which face to take when there are several, counted from the left.",
)


def photos(command: Command) -> Command:
    """PHOTOS and --list, which reach the command together as `photos`."""

    @click.argument("photos", nargs=-1, type=click.Path(readable=False))
    @click.option("--list", "listed", metavar="FILE", help="A text file with one photo a line.")
    @functools.wraps(command)
    def with_photos(photos: tuple[str, ...], listed: str | None, **options: Any) -> Any:
        from facevalue.photos.collect import PhotoList

        if not photos and not listed:
            raise click.UsageError("name some photos or folders")
        return command(photos=[*photos, *([PhotoList(listed)] if listed else [])], **options)

    return with_photos


def spread(command: Command) -> Command:
    """--workers and --scheduler, for the commands that run as a batch."""
    workers = click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Spread the work over N local Dask workers.",
    )
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Spread the work over a running Dask cluster."
    )
    return workers(scheduler(command))


def comma_list(text: str) -> list[str]:
    """`a, b` as `["a", "b"]`."""
    return [part.strip() for part in text.split(",") if part.strip()]
